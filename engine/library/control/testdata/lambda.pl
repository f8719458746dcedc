% Each case runs a lambda in three ways: by call/N, once for a whole list, and copied and called as its definition says.
ways(Lambda, Items, Results) :-
    findall(Out, attempt(each_call(Items, Lambda, Out), Out), ByCall),
    findall(Out, attempt(each_prepared(Items, Lambda, Out), Out), Results),
    findall(Out, attempt(each_copy(Items, Lambda, Out), Out), ByCopy),
    ByCall =@= Results, ByCopy =@= Results.

attempt(Goal, Out) :- catch(Goal, error(Formal, _), Out = Formal).

% maplist/3 would not prepare a closure for so short a list.
each_prepared(Items, Lambda, Out) :- '$prepare'(Lambda, 2, [a, long, list], Prepared), maplist_(Items, Out, Prepared).

each_call([], _, []).
each_call([X|Xs], Lambda, [Y|Ys]) :- call(Lambda, X, Y), each_call(Xs, Lambda, Ys).

each_copy([], _, []).
each_copy([X|Xs], Lambda, [Y|Ys]) :-
    ( Lambda = (Free/_>>_) -> true ; Lambda = Free/_ -> true ; Free = [] ),
    term_variables(Free, Kept), copy_term_nat(Kept-Lambda, Kept-Copy),
    open_up(Copy, [X, Y]), each_copy(Xs, Lambda, Ys).

open_up(_/Parameters>>Body, Args) :- !, open_up(Parameters>>Body, Args).
open_up(Parameters>>Body, Args) :- append(Parameters, Rest, Args), apply(Body, Rest).
open_up(_/Body, Args) :- apply(Body, Args).
open_up(\Body, Args) :- apply(Body, Args).

case(R, ways([X, Y]>>(Z is X * 2, Y is Z + 1), [1, 2], R), [[[3, 5]]]).
case(R, (K = 10, ways([X, Y]>>(Y is X * K), [1, 2], R)), [[[10, 20]]]).
case(R, (K = f(_), ways([_, K]>>true, [1, 2], R)), [[[f(_), f(_)]]]).
case(R, (K = f(_), ways({K}/[_, K]>>true, [1, 2], R)), [[[f(A), f(A)]]]).
case(R, ways(Z/[X, Y]>>(Z = X, Y = Z), [1, 2], R), [[]]).
case(R, ways(Z/[X, Y]>>(Z = f(X, _), Y = Z), [1, 1], R), [[[f(1, A), f(1, A)]]]).
case(R, (length(Vs, 12), ways(Vs/[I, V]>>nth1(I, Vs, V), [12, 1, 12], R)), [[[A, _, A]]]).
case(R, ways([K-V, V-K]>>true, [a-1, b-2], R), [[[1-a, 2-b]]]).
case(R, ways([X]>>succ(X), [1, 2], R), [[[2, 3]]]).
case(R, ways([]>>succ, [1, 2], R), [[[2, 3]]]).
case(R, ways(Z/plus(Z), [1, 2], R), [[instantiation_error]]).
case(R, ways(\X^Y^(Y = f(X, _)), [1, 2], R), [[[f(1, _), f(2, _)]]]).
case(R, ways(\X^succ(X), [1, 2], R), [[[2, 3]]]).
case(R, ways(\f(X)^X^true, [f(1), f(2)], R), [[[1, 2]]]).
case(R, ways([X]>>([Y]>>(Y = X)), [1, 2], R), [[[1, 2]]]).
case(R, ways([X, Y]>>(member(Y, [X, b]), !), [1, 2], R), [[[1, 2]]]).
case(R, ways([X, Y]>>(Y = X ; Y = b), [1, 2], R), [[[1, 2], [1, b], [b, 2], [b, b]]]).
case(R, ways([X, Y]>>findall(Z, (member(Z, [X, b]), !), Y), [1, 2], R), [[[[1], [2]]]]).
case(R, ways([X, Y]>>(user:(Y = X)), [1, 2], R), [[[1, 2]]]).
case(R, ways([X, Y]>>(Y = _{a: X}), [1, 2], R), [[[_{a: 1}, _{a: 2}]]]).
case(R, ways([X, Y]>>(Y is X + a), [1, 2], R), [[type_error(evaluable, a/0)]]).
case(R, ways([X, _]>>nowhere(X), [1, 2], R), [[existence_error(procedure, nowhere/1)]]).
case(R, ways([_, _]>>(fail, 1), [1, 2], R), [[type_error(callable, (fail, 1))]]).
case(N, (length(Vs, 500), ways([_, Vs]>>true, [1, 2], [R]), term_variables(R, All), length(All, N)), [1000]).

% A goal that is a parameter is part of the body, also if it is a cut or a condition.
case(R, ways([G, Y]>>(member(Y, [1, 2]), G), [!, !], R), [[[1, 1]]]).
case(R, ways([G, Y]>>(G ; Y = else), [(true -> true), (true -> true)], R), [[[_, _]]]).
case(R, ways([G, Y]>>findall(Z, (member(Z, [1, 2]), G), Y), [!, true], R), [[[[1], [1, 2]]]]).

% Each call sees the lambda as the calls before it have left it.
case(R, ways([X, V]>>(X = 1), [V, _], R), [[[_, 1]]]).
case(R, ways(Z/[X, V]>>(Z = X), [f(V), _], R), [[[_, _]]]).
case(R, (T = t(0), ways([X, Y]>>(arg(1, T, Y), setarg(1, T, X)), [_, 2, 3], R)), [[[0, _, _]]]).
case(R, (dif(V, 1), ways([X, V]>>(V = X), [1, 1], R)), [[[1, 1]]]).
case(R, (dif(V, 1), ways([1, X]>>(X = 2), [V, _], R)), [[]]).

% A plain closure shares its variables.
case(S, (numlist(1, 20, L), foldl(plus, L, 0, S)), [210]).
case(X, (length(L, 20), maplist(=(f(X)), L), last(L, f(1))), [1]).
case(L, (numlist(1, 20, All), include(<(18), All, L)), [[19, 20]]).
case(x, (numlist(1, 20, L), maplist(nowhere(1), L)), throws(existence_error(procedure, nowhere/2))).
case(x, (length(L, 20), maplist(=(true), L), maplist(once, L), maplist(call, L)), [x]).
case(L, maplist(sum_list, [[1], [2], [3]], L), [[1, 2, 3]]).
case(L, (freeze(A, assertz(sum_list(_, own))), L = [A|_], maplist(sum_list, [[1], [2], [3]], L)), [[1, own, own]]).
case(x, maplist(_, [1, 2, 3]), throws(instantiation_error)).
case(x, maplist(1, []), [x]).

% More shapes than a machine keeps.
case(x, forall(between(1, 9000, N), (atom_concat(f, N, Name), T =.. [Name, X], call([X, T]>>true, N, R), arg(1, R, N), functor(R, Name, 1))), [x]).
