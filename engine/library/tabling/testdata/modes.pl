:- table total(_, sum), latest(_, last), earliest(_, first), dash(+, -), span(index, min, max), mixed(_, sum, po('<'/2)).
:- table joined(_, lattice(add/3)), named(lattice(add)), headed(lattice(add(_, _, _))), widest(po(subset/2)), least(min).
:- table climbing(sum), open(_, last), cheapest(_, min), paths(_, sum).

total(a, 1). total(a, 1). total(a, 1 + 2). total(b, 5).
latest(a, X) :- member(X, [1, 2, 1, 3]).
earliest(a, X) :- member(X, [2, 1]).
dash(a, X) :- member(X, [2, 1]).
span(a, 3, 3). span(a, 1, 1). span(a, 2, 7).
mixed(a, X, X) :- member(X, [2, 1, 3]).
joined(a, X) :- member(X, [1, 2, 5, 3]).
named(X) :- member(X, [1, 2]).
headed(X) :- member(X, [1, 2]).
add(Old, New, Sum) :- New \== 5, ( Sum is Old + New ; Sum = 100 ).
widest(X) :- member(X, [[1], [2], [1, 2], [3]]).
least(X) :- member(X, [b, 3, f(x), 1.5]).
climbing(1).
climbing(1) :- climbing(N), N < 5.
open(f(X), g(X, _)). open(f(X), h(_, X)).

road(a, b, 9). road(a, c, 1). road(c, b, 1). road(b, d, 1). road(d, a, 1).
cheapest(To, Cost) :- cheapest(Via, Before), road(Via, To, Step), Cost is Before + Step.
cheapest(a, 0).

paths(0, 1).
paths(N, Count) :- member(Step, [1, 2]), M is N - Step, M >= 0, paths(M, Count).

case(K-V, total(K, V), [a-5, b-5]).
case(V, latest(a, V), [3]).
case(V-W, (earliest(a, V), dash(a, W)), [2-2]).
case(L-H, span(a, L, H), [1-7]).
case(S-P, mixed(a, S, P), [6-1]).
case(V, joined(a, V), [6]).
case(V-W, (named(V), headed(W)), [3-3]).
case(V, widest(V), [[3]]).
case(V, least(V), [1.5]).
case(V, (member(V, [3, 1.5]), least(V)), [1.5]).
case(V, climbing(V), [5]).
case(K-V, open(K, V), [f(X)-h(_, X)]).
case(L, setof(T-C, cheapest(T, C), L), [[a-0, b-2, c-1, d-3]]).
case(N, paths(30, N), [1346269]).
case(x, table(bad(_, median)), throws(domain_error(tabled_mode, median))).
case(x, table(bad(lattice(add/2))), throws(domain_error(tabled_mode, lattice(add/2)))).
case(x, table(bad/1 as incremental), throws(domain_error(table_option, incremental))).
case(x, table(bad/1 as (shared, max_answers(3))), throws(domain_error(table_option, max_answers(3)))).
case(x, table(_), throws(instantiation_error)).
case(x, table(1), throws(type_error(callable, 1))).
case(x, table((=)/2), throws(permission_error(modify, static_procedure, (=)/2))).
case(X, (table([good/1] as (dynamic, subsumptive)), assertz((good(X) :- good(X) ; X = 1)), good(X)), [1]).
