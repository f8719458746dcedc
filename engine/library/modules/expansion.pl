expand_term(Term, Expanded) :-
    source_module_(Module),
    expand_term_(Module, Term, Expanded).

expand_goal(Goal, Expanded) :-
    source_module_(Module),
    expand_goal_(Goal, Module, [], Expanded).

source_module_(Module) :- ( prolog_load_context(module, Loading) -> Module = Loading ; Module = user ).

% The loader calls this for each term of a file that has hooks.
'$expand_source'(Module, Term, Names, Expanded) :-
    b_setval('$source_term', Term-Names),
    expand_term_(Module, Term, Expanded).

expand_term_(Module, Term, Expanded) :-
    '$hooks'(Module, term_expansion, Hooks),
    apply_term_hooks_(Hooks, Term, Rewritten),
    each_source_term_(translate(Module), Rewritten, Expanded).

% What one module's hooks make of a term goes on to those of the next.
apply_term_hooks_([], Terms, Terms).
apply_term_hooks_([Hooks|Later], Terms, Expanded) :-
    each_source_term_(hooks(Hooks), Terms, Rewritten),
    apply_term_hooks_(Later, Rewritten, Expanded).

expansion_step_(hooks(Hooks), Term, Expanded) :-
    (   member(Hook, Hooks), call_hook_(Hook, Term, Result)
    ->  Expanded = Result
    ;   Expanded = Term
    ).
expansion_step_(translate(Module), Term, Translated) :- translate_term_(Module, Term, Translated).

call_hook_(Module:Name/2, In, Out) :- call(Module:Name, In, Out).
call_hook_(Module:Name/4, In, Out) :- call(Module:Name, In, _, Out, _).

% A list gives a flat list, also where its terms give lists.
each_source_term_(Step, Terms, Results) :-
    (   var(Terms)
    ->  Results = Terms
    ;   is_list(Terms)
    ->  each_in_source_list_(Terms, Step, Results)
    ;   expansion_step_(Step, Terms, Results)
    ).

each_in_source_list_([], _, []).
each_in_source_list_([Term|Terms], Step, Results) :-
    each_source_term_(Step, Term, Result),
    ( is_list(Result) -> append(Result, Tail, Results) ; Results = [Result|Tail] ),
    each_in_source_list_(Terms, Step, Tail).

translate_term_(_, Module:Term, Module:Translated) :- atom(Module), nonvar(Term), !, translate_term_(Module, Term, Translated).
translate_term_(_, (:- Directive), Clauses) :- nonvar(Directive), Directive = record(Specs), !, '$record_clauses'(Specs, Clauses).
translate_term_(Module, Term, Translated) :-
    ( dcg_translate_rule(Term, Clause) -> true ; Clause = Term ),
    ( '$hooks'(Module, goal_expansion, [_|_]) -> expand_bodies_(Clause, Module, Translated) ; Translated = Clause ).

expand_bodies_((Head :- Body), Module, (Head :- Expanded)) :- !, expand_goal_(Body, Module, [], Expanded).
expand_bodies_((:- Goal), Module, (:- Expanded)) :- !, expand_goal_(Goal, Module, [], Expanded).
expand_bodies_((Left => Body), Module, (NewLeft => Expanded)) :-
    !,
    (   nonvar(Left), Left = (Head, Guard)
    ->  expand_goal_(Guard, Module, [], NewGuard), NewLeft = (Head, NewGuard)
    ;   NewLeft = Left
    ),
    expand_goal_(Body, Module, [], Expanded).
expand_bodies_(Fact, _, Fact).

% Done lists the goals that this one came from. They are not expanded again, so a hook may wrap its own goal.
expand_goal_(Goal, Module, Done, Expanded) :-
    (   \+ callable(Goal)
    ->  Expanded = Goal
    ;   Goal = Other:Inner
    ->  ( atom(Other) -> expand_goal_(Inner, Other, Done, New), Expanded = Other:New ; Expanded = Goal )
    ;   \+ ( member(Earlier, Done), Earlier == Goal ),
        '$hooks'(Module, goal_expansion, ByModule),
        member(Hooks, ByModule),
        member(Hook, Hooks),
        call_hook_(Hook, Goal, Next),
        Next \== Goal
    ->  expand_goal_(Next, Module, [Goal|Done], Expanded)
    ;   '$goal_arguments'(Module:Goal, Specifiers)
    ->  Goal =.. [Name|Arguments],
        expand_arguments_(Specifiers, Arguments, Module, Done, New),
        Expanded =.. [Name|New]
    ;   Expanded = Goal
    ).

expand_arguments_([], [], _, _, []).
expand_arguments_([Specifier|Specifiers], [Argument|Arguments], Module, Done, [New|More]) :-
    (   Specifier == 0 -> expand_goal_(Argument, Module, Done, New)
    ;   integer(Specifier), callable(Argument) -> expand_closure_(Argument, Specifier, Module, Done, New)
    ;   New = Argument
    ),
    expand_arguments_(Specifiers, Arguments, Module, Done, More).

expand_closure_(Other:Closure, Count, _, Done, Other:New) :-
    !,
    ( atom(Other), callable(Closure) -> expand_closure_(Closure, Count, Other, Done, New) ; New = Closure ).
expand_closure_(Head>>Body, Count, Module, Done, Head>>New) :-
    !,
    ( nonvar(Head), Head = _/Parameters -> true ; Parameters = Head ),
    ( is_list(Parameters), length(Parameters, Count) -> expand_goal_(Body, Module, Done, New) ; New = Body ).
expand_closure_(Closure, Count, Module, Done, New) :-
    length(Extra, Count),
    Closure =.. Parts,
    append(Parts, Extra, AllParts),
    Goal =.. AllParts,
    expand_goal_(Goal, Module, Done, Expanded),
    ( Expanded == Goal -> New = Closure ; New = (Closure/Extra>>Expanded) ).

% The loader runs its goals through these. It reads each outcome during the second pause.
'$serve' :- repeat, '$pause', fail.

'$solve'(Goal, Outcome) :-
    catch(( Goal -> Outcome = true ; Outcome = false ), Ball, Outcome = throw(Ball)),
    '$pause'.
