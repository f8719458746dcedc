table(Specs) :- table_heads_(Specs, user, Heads, []), declare_tables_(Heads).
untable(Specs) :- table_heads_(Specs, user, Heads, []), forall(member(Head, Heads), '$untable'(Head)).

table_heads_(Specs, _) --> { var(Specs) }, !, { instantiation_error(Specs) }.
table_heads_([], _) --> !.
table_heads_([Spec|Specs], Module) --> !, table_heads_(Spec, Module), table_heads_(Specs, Module).
table_heads_((Spec, Specs), Module) --> !, table_heads_(Spec, Module), table_heads_(Specs, Module).
table_heads_(Module:Spec, _) --> !, table_heads_(Spec, Module).
table_heads_(Spec as Options, Module) --> !, { table_options_(Options) }, table_heads_(Spec, Module).
table_heads_(Name//Arity, Module) --> !, { must_be(nonneg, Arity), WithLists is Arity + 2 }, table_heads_(Name/WithLists, Module).
table_heads_(Name/Arity, Module) --> !, { must_be(atom, Name), functor(Head, Name, Arity) }, [Module:Head].
table_heads_(Head, Module) --> { must_be(callable, Head) }, [Module:Head].

% Every predicate is dynamic, a run has no threads, and a subsumptive table has the answers of a variant one.
table_options_(Options) :-
    must_be(nonvar, Options),
    (   Options = (First, Rest)
    ->  table_options_(First), table_options_(Rest)
    ;   memberchk(Options, [variant, subsumptive, dynamic, shared, private])
    ->  true
    ;   throw(error(domain_error(table_option, Options),
                    context((table)/1, "the options are variant, subsumptive, dynamic, shared and private")))
    ).

declare_tables_([]).
declare_tables_([Module:Head|Heads]) :-
    Head =.. [_|Written],
    table_modes_(Written, Module, Modes),
    '$table'(Module:Head, Modes),
    declare_tables_(Heads).

table_modes_([], _, []).
table_modes_([Written|More], Module, [Mode|Modes]) :-
    ( table_mode_(Written, Module, Mode) -> true ; domain_error(tabled_mode, Written) ),
    table_modes_(More, Module, Modes).

table_mode_(Free, _, index) :- var(Free).
table_mode_(+, _, index).
table_mode_(-, _, first).
table_mode_(Mode, _, Mode) :- memberchk(Mode, [index, first, last, min, max, sum]).
table_mode_(lattice(Spec), Module, lattice(Closure)) :- table_closure_(Module:Spec, 3, Closure).
table_mode_(po(Spec), Module, po(Closure)) :- table_closure_(Module:Spec, 2, Closure).

table_closure_(Qualified, Arity, Closure) :-
    strip_module(Qualified, Module, Spec),
    must_be(callable, Spec),
    (   Spec = Name/Given -> Given == Arity, must_be(atom, Name)
    ;   atom(Spec) -> Name = Spec
    ;   compound_name_arity(Spec, Name, Arity)
    ),
    ( Module == user -> Closure = Name ; Closure = Module:Name ).

% The cleanup matters only after an exception.
'$table_fill'(Table, Answer) :-
    (   '$watch_cleanup'('$table_abandon'(Table), _),
        ( table_generate_(Table) ; '$table_resume' ; '$table_end' )
    ;   '$table_answers'(Table, Answer)
    ).

% The continuations of consumers end with this clause.
table_generate_(Table) :- '$table_clauses'(Table, Answer), '$table_add'(Answer), fail.

'$table_join'(Joins, Answer) :- ( table_joins_(Joins) -> '$table_replace'(Answer) ).

table_joins_([]).
table_joins_([Join|Joins]) :- table_join_(Join), table_joins_(Joins).

table_join_(join(lattice(Join), Old, New, Joined)) :- call(Join, Old, New, Joined).
table_join_(join(po(Order), Old, New, Kept)) :- ( call(Order, Old, New) -> Kept = Old ; Kept = New ).

:- meta_predicate tnot(^), not_exists(^).

tnot(Goal) :-
    (   '$is_tabled'(Goal)
    ->  \+ Goal
    ;   strip_module(Goal, _, Head), functor(Head, Name, Arity), permission_error(tnot, non_tabled_procedure, Name/Arity)
    ).

not_exists(Goal) :- \+ Goal.

current_table(Goal, Table) :-
    '$tables'(Goal, Pairs),
    strip_module(Goal, _, Head),
    (   var(Head)
    ->  member(Head-Table, Pairs)
    ;   member(Call-Found, Pairs), Call =@= Head
    ->  Table = Found
    ).

abolish_private_tables :- abolish_all_tables.
abolish_shared_tables :- abolish_all_tables.
