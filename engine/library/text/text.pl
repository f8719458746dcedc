normalize_space(Sink, Text) :-
    (   is_list(Text) -> text_to_string(Text, Atomic) ; Atomic = Text ),
    '$normalize_space'(Atomic, Normal),
    format(Sink, "~s", [Normal]).

atom_to_term(Text, Term, Bindings) :- read_term_from_atom(Text, Term, [variable_names(Bindings)]).

string_to_list(String, Codes) :- string_codes(String, Codes).
atomic_concat(Front, Back, Atom) :- atomic_list_concat([Front, Back], Atom).

% File names

wildcard_match(Pattern, Text) :- '$wildcard_match'(Pattern, Text).

wildcard_match(Pattern, Text, Options) :-
    checked_options_(wildcard_match, "case_sensitive(Bool)", Options, Checked),
    ( '$has_change'(checked_options) -> Given = Checked ; Given = Options ),
    (   memberchk(case_sensitive(false), Given)
    ->  string_lower(Pattern, LowPattern), string_lower(Text, LowText), '$wildcard_match'(LowPattern, LowText)
    ;   '$wildcard_match'(Pattern, Text)
    ).

is_absolute_file_name(File) :- ( atom(File) ; string(File) ), !, sub_atom(File, 0, 1, _, /).

directory_file_path(Directory, File, Path) :-
    nonvar(Directory), nonvar(File),
    !,
    (   ( is_absolute_file_name(File) ; Directory == '.' )
    ->  Path = File
    ;   directory_prefix_(Directory, Prefix),
        atom_concat(Prefix, File, Path)
    ).
directory_file_path(Directory, File, Path) :-
    (   nonvar(Directory)
    ->  directory_prefix_(Directory, Prefix),
        atom_concat(Prefix, File, Path)
    ;   nonvar(File)
    ->  atom_concat(/, File, Suffix),
        atom_concat(Directory, Suffix, Path)
    ;   file_directory_name(Path, Directory),
        file_base_name(Path, File)
    ).

directory_prefix_(Directory, Prefix) :-
    (   sub_atom(Directory, _, 1, 0, /) -> Prefix = Directory ; atom_concat(Directory, /, Prefix) ).

% Bytes

base64(Plain, Encoded) :- base64_encoded(Plain, Encoded, [as(atom), encoding(iso_latin_1)]).
base64url(Plain, Encoded) :- base64_encoded(Plain, Encoded, [as(atom), charset(url)]).

base64(Plain) --> encoded_codes_(Plain, [encoding(iso_latin_1)]).
base64url(Plain) --> encoded_codes_(Plain, [encoding(iso_latin_1), charset(url), padding(false)]).

encoded_codes_(Plain, Options, Codes, Rest) :-
    (   nonvar(Plain)
    ->  base64_encoded(Plain, Encoded, Options), format(codes(Codes, Rest), "~s", [Encoded])
    ;   base64_encoded(Decoded, Codes, Options), string_codes(Decoded, Plain), Rest = []
    ).

utf8_codes(Codes, Bytes, Rest) :-
    (   is_list(Codes)
    ->  '$utf8_bytes'(Codes, Encoded), append(Encoded, Rest, Bytes)
    ;   '$utf8_bytes'(Decoded, Bytes), Codes = Decoded, Rest = []
    ).

% library(ctypes)

is_alnum(Code) :- code_type(Code, alnum).
is_alpha(Code) :- code_type(Code, alpha).
is_csym(Code) :- code_type(Code, csym).
is_digit(Code) :- code_type(Code, digit).
is_lower(Code) :- code_type(Code, lower).
is_punct(Code) :- code_type(Code, punct).
is_space(Code) :- code_type(Code, space).
is_upper(Code) :- code_type(Code, upper).
is_white(Code) :- code_type(Code, white).
is_ascii(Code) :- code_type(Code, ascii).
is_cntrl(Code) :- code_type(Code, cntrl).
is_csymf(Code) :- code_type(Code, csymf).
is_endline(Code) :- code_type(Code, end_of_line).
is_graph(Code) :- code_type(Code, graph).
is_newline(Code) :- code_type(Code, newline).
is_period(Code) :- code_type(Code, period).
is_quote(Code) :- code_type(Code, quote).
to_lower(Code, Lower) :- ( code_type(Code, upper(Found)) -> Lower = Found ; Lower = Code ).
to_upper(Code, Upper) :- ( code_type(Code, lower(Found)) -> Upper = Found ; Upper = Code ).
upper_lower(Upper, Lower) :- code_type(Upper, upper(Lower)).

concat(Front, Back, Whole) :- atom_concat(Front, Back, Whole).
