edge(a, b). edge(b, c). edge(c, a). edge(c, d).
runs(Name, Count) :- flag(Name, Count, 0).
ran(Name) :- flag(Name, N, N + 1).
why(Goal, Why) :- catch((Goal, fail ; Why = none), error(permission_error(_, incomplete_table, Why), _), true).

% No clause runs twice.
:- table ping/1, pong/1.
ping(N) :- ran(ping), pong(M), ran(step), M < 10, N is M + 1.
ping(0).
pong(N) :- ran(pong), ping(M), N is M + 1.
case([A, B, C], (ping(10), abolish_all_tables, maplist(runs, [ping, pong, step], _), forall(ping(_), true), maplist(runs, [ping, pong, step], [A, B, C])),
     [[1, 1, 6]]).

% A call without variables ends at its first answer.
:- table settled/0.
settled :- call_cleanup(member(_, [1, 2]), ran(cleanup)).
settled :- ran(second).
case(A-B, (settled, runs(cleanup, A), runs(second, B)), [1-0]).

% Variants and kinds of term.
:- table same/2, kinds/1.
same(X, X). same(_, _). same(Y, Y). same(f(X, _), X).
kinds(X) :- between(1, 2, _), Big is 2 ** 80, NaN is nan, member(X, [1, 1.0, 0.0, -0.0, a, "a", [], '[]', Big, 1r3, NaN, f(), _{a: 1}]).
case(X-Y, same(X, Y), [A-A, _-_, f(B, _)-B]).
case(X, (length(X, 20), same(X, Y), X == Y, !), [L]) :- length(L, 20).
case(N, aggregate_all(count, kinds(_), N), [13]).
case(Y, (same(f(1), X), nonvar(X), nb_setarg(1, X, 2), once(same(f(1), Y))), [f(1)]).
case(x, (X = f(X), same(X, _)), throws(representation_error(acyclic_term))).

% Constraints filter a call's answers, and may not be in one.
:- table next/1, constrained/1, delayed/1.
next(X) :- edge(c, X).
constrained(X) :- dif(X, a).
delayed(0).
delayed(N) :- freeze(M, M < 3), dif(N, 2), relay(M), N is M + 1.
:- table relay/1.
relay(X) :- delayed(X).
case(X, (dif(X, a), next(X)), [d]).
case(x, constrained(_), throws(type_error(free_of_attvar, constrained(_)))).
case(X, relay(X), [0, 1]).

% Cuts, negation and findall are fine over a table that can be completed.
:- table reach/2, unreached/1, fanout/2, green/1.
reach(X, Y) :- reach(X, Z), edge(Z, Y).
reach(X, Y) :- edge(X, Y).
unreached(X) :- member(X, [a, d]), tnot(reach(X, a)).
fanout(X, N) :- member(X, [b, d]), findall(Y, reach(X, Y), Ys), length(Ys, N).
green(X) :- edge(X, Y), green(Y), !.
green(X) :- edge(X, Y), ( green(Y) -> true ; X == c ).
case(X, unreached(X), [d]).
case(X-N, fanout(X, N), [b-4, d-0]).
case(N, (once(reach(c, _)), aggregate_all(count, reach(c, _), N)), [4]).
case(X, (member(X, [a, b, c, d]), green(X)), [a, b, c]).
case(x, tnot(edge(_, _)), throws(permission_error(tnot, non_tabled_procedure, edge/2))).

% Over one that cannot, they are an error.
:- table through/2, win/1.
through(cut, N) :- through(cut, M), !, N is M + 1.
through(not, 1) :- \+ through(not, _).
through(once, N) :- once(through(once, N)).
through(if, N) :- ( through(if, N) *-> true ; N = 0 ).
through(findall, L) :- findall(X, through(findall, X), L).
through(count, N) :- aggregate_all(count, through(count, _), N).
through(max, N) :- aggregate_all(max(X), through(max, X), N).
through(forall, 1) :- forall(through(forall, X), X > 0).
through(loop, 1) :- ( through(loop, _), ran(loop), fail ; true ).
through(limit, N) :- limit(2, through(limit, N)).
through(cleanup, N) :- call_cleanup(through(cleanup, N), true).
through(det, N) :- call_det(through(det, N), _).
through(time, N) :- call_with_time_limit(1, through(time, N)).
through(pmap, N) :- pmap(through, [pmap], [N]).
through(unwinding, N) :- call_cleanup(throw(out), through(unwinding, N)).
win(X) :- edge(X, Y), tnot(win(Y)).
case(Why, why(through(Kind, _), Why), [through(Kind, _)]) :-
    member(Kind, [cut, not, once, if, findall, count, max, forall, loop, limit, cleanup, det, time, pmap]).
