current_prolog_flag(Flag, Value) :-
    '$changed_flags'(Changed),
    (   var(Flag)
    ->  (   member(Flag-Value, Changed)
        ;   usual_flag_(Flag, _, Value), \+ memberchk(Flag-_, Changed)
        )
    ;   must_be(atom, Flag),
        (   memberchk(Flag-Set, Changed) -> Value = Set ; usual_flag_(Flag, _, Usual) -> Value = Usual )
    ).

% Of the flags that change how SWI-Prolog computes, only double_quotes can be changed here.
% Changing another is an error, since ignoring it would give wrong answers. Any other name just keeps a value.
set_prolog_flag(Qualified, Value) :-
    ( '$has_change'(modules) -> strip_module(Qualified, _, Flag) ; Flag = Qualified ),
    must_be(atom, Flag),
    must_be(nonvar, Value),
    (   clause('$flag_rule'(Flag, Type, Access), true)
    ->  ( Access == read_only -> permission_error(modify, flag, Flag) ; flag_value_(Type, Value, Stored) )
    ;   Stored = Value
    ),
    store_flag_(Flag, Stored).

store_flag_(Flag, Value) :-
    (   usual_flag_(Flag, fixed, Usual), Usual \== Value
    ->  format(string(Message), "its value is always ~q here", [Usual]),
        refuse_flag_(Flag, Message)
    ;   unsupported_flag_(Flag), '$has_change'(checked_directives)
    ->  refuse_flag_(Flag, "it is not supported")
    ;   '$set_flag'(Flag, Value)
    ).

refuse_flag_(Flag, Message) :-
    ( '$has_change'(error_contexts) -> Context = context(set_prolog_flag/2, Message) ; true ),
    throw(error(permission_error(modify, flag, Flag), Context)).

create_prolog_flag(Flag, Value, Options) :-
    \+ '$has_change'(checked_directives),
    !,
    (   memberchk(keep(true), Options), current_prolog_flag(Flag, _) -> true ; set_prolog_flag(Flag, Value) ).
create_prolog_flag(Flag, Value, Written) :-
    must_be(atom, Flag),
    must_be(nonvar, Value),
    '$options'(create_prolog_flag, "access(read_write|read_only) type(boolean|atom|integer|float|term) keep(Bool)", Written, Options),
    (   memberchk(keep(true), Options), current_prolog_flag(Flag, _)
    ->  true
    ;   clause('$flag_rule'(Flag, _, read_only), true)
    ->  permission_error(modify, flag, Flag)
    ;   ( memberchk(type(Type), Options) -> true ; flag_type_(Value, Type) ),
        ( memberchk(access(Access), Options) -> true ; Access = read_write ),
        flag_value_(Type, Value, Stored),
        store_flag_(Flag, Stored),
        retractall('$flag_rule'(Flag, _, _)),
        assertz('$flag_rule'(Flag, Type, Access))
    ).

flag_type_(Value, Type) :-
    (   memberchk(Value, [true, false, on, off]) -> Type = boolean
    ;   atom(Value) -> Type = atom
    ;   integer(Value) -> Type = integer
    ;   float(Value) -> Type = float
    ;   Type = term
    ).

flag_value_(boolean, Value, Stored) :-
    ( memberchk(Value-Stored, [true-true, on-true, false-false, off-false]) -> true ; type_error(bool, Value) ).
flag_value_(atom, Value, Value) :- must_be(atom, Value).
flag_value_(integer, Value, Value) :- must_be(integer, Value).
flag_value_(float, Value, Stored) :- must_be(number, Value), Stored is float(Value).
flag_value_(term, Value, Value).

% These have no value until they are set, and would then change results.
unsupported_flag_(Flag) :-
    memberchk(Flag, [
        max_answers_for_subgoal, max_table_answer_size, max_table_subgoal_size, max_rational_size, max_integer_size,
        float_format, multiline_quoted, print_write_options
    ]).

usual_flag_(bounded, fixed, false).
usual_flag_(dialect, fixed, swi).
usual_flag_(version, fixed, 90004).
usual_flag_(max_tagged_integer, fixed, 72057594037927935).
usual_flag_(min_tagged_integer, fixed, -72057594037927936).
usual_flag_(max_integer, fixed, 9223372036854775807).
usual_flag_(min_integer, fixed, -9223372036854775808).
usual_flag_(float_max, fixed, 1.7976931348623157e308).
usual_flag_(float_min, fixed, 2.2250738585072014e-308).
usual_flag_(integer_rounding_function, fixed, toward_zero).
usual_flag_(prefer_rationals, fixed, false).
usual_flag_(float_overflow, fixed, error).
usual_flag_(float_zero_div, fixed, error).
usual_flag_(float_undefined, fixed, error).
usual_flag_(occurs_check, fixed, false).
usual_flag_(unknown, fixed, error).
usual_flag_(back_quotes, fixed, codes).
usual_flag_(iso, fixed, false).
usual_flag_(encoding, Kind, utf8) :- ( '$has_change'(checked_directives) -> Kind = fixed ; Kind = harmless ).
usual_flag_(argv, harmless, []).
usual_flag_(debug, harmless, false).
usual_flag_(optimise, harmless, false).
usual_flag_(verbose, harmless, silent).
usual_flag_(Flag, Kind, Value) :- later_flag_(Flag, Kind, Value), '$has_change'(checked_directives).

later_flag_(version_data, fixed, swi(9, 0, 4, [])).
later_flag_(emulated_dialect, fixed, swi).
later_flag_(traditional, fixed, false).
later_flag_(threads, fixed, false).
later_flag_(max_arity, fixed, unbounded).
later_flag_(max_procedure_arity, fixed, 256).
later_flag_(max_char_code, fixed, 1114111).
later_flag_(address_bits, fixed, 64).
later_flag_(timezone, fixed, 0).
later_flag_(float_rounding, fixed, to_nearest).
later_flag_(float_underflow, fixed, ignore).
later_flag_(rational_syntax, fixed, compatibility).
later_flag_(var_prefix, fixed, false).
later_flag_(character_escapes, fixed, true).
later_flag_(character_escapes_unicode, fixed, true).
later_flag_(char_conversion, fixed, false).
later_flag_(allow_dot_in_atom, fixed, false).
later_flag_(allow_variable_name_as_functor, fixed, false).
later_flag_(colon_sets_calling_context, fixed, true).
later_flag_(write_attributes, fixed, ignore).
later_flag_(determinism_error, fixed, error).
later_flag_(fileerrors, fixed, true).
later_flag_(file_name_variables, fixed, false).
later_flag_(user_flags, fixed, silent).
later_flag_(table_incremental, fixed, false).
later_flag_(autoload, harmless, true).
later_flag_(gc, harmless, true).
later_flag_(generate_debug_info, harmless, true).
later_flag_(last_call_optimisation, harmless, true).
later_flag_(optimise_unify, harmless, true).
later_flag_(stack_limit, harmless, 1073741824).
later_flag_(table_space, harmless, 1073741824).
