re_match(Pattern, Text) :- re_match(Pattern, Text, []).
re_matchsub(Pattern, Text, Match) :- re_matchsub(Pattern, Text, Match, []).
re_split(Pattern, Text, Pieces) :- re_split(Pattern, Text, Pieces, []).
re_replace(Pattern, With, Text, Result) :- re_replace(Pattern, With, Text, Result, []).

:- meta_predicate re_foldl(3, ?, ?, ?, ?, ?).

re_foldl(Goal, Pattern, Text, Start, End, Options) :-
    '$re_matches'(Pattern, Text, Matches, Options),
    re_fold_matches_(Matches, Goal, Start, End).

re_fold_matches_([], _, End, End).
re_fold_matches_([Match|Matches], Goal, Before, End) :-
    call(Goal, Match, Before, After),
    !,
    re_fold_matches_(Matches, Goal, After, End).
re_fold_matches_(more(Search), Goal, Before, End) :-
    '$re_more'(Search, Matches),
    re_fold_matches_(Matches, Goal, Before, End).

% The cache of compiled patterns empties itself.
re_flush.

re_config(bsr2(unicode)).
re_config(jit(false)).
re_config(never_backslash_c(true)).
re_config(newline2(lf)).
re_config(parenslimit(250)).
re_config(unicode(true)).
