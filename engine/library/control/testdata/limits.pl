spin :- spin.
count(0) :- !.
count(N) :- M is N - 1, count(M).
ends(Goal, How) :- catch((Goal -> How = true ; How = false), Ball, How = Ball).
gas(Goal, Gas) :- statistics(inferences, Before), ends(Goal, time_limit_exceeded), statistics(inferences, After), Gas is After - Before.
within(Goal, Most) :- gas(Goal, Gas), Gas < Most.

% A thousandth of a second is 80,000 gas.
case(x, (gas(call_with_time_limit(0.001, spin), Gas), Gas >= 100000, Gas < 100200), [x]).
case(X, call_with_time_limit(1r1000, member(X, [1, 2])), [1]).
case(x, call_with_time_limit(1, fail), []).
case(x, call_with_time_limit(1.0e300, true), [x]).
case(x, call_with_time_limit(0, true), throws(time_limit_exceeded)).
case(x, call_with_time_limit(_, true), throws(instantiation_error)).

% No way out of the goal leaves the limit on.
case(G, (member(G, [true, fail, throw(a), (true ; spin)]), ends(call_with_time_limit(0.001, G), _), count(100000)), [true, fail, throw(a), (true ; spin)]).
case(R, (call_with_inference_limit(call_with_time_limit(0.001, spin), 100, R), count(100000)), [inference_limit_exceeded]).
case(x, (ends(call_with_time_limit(0.001, call_with_inference_limit(spin, 50000, _)), time_limit_exceeded), count(100000)), [x]).

% Each limit throws once, and an outer one outlasts an inner one.
case(H, call_with_time_limit(0.001, (ends(spin, H), count(100000))), [time_limit_exceeded]).
case(H, call_with_time_limit(0.01, ends(call_with_time_limit(0.001, spin), H)), [time_limit_exceeded]).
case(x, within(call_with_time_limit(0.001, call_with_time_limit(1, spin)), 101000), [x]).
case(x, within(call_with_time_limit(0.002, call_with_time_limit(0.001, (ends(spin, _), spin))), 201000), [x]).
case(x, within(call_with_time_limit(0.001, call_with_time_limit(0.002, (ends(spin, _), spin))), 201000), [x]).

