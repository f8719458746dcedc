case(X, call_with_time_limit(0.000001, (between(1, inf, X), X >= 10000)), [10000]).
case(x, call_with_time_limit(0, true), throws(time_limit_exceeded)).
