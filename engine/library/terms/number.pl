% '$as_integer'(+Given, -Integer) takes an integer, or text that shows one.
'$as_integer'(Given, Integer) :-
    '$as_number'(Given, Integer),
    must_be(integer, Integer).

plus(GivenX, GivenY, GivenSum) :-
    ( var(GivenX) -> X = GivenX ; '$as_integer'(GivenX, X) ),
    ( var(GivenY) -> Y = GivenY ; '$as_integer'(GivenY, Y) ),
    ( var(GivenSum) -> Sum = GivenSum ; '$as_integer'(GivenSum, Sum) ),
    (   var(X) -> X is Sum - Y
    ;   var(Y) -> Y is Sum - X
    ;   Sum is X + Y
    ).

divmod(GivenDividend, GivenDivisor, Quotient, Remainder) :-
    '$as_integer'(GivenDividend, Dividend),
    '$as_integer'(GivenDivisor, Divisor),
    Quotient is Dividend div Divisor,
    Remainder is Dividend mod Divisor.

rational(Number, Numerator, Denominator) :-
    rational(Number),
    Numerator is numerator(Number),
    Denominator is denominator(Number).

nth_integer_root_and_remainder(N, Integer, Root, Remainder) :-
    must_be(positive_integer, N),
    must_be(integer, Integer),
    (   Integer < 0, N mod 2 =:= 0
    ->  throw(error(evaluation_error(undefined), _))
    ;   abs(Integer) < 2
    ->  Root = Integer
    ;   N > msb(abs(Integer))
    ->  Root is sign(Integer)
    ;   Size is abs(Integer),
        TooLarge is 1 << (msb(Size) // N + 1),
        newton_root_(TooLarge, N, Size, Found),
        Root is sign(Integer) * Found
    ),
    Remainder is Integer - Root ^ N.

newton_root_(Guess, N, Integer, Root) :-
    Next is ((N - 1) * Guess + Integer // Guess ^ (N - 1)) // N,
    ( Next < Guess -> newton_root_(Next, N, Integer, Root) ; Root = Guess ).

bounded_number(Low, High, Number) :-
    (   float(Number)
    ->  abs(Number) < inf, Low is nexttoward(Number, -inf), High is nexttoward(Number, inf)
    ;   must_be(rational, Number), Low is ceiling(Number) - 1, High is floor(Number) + 1
    ).

float_class(Float, Class) :-
    must_be(float, Float),
    (   Float =\= Float -> Class = nan
    ;   abs(Float) =:= inf -> Class = infinite
    ;   Float =:= 0 -> Class = zero
    ;   abs(Float) < 2.2250738585072014e-308 -> Class = subnormal
    ;   Class = normal
    ).

% Functions as predicates, from library(arithmetic) and library(quintus).
abs(X, Y) :- Y is abs(X).
truncate(X, Y) :- Y is truncate(X).
trunc(X, Y) :- Y is truncate(X).
round(X, Y) :- Y is round(X).
ceiling(X, Y) :- Y is ceiling(X).
floor(X, Y) :- Y is floor(X).
sign(X, Y) :- Y is sign(X).
sqrt(X, Y) :- Y is sqrt(X).
log(X, Y) :- Y is log(X).
log10(X, Y) :- Y is log10(X).
sin(X, Y) :- Y is sin(X).
cos(X, Y) :- Y is cos(X).
tan(X, Y) :- Y is tan(X).
pow(X, Y, Z) :- Z is X ** Y.
