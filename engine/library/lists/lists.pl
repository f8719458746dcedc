% Helpers take the list first, so that indexing leaves no choice after the last item.

'$length_from'([], Length, Length).
'$length_from'([_|Tail], Count, Length) :- Next is Count + 1, '$length_from'(Tail, Next, Length).

member(X, [Item|Items]) :- member_(Items, Item, X).
member_(_, X, X).
member_([Item|Items], _, X) :- member_(Items, Item, X).

'$memberchk_with_hooks'(X, List) :- member(X, List), !.

append([], List, List).
append([X|Xs], List, [X|Ys]) :- append(Xs, List, Ys).

append(Lists, List) :- must_be(list, Lists), append_all_(Lists, List).
append_all_([], []).
append_all_([List|Lists], All) :- append(List, Rest, All), append_all_(Lists, Rest).

prefix(Part, Whole) :- append(Part, _, Whole).

select(X, [Item|Items], Rest) :- select_(Items, Item, X, Rest).
select_(Items, X, X, Items).
select_([Next|Items], Item, X, [Item|Rest]) :- select_(Items, Next, X, Rest).

selectchk(X, List, Rest) :- select(X, List, Found), !, Rest = Found.

select(X, [X|Rest], Y, [Y|Rest]).
select(X, [Item|Xs], Y, [Item|Ys]) :- select(X, Xs, Y, Ys).

selectchk(X, Xs, Y, Ys) :- select(X, Xs, Y, Ys), !.

nextto(X, Y, [X, Y|_]).
nextto(X, Y, [_|Items]) :- nextto(X, Y, Items).

delete([], _, []).
delete([Item|Items], X, Kept) :-
    ( Item \= X -> Kept = [Item|Rest] ; Kept = Rest ),
    delete(Items, X, Rest).

nth0(Index, List, X) :- nth_(Index, 0, List, X).
nth1(Index, List, X) :- nth_(Index, 1, List, X).

nth_(Index, Base, List, X) :-
    (   var(Index)
    ->  List = [Item|Items],
        nth_search_(Items, Item, X, Base, Index)
    ;   integer(Index)
    ->  Offset is Index - Base,
        Offset >= 0,
        '$skip_items'(Offset, List, [X|_])
    ;   type_error(integer, Index)
    ).

nth_search_(_, X, X, Index, Index).
nth_search_([Item|Items], _, X, At, Index) :- Next is At + 1, nth_search_(Items, Item, X, Next, Index).

nth0(Index, List, X, Rest) :- nth_rest_(Index, 0, List, X, Rest).
nth1(Index, List, X, Rest) :- nth_rest_(Index, 1, List, X, Rest).

nth_rest_(Index, Base, List, X, Rest) :-
    (   var(Index)
    ->  nth_take_any_(List, X, Rest, Base, Index)
    ;   ( Base =:= 0 -> must_be(nonneg, Index) ; must_be(positive_integer, Index) ),
        Offset is Index - Base,
        nth_take_(Offset, List, X, Rest)
    ).

nth_take_any_([X|Rest], X, Rest, Index, Index).
nth_take_any_([Item|Items], X, [Item|Rest], At, Index) :-
    Next is At + 1,
    nth_take_any_(Items, X, Rest, Next, Index).

nth_take_(Offset, [Item|Items], X, Rest) :-
    (   Offset =:= 0
    ->  X = Item, Rest = Items
    ;   Rest = [Item|More], Next is Offset - 1,
        nth_take_(Next, Items, X, More)
    ).

last([Item|Items], Last) :- last_(Items, Item, Last).
last_([], Last, Last).
last_([Item|Items], _, Last) :- last_(Items, Item, Last).

same_length([], []).
same_length([_|Xs], [_|Ys]) :- same_length(Xs, Ys).

proper_length(List, Length) :- '$skip_list'(Count, List, Tail), Tail == [], Length = Count.

reverse(List, Reversed) :-
    '$skip_list'(_, List, Tail),
    (   Tail == []
    ->  true
    ;   nonvar(Tail)
    ->  must_be(acyclic, List)
    ;   is_list(Reversed)
    ->  same_length(Reversed, List)
    ;   true
    ),
    reverse_onto_(List, [], Reversed).

reverse_onto_([], Reversed, Reversed).
reverse_onto_([X|Xs], Done, Reversed) :- reverse_onto_(Xs, [X|Done], Reversed).

permutation(Xs, Ys) :-
    must_be(list_or_partial_list, Xs),
    must_be(list_or_partial_list, Ys),
    ( is_list(Ys) -> same_length(Ys, Xs) ; same_length(Xs, Ys) ),
    permute_(Xs, Ys).

permute_([], []).
permute_([X|Xs], [Y|Ys]) :- select_(Xs, X, Y, Rest), permute_(Rest, Ys).

flatten(Nested, Flat) :- must_be(acyclic, Nested), flatten_(Nested, Found, []), Flat = Found.

flatten_(Item, Flat, Tail) :-
    (   Item == []
    ->  Flat = Tail
    ;   nonvar(Item), Item = [First|Rest]
    ->  flatten_(First, Flat, Middle),
        flatten_(Rest, Middle, Tail)
    ;   Flat = [Item|Tail]
    ).

clumped([], []).
clumped([X|Xs], [X-Count|Clumps]) :- clump_(Xs, X, 1, Count, Rest), clumped(Rest, Clumps).

