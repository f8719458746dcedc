% library(writef). As in SWI-Prolog, a directive that is unknown or has no argument left is printed as it is.

writef(Format) :- writef(Format, []).
writef(Format, Arguments) :-
    text_to_string(Format, String),
    string_codes(String, Codes),
    writef_codes_(Codes, Arguments).

swritef(String, Format) :- swritef(String, Format, []).
swritef(String, Format, Arguments) :- with_output_to(string(String), writef(Format, Arguments)).

writef_codes_([], _).
writef_codes_([Code|Codes], Arguments) :-
    (   Code == 0'%, writef_directive_(Arguments, Unused, Codes, Rest)
    ->  writef_codes_(Rest, Unused)
    ;   Code == 0'\\, writef_escape_(Escaped, Codes, Rest)
    ->  put_code(Escaped), writef_codes_(Rest, Arguments)
    ;   put_code(Code), writef_codes_(Codes, Arguments)
    ).

writef_directive_(Unused, Unused) --> "f".
writef_directive_([Term|Unused], Unused) --> "w", { write(Term) }.
writef_directive_([Term|Unused], Unused) --> "q", { writeq(Term) }.
writef_directive_([Term|Unused], Unused) --> "d", { write_canonical(Term) }.
writef_directive_([Term|Unused], Unused) --> ( "p" ; "t" ), { print(Term) }.
writef_directive_([Code|Unused], Unused) --> "n", { put_char(Code) }.
writef_directive_([Text|Unused], Unused) --> "s", { format("~s", [Text]) }.
writef_directive_([Term, Times|Unused], Unused) --> "r", { forall(between(1, Times, _), write(Term)) }.
writef_directive_([Term|Unused], Unused) -->
    digits([Digit|Digits]),
    [Letter],
    {   number_codes(Width, [Digit|Digits]),
        write_length(Term, Length, [numbervars(true)]),
        Spare is Width - Length,
        to_lower(Letter, Side),
        writef_padding_(Side, Spare, Left, Right),
        tab(Left), write(Term), tab(Right)
    }.

% A field always has a space beside it.
writef_padding_(0'l, Spare, 0, max(Spare, 1)).
writef_padding_(0'r, Spare, max(Spare, 1), 0).
writef_padding_(0'c, Spare, max(Spare - Spare // 2, 1), max(Spare // 2, 1)).

writef_escape_(0'\n) --> "n" ; "l" ; "r".
writef_escape_(0'\t) --> "t".
writef_escape_(0'%) --> "%".
writef_escape_(0'\\) --> "\\".
writef_escape_(Code) -->
    { member(Digits, [[_, _, _], [_, _], [_]]) },
    foldl(digit, Digits),
    { number_codes(Code, Digits) }.
