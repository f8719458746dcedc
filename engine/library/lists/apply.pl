:- meta_predicate
    maplist(1, ?), maplist(2, ?, ?), maplist(3, ?, ?, ?), maplist(4, ?, ?, ?, ?),
    maplist(5, ?, ?, ?, ?, ?), maplist(6, ?, ?, ?, ?, ?, ?),
    foldl(3, ?, ?, ?), foldl(4, ?, ?, ?, ?), foldl(5, ?, ?, ?, ?, ?), foldl(6, ?, ?, ?, ?, ?, ?),
    scanl(3, ?, ?, ?), scanl(4, ?, ?, ?, ?), scanl(5, ?, ?, ?, ?, ?), scanl(6, ?, ?, ?, ?, ?, ?),
    include(1, ?, ?), exclude(1, ?, ?), partition(1, ?, ?, ?), partition(2, ?, ?, ?, ?),
    convlist(2, ?, ?).

% '$prepare' compiles a closure once for a whole list, and '$apply' is call/N for what it gives.
maplist(G, As) :- '$prepare'(G, 1, As, P), maplist_(As, P).
maplist(G, As, Bs) :- '$prepare'(G, 2, As, P), maplist_(As, Bs, P).
maplist(G, As, Bs, Cs) :- '$prepare'(G, 3, As, P), maplist_(As, Bs, Cs, P).
maplist(G, As, Bs, Cs, Ds) :- '$prepare'(G, 4, As, P), maplist_(As, Bs, Cs, Ds, P).
maplist(G, As, Bs, Cs, Ds, Es) :- '$prepare'(G, 5, As, P), maplist_(As, Bs, Cs, Ds, Es, P).
maplist(G, As, Bs, Cs, Ds, Es, Fs) :- '$prepare'(G, 6, As, P), maplist_(As, Bs, Cs, Ds, Es, Fs, P).

maplist_([], _).
maplist_([A|As], G) :- '$apply'(G, A), maplist_(As, G).

maplist_([], [], _).
maplist_([A|As], [B|Bs], G) :- '$apply'(G, A, B), maplist_(As, Bs, G).

maplist_([], [], [], _).
maplist_([A|As], [B|Bs], [C|Cs], G) :- '$apply'(G, A, B, C), maplist_(As, Bs, Cs, G).

maplist_([], [], [], [], _).
maplist_([A|As], [B|Bs], [C|Cs], [D|Ds], G) :- '$apply'(G, A, B, C, D), maplist_(As, Bs, Cs, Ds, G).

maplist_([], [], [], [], [], _).
maplist_([A|As], [B|Bs], [C|Cs], [D|Ds], [E|Es], G) :-
    '$apply'(G, A, B, C, D, E),
    maplist_(As, Bs, Cs, Ds, Es, G).

maplist_([], [], [], [], [], [], _).
maplist_([A|As], [B|Bs], [C|Cs], [D|Ds], [E|Es], [F|Fs], G) :-
    '$apply'(G, A, B, C, D, E, F),
    maplist_(As, Bs, Cs, Ds, Es, Fs, G).

foldl(G, As, V0, V) :- '$prepare'(G, 3, As, P), foldl_(As, P, V0, V).
foldl(G, As, Bs, V0, V) :- '$prepare'(G, 4, As, P), foldl_(As, Bs, P, V0, V).
foldl(G, As, Bs, Cs, V0, V) :- '$prepare'(G, 5, As, P), foldl_(As, Bs, Cs, P, V0, V).
foldl(G, As, Bs, Cs, Ds, V0, V) :- '$prepare'(G, 6, As, P), foldl_(As, Bs, Cs, Ds, P, V0, V).

foldl_([], _, V, V).
foldl_([A|As], G, V0, V) :- '$apply'(G, A, V0, V1), foldl_(As, G, V1, V).

foldl_([], [], _, V, V).
foldl_([A|As], [B|Bs], G, V0, V) :- '$apply'(G, A, B, V0, V1), foldl_(As, Bs, G, V1, V).

foldl_([], [], [], _, V, V).
foldl_([A|As], [B|Bs], [C|Cs], G, V0, V) :- '$apply'(G, A, B, C, V0, V1), foldl_(As, Bs, Cs, G, V1, V).

foldl_([], [], [], [], _, V, V).
foldl_([A|As], [B|Bs], [C|Cs], [D|Ds], G, V0, V) :-
    '$apply'(G, A, B, C, D, V0, V1),
    foldl_(As, Bs, Cs, Ds, G, V1, V).

