:- meta_predicate call_with_depth_limit(^, ?, ?).

call_with_depth_limit(Goal, Limit, Result) :-
    must_be(integer, Limit),
    ( Limit < 0 -> domain_error(not_less_than_zero, Limit) ; true ),
    '$depth_start'(Limit, Scope),
    (   call_det('$depth_goal'(Scope, 1, Goal), Det),
        '$depth_reached'(Scope, Depth),
        ( Det == true -> ! ; true ),
        Result = Depth
    ;   '$depth_reached'(Scope, Depth), Depth > Limit,
        Result = depth_limit_exceeded
    ).

'$depth_grammar'(Scope, Levels, Body, Start, Rest) :-
    must_be(nonvar, Body),
    dcg_translate_rule((body --> Body), (body(Start, Rest) :- Goal)),
    '$depth_goal'(Scope, Levels, Goal).

% Each item that length/2 adds to an open list takes a level.
'$depth_length'(Scope, List, Length) :-
    '$depth_goal'(Scope, 1, true),
    (   var(Length), \+ is_list(List), findall(Least, once(length(List, Least)), [Known])
    ->  length(List, Length),
        Levels is 1 + Length - Known,
        ( '$depth_goal'(Scope, Levels, true) -> true ; !, fail )
    ;   length(List, Length)
    ).
