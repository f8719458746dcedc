:- meta_predicate findall(?, 0, ?), findall(?, 0, ?, ?).

findall(Template, Goal, List) :- findall(Template, Goal, List, []).

findall(Template, Goal, List, Tail) :-
    '$new_bag'(Bag),
    (   call(Goal), '$bag_add'(Bag, Template), fail
    ;   '$bag_take'(Bag, List, Tail)
    ).

:- meta_predicate findnsols(?, ?, ^, ?), findnsols(?, ?, ^, ?, ?).

findnsols(Size, Template, Goal, List) :- findnsols(Size, Template, Goal, List, []).

findnsols(Size, Template, Goal, List, Tail) :-
    ( nonvar(Size), Size = count(_) -> Count = Size ; Count = count(Size) ),
    arg(1, Count, First),
    must_be(nonneg, First),
    copy_term(Template-Goal, Item-Generator),
    '$new_bag'(Bag),
    (   First > 0,
        call_det(Generator, Det),
        '$bag_add'(Bag, Item),
        (   Det == true
        ->  !
        ;   '$bag_size'(Bag, Found), arg(1, Count, Wanted), Found >= Wanted
        )
    ;   true
    ),
    '$bag_take'(Bag, List, Tail).

:- meta_predicate bagof(?, ^, ?), setof(?, ^, ?).

bagof(Template, Goal, List) :-
    '$free_variables'(Template, Goal, Bare, Free),
    (   Free == []
    ->  findall(Template, Bare, [Item|Items]),
        List = [Item|Items]
    ;   findall(Free-Template, Bare, Pairs),
        align_witnesses_(Pairs, _),
        keysort(Pairs, Sorted),
        group_pairs_by_key(Sorted, Groups),
        member(Free-List, Groups)
    ).

% Giving all witnesses the same variables makes those that are variants identical.
align_witnesses_([], _).
align_witnesses_([Witness-_|Pairs], Shared) :- term_variables(Witness, Shared, _), align_witnesses_(Pairs, Shared).

setof(Template, Goal, Set) :- bagof(Template, Goal, List), sort(List, Set).

:- meta_predicate foreach(^, ^).

% Unlike forall/2, it keeps the bindings of the variables that Goal does not share with Generator.
foreach(Generator, Goal) :-
    '$free_variables'(Generator, Goal, _, Kept),
    '$free_variables'(Kept, Goal, _, Shared),
    findall(Shared, Generator, Solutions),
    maplist(instance_of_goal_(Kept-Shared-Goal), Solutions, Goals),
    maplist(call_goal_, Goals).

instance_of_goal_(Kept-Shared-Goal, Solution, Instance) :-
    copy_term_nat(Kept-Shared-Goal, Kept-Solution-Instance).

call_goal_(Goal) :- call(Goal).

:- meta_predicate
    limit(?, 0), offset(?, 0), call_nth(0, ?), distinct(^), distinct(?, 0), reduced(^), reduced(?, 0, ?),
    order_by(?, ^), group_by(?, ?, ^, ?).

limit(Count, Goal) :-
    (   Count == infinite
    ->  call(Goal)
    ;   Count > 0,
        call_nth(Goal, Nth),
        ( Nth >= Count -> ! ; true )
    ).

offset(Count, Goal) :-
    ( Count >= 0 -> true ; domain_error(not_less_than_zero, Count) ),
    call_nth(Goal, Nth),
    Nth > Count.

call_nth(Goal, Nth) :-
    (   var(Nth)
    ->  Seen = total(0), call(Goal), '$add_to'(Seen, 1), Seen = total(Nth)
    ;   must_be(integer, Nth), Nth < 1
    ->  domain_error(not_less_than_one, Nth)
    ;   call_nth(Goal, At), At =:= Nth, !
    ).

distinct(Goal) :- distinct(Goal, Goal).
distinct(Witness, Goal) :- '$new_variant_set'(Seen), call(Goal), '$add_variant'(Seen, Witness).

reduced(Goal) :- distinct(Goal).
% The limit only allows duplicates to save memory, so giving none meets it.
reduced(Witness, Goal, Options) :- checked_options_(reduced, "size_limit(Nonneg)", Options, _), distinct(Witness, Goal).

order_by(Orders, Goal) :-
    must_be(list, Orders),
    ( Orders == [] -> domain_error(non_empty_list, Orders) ; true ),
    maplist(order_key_, Orders, Directions, Keys),
    term_variables(Goal, Vars),
    Row =.. [row, Vars|Keys],
    findall(Row, Goal, Rows),
    sort_rows_(Directions, 2, Rows, Sorted),
    member(Row, Sorted).

order_key_(Order, Direction, Key) :-
    must_be(nonvar, Order),
    (   Order = asc(Key) -> Direction = (@=<)
    ;   Order = desc(Key) -> Direction = (@>=)
    ;   domain_error(order_specifier, Order)
    ).

% The sort is stable, so the most significant key goes last.
sort_rows_([], _, Rows, Rows).
sort_rows_([Direction|Directions], Column, Rows, Sorted) :-
    Next is Column + 1,
    sort_rows_(Directions, Next, Rows, Partly),
    sort(Column, Direction, Partly, Sorted).

group_by(By, Template, Goal, Group) :-
    '$free_variables'(By, Goal, _, Others),
    bagof(Template, Others^Goal, Group).
