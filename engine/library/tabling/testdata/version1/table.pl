:- table fib/2, left/2, right/2, twice/2, even/1, odd/1, risky/1, counted/1, sum//0.
:- table distance(_, _, min), route(_, _, lattice(shorter/3)).
:- dynamic armed/0.

edge(a, b). edge(b, c). edge(c, a). edge(c, d). edge(a, c).

fib(N, N) :- N < 2, !.
fib(N, F) :- A is N - 1, B is N - 2, fib(A, X), fib(B, Y), F is X + Y.

left(X, Z) :- left(X, Y), edge(Y, Z).
left(X, Y) :- edge(X, Y).

right(X, Z) :- edge(X, Y), right(Y, Z).
right(X, Y) :- edge(X, Y).

twice(X, Z) :- twice(X, Y), twice(Y, Z).
twice(X, Y) :- edge(X, Y).

even(0).
even(N) :- odd(M), M < 6, N is M + 1.
odd(N) :- even(M), N is M + 1.

distance(X, Y, 1) :- edge(X, Y).
distance(X, Z, N) :- edge(X, Y), distance(Y, Z, M), N is M + 1.

route(X, Y, [X, Y]) :- edge(X, Y).
route(X, Z, [X|Rest]) :- edge(X, Y), route(Y, Z, Rest).
shorter(A, B, C) :- length(A, M), length(B, N), ( M =< N -> C = A ; C = B ).

risky(1).
risky(2) :- ( retract(armed) -> throw(oops) ; true ).

counted(x) :- flag(runs, N, N + 1).

sum --> sum, [+], [n].
sum --> [n].

case(F, fib(100, F), [354224848179261915075]).
case(L, setof(Y, left(a, Y), L), [[a, b, c, d]]).
case(L, (member(X, [b, a, c, d]), setof(Y, right(X, Y), L)), [[a, b, c, d], [a, b, c, d], [a, b, c, d]]).
case(N, aggregate_all(count, twice(_, _), N), [12]).
case(L, setof(N, even(N), L), [[0, 2, 4, 6]]).
case(L, setof(N, odd(N), L), [[1, 3, 5, 7]]).
case(L, setof(Y-N, distance(b, Y, N), L), [[a-2, b-3, c-1, d-2]]).
case(R, route(a, d, R), [[a, c, d]]).
case(L, (assertz(armed), catch(risky(_), oops, true), setof(X, risky(X), L)), [[1, 2]]).
case(N, (counted(_), counted(_), flag(runs, N, N)), [1]).
case(N, (abolish_all_tables, counted(_), flag(runs, N, N)), [2]).
case(x, sum([n, +, n, +, n], []), [x]).

% Clauses run again, and the answers come in the order of the rounds.
:- table again/1.
again(N) :- flag(rounds, R, R + 1), again(M), M < 2, N is M + 1.
again(0).
case(L-R, (findall(N, again(N), L), flag(rounds, R, R)), [[0, 1, 2]-3]).
case(Y, (abolish_all_tables, right(a, Y)), [a, d, c, b]).
case(x, table(total(_, sum)), throws(domain_error(tabled_mode, sum))).
