type_error(Type, Culprit) :- throw(error(type_error(Type, Culprit), _)).
domain_error(Domain, Culprit) :- throw(error(domain_error(Domain, Culprit), _)).
existence_error(Kind, Culprit) :- throw(error(existence_error(Kind, Culprit), _)).
existence_error(Kind, Culprit, Where) :- throw(error(existence_error(Kind, Culprit, Where), _)).
permission_error(Action, Kind, Culprit) :- throw(error(permission_error(Action, Kind, Culprit), _)).
instantiation_error(_) :- throw(error(instantiation_error, _)).
uninstantiation_error(Culprit) :- throw(error(uninstantiation_error(Culprit), _)).
representation_error(Limit) :- throw(error(representation_error(Limit), _)).
resource_error(Resource) :- throw(error(resource_error(Resource), _)).
syntax_error(What) :- throw(error(syntax_error(What), _)).

must_be(Type, X) :- ( is_of_type(Type, X) -> true ; reject_value_(Type, X) ).

is_of_type(Type, X) :-
    (   var(Type)
    ->  instantiation_error(Type)
    ;   has_type_(Type, X)
    ->  true
    ;   known_type_(Type)
    ->  fail
    ;   current_predicate(error:has_type/2), \+ \+ clause(error:has_type(Type, _), _)
    ->  once(call(error:has_type, Type, X))
    ;   existence_error(type, Type)
    ).

known_type_(Type) :-
    memberchk(Type, [
        integer, list, nonneg, atom, callable, positive_integer, number, var, nonvar, atomic, compound,
        acyclic, between(_, _), bool, boolean, char, chars, code, codes, constant, cyclic, dict, float, ground,
        list(_), list_or_partial_list, negative_integer, oneof(_), pair, proper_list, rational, stream,
        string, symbol, text, type
    ]).

has_type_(any, _).
has_type_(acyclic, X) :- acyclic_term(X).
has_type_(atom, X) :- atom(X).
has_type_(atomic, X) :- atomic(X).
has_type_(between(Low, High), X) :-
    (   integer_bounds_(Low, High)
    ->  integer(X), between(Low, High, X)
    ;   number(X), X >= Low, X =< High
    ).
has_type_(bool, X) :- has_type_(boolean, X).
has_type_(boolean, X) :- ( X == true -> true ; X == false ).
has_type_(callable, X) :- callable(X).
has_type_(char, X) :- atom(X), atom_length(X, 1).
has_type_(chars, X) :- has_type_(list(char), X).
has_type_(code, X) :- integer(X), between(0, 0x10ffff, X).
has_type_(codes, X) :- has_type_(list(code), X).
has_type_(compound, X) :- compound(X).
has_type_(constant, X) :- atomic(X).
has_type_(cyclic, X) :- cyclic_term(X).
has_type_(dict, X) :- is_dict(X).
has_type_(float, X) :- float(X).
has_type_(ground, X) :- ground(X).
has_type_(integer, X) :- integer(X).
has_type_(list, X) :- is_list(X).
has_type_(list(Type), X) :- is_list(X), forall(member(Item, X), is_of_type(Type, Item)).
has_type_(list_or_partial_list, X) :- '$skip_list'(_, X, Tail), ( var(Tail) -> true ; Tail == [] ).
has_type_(negative_integer, X) :- integer(X), X < 0.
has_type_(nonneg, X) :- integer(X), X >= 0.
has_type_(nonvar, X) :- nonvar(X).
has_type_(number, X) :- number(X).
has_type_(oneof(Values), X) :- ground(X), \+ \+ memberchk(X, Values).
has_type_(pair, X) :- nonvar(X), X = _-_.
has_type_(positive_integer, X) :- integer(X), X > 0.
has_type_(proper_list, X) :- is_list(X).
has_type_(rational, X) :- rational(X).
has_type_(stream, X) :- is_stream(X).
has_type_(string, X) :- string(X).
has_type_(symbol, X) :- atom(X).
has_type_(text, X) :- once(( atom(X) ; string(X) ; has_type_(chars, X) ; has_type_(codes, X) )).
has_type_(type, X) :- nonvar(X), ( X == any -> true ; known_type_(X) ).
has_type_(var, X) :- var(X).

integer_bounds_(Low, High) :- integer(Low), once(( integer(High) ; High == inf ; High == infinite )).

% Throws the error that best says why X is not of Type.
reject_value_(var, X) :- !, uninstantiation_error(X).
reject_value_(cyclic, X) :- !, domain_error(cyclic_term, X).
reject_value_(acyclic, X) :- !, domain_error(acyclic_term, X).
reject_value_(Type, X) :- ( var(X) ; Type == ground ), !, instantiation_error(X).
reject_value_(chars, X) :- !, reject_value_(list(char), X).
reject_value_(codes, X) :- !, reject_value_(list(code), X).
reject_value_(list(Type), X) :- is_list(X), !, forall(member(Item, X), must_be(Type, Item)).
reject_value_(Type, X) :-
    memberchk(Type, [list, list(_), proper_list, list_or_partial_list]),
    !,
    '$skip_list'(_, X, Tail),
    ( var(Tail) -> instantiation_error(X) ; Type = list(_) -> type_error(Type, X) ; type_error(list, X) ).
reject_value_(Type, X) :- type_error(Type, X).
