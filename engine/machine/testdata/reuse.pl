% Backtracking frees cells and frames for reuse. Whatever is kept across it must stay as it was.
:- dynamic seen/1.

build(N, f(N, [N, X|T], g(X, T, h(N)))) :- X = x, T = [].
scribble :- forall(between(1, 50, N), (build(N, _), build(other, _), functor(_, other, 3))).
after(Keep, Term) :- ( build(1, Term), call(Keep), fail ; scribble ).
whole(Term) :- Term == f(1, [1, x], g(x, [], h(1))).

case(yes, (after(assertz(seen(T)), T), retract(seen(Kept)), whole(Kept)), [yes]).
case(yes, (after(nb_setval(kept, T), T), nb_getval(kept, Kept), whole(Kept)), [yes]).
case(yes, (after(nb_linkval(kept, T), T), nb_getval(kept, Kept), whole(Kept)), [yes]).
case(yes, (after(recordz(kept, T), T), recorded(kept, Kept), whole(Kept)), [yes]).
case(yes, (Box = box(0), after(nb_setarg(1, Box, T), T), arg(1, Box, Kept), whole(Kept)), [yes]).
case(yes, (findall(T, (between(1, 3, N), build(N, T)), [Kept|_]), scribble, whole(Kept)), [yes]).
case(yes, (catch((build(1, T), throw(T)), Kept, scribble), whole(Kept)), [yes]).
case(yes, (aggregate_all(max(N, T), (member(N, [1, 0]), build(N, T)), max(_, Kept)), scribble, whole(Kept)), [yes]).
case(yes, (build(1, T), setup_call_cleanup(true, member(_, [a, b]), assertz(seen(T))), scribble, !, retract(seen(Kept)), whole(Kept)), [yes]).
% A variable that had an attribute does not come back with it.
case(yes, (\+ \+ (build(V, _), freeze(V, fail)), forall(between(1, 50, _), (build(W, _), W = 1))), [yes]).

% More cells than are noted at once.
long(0, []) :- !.
long(N, [f(N)|T]) :- M is N - 1, long(M, T).
case(Sum, (long(20000, A), \+ \+ long(40000, _), long(20000, B), append(A, B, L), aggregate_all(sum(N), member(f(N), L), Sum)), [400020000]).

% A last call writes its arguments over its own.
rotate(0, A, B, C, [A, B, C]) :- !.
rotate(N, A, B, C, R) :- M is N - 1, rotate(M, B, C, A, R).
nest(0, A, B, A-B) :- !.
nest(N, A, B, R) :- M is N - 1, nest(M, f(B, A), g(A), R).
case(R, rotate(4, a, b, c, R), [[b, c, a]]).
case(R, nest(2, a, b, R), [f(g(a), f(b, a))-g(f(b, a))]).

case(yes, (G = (X = X, true), call(G), var(X)), [yes]).

% A copy's variable keeps its attributes, and a later one does not get them.
case(yes, (freeze(V, fail), \+ \+ (copy_term(V, W), \+ W = 1), forall(between(1, 9, _), (copy_term(_, X), X = 1))), [yes]).

% arg/3 and functor/3 give their results without variables where they can.
parts(T, Name, Arity, Last) :- functor(T, F, N), arg(N, T, A), Name = F, Arity = N, Last = A.
named_by_arity(T) :- functor(T, X, X).
second(T, B) :- arg(2, T, A), B = A.
case(F-N-A, parts(f(a, g(b)), F, N, A), [f-2-g(b)]).
case(T, parts(f(_, T), _, _, bound), [bound]).
case(x, parts(atom, _, _, _), throws(type_error(compound, atom))).
case(x, named_by_arity(f(a)), []).
case(B, second(f(a), B), []).
