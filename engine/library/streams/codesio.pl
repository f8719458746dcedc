% library(codesio) and library(charsio). In both, the text is a list of codes.

:- meta_predicate
    with_output_to_codes(0, ?), with_output_to_codes(0, ?, ?),
    with_output_to_chars(0, ?), with_output_to_chars(0, ?, ?).

with_output_to_codes(Goal, Codes) :- with_output_to(codes(Codes), Goal).
with_output_to_codes(Goal, Codes, Tail) :- with_output_to(codes(Codes, Tail), Goal).
format_to_codes(Format, Arguments, Codes) :- format(codes(Codes), Format, Arguments).
format_to_codes(Format, Arguments, Codes, Tail) :- format(codes(Codes, Tail), Format, Arguments).
write_to_codes(Term, Codes) :- format(codes(Codes), "~w", [Term]).
write_to_codes(Term, Codes, Tail) :- format(codes(Codes, Tail), "~w", [Term]).
write_term_to_codes(Term, Codes, Options) :- format(codes(Codes), "~W", [Term, Options]).
read_from_codes(Codes, Term) :- read_term_from_atom(Codes, Term, []).
read_term_from_codes(Codes, Term, Options) :- read_term_from_atom(Codes, Term, Options).
open_codes_stream(Codes, Stream) :- open_string(Codes, Stream).

with_output_to_chars(Goal, Codes) :- with_output_to(codes(Codes), Goal).
with_output_to_chars(Goal, Codes, Tail) :- with_output_to(codes(Codes, Tail), Goal).
format_to_chars(Format, Arguments, Codes) :- format_to_codes(Format, Arguments, Codes).
format_to_chars(Format, Arguments, Codes, Tail) :- format_to_codes(Format, Arguments, Codes, Tail).
write_to_chars(Term, Codes) :- write_to_codes(Term, Codes).
atom_to_chars(Term, Codes) :- write_to_codes(Term, Codes).
number_to_chars(Number, Codes) :- write_to_codes(Number, Codes).
read_from_chars(Codes, Term) :- read_from_codes(Codes, Term).
read_term_from_chars(Codes, Term, Options) :- read_term_from_codes(Codes, Term, Options).
open_chars_stream(Codes, Stream) :- open_string(Codes, Stream).
