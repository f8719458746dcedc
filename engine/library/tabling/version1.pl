% table/1 puts a clause in front of the predicate's own, which sends every call to '$tabled'/4.

table(Specs) :- var(Specs), !, instantiation_error(Specs).
table([]) :- !.
table([Spec|Specs]) :- !, table(Spec), table(Specs).
table((Spec, Specs)) :- !, table(Spec), table(Specs).
table(_:Spec) :- !, table(Spec).
table(Spec as Options) :-
    !,
    (   sub_term(Option, Options), Option == incremental
    ->  domain_error(table_option, incremental)
    ;   table(Spec)
    ).
table(Name//Arity) :- !, WithLists is Arity + 2, table(Name/WithLists).
table(Name/Arity) :- !, functor(Spec, Name, Arity), table(Spec).
table(Spec) :-
    must_be(callable, Spec),
    Spec =.. [Name|Modes],
    table_arguments_(Modes, Arguments, Inner, Joins, Values, Found),
    Head =.. [Name|Arguments],
    Call =.. [Name|Inner],
    (   clause(Head, ('$table_intercepts', _))
    ->  true
    ;   asserta(( Head :- '$table_intercepts', !, '$tabled'(Call, Joins, Found, Values) ))
    ).

% An argument with a mode is left out of the call, and is matched once its value is final.
table_arguments_([], [], [], [], [], []).
table_arguments_([Mode|Modes], [Argument|Arguments], [Passed|Inner], Joins, Values, Found) :-
    (   ( var(Mode) ; Mode == index ; Mode == (+) )
    ->  Passed = Argument,
        table_arguments_(Modes, Arguments, Inner, Joins, Values, Found)
    ;   memberchk(Mode, [first, -, min, max, lattice(_), po(_)])
    ->  Joins = [Mode|MoreJoins], Values = [Argument|MoreValues], Found = [Passed|MoreFound],
        table_arguments_(Modes, Arguments, Inner, MoreJoins, MoreValues, MoreFound)
    ;   domain_error(tabled_mode, Mode)
    ).

'$tabled'(Call, Joins, Found, Values) :-
    '$free_variables'(Found, -(Call), _, Key),
    '$table_for'(Call, Table),
    (   '$table_begin'(Table)
    ->  copy_term_nat(Call-Key-Found, Fresh),
        call_cleanup(fill_table_(Table, Joins, Fresh), '$table_leave'(Table))
    ;   true
    ),
    '$table_answer'(Table, Key-Values).

fill_table_(Table, Joins, Call-Key-Found) :-
    forall('$table_run_clauses'(Call), record_answer_(Table, Joins, Key, Found)),
    ( '$table_settled'(Table) -> true ; fill_table_(Table, Joins, Call-Key-Found) ).

record_answer_(Table, Joins, Key, Found) :-
    (   '$table_get'(Table, Key, Key-Old)
    ->  (   maplist(join_answers_, Joins, Old, Found, Joined), Joined \=@= Old
        ->  '$table_put'(Table, Key, Joined)
        ;   true
        )
    ;   '$table_put'(Table, Key, Found)
    ).

join_answers_(first, Old, _, Old).
join_answers_(-, Old, _, Old).
join_answers_(min, Old, New, Least) :- ( New @< Old -> Least = New ; Least = Old ).
join_answers_(max, Old, New, Most) :- ( New @> Old -> Most = New ; Most = Old ).
join_answers_(lattice(Join), Old, New, Joined) :- table_closure_(Join, Name), call(Name, Old, New, Joined).
join_answers_(po(Order), Old, New, Kept) :- table_closure_(Order, Name), ( call(Name, Old, New) -> Kept = Old ; Kept = New ).

table_closure_(Spec, Name) :- ( Spec = Name/_ -> true ; functor(Spec, Name, _) ).
