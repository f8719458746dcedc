% library(strings)

string_lines(String, Lines) :-
    var(String),
    !,
    must_be(list, Lines),
    append(Lines, [""], Ended),
    atomics_to_string(Ended, "\n", String).
string_lines(String, Lines) :-
    split_string(String, "\n", "", Fields),
    (   append(Ended, [""], Fields) -> Lines = Ended ; Lines = Fields ).

:- meta_predicate indent_lines(1, ?, ?, ?).

indent_lines(Prefix, Text, Indented) :-
    ( '$has_change'(library_corrections) -> Wanted = line_has_text_ ; Wanted = line_has_text_version1_ ),
    indent_lines(Wanted, Prefix, Text, Indented).

indent_lines(Wanted, Prefix, Text, Indented) :-
    (   '$has_change'(library_corrections)
    ->  string_lines(Text, Lines),
        maplist(indent_line_(Wanted, Prefix), Lines, Changed),
        text_to_string(Text, String),
        ( string_concat(_, "\n", String) -> append(Changed, [""], All) ; All = Changed ),
        atomics_to_string(All, "\n", Indented)
    ;   indent_lines_version1_(Wanted, Prefix, Text, Indented)
    ).

indent_line_(Wanted, Prefix, Line, Changed) :-
    (   call(Wanted, Line) -> string_concat(Prefix, Line, Changed) ; Changed = Line ).

line_has_text_(Line) :- \+ split_string(Line, "", " \t", [""]).

dedent_lines(Text, Dedented, Options) :-
    (   '$has_change'(library_corrections)
    ->  '$dedent_lines'(Text, Dedented, Options)
    ;   dedent_lines_version1_(Text, Dedented, Options)
    ).
