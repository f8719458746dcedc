% A goal under a depth limit is interpreted, so that the solver need not count levels for all others.

:- meta_predicate call_with_depth_limit(^, ?, ?).

call_with_depth_limit(Goal, Limit, Result) :-
    must_be(integer, Limit),
    ( Limit < 0 -> domain_error(not_less_than_zero, Limit) ; true ),
    '$depth_start'(Limit, Scope),
    (   call_det('$depth_goal'(Scope, 1, Goal), Det),
        '$depth_reached'(Scope, Depth),
        ( Det == true -> ! ; true ),
        Result = Depth
    ;   '$depth_reached'(Scope, Depth), Depth > Limit,
        Result = depth_limit_exceeded
    ).

% As in SWI-Prolog, a control construct that is called is a clause of its own.
depth_meta_(Goal, Scope) :-
    (   depth_control_(Goal)
    ->  '$depth_scope'(Scope, 1, Inner), depth_body_(Goal, Inner)
    ;   '$depth_call'(Scope, Goal)
    ).

depth_control_((_, _)).
depth_control_((_ ; _)).
depth_control_('|'(_, _)).
depth_control_((_ -> _)).
depth_control_((_ *-> _)).
depth_control_(\+ _).

depth_rules_(Goal, Scope) :- '$depth_clause'(Scope, Goal, Body, Inner), ( Body == true -> true ; depth_body_(Body, Inner) ).

depth_body_(Goal, Scope) :- ( var(Goal) -> instantiation_error(Goal) ; depth_step_(Goal, Scope) ).

% What SWI-Prolog compiles in place takes no level.
depth_step_((A, B), Scope) :- !, depth_body_(A, Scope), depth_body_(B, Scope).
depth_step_(!, Scope) :- !, '$depth_cut'(Scope).
depth_step_((A ; B), Scope) :- !, depth_either_(A, B, Scope).
depth_step_('|'(A, B), Scope) :- !, depth_either_(A, B, Scope).
depth_step_((If -> Then), Scope) :- !, ( depth_condition_(If, Scope) -> depth_body_(Then, Scope) ).
depth_step_((If *-> Then), Scope) :- !, depth_condition_(If, Scope), depth_body_(Then, Scope).
depth_step_(\+ Goal, Scope) :- !, \+ depth_condition_(Goal, Scope).
depth_step_(Module:Goal, Scope) :- !, must_be(atom, Module), '$depth_module'(Scope, Module, Inner), depth_body_(Goal, Inner).
depth_step_(true, _) :- !.
depth_step_(fail, _) :- !, fail.
depth_step_(X = Y, _) :- !, X = Y.
depth_step_(X == Y, _) :- !, X == Y.
depth_step_(X \== Y, _) :- !, X \== Y.
depth_step_(var(X), _) :- !, var(X).
depth_step_(nonvar(X), _) :- !, nonvar(X).
depth_step_(atom(X), _) :- !, atom(X).
depth_step_(atomic(X), _) :- !, atomic(X).
depth_step_(number(X), _) :- !, number(X).
depth_step_(integer(X), _) :- !, integer(X).
depth_step_(float(X), _) :- !, float(X).
depth_step_(string(X), _) :- !, string(X).
depth_step_(compound(X), _) :- !, compound(X).
depth_step_(callable(X), _) :- !, callable(X).
depth_step_('$prepare'(Closure, _, _, Prepared), _) :- !, Prepared = Closure.
depth_step_(Goal, Scope) :- '$depth_step'(Scope, Goal).

depth_either_(A, B, Scope) :-
    (   nonvar(A), A = (If -> Then)
    ->  ( depth_condition_(If, Scope) -> depth_body_(Then, Scope) ; depth_body_(B, Scope) )
    ;   nonvar(A), A = (If *-> Then)
    ->  ( depth_condition_(If, Scope) *-> depth_body_(Then, Scope) ; depth_body_(B, Scope) )
    ;   ( depth_body_(A, Scope) ; depth_body_(B, Scope) )
    ).

depth_condition_(Goal, Scope) :- '$depth_scope'(Scope, 0, Inner), depth_body_(Goal, Inner).

'$depth_grammar'(Scope, Levels, Body, Start, Rest) :-
    must_be(nonvar, Body),
    dcg_translate_rule((body --> Body), (body(Start, Rest) :- Goal)),
    '$depth_goal'(Scope, Levels, Goal).

% Each item that length/2 adds to an open list takes a level.
'$depth_length'(Scope, List, Length) :-
    '$depth_goal'(Scope, 1, true),
    (   var(Length), \+ is_list(List), findall(Least, once(length(List, Least)), [Known])
    ->  length(List, Length),
        Levels is 1 + Length - Known,
        ( '$depth_goal'(Scope, Levels, true) -> true ; !, fail )
    ;   length(List, Length)
    ).
