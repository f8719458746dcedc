% The clauses that :- record Specs stands for.
'$record_clauses'(Specs, Clauses) :- findall(Clause, ( '$each_spec'(Specs, _:Spec), record_clause_(Spec, Clause) ), Clauses).

record_clause_(Spec, Clause) :-
    must_be(compound, Spec),
    Spec =.. [Name|Written],
    record_fields_(Written, 1, Fields),
    length(Fields, Arity),
    (   whole_record_clause_(Name/Arity, Fields, Clause)
    ;   member(Kind, [get, data, set, set_in_place, set_by_name]),
        member(Field, Fields),
        record_field_clause_(Kind, Name/Arity, Field, Clause)
    ).

record_fields_([], _, []).
record_fields_([Written|More], Index, [field(Name, Index, Type, Default)|Fields]) :-
    must_be(nonvar, Written),
    ( Written = (Typed = Default) -> true ; Typed = Written ),
    ( nonvar(Typed), Typed = Name:Type -> true ; Name = Typed, Type = any ),
    must_be(atom, Name),
    Next is Index + 1,
    record_fields_(More, Next, Fields).

% The goal whose name is made of these parts.
record_goal_(Parts, Arguments, Goal) :- atomic_list_concat(Parts, '_', Name), Goal =.. [Name|Arguments].

whole_record_clause_(Name/_, Fields, Head) :-
    findall(Default, member(field(_, _, _, Default), Fields), Defaults),
    Record =.. [Name|Defaults],
    record_goal_([default, Name], [Record], Head).
whole_record_clause_(Name/Arity, Fields, (Head :- nonvar(Term), Term = Record, Checks)) :-
    functor(Record, Name, Arity),
    record_goal_([is, Name], [Term], Head),
    record_checks_(Fields, Record, Checks).
whole_record_clause_(Name/_, _, (Head :- Make)) :-
    record_goal_([make, Name], [Values, Record], Head),
    record_goal_([make, Name], [Values, Record, []], Make).
whole_record_clause_(Name/_, _, (Head :- Default, Set)) :-
    record_goal_([make, Name], [Values, Record, Rest], Head),
    record_goal_([default, Name], [Start], Default),
    record_goal_([set, Name, fields], [Values, Start, Record, Rest], Set).
whole_record_clause_(Name/_, _, (Head :- Set)) :-
    record_goal_([set, Name, fields], [Values, Old, New], Head),
    record_goal_([set, Name, fields], [Values, Old, New, []], Set).
whole_record_clause_(Name/_, _, Head) :- record_goal_([set, Name, fields], [[], Record, Record, []], Head).
whole_record_clause_(Name/_, _, (Head :- ( SetOne -> Rest = Later ; Next = Old, Rest = [Value|Later] ), SetOthers)) :-
    record_goal_([set, Name, fields], [[Value|Values], Old, New, Rest], Head),
    record_goal_([set, Name, field], [Value, Old, Next], SetOne),
    record_goal_([set, Name, fields], [Values, Next, New, Later], SetOthers).

record_checks_([], _, true).
record_checks_([field(_, Index, Type, _)|Fields], Record, Checks) :-
    arg(Index, Record, Value),
    ( Type == any -> Checks = Later ; Checks = (is_of_type(Type, Value), Later) ),
    record_checks_(Fields, Record, Later).

record_field_clause_(get, Name/Arity, field(Field, Index, _, _), Head) :-
    functor(Record, Name, Arity),
    arg(Index, Record, Value),
    record_goal_([Name, Field], [Record, Value], Head).
record_field_clause_(data, Name/Arity, field(Field, Index, _, _), Head) :-
    functor(Record, Name, Arity),
    arg(Index, Record, Value),
    record_goal_([Name, data], [Field, Record, Value], Head).
record_field_clause_(set, Name/Arity, field(Field, Index, Type, _), (Head :- Check)) :-
    functor(Old, Name, Arity),
    Old =.. [_|OldValues],
    nth1(Index, OldValues, _, Others),
    nth1(Index, NewValues, Value, Others),
    New =.. [Name|NewValues],
    record_type_check_(Type, Value, Check),
    record_goal_([set, Field, of, Name], [Value, Old, New], Head).
record_field_clause_(set_in_place, Name/_, field(Field, Index, Type, _), (Head :- Check, Set)) :-
    member(Prefix-Set, [set-setarg(Index, Record, Value), nb_set-nb_setarg(Index, Record, Value)]),
    record_type_check_(Type, Value, Check),
    record_goal_([Prefix, Field, of, Name], [Value, Record], Head).
record_field_clause_(set_by_name, Name/_, field(Field, _, _, _), (Head :- Set)) :-
    Named =.. [Field, Value],
    record_goal_([set, Name, field], [Named, Old, New], Head),
    record_goal_([set, Field, of, Name], [Value, Old, New], Set).

record_type_check_(Type, Value, Check) :- ( Type == any -> Check = true ; Check = must_be(Type, Value) ).
