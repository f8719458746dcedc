json_read(Stream, Term) :- json_read(Stream, Term, []).
json_read_dict(Stream, Dict) :- json_read_dict(Stream, Dict, []).
json_write(Stream, Term) :- json_write(Stream, Term, []).
json_write_dict(Stream, Dict) :- json_write_dict(Stream, Dict, []).

atom_json_dict(Text, Dict, Options) :-
    (   var(Text)
    ->  json_sink_(Options, Text, Sink),
        with_output_to(Sink, json_write_dict(current_output, Dict, Options))
    ;   open_string(Text, Stream),
        json_read_dict(Stream, Dict, Options)
    ).

atom_json_term(Text, Term, Options) :-
    (   var(Text)
    ->  json_sink_(Options, Text, Sink),
        with_output_to(Sink, json_write(current_output, Term, Options))
    ;   open_string(Text, Stream),
        json_read(Stream, Term, Options)
    ).

json_sink_(Options, Text, Sink) :-
    '$json_check_options'(Options),
    (   '$has_change'(checked_options) -> option(as(Form), Options, atom)
    ;   is_list(Options), memberchk(as(Form), Options) -> true
    ;   Form = atom
    ),
    Sink =.. [Form, Text].

is_json_term(Term) :- is_json_term(Term, []).

is_json_term(Term, Options) :-
    '$json_check_options'(Options),
    catch(atom_json_term(_, Term, Options), error(_, _), fail).
