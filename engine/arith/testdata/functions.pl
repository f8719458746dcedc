case(X, X is 2 ** -1, [0.5]).
case(X, X is 0 ^ -1, throws(evaluation_error(zero_divisor))).
case(X, X is 8 ** 2r3, [4]).
case(X, X is (-8) ^ 0.5, throws(evaluation_error(undefined))).
case(X, X is (-1) ^ (10 ^ 30 + 1), [-1]).
case(X, X is 2r3 ^ -2, [9r4]).
case(X, X is 1.05 ** 10, [1.628894626777442]).
case(X, X is log10(1000), [3.0]).
case(X, X is log(0), throws(evaluation_error(float_overflow))).
case(X, X is 0.0 / 0, throws(evaluation_error(undefined))).
case(X, X is 1 / 0.0, throws(evaluation_error(zero_divisor))).
case(X, X is 1.0e308 * 10, throws(evaluation_error(float_overflow))).
case(X, X is float(10 ^ 400), throws(evaluation_error(float_overflow))).
case(X, X is max(1, 1.0), [1.0]).
case(X, X is -(10 ^ 20) div 7, [-14285714285714285715]).
case(X, X is -(10 ^ 20) mod 7, [5]).
case(X, X is round(-5r2), [-3]).
case(X, X is round(4r3), [1]).
case(X, X is ceiling(1.0e20), [100000000000000000000]).
case(X, X is -1 >> 1000, [-1]).
case(X, X is 8 << -2, [2]).
case(X, X is rationalize(-0.125), [-1r8]).
case(X, X is msb(0), throws(domain_error(not_less_than_one, 0))).
case(x, (X is nan, X =\= X, \+ X < 1, \+ X >= 1), [x]).
case(X, (member(E, [log(3), 10 ** 0.3, tan(1), sin(pi), cos(pi / 2), tan(pi / 4), 27 ** (1 / 3)]), X is E),
     [1.0986122886681098, 1.9952623149688795, 1.5574077246549023, 1.2246467991473532e-16, 6.123233995736766e-17, 0.9999999999999999, 3.0]).
case(X, (member(E, [exp(0), log(1), exp(-745), (-2.0) ** 101, acos(-1), atan2(1.0e308, -1.0e308), tanh(1000)]), X is E),
     [1.0, 0.0, 5.0e-324, -2.535301200456459e+30, 3.141592653589793, 2.356194490192345, 1.0]).
case(X, X is exp(710), throws(evaluation_error(float_overflow))).
case(X, (member(E, [2.5 ** 0.0, 0 ** 2.5]), X is E), [1, 0]).
case(X, (member(E, [1 << 62, 1 << 63, -1 << 63, -5 >> 1, 5 >> 64, -6 xor 3, gcd(-12, 18), gcd(min_integer, 0), 3 ^ 39, 3 ^ 40]), X is E),
     [4611686018427387904, 9223372036854775808, -9223372036854775808, -3, 0, -7, 6, 9223372036854775808, 4052555153018976267, 12157665459056928801]).
case(X, (member(E, [1r6 + 1r10, 1r3 - 1r3, 5r6 + 1r6, 4r9 * 3r8, 0 * 1r3, 2r3 / -4r9]), X is E), [4r15, 0, 1, 1r6, 0, -3r2]).
