:- meta_predicate
    dynamic(:), dynamic(:, ?), thread_local(:), abolish(:), abolish(:, ?),
    current_predicate(:), current_predicate(?, :), predicate_property(:, ?).

% Gives each Module:Spec in a list or conjunction.
'$each_spec'(Specs, Spec) :- each_spec_(Specs, user, Spec).

each_spec_(Specs, _, _) :- var(Specs), !, instantiation_error(Specs).
each_spec_([], _, _) :- !, fail.
each_spec_([First|Rest], Module, Spec) :- !, ( each_spec_(First, Module, Spec) ; each_spec_(Rest, Module, Spec) ).
each_spec_((First, Rest), Module, Spec) :- !, ( each_spec_(First, Module, Spec) ; each_spec_(Rest, Module, Spec) ).
each_spec_(Module:Specs, _, Spec) :-
    !,
    ( '$has_change'(modules) -> must_be(atom, Module), each_spec_(Specs, Module, Spec) ; each_spec_(Specs, user, Spec) ).
each_spec_(Spec, Module, Module:Spec).

dynamic(Specs) :- forall('$each_spec'(Specs, Spec), declare_dynamic_(Spec)).

declare_dynamic_(Module:(Specs as Options)) :-
    !,
    ( '$has_change'(checked_directives) -> forall('$each_spec'(Options, _:Option), dynamic_option_(Option)) ; true ),
    dynamic(Module:Specs).
declare_dynamic_(Indicator) :- head_of_indicator_(Indicator, Head), '$declare'(Head).

% These matter only to threads, saved states, and kinds of table that table/1 refuses.
dynamic_option_(Option) :-
    (   memberchk(Option, [incremental, monotonic, opaque, abstract(_), volatile, multifile, discontiguous, local, private, shared])
    ->  true
    ;   domain_error(predicate_option, Option)
    ).

dynamic(Specs, Options) :-
    (   '$has_change'(checked_directives)
    ->  '$options'(dynamic, "incremental(Bool) abstract(Nonneg) multifile(Bool) discontiguous(Bool) volatile(Bool) thread(local|shared)", Options, _)
    ;   true
    ),
    dynamic(Specs).

thread_local(Specs) :- dynamic(Specs).

head_of_indicator_(Qualified, Module:Head) :-
    strip_module(Qualified, Outer, Indicator),
    must_be(nonvar, Indicator),
    (   Indicator = Written/Count -> Extra = 0
    ;   Indicator = Written//Count -> Extra = 2
    ;   type_error(predicate_indicator, Indicator)
    ),
    strip_module(Outer:Written, Module, Name),
    must_be(atom, Name),
    must_be(integer, Count),
    ( Count >= 0 -> true ; domain_error(not_less_than_zero, Count) ),
    Arity is Count + Extra,
    functor(Head, Name, Arity).

abolish(Name, Arity) :- abolish(Name/Arity).
abolish(Indicator) :- head_of_indicator_(Indicator, Head), forall(retract((Head :- _)), true).

current_predicate(Qualified) :-
    module_of_pattern_(Qualified, user, Outer, Indicator),
    (   ( Indicator = Written/Arity ; Indicator = Written//Count, integer(Count), Arity is Count + 2 ),
        module_of_pattern_(Written, Outer, Module, Name),
        ( var(Name) ; atom(Name) ),
        ( var(Arity) ; integer(Arity) )
    ->  '$current_predicate'(Module, Name, Arity)
    ;   type_error(predicate_indicator, Qualified)
    ).

% As strip_module/3, but the module may be unbound.
module_of_pattern_(Qualified, Context, Module, Plain) :-
    (   nonvar(Qualified), Qualified = Named:Inner, ( var(Named) ; atom(Named) )
    ->  module_of_pattern_(Inner, Named, Module, Plain)
    ;   Module = Context, Plain = Qualified
    ).

current_predicate(Name, Qualified) :-
    module_of_pattern_(Qualified, user, Module, Head),
    (   var(Head)
    ->  '$current_predicate'(Module, Name, Arity), functor(Head, Name, Arity)
    ;   callable(Head), functor(Head, Name, Arity, _), '$current_predicate'(Module, Name, Arity)
    ).

predicate_property(Qualified, Property) :-
    ( \+ property_(Property), '$has_change'(checked_options) -> refuse_property_(Property) ; true ),
    module_of_pattern_(Qualified, user, Module, Head),
    current_predicate(_, Module:Head),
    (   '$own_predicate'(Module:Head, Home, Count, Specifiers)
    ->  % An interpreter asks this of every goal, so it is answered before the rest is gathered.
        Property \== built_in,
        findall(More, module_property_of_(More, Module:Head, Home, Specifiers), Others),
        Properties = [dynamic, interpreted, number_of_clauses(Count)|Others]
    ;   '$has_change'(checked_options)
    ->  refuse_library_property_(Property, Head),
        Home = system,
        Properties = [built_in, system, static, imported_from(system)]
    ;   Properties = [built_in, system, static]
    ),
    (   var(Property)
    ->  member(Property, [defined, visible|Properties])
    ;   Property = implementation_module(Where), nonvar(Home), '$has_change'(modules)
    ->  Where = Home
    ;   memberchk(Property, [defined, visible|Properties])
    ).

refuse_property_(Property) :-
    findall(Name, ( property_(One), functor(One, Name, _) ), Names),
    atomic_list_concat(Names, ', ', Listed),
    string_concat("the properties are ", Listed, Message),
    throw(error(domain_error(predicate_property, Property), context(predicate_property/2, Message))).

property_(built_in).
property_(defined).
property_((dynamic)).
property_(exported).
property_(implementation_module(_)).
property_(imported_from(_)).
property_(interpreted).
property_(meta_predicate(_)).
property_(number_of_clauses(_)).
property_(static).
property_(system).
property_(tabled).
property_(visible).

% The library does not keep its declarations as they were written.
refuse_library_property_(Property, Head) :-
    (   subsumes_term(meta_predicate(_), Property)
    ->  functor(Head, Name, Arity, _),
        permission_error(access, private_procedure, Name/Arity)
    ;   true
    ).

module_property_of_(tabled, Goal, _, _) :- '$has_change'(tabling), call('$is_tabled', Goal).
module_property_of_(imported_from(Home), Module:_, Home, _) :- Home \== Module, '$has_change'(modules).
module_property_of_(exported, Module:Head, _, _) :-
    Module \== user,
    '$has_change'(modules),
    functor(Head, Name, Arity),
    call('$exports', Module, Indicators, _),
    memberchk(Name/Arity, Indicators).
module_property_of_(meta_predicate(Declaration), _:Head, _, [First|Rest]) :-
    functor(Head, Name, _),
    Declaration =.. [Name, First|Rest].
