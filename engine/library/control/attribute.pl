% The machine calls '$wake_up'/2 for each attributed variable that was bound.
'$wake_up'([], _).
'$wake_up'(att(Module, Value, More), Other) :-
    wake_module_(Module, Value, Other),
    '$wake_up'(More, Other).

wake_module_(Module, Value, Other) :-
    (   Module == clpfd
    ->  '$fd_hook'(Value, Other)
    ;   Module == clpqr
    ->  '$linear_hook'(Value, Other)
    ;   coroutine_module_(Module)
    ->  '$attr_hook'(Module, Value, Other)
    ;   call(Module:attr_unify_hook, Value, Other)
    ).

coroutine_module_(freeze).
coroutine_module_(dif).
coroutine_module_(when).

del_attrs(Var) :- ( attvar(Var) -> put_attrs(Var, []) ; true ).

copy_term(Term, Copy, Goals) :-
    term_attvars(Term, Vars),
    findall(Plain, ( once(residual_goals_(Vars, Found)), copy_term_nat(Term-Found, Plain) ), [Copy-Goals]).

frozen(Term, Goal) :-
    term_attvars(Term, Vars),
    maplist(attributes_of_, Vars, Attributes),
    term_variables(Vars-Attributes, Shared),
    copy_term(Shared, Shared, Goals),
    conjoin_goals_(Goals, Goal).

attributes_of_(Var, Attributes) :- get_attrs(Var, Attributes).

conjoin_goals_([], true).
conjoin_goals_([Goal|Goals], All) :- ( Goals == [] -> All = Goal ; All = (Goal, Rest), conjoin_goals_(Goals, Rest) ).

% Marks each goal as it is listed, so that it is listed once. The caller backtracks.
residual_goals_(Vars, Goals) :- foldl(variable_goals_, Vars, Goals, []).

variable_goals_(Var, Goals, Tail) :-
    ( get_attrs(Var, Attributes) -> attribute_goals_(Attributes, Var, Goals, Tail) ; Goals = Tail ).

attribute_goals_([], _, Tail, Tail).
attribute_goals_(att(Module, Value, More), Var, Goals, Tail) :-
    (   coroutine_module_(Module)
    ->  reverse(Value, Waiting),
        foldl(waiting_goal_(Var), Waiting, Goals, Rest)
    ;   \+ memberchk(Module, [clpfd, clpqr]), current_predicate(Module:attribute_goals/3),
        call(Module:attribute_goals, Var, Goals, Rest)
    ->  true
    ;   Goals = [put_attr(Var, Module, Value)|Rest]
    ),
    attribute_goals_(More, Var, Rest, Tail).
