set_random(Option) :-
    (   Option = seed(Seed)
    ->  must_be(nonvar, Seed),
        ( Seed == random -> true ; '$seed_random'(Seed) )
    ;   domain_error(random_option, Option)
    ).

random(X) :- X is random_float.

random_between(GivenLow, GivenHigh, X) :-
    '$as_integer'(GivenLow, Low),
    '$as_integer'(GivenHigh, High),
    High >= Low,
    X is Low + random(High - Low + 1).

random(Low, High, X) :-
    (   integer(Low), integer(High)
    ->  X is Low + random(High - Low)
    ;   must_be(number, Low), must_be(number, High),
        X is Low + (High - Low) * random_float
    ).

maybe :- random(2) =:= 0.
maybe(Probability) :- must_be(between(0.0, 1.0), Probability), random_float < Probability.
maybe(K, N) :- must_be(nonneg, N), must_be(between(0, N), K), random(N) < K.

random_member(X, List) :-
    must_be(list, List),
    length(List, Length),
    random_between(1, Length, Index),
    nth1(Index, List, X).

random_select(X, List, Rest) :-
    ( is_list(List) -> length(List, Length) ; must_be(list, Rest), length([X|Rest], Length) ),
    random_between(1, Length, Index),
    nth1(Index, List, X, Rest).

random_permutation(List, Shuffled) :-
    (   is_list(List) -> shuffle_list_(List, Shuffled)
    ;   is_list(Shuffled) -> shuffle_list_(Shuffled, List)
    ;   must_be(list, List)
    ).

shuffle_list_(List, Shuffled) :-
    map_list_to_pairs(random_key_, List, Pairs),
    keysort(Pairs, Sorted),
    pairs_values(Sorted, Shuffled).

random_key_(_, Key) :- Key is random_float.

random_perm2(A, B, X, Y) :- ( maybe -> X-Y = A-B ; X-Y = B-A ).

random_subseq(List, Chosen, Rest) :- must_be(list, List), partition(toss_coin_, List, Chosen, Rest).

random_numlist(Probability, Low, High, Numbers) :-
    findall(N, ( between(Low, High, N), maybe(Probability) ), Numbers).

toss_coin_(_) :- maybe.

% Floyd's sampling draws Count times, however large Top is.
randset(Count, Top, Set) :-
    must_be(nonneg, Count),
    must_be(integer, Top),
    Count =< Top,
    '$reserve_list'(Count),
    First is Top - Count + 1,
    '$new_variant_set'(Taken),
    findall(N, ( between(First, Top, Limit), draw_unused_(Taken, Limit, N) ), Drawn),
    sort(Drawn, Set).

draw_unused_(Taken, Limit, N) :-
    random_between(1, Limit, Drawn),
    ( '$add_variant'(Taken, Drawn) -> N = Drawn ; '$add_variant'(Taken, Limit), N = Limit ).

randseq(Count, Top, Sequence) :- randset(Count, Top, Set), shuffle_list_(Set, Sequence).
