% Variables that first appear in a branch.
branchy(R) :- ( X = 1 ; true ), ( var(X) -> R = unbound ; R = X ).
case(R, branchy(R), [1, unbound]).
local(R) :- ( Y = 1, fail ; var(Y), R = fresh ).
case(R, local(R), [fresh]).
negated(R) :- \+ \+ Z = 1, ( var(Z) -> R = unbound ; R = Z ).
case(R, negated(R), [unbound]).

% A term written in a clause is new on every call.
counter(N) :- State = count(0), forall(member(_, [a, b]), (arg(1, State, C), D is C + 1, nb_setarg(1, State, D))), arg(1, State, N).
case(A-B, (counter(A), counter(B)), [2-2]).
kept(R) :- T = box(none), ( nb_setarg(1, T, f(_)), arg(1, T, f(1)), fail ; T = box(R) ).
case(R, kept(R), [f(_)]).

% An index keeps the clauses in order, also among some that match anything.
fill :- retractall(row(_, _)), forall(between(1, 30, I), (K is I mod 10, assertz(row(K, I)))).
case(V, (fill, asserta(row(_, first)), assertz(row(_, last)), assertz(row(3, end)), row(3, V)), [first, 3, 13, 23, last, end]).
case(V, (fill, assertz(row(_, any)), row(77, V)), [any]).
case(V, (fill, retract(row(3, 13)), asserta(row(3, new)), row(3, V)), [new, 3, 23]).
case(V, (fill, row(3, V), retractall(row(3, _)), assertz(row(3, late))), [3, 13, 23]).
case(N, (fill, atom_concat(made, 1, K), assertz(row(K, x)), atom_concat(ma, de1, Same), aggregate_all(count, row(Same, _), N)), [1]).

% A skill's own predicate wins, but not inside the library.
last(_, mine).
pairs_keys(_, mine).
case(X, last([a], X), [mine]).
case(K, (list_to_assoc([a-1], A), assoc_to_keys(A, K)), [[a]]).
case(_, assertz((call(_) :- true)), throws(permission_error(modify, static_procedure, call/1))).

% Cleanups run once, whichever way their goal goes.
noting(Goal, Notes) :- retractall(note(_)), ignore(catch(Goal, _, assertz(note(caught)))), findall(N, note(N), Notes).
case(Ns, noting((call_cleanup(member(_, [a, b]), assertz(note(clean))), throw(late)), Ns), [[clean, caught]]).
case(Ns, noting(setup_call_cleanup(X = kept, throw(e), assertz(note(X))), Ns), [[kept, caught]]).
case(Ns, noting((call_cleanup(member(_, [a, b]), assertz(note(clean))), fail), Ns), [[clean]]).

% A hook runs before the cut that follows the binding.
first(1) :- !.
first(2).
case(X, (dif(X, 1), first(X)), [2]).

% A dict survives being taken apart and rebuilt.
case(V, (t{a: 1} =.. Parts, Dict =.. Parts, get_dict(a, Dict, V)), [1]).

% A guard sees what the head's hooks bind, and one that fails or throws leaves none of the head's bindings.
guarded(1, Y, bound) :- nonvar(Y), !.
guarded(_, _, unbound).
case(R, (freeze(X, Y = 1), guarded(X, Y, R)), [bound]).
case(X-R, guarded(X, _, R), [_-unbound]).
positive(seen, N) :- N > 0, !.
positive(_, _).
case(X, catch(positive(X, _), _, true), [_]).
case(X, ( positive(X, 1), fail ; true ), [_]).

% A clause that has ended keeps its variables for as long as a choice can come back to it.
either(A, B, R) :- member(N, [1, 2]), R = A-B-N.
busy(A, B, R) :- atom(A), R = B.
case(R, (either(a, b, R), busy(c, d, _)), [a-b-1, a-b-2]).
