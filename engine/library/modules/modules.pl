:- meta_predicate
    export(:), import(:), context_module(:), meta_predicate(:), discontiguous(:), multifile(:), det(:).

% The loader takes the one place where this is allowed.
module(Name, _) :-
    throw(error(permission_error(declare, module, Name),
                context(module/2, "only the first directive of a file that is there at submit can declare a module"))).

export(Qualified) :- forall('$each_spec'(Qualified, Module:Indicator), '$export'(Module, [Indicator])).

import(Qualified) :-
    strip_module(Qualified, From, Indicator),
    source_module_(Into),
    '$import'(From, Into, [Indicator], import).

context_module(Qualified) :- strip_module(Qualified, Module, Module).

current_module(Module) :-
    '$modules'(Modules),
    ( var(Module) -> member(Module, Modules) ; memberchk(Module, Modules) ).

module_property(Module, Property) :-
    current_module(Module),
    (   var(Property)
    ->  module_property_(Property, Module)
    ;   memberchk(Property, [class(_), exports(_), exported_operators(_)])
    ->  once(module_property_(Property, Module))
    ;   domain_error(module_property, Property)
    ).

module_property_(class(Class), Module) :- ( Module == system -> Class = system ; Class = user ).
module_property_(exports(Indicators), Module) :- '$exports'(Module, All, _), list_to_set(All, Indicators).
module_property_(exported_operators([Op|Ops]), Module) :- '$exports'(Module, _, All), list_to_set(All, [Op|Ops]).

meta_predicate(Heads) :- forall('$each_spec'(Heads, Head), '$declare_meta'(Head)).

det(Specs) :- forall('$each_spec'(Specs, Spec), '$declare_det'(Spec)).

% SWI-Prolog throws for a choice that is left. Here choices are left in other places, so it is cut.
'$call_det'(Goal) :- '$call_clauses'(Goal), !.
'$call_det'(Goal) :-
    strip_module(Goal, Module, Head),
    functor(Head, Name, Arity),
    ( Module == user -> Indicator = Name/Arity ; Indicator = Module:Name/Arity ),
    throw(error(determinism_error(Indicator, det, fail, property_declaration), _)).

% Every predicate is dynamic and may have clauses anywhere. So these only make it known.
discontiguous(Specs) :- dynamic(Specs).
multifile(Specs) :- dynamic(Specs).

% Only check reads the style, and the loader the encoding.
style_check(Spec) :-
    must_be(nonvar, Spec),
    (   is_list(Spec)
    ->  forall(member(One, Spec), style_check(One))
    ;   ( Spec = +Style ; Spec = -Style )
    ->  must_be(atom, Style),
        ( memberchk(Style, [singleton, discontiguous, no_effect, var_branches, charset, atom]) -> true ; domain_error(style_name, Style) )
    ;   domain_error(style_check, Spec)
    ).

encoding(Encoding) :- ( Encoding == utf8 -> true ; domain_error(encoding, Encoding) ).

expects_dialect(Dialect) :- ( Dialect == swi -> true ; domain_error(dialect, Dialect) ).
