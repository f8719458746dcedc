$(price(5)).
($) :- member(_, [a, b]).
both(X) :- $, member(X, [1, 2]).

case(X, $(price(X)), [5]).
case(X, both(X), [1, 2, 1, 2]).
case(L, (length(L, 3), maplist([X]>>($(price(X))), L)), [[5, 5, 5]]).
