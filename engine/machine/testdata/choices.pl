% A call leaves no choice for a clause that is sure to fail, and skips none that could succeed.
sign(X, low) :- X =< 0.
sign(X, high) :- X > 0.
shape(_, [], empty).
shape(_, [_|_], full).
shape(_, 1, one).
shape(_, 1.0, float).
shape(_, "text", string).
shape(_, none, atom).
same(X, X) :- true.
same(X, Y) :- X > Y.

case(Det, call_det(sign(0, _), Det), [true]).
case(Det, call_det(shape(a, [], _), Det), [true]).
case(S, (member(X, [0, 1, 0.5, 1 + 1]), sign(X, S)), [low, high, high, high]).
case(S, sign(_, S), throws(instantiation_error)).
case(S, (member(X, [[], [a], 1, 1.0, "text", none, 2, f(x)]), shape(a, X, S)), [empty, full, one, float, string, atom]).
case(S, shape(a, _, S), [empty, full, one, float, string, atom]).
case(Y, same(1, Y), throws(instantiation_error)).

% A program's own predicate hides a type test, in a guard too.
string(mine).
kind(X, own) :- string(X), !.
kind(X, atom) :- atom(X), !.
kind(_, other).
case(K, (member(X, [mine, a, "text"]), kind(X, K)), [own, atom, other]).

once_only(X) :- $, member(X, [1]).
once_only(2).
twice(X) :- $, member(X, [1, 2]).
case(X, once_only(X), [1]).
case(X, twice(X), throws(determinism_error(_, det, nondet, guard_in_caller))).

context_of(Goal, Context) :- catch(Goal, error(_, context(Context, _)), true).
case(C, context_of(atom_length(_, _), C), [system:atom_length/2]).
case(C, context_of(_ is foo + 1, C), [system:(is)/2]).
case(C, context_of((X = a, X < 1), C), [system:(<)/2]).
case(C, context_of(_ is 1 / 0, C), [(/)/2]).
case(C, context_of(_ is 1 mod 0, C), [(mod)/2]).
case(C, context_of(throw(error(mine, _)), C), [_]).

% A single-sided rule looks at no more of a call than its head does, and binds nothing in it.
total([], Sum0, Sum) => Sum = Sum0.
total([H|T], Sum0, Sum) => Sum1 is Sum0 + H, total(T, Sum1, Sum).
twins(f(X, X), R) => R = same.
twins(f(_, g(_)), R) => R = inner.
twins(_, R) => R = other.
case(Sum, (numlist(1, 50000, L), total(L, 0, Sum)), [1250025000]).
case(R, (member(T, [f(A, A), f(A, _), f(a, a), f(a, A), f(A, g(A)), A]), twins(T, R), var(A)), [same, other, same, other, inner, other]).
