% Search: label/1, labeling/2 and optimisation.

indomain(X) :- label([X]).

label(Vars) :-
    '$fd_finite'(Vars),
    fd_search_(Vars, leftmost, up, step).

labeling(Options, Vars) :-
    must_be(list, Options),
    '$fd_finite'(Vars),
    Search = search(Select, Order, Branch, _),
    fd_options_(Options, Options, Search, Objectives),
    fd_default_(Select, leftmost),
    fd_default_(Order, up),
    fd_default_(Branch, step),
    fd_optimise_(Objectives, Vars, Search).

fd_default_(Choice, Default) :- ( var(Choice) -> Choice = Default ; true ).

fd_options_([], _, _, []).
fd_options_([Option|Options], All, Search, Objectives) :-
    (   var(Option)
    ->  throw(error(instantiation_error, _))
    ;   fd_objective_(Option, Expr)
    ->  Cost #= Expr,
        Objectives = [Cost|More]
    ;   fd_option_(Option, Position)
    ->  arg(Position, Search, Choice),
        fd_choose_(Choice, Option, All),
        Objectives = More
    ;   fd_unknown_option_(labeling, Option, "leftmost, ff, ffc, min, max, up, down, step, enum, bisect, upto_ground, min(Expr), max(Expr)",
                           domain_error(labeling_option, Option))
    ),
    fd_options_(Options, All, Search, More).

fd_unknown_option_(Predicate, Option, Supported, Formal) :-
    (   '$has_change'(error_contexts)
    ->  format(string(Message), "~w does not support ~q; its options are ~w", [Predicate, Option, Supported]),
        throw(error(Formal, context(_, Message)))
    ;   throw(error(Formal, _))
    ).

fd_choose_(Choice, Option, All) :-
    (   var(Choice)
    ->  Choice = Option
    ;   Choice == Option
    ->  throw(error(domain_error(nonrepeating_labeling_options, All), _))
    ;   throw(error(domain_error(consistent_labeling_options, All), _))
    ).

fd_objective_(min(Expr), Expr).
fd_objective_(max(Expr), -Expr).

fd_option_(leftmost, 1).
fd_option_(ff, 1).
fd_option_(ffc, 1).
fd_option_(min, 1).
fd_option_(max, 1).
fd_option_(up, 2).
fd_option_(down, 2).
fd_option_(step, 3).
fd_option_(enum, 3).
fd_option_(bisect, 3).
fd_option_(upto_ground, 4).

fd_search_(Vars0, Select, Order, Branch) :-
    (   '$fd_select'(Select, Vars0, X, Vars)
    ->  fd_branch_(Branch, Order, X),
        fd_search_(Vars, Select, Order, Branch)
    ;   true
    ).

fd_branch_(step, Order, X) :-
    fd_first_value_(Order, X, Value),
    ( '$fd_fix'(X, Value) ; '$fd_exclude'(X, Value) ).
fd_branch_(enum, Order, X) :-
    fd_search_([X], leftmost, Order, step).
fd_branch_(bisect, Order, X) :-
    fd_inf(X, Low),
    fd_sup(X, High),
    Middle is min((Low + High) // 2, High - 1),
    (   Order == up
    ->  ( X #=< Middle ; X #> Middle )
    ;   ( X #> Middle ; X #=< Middle )
    ).

fd_first_value_(up, X, Value) :- fd_inf(X, Value).
fd_first_value_(down, X, Value) :- fd_sup(X, Value).

% Gives all solutions, in ascending order of the first cost, then of the next.
fd_optimise_([], Vars, search(Select, Order, Branch, _)) :-
    fd_search_(Vars, Select, Order, Branch).
fd_optimise_([Cost|Costs], Vars, Search) :-
    fd_some_cost_(Cost, Vars, Search, Found),
    fd_least_cost_(Cost, Vars, Search, Found, Least),
    (   Cost #= Least,
        fd_optimise_(Costs, Vars, Search)
    ;   Cost #> Least,
        fd_optimise_([Cost|Costs], Vars, Search)
    ).

fd_some_cost_(Cost, Vars, Search, Found) :-
    findall(Cost, ( fd_optimise_([], Vars, Search) -> must_be(integer, Cost) ), [Found]).

% Halves the gap between the lower bound and the best cost found. What a failed
% search proves is kept as a constraint, which every solution meets.
fd_least_cost_(Cost, Vars, Search, Found, Least) :-
    fd_inf(Cost, Low),
    (   Low == Found
    ->  Least = Found
    ;   ( Low == inf -> Target is Found - 1 ; Target is (Low + Found) div 2 ),
        (   findall(Better, ( Cost #=< Target, fd_some_cost_(Cost, Vars, Search, Better) ), [Next])
        ->  true
        ;   Cost #> Target,
            Next = Found
        ),
        fd_least_cost_(Cost, Vars, Search, Next, Least)
    ).
