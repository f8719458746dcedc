case(X, ( member(E, [max(3, nan), max(nan, 3), min(3.0, nan), min(nan, 1r3)]), X is E ), [3, 3, 3.0, 1r3]).
case(X, ( Y is max(nan, nan), float_class(Y, X) ), [nan]).
case(X-Y, ( N is nan, max_list([N, 1], X), aggregate_all(min(V), member(V, [2, N, 3]), Y) ), [1-2]).
case(X, X is nan + 1, throws(evaluation_error(undefined))).
case(X, X is sqrt(nan), throws(evaluation_error(undefined))).
case(x, ( X is inf + 1, X =:= inf ), [x]).
