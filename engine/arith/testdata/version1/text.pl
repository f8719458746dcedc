% Text of one character was its code, and longer text an error.

case(X, (A = "3", B = "5", X is A * B), [2703]).
case(X, (member(T, ["x", [a], ["a"], ['7'], [pi]]), X is truncate(T)), [120, 97, 97, 55, 3]).
case(X, X is "12", throws(type_error([], "12"))).
case(X, X is '3', throws(type_error(evaluable, '3'/0))).
case(X, max_list(["7"], X), ["7"]).
case(X, between(1, "2", X), throws(type_error(integer, "2"))).
case(X, numlist(1, "2", X), throws(type_error(integer, "2"))).
case(T, (member(T, ["3", "x"]), T is 3), []).
