:- use_module(one), use_module(two, [nothing/0]).
:- use_module(library(no_such)).
:- discontiguous scattered/1.
:- initialization(assertz(ran(main)), main).
:- include(one).
term_expansion(pair(A, B), [link(A, B)]).
pair(a, b).

case(X, helper(X), [one, two]).
case(L, (assertz(left:item(1)), assertz(right:item(2)), findall(X, left:item(X), L)), [[1, 2]]).
case(X, (member(X, [1, 2]), m:!), [1, 2]).
case(M, current_predicate(M:item/1), [user]).
case(G, as_passed(g, G), [g]).
case(A-B, pair(A, B), [a-b]).
case(T, expand_term(pair(a, b), T), [pair(a, b)]).
case(X, ran(X), [main]).
case(X, scattered(X), throws(existence_error(procedure, scattered/1))).
case(x, (dynamic(p/1 as sorted), set_prolog_flag(float_rounding, to_zero)), [x]).
case(X, (X = (a inner b)), [inner(a, b)]).
%--- one.pl
:- module(one, []).
:- op(200, xfy, inner).
:- meta_predicate as_passed(0, -).
as_passed(G, G).
helper(one).
%--- two.pl
:- module(two, []).
helper(two).
