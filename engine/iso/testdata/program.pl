% The program that the goals of agreed.txt and differences.txt run in. Each goal gets a fresh database.
:- dynamic(counter/1).
:- dynamic(item/1).
:- dynamic(rule/2).
:- dynamic(empty/1).

counter(0).

item(1).
item(2).
item(3).

rule(X, Y) :- item(X), Y is X * 2.
rule(none, _).

digit(1).
digit(2).
digit(3).

age(peter, 7).
age(ann, 11).
age(pat, 8).
age(tom, 5).
age(mike, 11).

class(a, x, 1).
class(b, y, 2).
class(a, y, 3).
class(b, x, 1).

first(X) :- digit(X), !.
first(late).

first_then_any(X, Y) :- digit(X), !, digit(Y).

cut_in_call(X) :- call((digit(X), !)).
cut_in_call(late).

cut_in_variable(X) :- Cut = !, digit(X), Cut.

cut_in_negation(X) :- digit(X), \+ (!, fail).

cut_in_condition(X) :- ( digit(X), ! -> true ; X = else ).
cut_in_condition(late).

cut_in_disjunction(X) :- ( digit(X), ! ; X = right ).
cut_in_disjunction(late).

cut_in_inner_disjunction(X) :- digit(X), ( X > 1, ! ; fail ).
cut_in_inner_disjunction(late).

cut_in_then(X) :- ( true -> digit(X), ! ; true ).
cut_in_then(late).

cut_in_else(X) :- ( fail -> true ; digit(X), ! ).
cut_in_else(late).

sign_of(X, negative) :- X < 0, !.
sign_of(X, zero) :- X =:= 0, !.
sign_of(_, positive).

join([], Ys, Ys).
join([X|Xs], Ys, [X|Zs]) :- join(Xs, Ys, Zs).

take(X, [X|Xs], Xs).
take(X, [Y|Xs], [Y|Ys]) :- take(X, Xs, Ys).

shuffle([], []).
shuffle(Xs, [X|Ys]) :- take(X, Xs, Rest), shuffle(Rest, Ys).

peano(z).
peano(s(N)) :- peano(N).

factorial(0, 1) :- !.
factorial(N, F) :- M is N - 1, factorial(M, G), F is N * G.

same(X, X).

bump(N) :- retract(counter(Old)), N is Old + 1, assertz(counter(N)).

throws_at(N, X) :- digit(X), ( X =:= N -> throw(at(X)) ; true ).

greeting --> [hello], whom.
whom --> [world].
whom --> [you], ( [all] ; [] ).

bits([B|Bs]) --> [B], { B = 0 ; B = 1 }, bits(Bs).
bits([]) --> [].