% Loops that only fail, and long builtins, end in good time.
case(G, within(call_with_time_limit(0.001, G), 101000), [G]) :-
    member(G, [
        (repeat, fail),
        (between(1, inf, X), X < 0),
        (numlist(1, 2000000, _)),
        (doubled(60, T), ground(T)),
        (doubled(60, T), copy_term(T, _)),
        (format(string(S), "~`at~3000|", []), sub_string(S, B, _, B, _), B > 1500),
        re_match("^(a|aa)+\\1$", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab"),
        ('#>'(X, Y), '#>'(Y, X), ins([X, Y], '..'(0, 1000000000)))
    ]).
doubled(0, leaf) :- !.
doubled(N, f(T, T)) :- M is N - 1, doubled(M, T).

% Cleanups run, tables are left in order, and a branch has the time that is left.
:- table slow/1.
slow(N) :- slow(M), M < 2000, ( M mod 7 =:= 0 -> catch(broken(M), oops, true) ; true ), N is M + 1.
slow(0).
:- table broken/1.
broken(_) :- throw(oops).
case(V, (ends(call_with_time_limit(0.001, call_cleanup(spin, flag(cleaned, _, yes))), _), flag(cleaned, V, V)), [yes]).
case(x, within(call_with_time_limit(0.001, call_cleanup(fail, spin)), 112000), [x]).
case(R, call_with_inference_limit(call_cleanup(throw(a), spin), 100, R), throws(a)).
case(V, (ends(call_with_time_limit(0.00001, call_cleanup(throw(a), (count(1000), flag(late, _, yes)))), _), flag(late, V, V)), [yes]).
case(N, (forall(between(1, 300, I), (Limit is I / 8.0e7, ends(call_with_time_limit(Limit, slow(_)), time_limit_exceeded))),
         aggregate_all(count, slow(_), N)), [2001]).
case(x, within(call_with_time_limit(0.001, pmap([_, _]>>spin, [a, b], _)), 102000), [x]).
case(x, within(call_with_time_limit(0.001, swarm([_, _]>>spin, [a, b], _)), 204000), [x]).
case(R, swarm([N, N]>>call_with_time_limit(0.001, count(N)), [10, 1000000], R), [[ok(10), failed(time_limit_exceeded)]]).

% The depths are SWI-Prolog's.
a.
b :- a.
c :- b, a.
nat(0).
nat(s(N)) :- nat(N).
digit(1). digit(2).
cut(X) :- digit(X), !.
cut(3).
branch(X, Y) :- ( digit(X), ! -> Y = then ; Y = else ).
branch(_, more).
soft(X) :- ( digit(X) *-> true ; X = none ).
in_place(X) :- X = 1, X == 1, integer(X).
link(a, b). link(b, a). link(b, c). link(c, d).
route(X, X, [X]).
route(X, Z, [X|Rest]) :- link(X, Y), route(Y, Z, Rest).
letters --> letters, [a].
letters --> [].
:- table reach/1.
reach(Y) :- reach(X), link(X, Y).
reach(a).

case(G-D, (member(G, [true, a, b, c, (a, a), call(a), once(b), count(3), in_place(_)]), call_with_depth_limit(G, 10, D)),
     [true-1, a-1, b-2, c-3, (a, a)-2, call(a)-2, once(b)-3, count(3)-4, in_place(1)-1]).
case(D, call_with_depth_limit(fail, 10, D), []).
case(D, call_with_depth_limit(a, 0, D), [depth_limit_exceeded]).
case(D, call_with_depth_limit(spin, 1000, D), [depth_limit_exceeded]).
case(N-D, call_with_depth_limit(nat(N), 2, D), [0-1, s(0)-2, _-depth_limit_exceeded]).
case(D, call_with_depth_limit((spin ; a), 10, D), [11]).
case(D, call_with_depth_limit((b ; a), 10, D), [3, 2]).
case(X-D, call_with_depth_limit(cut(X), 10, D), [1-2]).
case(Y, call_with_depth_limit(branch(_, Y), 10, _), [then, more]).
case(X, call_with_depth_limit(soft(X), 10, _), [1, 2]).
case(L-R, once((between(1, inf, L), call_with_depth_limit(route(a, d, R), L, D), integer(D))), [4-[a, b, c, d]]).
case(D, call_with_depth_limit(member(_, _), 3, D), [2, 3, depth_limit_exceeded]).
case(D, call_with_depth_limit(length(_, _), 3, D), [2, 3, depth_limit_exceeded]).
case(D, call_with_depth_limit(findall(x, count(20), _), 100, D), [26]).
case(L, call_with_depth_limit(setof(X, Y^link(X, Y), L), 100, _), [[a, b, c]]).
case(D, call_with_depth_limit(maplist([_]>>spin, [1, 2]), 20, D), [depth_limit_exceeded]).
case(D, call_with_depth_limit(catch(throw(a), _, count(5)), 100, D), [7]).
case(x, once((call_with_depth_limit(phrase(letters, [a, a]), 10, D), integer(D))), [x]).
case(X, call_with_depth_limit(reach(X), 1, _), [a, b, c, d]).
case(D, call_with_depth_limit(call_with_depth_limit(c, 2, D), 100, _), [depth_limit_exceeded]).
case(x, call_with_depth_limit(nowhere, 1, _), throws(existence_error(procedure, nowhere/0))).
case(x, call_with_depth_limit(_, 1, _), throws(instantiation_error)).
case(x, call_with_depth_limit(a, -1, _), throws(domain_error(not_less_than_zero, -1))).
case(L, (findall(X, call_with_depth_limit((between(1, 3, I), assertz((made(I) :- a)), made(X)), 5, _), L)), [[1, 1, 2, 1, 2, 3]]).
case(X, call_with_depth_limit(user:(digit(X), !), 5, _), [1]).
