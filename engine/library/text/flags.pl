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
set_prolog_flag(Flag, Value) :-
    must_be(atom, Flag),
    must_be(nonvar, Value),
    (   usual_flag_(Flag, fixed, Usual), Usual \== Value
    ->  permission_error(modify, flag, Flag)
    ;   '$set_flag'(Flag, Value)
    ).

% In SWI-Prolog a type only makes some later changes errors.
create_prolog_flag(Flag, Value, Options) :-
    checked_options_(create_prolog_flag, "keep(true|false) access(read_write) type(boolean|atom|integer|float|term)", Options, Checked),
    ( '$has_change'(checked_options) -> Given = Checked ; Given = Options ),
    (   memberchk(keep(true), Given), current_prolog_flag(Flag, _) -> true ; set_prolog_flag(Flag, Value) ).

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
usual_flag_(encoding, harmless, utf8).
usual_flag_(argv, harmless, []).
usual_flag_(debug, harmless, false).
usual_flag_(optimise, harmless, false).
usual_flag_(verbose, harmless, silent).