case(Why, why(win(a), Why), [win(a)]).
case(x, through(unwinding, _), throws(out)).

% A cut that an answer reaches at once, and one after the call in another clause, are plain cuts.
:- table first/1, later/1.
first(0).
first(N) :- first(M), !, N is M + 1.
first(7).
later(N) :- later(M), ( M < 2 -> small(M, N) ; \+ M = 3, N = 3 ).
later(0).
small(M, N) :- member(D, [1, 9]), !, N is M + D.
case(X, first(X), [0, 1]).
case(X, later(X), [0, 1, 2, 3]).

% Exceptions.
:- table guarded/1, outer/1, inner/1, fragile/1.
guarded(X) :- member(Tag, [p, q]), atom_length(Tag, L), Y is L + 1,
    catch((Bound = yes, guarded(N), N == 0, throw(found(Tag))), found(T), ( var(Bound), X = T-Y )).
guarded(0).
outer(X) :- catch(inner(X), broken, X = caught).
outer(1).
inner(X) :- outer(X).
inner(_) :- throw(broken).
fragile(N) :- fragile(M), M < 3, ( M == 2, flag(armed, 0, 1) -> throw(late) ; N is M + 1 ).
fragile(0).
case(X, guarded(X), [0, p-2, q-2]).
case(X, outer(X), [caught, 1]).
case(X, inner(X), throws(broken)).
case(X, (catch(fragile(_), late, true), fragile(X)), [0, 1, 2, 3]).

% What a clause has assigned is still there when it goes on, also for the tables that it calls.
:- table scoped/1, helper/1, recovering/1.
scoped(X) :- b_setval(scope, inside), helper(X).
scoped(start).
helper(Scope) :- scoped(start), b_getval(scope, Scope).
helper(Scope-again) :- scoped(X), X == start, b_getval(scope, Scope).
recovering(X) :- b_setval(scope, before), catch((b_setval(scope, during), recovering(Y), Y == 0, throw(e)), e, b_getval(scope, X)).
recovering(0).
case(L-S, (b_setval(scope, outside), setof(X, scoped(X), L), b_getval(scope, S)), [[inside, start, inside-again]-outside]).
case(X, recovering(X), [0, before]).

% Abolishing.
:- table square/2, restless/1.
square(X, Y) :- ran(square), Y is X * X.
restless(N) :- restless(M), abolish_all_tables, M < 2, N is M + 1.
restless(0) :- ran(restless).
squares :- square(2, _), square(3, _).
case(N, (squares, abolish_table_subgoals(square(2, _)), squares, runs(square, N)), [3]).
case(N, (abolish_table_subgoals(square(_, _)), abolish_table_subgoals(edge(_, _)), squares, runs(square, N)), [2]).
case(X, (member(X, [2, 4]), current_table(square(X, _), _)), [2]).
case(X, (current_table(G, _), G = square(X, _)), [2, 3]).
case(Ns-N, (pmap([Drop, R]>>(call(Drop), squares, runs(square, R)), [true, abolish_table_subgoals(square(3, _)), abolish_all_tables], Ns),
            squares, runs(square, N)), [[0, 1, 2]-0]).
case(N, (untable(square/2), squares, squares, runs(square, N)), [4]).
case(L-N, (findall(X, restless(X), L), restless(_), !, runs(restless, N)), [[0, 1, 2]-2]).
case(Y, (reach(c, Y), abolish_all_tables), [a, d, b, c]).

% The predicate keeps its own clauses, and a branch that adds one keeps it tabled.
case(N, aggregate_all(count, clause(reach(_, _), _), N), [2]).
case(L, pmap([_, Ys]>>(assertz(reach(z, c)), setof(Y, reach(z, Y), Ys)), [1], L), [[[a, b, c, d]]]).

% Depth takes no Go stack.
:- table down/2, ring/2.
down(0, 0).
down(N, D) :- N > 0, M is N - 1, down(M, E), D is E + 1.
ring(N, X) :- M is (N + 1) mod 20000, ring(M, X).
ring(0, here).
case(D, down(20000, D), [20000]).
case(X, ring(0, X), [here]).
