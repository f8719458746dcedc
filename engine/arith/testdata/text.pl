% Text that is a plain number counts as that number.
:- use_module(library(clpfd)).
:- use_module(library(clpq)).

value(Text, X) :- catch(X is Text, error(X, _), true).

case(X, (member(T, ["3", "-3", "+3", " 7 ", "007", "\t12\n", '42', "123456789012345678901234567890"]), value(T, X)),
     [3, -3, 3, 7, 7, 12, 42, 123456789012345678901234567890]).
case(X, (member(T, ["2.5", "-.5", "5.", "1e3", "1E-2", "1.5e+2", '0.25']), value(T, X)), [2.5, -0.5, 5.0, 1000.0, 0.01, 150.0, 0.25]).
case(T, ( member(T, ["", " ", "x", "e", "pi", "inf", "nan", "Infinity", "1.0Inf", "random", "0x1A", "0x1p3", "0'a", "0b1", "1_000", "1 000",
                     "1,234", "1r3", "1+2", "-", ".", "-.", "--1", "- 1", "1e", "e5", "1e+", "1e999", "1.2.3", "5%", "$5", "٣"]),
          \+ value(T, type_error([], T)) ), []).
case(X, value(x, X), [type_error(evaluable, x/0)]).
case(X, (member(T, [["7"], ['7'], [a], [7]]), value(T, X)), [type_error([], ["7"]), type_error([], ['7']), type_error([], [a]), 7]).
case(X, (A = "3", B = "5", X is A * B), [15]).
case(x, (A = "9", B = "10", A < B, B =:= 10.0), [x]).
case(T, (member(T, ["30", '30.0', "31", 30, none]), is_total(T)), ["30", '30.0']).
case(T, (member(T, ["30", "31"]), call(is, T, 30)), ["30"]).
case(x, is_total("n/a"), throws(type_error([], "n/a"))).
is_total(Total) :- Total is 12 * 2.5.

% A character that is written in the expression is its code, unless it is a string of a digit.
case(X, character(X), [97, 2, 55, 7, 1]).
character(X) :- X is "a".
character(X) :- C = 0'c, C >= "a", X is C - "a".
character(X) :- X is ['7'].
character(X) :- X is "7".
character(X) :- maplist([C, D]>>(D is C - "a"), `b`, [X]).

case(X, sum_list(["1", "2.5", 3], X), [6.5]).
case(X, (member(L, [["9", "10"], ["7"]]), ( max_list(L, X) ; min_list(L, X) )), [10, 9, 7, 7]).
case(X, max_list(["x"], X), throws(type_error([], "x"))).
case(X, (member(Spec, [sum(N), max(N), min(N), max(N, w)]), aggregate_all(Spec, member(N, ["9", "10"]), X)), [19, 10, 9, max(10, w)]).
case(X, aggregate(r(sum(N), max(N)), member(N, ["9", "10"]), X), [r(19, 10)]).
case(X, aggregate_all(max(N), member(N, ["9", "x"]), X), throws(type_error([], "x"))).

case(X, between("1", "2", X), [1, 2]).
case(x, between(1, 5, "3"), [x]).
case(X, between(1, "inf", X), throws(type_error(integer, "inf"))).
case(X, between(1, "2.5", X), throws(type_error(integer, 2.5))).
case(X, ( succ("3", X) ; succ(X, "3") ; succ(3, "4"), X = yes ), [4, 2, yes]).
case(X, ( plus("1", "2", X) ; plus("1", X, "3") ), [3, 2]).
case(Q-R, divmod("7", "2", Q, R), [3-1]).
case(X, numlist("1", "3", X), [[1, 2, 3]]).
case(X, random_between("4", "4", X), [4]).
case(X, format(string(X), "~d ~2f ~D", ["7", "2.5", "1234"]), ["7 2.50 1,234"]).
case(X, format(string(X), "~d", ["x"]), throws(type_error([], "x"))).

% A position or a length is no arithmetic, and text there does not pass unseen.
case(X, length(X, "2"), throws(type_error(integer, "2"))).
case(X, nth1("1", [a], X), throws(type_error(integer, "1"))).

% Nor in a constraint, whose variables can only be bound to numbers.
case(M, (T = "3", catch(_ #= T * 5, error(domain_error(clpfd_expression, T), context(_, M)), true)),
     ["this is text; make it a number first, as in N is Text"]).
case(X, X in 1.."2", throws(domain_error(clpfd_domain, 1.."2"))).
case(X, sum(["1", X], #=, 3), throws(type_error(integer, "1"))).
case(X, {X = "2.5"}, throws(type_error(clpq_expression, "2.5"))).

% Text that spells a constant is no number either, though a reader has made it an atom.
doubled(Cell, X) :- X is 2 * Cell.
read_constants :- atomic_list_concat(_, ',', 'e,pi,inf,nan,epsilon').
written(X, Y) :- X is floor(2 * pi + e), pi < inf, forall(member(N, [1]), N < e), G = [1], maplist([A, B]>>(B is floor(A * pi())), G, [Y]).
case(X, ( phrase(csv([row(A, B)]), `e,3\n`), X is A * B ), throws(type_error(evaluable, e/0))).
case(X, ( phrase(csv([row(A)]), `nan\n`), sum_list([1, A], X) ), throws(type_error(evaluable, nan/0))).
case(X, ( atom_string(A, "inf"), A > 0, X = A ), throws(type_error(evaluable, inf/0))).
case(X, ( atom_json_term('["pi"]', [A], []), doubled(A, X) ), throws(type_error(evaluable, pi/0))).
case(X, ( load_xml(string("<a>epsilon</a>"), [element(_, _, [A])], []), doubled(A, X) ), throws(type_error(evaluable, epsilon/0))).
case(X, ( concurrent_maplist([S, A]>>atom_string(A, S), ["pi"], [B]), doubled(B, X) ), throws(type_error(evaluable, pi/0))).
case(X-Y, ( read_constants, written(X, Y) ), [9-3]).
case(X, ( read_constants, Best = inf(), 1 < Best, float_class(1.0, X) ), [normal]).
