% Global constraints that are built from simpler ones.

chain(Vars, Relation) :-
    Vars ins inf..sup,
    must_be(nonvar, Relation),
    (   memberchk(Relation, [#=, #=<, #>=, #<, #>])
    ->  fd_chain_(Vars, Relation)
    ;   throw(error(domain_error(chain_relation, Relation), _))
    ).

fd_chain_([], _).
fd_chain_([X|Xs], Relation) :-
    ( Xs = [Y|_] -> sum([X], Relation, Y) ; true ),
    fd_chain_(Xs, Relation).

lex_chain(Lists) :-
    fd_must_be_rows_(Lists),
    maplist(fd_integers_, Lists),
    fd_lex_chain_(Lists).

fd_integers_(Vars) :- Vars ins inf..sup.

fd_lex_chain_([]).
fd_lex_chain_([Xs|Lists]) :-
    ( Lists = [Ys|_] -> fd_lex_(Xs, Ys, 1) ; true ),
    fd_lex_chain_(Lists).

% The first items may be equal only if the rest are in order.
fd_lex_([], [], 1).
fd_lex_([X|Xs], [Y|Ys], InOrder) :-
    fd_lex_(Xs, Ys, RestInOrder),
    InOrder #<==> X #< Y + RestInOrder.

zcompare(Order, A, B) :-
    fd_integers_([A, B]),
    (   nonvar(Order)
    ->  fd_order_(Order, A, B)
    ;   integer(A), integer(B)
    ->  compare(Order, A, B)
    ;   freeze(Order, fd_order_(Order, A, B)),
        fd_order_if_(A #< B, Order, <),
        fd_order_if_(A #= B, Order, =),
        fd_order_if_(A #> B, Order, >)
    ).

fd_order_(<, A, B) :- A #< B.
fd_order_(=, A, B) :- A #= B.
fd_order_(>, A, B) :- A #> B.

fd_order_if_(Condition, Order, Value) :-
    Holds #<==> Condition,
    freeze(Holds, fd_bind_if_(Holds, Order, Value)).

fd_bind_if_(0, _, _).
fd_bind_if_(1, Value, Value).

global_cardinality(Vars, Pairs) :- global_cardinality(Vars, Pairs, []).

global_cardinality(Vars, Pairs, Options) :-
    fd_integers_(Vars),
    must_be(list, Pairs),
    must_be(list, Options),
    fd_cardinality_options_(Options),
    maplist(fd_key_count_, Pairs, Keys, Counts),
    (   sort(Keys, Sorted), same_length(Keys, Sorted)
    ->  true
    ;   throw(error(domain_error(gcc_unique_key_pairs, Pairs), _))
    ),
    '$fd_cardinality'(Vars, Keys, Counts),
    length(Vars, Total),
    sum(Counts, #=, Total),
    (   memberchk(cost(Cost, Matrix), Options)
    ->  maplist(fd_key_cost_(Keys), Vars, Matrix, Costs),
        sum(Costs, #=, Cost)
    ;   true
    ).

% Weaker propagation would give the same solutions, so consistency(value) changes nothing.
fd_cardinality_options_(Options) :-
    (   '$has_change'(checked_options),
        member(Option, Options),
        \+ subsumes_term(cost(_, _), Option),
        Option \== consistency(value)
    ->  fd_unknown_option_(global_cardinality, Option, "consistency(value), cost(Cost, Matrix)", domain_error(global_cardinality_option, Option))
    ;   true
    ).

fd_key_count_(Pair, Key, Count) :-
    (   Pair = Key-Count
    ->  must_be(integer, Key)
    ;   throw(error(domain_error(gcc_pair, Pair), _))
    ).

fd_key_cost_(Keys, X, Row, Cost) :-
    element(Position, Keys, X),
    element(Position, Row, Cost).

cumulative(Tasks) :- cumulative(Tasks, [limit(1)]).

cumulative(Tasks, Options) :-
    must_be(list, Tasks),
    must_be(list, Options),
    (   Options = []
    ->  Limit = 1
    ;   Options = [limit(Limit)]
    ->  must_be(integer, Limit)
    ;   fd_unknown_option_(cumulative, Options, "limit(Integer)", domain_error(cumulative_options_empty_or_limit, Options))
    ),
    maplist(fd_task_, Tasks, Starts, Durations, Uses),
    '$fd_cumulative'(Starts, Durations, Uses, Limit).

fd_task_(task(Start, Duration, End, Use, _), Start, Duration, Use) :-
    Duration #> 0,
    Use #>= 0,
    End #= Start + Duration,
    '$fd_finite'([Start, End]).

disjoint2(Rectangles) :-
    must_be(list, Rectangles),
    maplist(fd_rectangle_, Rectangles, Boxes),
    fd_disjoint_(Boxes).

fd_rectangle_(Rectangle, box(X, Width, Y, Height)) :-
    Rectangle =.. [_, X, Width, Y, Height],
    fd_integers_([X, Width, Y, Height]).

fd_disjoint_([]).
fd_disjoint_([Box|Boxes]) :-
    maplist(fd_boxes_apart_(Box), Boxes),
    fd_disjoint_(Boxes).

fd_boxes_apart_(box(X1, W1, Y1, H1), box(X2, W2, Y2, H2)) :-
    X1 + W1 #=< X2 #\/ X2 + W2 #=< X1 #\/ Y1 + H1 #=< Y2 #\/ Y2 + H2 #=< Y1.

transpose(Rows, Columns) :-
    fd_must_be_rows_(Rows),
    (   Rows = [First|Others]
    ->  maplist(fd_same_length_(First), Others),
        fd_columns_(First, Rows, Columns)
    ;   Columns = []
    ).

fd_must_be_rows_(Rows) :-
    (   ( var(Rows) ; Rows == [] ; Rows = [_|_] )
    ->  must_be(list, Rows),
        maplist(fd_must_be_row_, Rows)
    ;   throw(error(type_error(list(list), Rows), _))
    ).

fd_must_be_row_(Row) :- must_be(list, Row).

fd_same_length_(Xs, Ys) :- same_length(Xs, Ys).

fd_columns_([], _, []).
fd_columns_([_|More], Rows, [Column|Columns]) :-
    fd_first_column_(Rows, Column, Rests),
    fd_columns_(More, Rests, Columns).

fd_first_column_([], [], []).
fd_first_column_([[X|Rest]|Rows], [X|Column], [Rest|Rests]) :-
    fd_first_column_(Rows, Column, Rests).
