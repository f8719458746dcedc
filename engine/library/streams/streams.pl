:- meta_predicate with_output_to(?, 0).

with_output_to(Sink, Goal) :-
    '$begin_capture'(Sink, Outer, Stream),
    call(Goal),
    !,
    '$end_capture'(Sink, Outer, Stream).

% As in SWI-Prolog, the goal of a ~@ must succeed, and its bindings do not last.
'$format_call'(Goal, Formatter) :-
    with_output_to(string(Output), \+ \+ Goal),
    '$format_resume'(Formatter, Output).

% Output never goes to a terminal, so there are no colours and nothing to flush.
ansi_format(_, Format, Arguments) :- format(Format, Arguments).
ttyflush.

sformat(String, Format) :- format(string(String), Format, []).
sformat(String, Format, Arguments) :- format(string(String), Format, Arguments).

write_ln(Term) :- writeln(Term).
display(Term) :- display(current_output, Term).
display(Stream, Term) :- write_term(Stream, Term, [quoted(true), ignore_ops(true)]).

write_length(Term, Length, Options) :-
    select_option(max_length(Most), Options, Others, inf),
    format(string(Text), "~W", [Term, Others]),
    string_length(Text, Length),
    Length =< Most.

close(Stream, Options) :-
    checked_options_(close, "force(true|false)", Options, _),
    (   memberchk(force(true), Options), \+ is_stream(Stream) -> true ; close(Stream) ).

read_stream_to_codes(Stream, Codes) :- read_stream_to_codes(Stream, Codes, []).

copy_stream_data(From, To) :- copy_stream_data(From, To, _).
copy_stream_data(From, To, Length) :- read_string(From, Length, Text), write(To, Text).

character_count(Stream, Count) :- '$stream_state'(Stream, state(_, _, Count, _, _)).
line_count(Stream, Line) :- '$stream_state'(Stream, state(_, _, _, Line, _)).
line_position(Stream, Column) :- '$stream_state'(Stream, state(_, _, _, _, Column)).

% A stream lives only as long as the skill holds it, so an unbound one ranges over the standard three.
stream_property(Stream, Property) :-
    (   nonvar(Property), '$has_change'(checked_options),
        \+ memberchk(Property, [alias(_), encoding(_), end_of_stream(_), eof_action(_), input, mode(_), output, type(_)])
    ->  domain_error(stream_property, Property)
    ;   true
    ),
    (   var(Stream) -> member(Stream, [user_input, user_output, user_error]) ; true ),
    '$stream_state'(Stream, state(IsInput, Alias, _, _, _)),
    (   IsInput == false
    ->  Own = [mode(write), output]
    ;   ( at_end_of_stream(Stream) -> End = at ; End = not ),
        Own = [mode(read), input, end_of_stream(End), eof_action(eof_code)]
    ),
    (   Alias == [] -> Named = Own ; Named = [alias(Alias)|Own] ),
    (   var(Property)
    ->  member(Property, [type(text), encoding(utf8)|Named])
    ;   memberchk(Property, [type(text), encoding(utf8)|Named])
    ).

listing :- forall('$listed'(_, _, Head, user), list_predicate_(user, Head)).

:- meta_predicate listing(:), listing(:, ?).

listing(Specs) :- must_be(acyclic, Specs), forall('$each_spec'(Specs, Module:Spec), list_spec_(Spec, Module)).

listing(Spec, Options) :-
    '$options'(listing, "variable_names(generated) source(false)", Options, _),
    listing(Spec).

list_spec_(Name//Words, Module) :- !, Arity is Words + 2, list_spec_(Name/Arity, Module).
list_spec_(Spec, Module) :-
    (   Spec = Name/Arity -> true ; atom(Spec) -> Name = Spec ; functor(Spec, Name, Arity), Head = Spec ),
    (   \+ \+ '$listed'(Name, Arity, _, Module)
    ->  Home = Module
    ;   atom(Name), current_predicate(Module:Name/Arity), functor(Seen, Name, Arity), '$own_predicate'(Module:Seen, Home, _, _)
    ->  true
    ;   existence_error(procedure, Spec)
    ),
    forall('$listed'(Name, Arity, Head, Home), list_predicate_(Home, Head)).

list_predicate_(Module, Head) :-
    functor(Head, Name, Arity),
    format(":- dynamic ~q.~2n", [Name/Arity]),
    forall(clause(Module:Head, Body), portray_clause((Head :- Body))),
    nl.
