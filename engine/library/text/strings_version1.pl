% library(strings) before version.LibraryCorrections.

indent_lines_version1_(Wanted, Prefix, Text, Indented) :-
    split_string(Text, "\n", "", Lines),
    maplist(indent_line_(Wanted, Prefix), Lines, Changed),
    atomics_to_string(Changed, "\n", Indented).

line_has_text_version1_(Line) :- \+ split_string(Line, "", " \t\r", [""]).

dedent_lines_version1_(Text, Dedented, Options) :-
    (   memberchk(tab(Tab), Options), Tab > 0 -> true ; Tab = 1 ),
    split_string(Text, "\n", "", Lines),
    findall(Width, ( member(Line, Lines), line_has_text_version1_(Line), line_margin_(Line, Tab, inf, 0, 0, _, Width) ), Widths),
    (   min_list(Widths, Margin) -> true ; Margin = 0 ),
    maplist(dedent_line_(Tab, Margin), Lines, Changed),
    atomics_to_string(Changed, "\n", Dedented).

dedent_line_(Tab, Margin, Line, Changed) :-
    line_margin_(Line, Tab, Margin, 0, 0, Skipped, _),
    sub_string(Line, Skipped, _, 0, Changed).

% line_margin_(+Line, +Tab, +Limit, +Count0, +Width0, -Count, -Width): Count blanks, up to column Limit, are Width wide.
line_margin_(Line, Tab, Limit, Count0, Width0, Count, Width) :-
    (   Width0 < Limit,
        sub_atom(Line, Count0, 1, _, Blank),
        (   Blank == ' ' -> Width1 is Width0 + 1 ; Blank == '\t', Width1 is (Width0 // Tab + 1) * Tab )
    ->  Count1 is Count0 + 1,
        line_margin_(Line, Tab, Limit, Count1, Width1, Count, Width)
    ;   Count = Count0, Width = Width0
    ).
