% Writing with the skill's own portray/1. What that prints for a subterm becomes the name of a variable in its place.

'$print_hooked'(Stream, Term) :- '$write_hooked'(Stream, Term, [portray(true), numbervars(true), quoted(true)]).

'$write_hooked'(Stream, Term, Options) :-
    (   ( option(portray(true), Options) ; option(portrayed(true), Options) )
    ->  must_be(acyclic, Term),
        merge_options(Options, [], List),
        select_option(variable_names(Given), List, Unnamed, []),
        subtract(Unnamed, [portray(true), portrayed(true)], Others),
        foldsubterms(portrayed_subterm_, Term, Shown, Given, Names),
        '$write_term'(Stream, Shown, [variable_names(Names), numbervars(true)|Others])
    ;   '$write_term'(Stream, Term, Options)
    ).

portrayed_subterm_(Term, Var, Names, [Text = Var|Names]) :-
    with_output_to(atom(Text), \+ \+ call(portray, Term)).