scanl(G, As, V0, [V0|Vs]) :- '$prepare'(G, 3, As, P), scanl_(As, P, V0, Vs).
scanl(G, As, Bs, V0, [V0|Vs]) :- '$prepare'(G, 4, As, P), scanl_(As, Bs, P, V0, Vs).
scanl(G, As, Bs, Cs, V0, [V0|Vs]) :- '$prepare'(G, 5, As, P), scanl_(As, Bs, Cs, P, V0, Vs).
scanl(G, As, Bs, Cs, Ds, V0, [V0|Vs]) :- '$prepare'(G, 6, As, P), scanl_(As, Bs, Cs, Ds, P, V0, Vs).

scanl_([], _, _, []).
scanl_([A|As], G, V0, [V|Vs]) :- '$apply'(G, A, V0, V), scanl_(As, G, V, Vs).

scanl_([], [], _, _, []).
scanl_([A|As], [B|Bs], G, V0, [V|Vs]) :- '$apply'(G, A, B, V0, V), scanl_(As, Bs, G, V, Vs).

scanl_([], [], [], _, _, []).
scanl_([A|As], [B|Bs], [C|Cs], G, V0, [V|Vs]) :- '$apply'(G, A, B, C, V0, V), scanl_(As, Bs, Cs, G, V, Vs).

scanl_([], [], [], [], _, _, []).
scanl_([A|As], [B|Bs], [C|Cs], [D|Ds], G, V0, [V|Vs]) :-
    '$apply'(G, A, B, C, D, V0, V),
    scanl_(As, Bs, Cs, Ds, G, V, Vs).

include(Test, List, Passed) :- '$prepare'(Test, 1, List, P), include_(List, P, Passed).

include_([], _, []).
include_([X|Xs], Test, Passed) :-
    ( '$apply'(Test, X) -> Passed = [X|More], include_(Xs, Test, More) ; include_(Xs, Test, Passed) ).

exclude(Test, List, Failed) :- '$prepare'(Test, 1, List, P), exclude_(List, P, Failed).

exclude_([], _, []).
exclude_([X|Xs], Test, Failed) :-
    ( '$apply'(Test, X) -> exclude_(Xs, Test, Failed) ; Failed = [X|More], exclude_(Xs, Test, More) ).

partition(Test, List, Passed, Failed) :- '$prepare'(Test, 1, List, P), partition_(List, P, Passed, Failed).

partition_([], _, [], []).
partition_([X|Xs], Test, Passed, Failed) :-
    (   '$apply'(Test, X)
    ->  Passed = [X|More], partition_(Xs, Test, More, Failed)
    ;   Failed = [X|More], partition_(Xs, Test, Passed, More)
    ).

partition(Classify, List, Less, Equal, Greater) :- '$prepare'(Classify, 2, List, P), partition_(List, P, Less, Equal, Greater).

partition_([], _, [], [], []).
partition_([X|Xs], Classify, Less, Equal, Greater) :-
    '$apply'(Classify, X, Order),
    (   Order == (<)
    ->  Less = [X|More], partition_(Xs, Classify, More, Equal, Greater)
    ;   Order == (=)
    ->  Equal = [X|More], partition_(Xs, Classify, Less, More, Greater)
    ;   must_be(oneof([<, =, >]), Order),
        Greater = [X|More], partition_(Xs, Classify, Less, Equal, More)
    ).

convlist(Convert, List, Converted) :- '$prepare'(Convert, 2, List, P), convlist_(List, P, Converted).

convlist_([], _, []).
convlist_([X|Xs], Convert, Converted) :-
    (   '$apply'(Convert, X, Y)
    ->  Converted = [Y|More], convlist_(Xs, Convert, More)
    ;   convlist_(Xs, Convert, Converted)
    ).

% A run has no threads, so these take their turns.
:- meta_predicate concurrent_maplist(1, ?), concurrent_maplist(2, ?, ?), concurrent_maplist(3, ?, ?, ?).

concurrent_maplist(Goal, As) :- once(maplist(Goal, As)).
concurrent_maplist(Goal, As, Bs) :- once(maplist(Goal, As, Bs)).
concurrent_maplist(Goal, As, Bs, Cs) :- once(maplist(Goal, As, Bs, Cs)).

:- meta_predicate concurrent_forall(0, 0).

concurrent_forall(Condition, Action) :- forall(Condition, Action).
