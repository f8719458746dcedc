% A file that was not there at submit, such as one that the run wrote, is plain Prolog.
% '$late_clause'(Path, Reference) holds what it has added, which consulting it again takes away.

load_late_file_(Path, _, How) :- How \== consult, clause('$late_file'(Path), true), !.
load_late_file_(Path, Module, _) :-
    forall(retract('$late_clause'(Path, Reference)), ( clause(_, _, Reference) -> erase(Reference) ; true )),
    retractall('$late_file'(Path)),
    assertz('$late_file'(Path)),
    read_file_to_string(Path, Text, []),
    open_string(Text, Stream),
    current_prolog_flag(double_quotes, Quotes),
    b_setval('$late_file', Module:Path),
    read_late_terms_(Stream, Module:Path, [], Later),
    '$set_flag'(double_quotes, Quotes),
    forall(member(Goal, Later), run_late_directive_(Goal, Module:Path)).

% Conditions has taken, waiting or settled for each open :- if, innermost first. Later lists the goals of initialization/1.
read_late_terms_(Stream, File, Conditions, Later) :-
    (   ( Conditions = [] ; Conditions = [taken|_] )
    ->  Loads = true, read_term(Stream, Term, [variable_names(Names)])
    ;   Loads = false, catch(read_term(Stream, Term, []), error(syntax_error(_), _), Term = skipped)
    ),
    (   Term == end_of_file
    ->  ( Conditions == [] -> add_late_term_(Term, [], File, Later, []) ; late_error_(File, if, "an :- if in it has no :- endif") )
    ;   nonvar(Term), Term = (:- Goal), nonvar(Goal), late_condition_(Goal, Loads, File, Conditions, Next)
    ->  read_late_terms_(Stream, File, Next, Later)
    ;   ( Loads == true -> add_late_term_(Term, Names, File, Later, Rest) ; Later = Rest ),
        read_late_terms_(Stream, File, Conditions, Rest)
    ).

late_condition_(if(Test), Loads, File, Outer, [State|Outer]) :-
    ( Loads == true -> late_branch_(waiting, Test, File, State) ; State = settled ).
late_condition_(elif(Test), _, File, Conditions, [State|Outer]) :-
    open_condition_(Conditions, elif, File, Before, Outer),
    late_branch_(Before, Test, File, State).
late_condition_(else, _, File, Conditions, [State|Outer]) :-
    open_condition_(Conditions, else, File, Before, Outer),
    late_branch_(Before, true, File, State).
late_condition_(endif, _, File, Conditions, Outer) :- open_condition_(Conditions, endif, File, _, Outer).

open_condition_(Conditions, Name, File, State, Outer) :-
    ( Conditions = [State|Outer] -> true ; late_error_(File, Name, "this has no :- if in it") ).

late_branch_(Before, Test, Module:_, State) :-
    ( Before \== waiting -> State = settled ; \+ Module:Test -> State = waiting ; State = taken ).

add_late_term_(Term, Names, Module:Path, Later, Rest) :-
    '$expand_source'(Module, Term, Names, Expanded),
    ( is_list(Expanded) -> Clauses = Expanded ; Clauses = [Expanded] ),
    add_late_clauses_(Clauses, Module:Path, Later, Rest).

add_late_clauses_([], _, Later, Later).
add_late_clauses_([Clause|Clauses], File, Later, Rest) :-
    must_be(nonvar, Clause),
    (   sub_term(Dot, Clause), compound(Dot), compound_name_arity(Dot, '.', 2)
    ->  late_error_(File, Dot, "it may not use Dict.key; use get_dict/3")
    ;   Clause = (:- initialization(Goal))
    ->  Later = [Goal|Next]
    ;   add_late_clause_(Clause, File), Later = Next
    ),
    add_late_clauses_(Clauses, File, Next, Rest).

add_late_clause_(end_of_file, _) :- !.
add_late_clause_((:- Goal), File) :- !, run_late_directive_(Goal, File).
add_late_clause_((?- Goal), File) :- !, run_late_directive_(Goal, File).
add_late_clause_((Head => _), File) :- !, late_error_(File, Head, "it may not use =>").
add_late_clause_((tool(Head, _) :- _), File) :- !, late_error_(File, Head, "it may not define a tool").
add_late_clause_(Clause, Module:Path) :- assertz(Module:Clause, Reference), assertz('$late_clause'(Path, Reference)).

run_late_directive_(Goal, Module:Path) :-
    (   callable(Goal), \+ current_predicate(_, Module:Goal), '$is_hint'(Goal) -> true
    ;   \+ Module:Goal -> print_message(warning, format("the directive ~q of ~w failed", [Goal, Path]))
    ;   true
    ).

late_error_(_:Path, Culprit, Reason) :-
    format(string(Message), "~w was not there at submit, and ~w", [Path, Reason]),
    throw(error(permission_error(load, term, Culprit), context(consult/1, Message))).
