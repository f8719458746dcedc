option(Option, Options) :- option_value_(Option, Options, Found), Option = Found.

option(Option, Options, Default) :-
    ( option_value_(Option, Options, Found) -> Option = Found ; arg(1, Option, Default) ).

% Found is the option of that name, whatever its value.
option_value_(Option, Options, Found) :-
    functor(Option, Name, Arity),
    functor(Found, Name, Arity),
    (   is_dict(Options)
    ->  Found =.. [_, Value], get_dict(Name, Options, Value)
    ;   memberchk(Found, Options)
    ->  true
    ;   Found =.. [_, Value], memberchk(Name = Value, Options)
    ).

select_option(Option, Options, Rest) :-
    option_value_(Option, Options, Found),
    Option = Found,
    without_option_(Found, Options, Rest).

select_option(Option, Options, Rest, Default) :-
    (   option_value_(Option, Options, _)
    ->  select_option(Option, Options, Rest)
    ;   arg(1, Option, Default), Rest = Options
    ).

without_option_(Option, Options, Rest) :-
    (   is_dict(Options)
    ->  functor(Option, Name, _), del_dict(Name, Options, _, Rest)
    ;   selectchk(Option, Options, Others)
    ->  Rest = Others
    ;   Option =.. [Name, Value], selectchk(Name = Value, Options, Rest)
    ).

merge_options(New, Old, Merged) :-
    (   is_dict(Old)
    ->  put_dict(New, Old, Merged)
    ;   named_options_(New, First),
        named_options_(Old, Second),
        append(First, Second, All),
        sort(1, @<, All, Unique),
        pairs_values(Unique, Merged)
    ).

named_options_(Options, Pairs) :-
    ( is_dict(Options) -> dict_options(Options, List) ; List = Options ),
    maplist(named_option_, List, Pairs).

named_option_(Written, Name-Option) :-
    ( Written = (Name = Value) -> Option =.. [Name, Value] ; Option = Written, functor(Option, Name, _) ).

dict_options(Dict, Options) :-
    (   is_dict(Dict)
    ->  dict_pairs(Dict, _, Pairs), maplist(pair_option_, Pairs, Options)
    ;   named_options_(Options, Named), sort(1, @<, Named, Unique), pairs_values(Unique, Firsts),
        dict_create(Dict, _, Firsts)
    ).

pair_option_(Name-Value, Option) :- Option =.. [Name, Value].

% As '$options'/4, for options that were all ignored before they were checked.
checked_options_(Predicate, Supported, Options, Checked) :-
    ( '$has_change'(checked_options) -> '$options'(Predicate, Supported, Options, Checked) ; Checked = [] ).
