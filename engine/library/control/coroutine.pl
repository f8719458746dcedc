% The attributes freeze, dif and when each hold a list of what waits on the variable, newest first.

suspend_on_(Module, Waiter, Var) :-
    (   get_attr(Var, Module, Waiting)
    ->  put_attr(Var, Module, [Waiter|Waiting])
    ;   put_attr(Var, Module, [Waiter])
    ).

hand_over_waiting_(Module, Waiting, Var) :-
    ( get_attr(Var, Module, Older) -> append(Waiting, Older, All) ; All = Waiting ),
    put_attr(Var, Module, All).

'$attr_hook'(freeze, Waiting, Other) :-
    ( var(Other) -> hand_over_waiting_(freeze, Waiting, Other) ; wake_waiting_(Waiting) ).
'$attr_hook'(dif, Waiting, Other) :-
    ( var(Other) -> hand_over_waiting_(dif, Waiting, Other) ; true ),
    wake_waiting_(Waiting).
'$attr_hook'(when, Waiting, _) :- wake_waiting_(Waiting).

wake_waiting_([]).
wake_waiting_([Waiter|Older]) :- wake_waiting_(Older), wake_waiter_(Waiter).

wake_waiter_(frozen(Goal)) :- call(Goal).
wake_waiter_(apart(State)) :- State = pairs(Pairs), keep_apart_(Pairs, State).
wake_waiter_(until(Woken, Condition, Goal)) :- ( var(Woken) -> Woken = true, when_(Condition, Goal) ; true ).

% The goal that would make the waiter again, if it is still needed and has not been listed.
waiting_goal_(Var, Waiter, Goals, Tail) :- ( waiter_goal_(Waiter, Var, Goal) -> Goals = [Goal|Tail] ; Goals = Tail ).

waiter_goal_(frozen(Goal), Var, freeze(Var, Qualified)) :- with_its_module_(Goal, Qualified).
waiter_goal_(until(Woken, Condition, Goal), _, when(Condition, Qualified)) :-
    var(Woken), Woken = true, with_its_module_(Goal, Qualified).
waiter_goal_(apart(State), _, dif(A, B)) :-
    State = pairs(Pairs),
    Pairs \== settled,
    setarg(1, State, settled),
    maplist(sides_of_binding_, Pairs, Lefts, Rights),
    unifiable(Lefts, Rights, Newest),
    reverse(Newest, Bindings),
    (   Bindings = [A = B]
    ->  true
    ;   maplist(sides_of_binding_, Bindings, As, Bs), A =.. [f|As], B =.. [f|Bs]
    ).

sides_of_binding_(A = B, A, B).

with_its_module_(Goal, Qualified) :-
    ( nonvar(Goal), Goal = _:_, '$has_change'(modules) -> Qualified = Goal ; Qualified = user:Goal ).

:- meta_predicate freeze(?, ^), when(?, ^).

freeze(Var, Goal) :- ( var(Var) -> suspend_on_(freeze, frozen(Goal), Var) ; call(Goal) ).

% A dif/2 is the list of pairs of which at least one must stay different. Only
% the first that still may is looked at, so binding a long list takes linear time.
dif(A, B) :- split_pair_(A, B, [], pairs(_)).

split_pair_(A, B, Rest, State) :-
    (   unifiable(A, B, Newest)
    ->  foldl(watch_binding_(apart(State)), Newest, Rest, Pairs),
        keep_apart_(Pairs, State)
    ;   setarg(1, State, settled)
    ).

watch_binding_(Waiter, Var = Value, Pairs, [Var = Value|Pairs]) :-
    suspend_on_(dif, Waiter, Var),
    ( var(Value) -> suspend_on_(dif, Waiter, Value) ; true ).

keep_apart_(settled, _).
keep_apart_([A = B|Rest], State) :-
    (   nonvar(A), nonvar(B)
    ->  split_pair_(A, B, Rest, State)
    ;   A == B
    ->  keep_apart_(Rest, State)
    ;   setarg(1, State, [A = B|Rest])
    ).

when(Condition, Goal) :- check_condition_(Condition), when_(Condition, Goal).

check_condition_(Condition) :-
    (   var(Condition)
    ->  instantiation_error(Condition)
    ;   ( Condition = (A, B) ; Condition = (A ; B) )
    ->  check_condition_(A), check_condition_(B)
    ;   ( Condition = nonvar(_) ; Condition = ground(_) ; Condition = ?=(_, _) )
    ->  true
    ;   domain_error(when_condition, Condition)
    ).

when_(Condition, Goal) :-
    (   unmet_condition_(Condition, Left, Vars, [])
    ->  maplist(suspend_on_(when, until(_, Left, Goal)), Vars)
    ;   call(Goal)
    ).

% Fails if the condition holds. Otherwise gives what is Left of it, and variables of which one must be bound first.
unmet_condition_(nonvar(X), nonvar(X), [X|Tail], Tail) :- var(X).
unmet_condition_(ground(X), Left, Vars, Tail) :-
    (   nonvar(X), X = [First|Rest], ground(First)
    ->  unmet_condition_(ground(Rest), Left, Vars, Tail)
    ;   nonground(X, Var), Left = ground(X), Vars = [Var|Tail]
    ).
unmet_condition_(?=(A, B), ?=(A, B), Vars, Tail) :-
    unifiable(A, B, [Binding|Bindings]),
    term_variables([Binding|Bindings], Vars, Tail).
unmet_condition_((A, B), Left, Vars, Tail) :-
    (   unmet_condition_(A, LeftOfA, Vars, Tail)
    ->  Left = (LeftOfA, B)
    ;   unmet_condition_(B, Left, Vars, Tail)
    ).
unmet_condition_((A ; B), (LeftOfA ; LeftOfB), Vars, Tail) :-
    unmet_condition_(A, LeftOfA, Vars, Middle),
    unmet_condition_(B, LeftOfB, Middle, Tail).