clump_(Items, X, Seen, Count, Rest) :-
    (   Items = [Y|Ys], X == Y
    ->  More is Seen + 1, clump_(Ys, X, More, Count, Rest)
    ;   Count = Seen, Rest = Items
    ).

subseq([], [], []).
subseq([X|Xs], [X|Sub], Rest) :- subseq(Xs, Sub, Rest).
subseq([X|Xs], Sub, [X|Rest]) :- subseq(Xs, Sub, Rest).

:- meta_predicate max_member(2, ?, ?), min_member(2, ?, ?).

max_member(Max, List) :- max_member(@=<, Max, List).
min_member(Min, List) :- min_member(@=<, Min, List).

max_member(AtMost, Max, [X|Xs]) :- foldl(keep_greater_(AtMost), Xs, X, Max).
min_member(AtMost, Min, [X|Xs]) :- foldl(keep_lesser_(AtMost), Xs, X, Min).

keep_greater_(AtMost, X, Best, Kept) :- ( call(AtMost, X, Best) -> Kept = Best ; Kept = X ).
keep_lesser_(AtMost, X, Best, Kept) :- ( call(AtMost, Best, X) -> Kept = Best ; Kept = X ).

sum_list(Numbers, Sum) :- must_be(list, Numbers), sum_list_(Numbers, 0, Sum).
sum_list_([], Sum, Sum).
sum_list_([X|Xs], SoFar, Sum) :- Next is SoFar + X, sum_list_(Xs, Next, Sum).

sumlist(Numbers, Sum) :- sum_list(Numbers, Sum).

% Text that is a list's only item is evaluated too, as it would be among others.
first_number_(X, First) :-
    (   ( string(X) ; atom(X) ), '$has_change'(numbers_in_text)
    ->  First is X
    ;   First = X
    ).

max_list([X|Xs], Max) :- first_number_(X, First), max_list_(Xs, First, Max).
max_list_([], Max, Max).
max_list_([X|Xs], SoFar, Max) :- Next is max(SoFar, X), max_list_(Xs, Next, Max).

min_list([X|Xs], Min) :- first_number_(X, First), min_list_(Xs, First, Min).
min_list_([], Min, Min).
min_list_([X|Xs], SoFar, Min) :- Next is min(SoFar, X), min_list_(Xs, Next, Min).

numlist(GivenLow, GivenHigh, Numbers) :-
    '$as_integer'(GivenLow, Low),
    '$as_integer'(GivenHigh, High),
    Span is High - Low,
    Span >= 0,
    '$reserve_list'(Span),
    numlist_(High, Low, [], Numbers).

numlist_(N, Low, Above, Numbers) :-
    (   N < Low
    ->  Numbers = Above
    ;   Next is N - 1, numlist_(Next, Low, [N|Above], Numbers)
    ).

is_set(List) :- proper_length(List, Length), sort(List, Sorted), length(Sorted, Length).

list_to_set(List, Set) :-
    must_be(list, List),
    number_items_(List, 0, Numbered),
    sort(1, @<, Numbered, Firsts),
    sort(2, @<, Firsts, InOrder),
    pairs_keys(InOrder, Set).

number_items_([], _, []).
number_items_([X|Xs], N, [X-N|Pairs]) :- Next is N + 1, number_items_(Xs, Next, Pairs).

intersection([], _, []).
intersection([X|Xs], Ys, Both) :-
    ( memberchk(X, Ys) -> Both = [X|Rest] ; Both = Rest ),
    intersection(Xs, Ys, Rest).

union([], Ys, Ys).
union([X|Xs], Ys, Either) :-
    ( memberchk(X, Ys) -> Either = Rest ; Either = [X|Rest] ),
    union(Xs, Ys, Rest).

subtract([], _, []).
subtract([X|Xs], Ys, Kept) :-
    ( memberchk(X, Ys) -> Kept = Rest ; Kept = [X|Rest] ),
    subtract(Xs, Ys, Rest).

subset([], _).
subset([X|Xs], Set) :- memberchk(X, Set), subset(Xs, Set).

:- meta_predicate predsort(3, ?, ?).

predsort(Compare, List, Sorted) :-
    length(List, Length),
    predsort_(Length, Compare, List, _, Found),
    !,
    Sorted = Found.

% Sorts the first Length items, and leaves the Rest.
predsort_(0, _, Rest, Rest, []) :- !.
predsort_(1, _, [X|Rest], Rest, [X]) :- !.
predsort_(Length, Compare, List, Rest, Sorted) :-
    Half is Length // 2,
    Others is Length - Half,
    predsort_(Half, Compare, List, Middle, Left),
    predsort_(Others, Compare, Middle, Rest, Right),
    predsort_merge_(Left, Right, Compare, Sorted).

predsort_merge_([], Ys, _, Ys).
predsort_merge_([X|Xs], Right, Compare, Merged) :-
    (   Right = [Y|Ys]
    ->  once(( call(Compare, Order, X, Y), order_(Order) )),
        predsort_step_(Order, X, Xs, Y, Ys, Compare, Merged)
    ;   Merged = [X|Xs]
    ).

order_(<).
order_(=).
order_(>).

predsort_step_(<, X, Xs, Y, Ys, Compare, [X|Merged]) :- predsort_merge_(Xs, [Y|Ys], Compare, Merged).
predsort_step_(=, X, Xs, _, Ys, Compare, [X|Merged]) :- predsort_merge_(Xs, Ys, Compare, Merged).
predsort_step_(>, X, Xs, Y, Ys, Compare, [Y|Merged]) :- predsort_merge_([X|Xs], Ys, Compare, Merged).
