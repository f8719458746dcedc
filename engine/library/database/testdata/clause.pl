:- dynamic fact/2, rule/1, empty/1.
fact(a, 1). fact(b, 2). fact(a, 3).
rule(X) :- fact(X, _), X \== b.

case(X, (assertz(p(1)), asserta(p(0)), assert(p(2)), p(X)), [0, 1, 2]).
case(X, retract(p(X)), [0, 1, 2]).
case(X, p(X), []).
case(X, (assertz(q(1)), assertz(q(2)), q(X), assertz(q(3))), [1, 2]).
case(X, (assertz((user:m(1) :- true)), assertz(user:m(2)), m(X)), [1, 2]).
case(X, (assertz((run(G) :- G)), run(X = 1)), [1]).
case(x, assertz(_), throws(instantiation_error)).
case(x, assertz((foo :- _)), throws(instantiation_error)).
case(x, assertz(((a, b) :- true)), throws(permission_error(modify, static_procedure, (',')/2))).
case(x, asserta(r(1), a), throws(uninstantiation_error(a))).
case(X-B, clause(rule(X), B), [_A-(fact(_A, _), _A\==b)]).
case(N, clause(fact(a, N), true), [1, 3]).
case(x, clause(_, _), throws(instantiation_error)).
case(x, clause(atom_length(_, _), _), throws(permission_error(access, private_procedure, atom_length/2))).
case(x, clause(nothing(_), _), []).
case(x, retract(nothing(_)), []).
case(x, retract(rule(_)), []).
case(X, (assertz(s(1), R), assertz(s(2)), erase(R), s(X)), [2]).
case(H-B, (assertz((u(X) :- v(X)), R), clause(H, B, R)), [u(_A)-v(_A)]).
case(x, (assertz(w(1), R), clause(w(_), _, S), R == S), [x]).
case(X, (assertz(y(1, 1)), assertz(y(1, 2)), retractall(y(D, D)), y(_, X)), [2]).
case(K, (retractall(fact(a, _)), fact(K, _)), [b]).
case(x, (retractall(fresh(_)), fresh(_)), []).
case(N, (forall(between(1, 5000, I), assertz(big(I))), forall(between(2, 5000, I), retract(big(I))), big(N)), [1]).
case(x, (dynamic([d/1, e//0]), \+ d(_), \+ e(_, _)), [x]).
case(x, dynamic(foo), throws(type_error(predicate_indicator, foo))).
case(x, dynamic(foo/a), throws(type_error(integer, a))).
case(A, current_predicate(fact/A), [2]).
case(x, (current_predicate(empty/1), current_predicate(user:rule/1), current_predicate(atom_length/2)), [x]).
case(x, current_predicate(nothing/_), []).
case(x, current_predicate(foo), throws(type_error(predicate_indicator, foo))).
case(H, current_predicate(rule, H), [rule(_)]).
case(N, predicate_property(q(_), number_of_clauses(N)), [4]).
case(x, (predicate_property(empty(_), dynamic), predicate_property(atom(_), built_in)), [x]).
case(x, predicate_property(nothing(_), defined), []).
case(x, predicate_property(q(_), number_of_clause(_)), throws(domain_error(predicate_property, number_of_clause(_)))).
case(x, predicate_property(nothing(_), undefined), throws(domain_error(predicate_property, undefined))).
case(x, predicate_property(maplist(_, _), meta_predicate(_)), throws(permission_error(access, private_procedure, maplist/2))).
case(M-N, (predicate_property(atom(_), imported_from(M)), predicate_property(atom(_), implementation_module(N))), [system-system]).
case(x, predicate_property(q(_), tabled), []).
case(x, (table(kept/1), assertz(kept(1)), predicate_property(kept(_), tabled)), [x]).
case(X, (assertz(gone(1)), abolish(gone/1), gone(X)), []).

% A call finds its clauses by any of the first four arguments, in order and as they were when it began.
:- dynamic edge/3.
edges(Count) :- retractall(edge(_, _, _)), forall(between(1, Count, N), (Rest is N mod 20, assertz(edge(k, Rest, N)))).

case(N, (edges(50), edge(_, 3, N)), [3, 23, 43]).
case(N, (edges(50), edge(k, 3, _), !, asserta(edge(k, 3, first)), retract(edge(_, _, 23)), edge(_, 3, N)), [first, 3, 43]).
case(N, (edges(50), edge(k, 3, N), assertz(edge(k, 3, late))), [3, 23, 43]).
case(N, (edges(50), \+ edge(_, none, _), assertz(edge(k, _, open)), edge(_, 3, N)), [3, 23, 43, open]).
case(x, (edges(30000), forall(between(1, 30000, N), edge(_, _, N))), [x]).
