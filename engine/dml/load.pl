'$main' :-
    '$open_skill'(File),
    load_(File),
    '$watch_cleanup'('$save_files', _),
    '$enter_skill',
    !.

load_(File) :-
    (   '$next_directive'(File, Site, Goal)
    ->  \+ \+ run_directive_(Site, Goal),
        load_(File)
    ;   true
    ).

% Whoever runs the skill has seen to this before it loads.
require_sandbox.

'$no_matching_rule'(Goal) :- throw(error(existence_error(matching_rule, Goal), _)).

% Upstream skills count on Value = Result.key failing when a tool or model left the key out.
'$field'(Dict, Key, Value) :-
    (   is_dict(Dict, Tag), Tag == dict
    ->  get_dict(Key, Dict, Value)
    ;   '.'(Dict, Key, Value)
    ).
