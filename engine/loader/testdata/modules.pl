:- use_module(shapes).
:- use_module(lib/colours, [colour/1 as hue, helper_of_colours/1]).
:- use_module(front, except([size/1, shade/1 as tint])).
:- dynamic fact/1.

helper(user).
only_in_user(1).
subtract(mine, mine, mine).
fact(1).
left:(whole(X) :- helper(X)).
left:head_only(X) :- helper(X).
left:helper(left).
left:word --> [w].

% Private predicates
case(X, helper(X), [user]).
case(X, helper_of_shapes(X), [shapes]).
case(X, helper_of_colours(X), [colours]).
case(X, shapes:helper(X), [shapes]).
case(_, double(1, _), throws(existence_error(procedure, double/2))).
case(_, shapes:absent(_), throws(existence_error(procedure, shapes:absent/1))).
case(X, shapes:only_in_user(X), [1]).
case(X, left:whole(X), [left]).
case(X, left:head_only(X), [user]).
case(B, clause(left:head_only(a), B), [user:helper(a)]).

% Import lists and reexport
case(X, hue(X), [red]).
case(_, colour(_), throws(existence_error(procedure, colour/1))).
case(X, tint(X), [red]).
case(_, size(_), throws(existence_error(procedure, size/1))).
case(X, front:size(X), [big]).
case(X, last_of([a, b], X), [b]).
case(L, module_property(front, exports(L)), [[size/1, shade/1, last_of/2]]).
case(X, (X = (a ===> b)), ['===>'(a, b)]).
case(P, current_op(P, _, inner), []).
case(P, current_op(P, _, shapes:inner), [200]).

% Facts
case(L, (assertz(a:item(1)), assertz(b:item(2)), findall(X, a:item(X), L)), [[1]]).
case(X, (retractall(a:item(_)), b:item(X)), [2]).
case(X, (assertz(c:item(3)), abolish(c:item/1), ( c:item(X) ; b:item(X) )), [2]).
case(M, current_predicate(M:item/1), [a, b, c]).
case(_, current_predicate(item/1), []).
case(N, predicate_property(b:item(_), number_of_clauses(N)), [1]).
case(X, (assertz(seen(1)), shapes:seen(X)), [1]).
case(X, (retract(seen(_)), shapes:seen(X)), []).
case(X, clause(d:fact(X), true), [1]).
case(X, retract(d:fact(X)), []).
case(X-Y, (d:fact(X), assertz(d:fact(2)), d:fact(Y)), [1-2]).
case(X, (catch(e:later(_), _, true), assertz(later(1)), e:later(X)), [1]).
case(H, (assertz(f:p(1), R), clause(H, _, R)), [f:p(1)]).
case(X, (shapes:assertz((made(Y) :- helper(Y))), shapes:made(X)), [shapes]).
case(X, (dynamic(g:(p/1, q/1)), g:q(X)), []).
case(M, predicate_property(seen(_), imported_from(M)), [shapes]).
case(_, predicate_property(shapes:helper(_), exported), []).
case(_, assertz(_:p(1)), throws(instantiation_error)).
case(_, assertz(1:p(1)), throws(type_error(module, 1))).
case(_, assertz(h:(a, b)), throws(permission_error(modify, static_procedure, (',')/2))).

% Qualified goals
case(X, (atom_concat(sha, pes, M), G =.. [helper, X], M:G), [shapes]).
case(X, (atom_concat(made_, up, M), assertz(M:p(1)), M:p(X)), [1]).
case(X, call(shapes:double, 2, X), [4]).
case(X, (member(X, [1, 2]), shapes:(helper(_), !)), [1]).
case(X, lists:subtract([1, 2], [1], X), [[2]]).
case(X, shapes:without_one([1, 2], X), [[2]]).
case(X, colours:subtract(_, _, X), [mine]).
case(M-G, shapes:strip_module(g, M, G), [shapes-g]).
case(M, shapes:context_module(M), [shapes]).
case(x, phrase((left:word, left:[v]), [w, v]), [x]).
case(_, _:helper(_), throws(instantiation_error)).

% Goals as arguments
case(X, twice(helper(X)), [user]).
case(G, as_passed(g, G), [user:g]).
case(G, as_passed(a:b:g, G), [b:g]).
case(G, colours:as_passed(g, G), [colours:g]).
case(X, undeclared(helper(X)), [shapes]).
case(Way-X, shapes:passes(Way, X), [
    maplist-[2, 4], lambda-[2, 4], built-[shapes], bagof-[a, b], freeze-shapes, frozen-(shapes:helper(x)), phrase-[n, n],
    pmap-[2, 4], format-"shapes", hook-(1-2), tabled-[a, b], rule-yes
]).
case(x, is_of_type(shape, shapes), [x]).

% A fan-out sees its own changes from every module, and drops them.
case(L-After, (pmap([N, V]>>(assertz(shapes:seen(N)), findall(S, seen(S), V)), [1, 2], L), findall(S, seen(S), After)), [[[1], [2]]-[]]).

%--- shapes.pl
:- module(shapes, [helper_of_shapes/1, seen/1, twice/1, as_passed/2, undeclared/1, op(700, xfx, ===>)]).
:- use_module(library(lists)).
:- op(200, xfy, inner).
:- dynamic seen/1.
:- meta_predicate twice(0), as_passed(:, -).
:- table path/2.
:- multifile error:has_type/2.

error:has_type(shape, X) :- helper(X).

helper(shapes).
helper_of_shapes(X) :- helper(X).
double(X, Y) :- Y is 2 * X.
without_one(List, Rest) :- subtract(List, [1], Rest).
twice(Goal) :- Goal, Goal.
as_passed(Goal, Goal).
undeclared(Goal) :- call(Goal).
edge(a, b).
edge(b, a).
path(X, Y) :- path(X, Z), edge(Z, Y).
path(X, Y) :- edge(X, Y).
name --> [n].
show :- helper(X), write(X).
attr_unify_hook(Mine, Other) :- nb_setval(hooked, Mine-Other).
rule(a inner b, X) => X = yes.

passes(maplist, L) :- maplist(double, [1, 2], L).
passes(lambda, L) :- maplist([X, Y]>>double(X, Y), [1, 2], L).
passes(built, L) :- Goal =.. [helper, X], findall(X, Goal, L).
passes(bagof, L) :- bagof(X, Y^edge(X, Y), L).
passes(freeze, X) :- freeze(V, helper(X)), V = 1.
passes(frozen, Goal) :- freeze(V, helper(x)), frozen(V, freeze(_, Goal)).
passes(phrase, L) :- phrase((name, name), L).
passes(pmap, L) :- pmap(double, [1, 2], L).
passes(format, S) :- format(string(S), "~@", [show]).
passes(hook, X) :- put_attr(V, shapes, 1), V = 2, nb_getval(hooked, X).
passes(tabled, L) :- setof(Y, path(a, Y), L).
passes(rule, X) :- rule(a inner b, X).
%--- lib/colours.pl
:- module(colours, [colour/1, helper_of_colours/1]).
:- use_module(['../front', more]).
:- set_prolog_flag(double_quotes, codes).
helper_of_colours(X) :- helper(X).
colour(red).
%--- lib/more.pl
helper(colours).
%--- front.pl
:- module(front, [size/1]).
:- reexport(lib/colours, [colour/1 as shade]).
:- reexport(library(lists), [last/2 as last_of]).
size(big).
