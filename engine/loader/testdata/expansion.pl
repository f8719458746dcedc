:- use_module(macros).
:- use_module(library(record)).
:- dynamic noted/1.

before(pair(x, y)).
term_expansion(pair(A, B), [link(A, B), link(B, A)]).
term_expansion(dropped(_), []).
term_expansion(word(W), (said(W) --> [W])).
term_expansion(note(X), []) :- assertz(noted(X)).
term_expansion(named(Base), Fact) :- gensym(Base, Name), Fact =.. [Name, Name].
term_expansion(run(G), (:- G)).
term_expansion(names(_, _), names(L)) :- prolog_load_context(variable_names, Bindings), findall(N, member(N=_, Bindings), L).
term_expansion(end_of_file, [all_noted(L), end_of_file]) :- prolog_load_context(source, 'test.dml'), findall(X, noted(X), L).
term_expansion(begin_of_file, began(File)) :- prolog_load_context(file, File).
term_expansion(four(X), _, with_layout(X), _).
term_expansion(staged(X), for_system(X)).
system:term_expansion(for_system(X), done(X)).
goal_expansion(twice(X, Y), Y is 2 * X).
goal_expansion(counted(X), (flag(calls, N, N + 1), counted(X))).

pair(a, b).
dropped(1).
word(hello).
note(1).
note(2).
named(thing).
run(assertz(noted(3))).
names(First, Second).
four(1).
staged(1).
local(user).
:- consult(plain).
:- record point(x:integer=0, y=0).

counted(1).
inside(L) :- findall(Y, ( member(X, [1, 2]), \+ twice(X, 2), twice(X, Y) ), L).
closure(L) :- maplist(twice, [1, 2], L).
lambda(L) :- maplist([X, Y]>>twice(X, Y), [1, 2], L).
wrapped(N) :- counted(_), flag(calls, N, N).
in_rule(X, Y), twice(X, 2) => twice(X, Y).
in_grammar(Y) --> [X], { twice(X, Y) }.

case(A-B, link(A, B), [a-b, b-a]).
case(_, current_predicate(dropped/1), []).
case(W, phrase(said(W), [hello]), [hello]).
case(X, noted(X), [1, 2, 3]).
case(L, all_noted(L), [[1, 2, 3]]).
case(X-Next, (thing1(X), X == thing1, gensym(thing, Next)), [thing1-thing2]).
case(L, names(L), [['First', 'Second']]).
case(F, began(F), ['plain.pl']).
case(X, with_layout(X), [1]).
case(X, done(X), [1]).
case(X, local(X), [user]).
case(X, macros:own(X), [macros]).
case(X-Y, (macros:at(X), macros:noted(Y)), [('macros.pl':5)-5]).
case(L, inside(L), [[4]]).
case(L, closure(L), [[2, 4]]).
case(L, lambda(L), [[2, 4]]).
case(N, wrapped(N), [1]).
case(Y, in_rule(1, Y), [2]).
case(Y, phrase(in_grammar(Y), [3]), [6]).
case(T, expand_term(pair(1, 2), T), [[link(1, 2), link(2, 1)]]).
case(T, expand_term(other, T), [other]).
case(G, expand_goal((twice(1, 2) ; m:twice(2, 4)), G), [(2 is 2 * 1 ; m:(4 is 2 * 2))]).

case(P, default_point(P), [point(0, 0)]).
case(P-Rest, make_point([y(3), z(1)], P, Rest), [point(0, 3)-[z(1)]]).
case(_, make_point([z(1)], _), []).
case(_, make_point([x(a)], _), throws(type_error(integer, a))).
case(X, point_x(point(1, 2), X), [1]).
case(K-V, point_data(K, point(1, 2), V), [x-1, y-2]).
case(P, set_y_of_point(5, point(1, 2), P), [point(1, 5)]).
case(P, (P = point(1, 2), nb_set_x_of_point(7, P)), [point(7, 2)]).
case(T, (member(T, [point(1, a), point(a, 1), _]), is_point(T)), [point(1, a)]).
%--- macros.pl
:- module(macros, []).
term_expansion(local(_), own(Module)) :- prolog_load_context(module, Module).
local(x).
term_expansion(here, at(File:Line)) :- source_location(File, Line), assertz(noted(Line)).
here.
%--- plain.pl
in_plain.
