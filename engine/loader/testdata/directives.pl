:- encoding(utf8).
:- use_module([library(apply_macros), library(plunit)]), autoload(library(lists), [append/3]).
:- style_check(-singleton).
:- mode(step(+, -)), license(mit), public(step/2).
:- discontiguous scattered/1.
:- multifile other:hook/1.
:- dynamic step/1 as (incremental, volatile).
:- dynamic([quiet/0], [thread(local)]).
:- create_prolog_flag(level, 1, []), create_prolog_flag(fixed, a, [access(read_only)]).
:- assertz(step(first)), initialization(assertz(step(last))), initialization(assertz(step(now)), now).
:- catch(use_module(library(no_such)), error(existence_error(_, _), _), assertz(step(caught))).
:- ( exists_source(absent) -> use_module(absent) ; true ).
:- use_module(one), use_module(two).

order(1).
:- include(middle).
order(3).

:- begin_tests(unit).
test(skipped) :- fail.
:- end_tests(unit).

:- det((sure/1, sure_of/1)).
:- meta_predicate sure_of(0).
sure(1).
sure(2).
sure_of(Goal) :- Goal = user:_, Goal.

peek, Read --> [X], { Read = [X] }.

case(X, step(X), [first, now, caught, last]).
case(X, sure(X), [1]).
case(X, sure_of(member(X, [a, b])), [a]).
case(_, sure(3), throws(determinism_error(sure/1, det, fail, property_declaration))).
case(L, pmap([N, V]>>(asserta(sure(N)), sure(V)), [5], L), [[5]]).
case(X, order(X), [1, 2, 3]).
case(X-Y, (one:order(X), two:order(Y)), [2-2]).
case(X, ( scattered(X) ; other:hook(X) ; quiet ), []).
case(_, current_predicate(test/1), []).
case(Rest, phrase(peek, [a, b], Rest), [[a, b]]).
case(X, current_prolog_flag(double_quotes, X), [string]).
case(X, (X = "text", string(X)), ["text"]).
case(_, dynamic(p/1 as sorted), throws(domain_error(predicate_option, sorted))).
case(_, dynamic([p/1], [sorted(true)]), throws(domain_error(dynamic_option, sorted(true)))).
case(_, meta_predicate(p(goal)), throws(domain_error(meta_argument_specifier, goal))).
case(_, style_check(-spelling), throws(domain_error(style_name, spelling))).
case(_, op(200, xfy, one:late), throws(permission_error(create, operator, one:late))).
case(_, module(late, []), throws(permission_error(declare, module, late))).
case(_, set_prolog_flag(level, high), throws(type_error(integer, high))).
case(_, set_prolog_flag(fixed, b), throws(permission_error(modify, flag, fixed))).
case(X, (create_prolog_flag(level, 2, [keep(true)]), current_prolog_flag(level, X)), [1]).
case(_, set_prolog_flag(float_rounding, to_zero), throws(permission_error(modify, flag, float_rounding))).
case(_, set_prolog_flag(max_rational_size, 9), throws(permission_error(modify, flag, max_rational_size))).
case(x, set_prolog_flag(stack_limit, 4000000000), [x]).
%--- middle.pl
order(2).
%--- one.pl
:- module(one, []).
:- set_prolog_flag(double_quotes, codes).
:- include(middle).
%--- two.pl
:- module(two, []).
:- include(middle).
