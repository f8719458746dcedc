xsd_time_string(Time, Type, Text) :-
    (   var(Text)
    ->  must_be(ground, Time),
        ( xsd_time_form_(Time, Type, Parts) -> true ; domain_error(xsd_time, Time) ),
        xsd_time_check_(Parts),
        maplist(xsd_time_write_, Parts, Pieces),
        atomic_list_concat(Pieces, Joined),
        atom_string(Joined, Text)
    ;   string_codes(Text, Codes),
        ( xsd_time_form_(Found, Type, Parts), xsd_time_read_(Parts, Codes, []) -> true ; syntax_error(xsd_time) ),
        xsd_time_check_(Parts),
        Time = Found
    ).

xsd_time_form_(Time, Type, Parts) :-
    xsd_time_parts_(Time, Name, Parts),
    atom_concat('http://www.w3.org/2001/XMLSchema#', Name, Type).

xsd_time_parts_(date(Y, M, D), date, [year(Y), -, two(month, M), -, two(day, D)]).
xsd_time_parts_(date_time(Y, M, D, H, N, S), dateTime, Parts) :- xsd_time_both_(date(Y, M, D), time(H, N, S), [], Parts).
xsd_time_parts_(date_time(Y, M, D, H, N, S, Z), dateTime, Parts) :- xsd_time_both_(date(Y, M, D), time(H, N, S), [zone(Z)], Parts).
xsd_time_parts_(time(H, N, S), time, [two(hour, H), :, two(minute, N), :, second(S)]).
xsd_time_parts_(month_day(M, D), gMonthDay, [two(month, M), -, two(day, D)]).
xsd_time_parts_(year_month(Y, M), gYearMonth, [year(Y), -, two(month, M)]).
xsd_time_parts_(Y, gYear, [year(Y)]) :- \+ compound(Y).
xsd_time_parts_(D, gDay, [two(day, D)]) :- \+ compound(D).
xsd_time_parts_(M, gMonth, [two(month, M)]) :- \+ compound(M).

xsd_time_both_(Date, Time, Zone, Parts) :-
    xsd_time_parts_(Date, date, DateParts),
    xsd_time_parts_(Time, time, TimeParts),
    append([DateParts, ['T'], TimeParts, Zone], Parts).

xsd_time_check_(Parts) :-
    forall(( member(two(Field, Value), Parts), memberchk(Field-Low-High, [month-1-12, day-1-31, hour-0-24, minute-0-59]) ),
           ( between(Low, High, Value) -> true ; domain_error(Field, Value) )).

xsd_time_read_([], Rest, Rest).
xsd_time_read_([Part|Parts], Codes, Rest) :- xsd_time_part_(Part, Codes, Next), xsd_time_read_(Parts, Next, Rest).

xsd_time_part_(Mark, [Code|Rest], Rest) :- atom(Mark), char_code(Mark, Code).
xsd_time_part_(two(_, N), Codes, Rest) :- digits([A, B], Codes, Rest), number_codes(N, [A, B]).
xsd_time_part_(year(Y), Codes, Rest) :-
    ( Codes = [0'-|Unsigned] -> Sign = -1 ; Unsigned = Codes, Sign = 1 ),
    digits(Digits, Unsigned, Rest),
    Digits = [_, _, _, _|_],
    number_codes(N, Digits),
    Y is Sign * N.
xsd_time_part_(second(S), Codes, Rest) :-
    digits([A, B], Codes, Next),
    ( Next = [0'.|More] -> digits([C|Cs], More, Rest), number_codes(S, [A, B, 0'., C|Cs]) ; Rest = Next, number_codes(S, [A, B]) ).
xsd_time_part_(zone(0), [0'Z|Rest], Rest).
xsd_time_part_(zone(Offset), [Code|Codes], Rest) :-
    memberchk(Code-Sign, [0'+ - 1, 0'- - -1]),
    xsd_time_read_([two(hour, H), :, two(minute, N)], Codes, Rest),
    Offset is Sign * (H * 3600 + N * 60).

xsd_time_write_(Mark, Mark) :- atom(Mark), !.
xsd_time_write_(two(_, N), Text) :- format(atom(Text), "~`0t~d~2|", [N]).
xsd_time_write_(year(Y), Text) :-
    ( Y < 0 -> N is -Y, format(atom(Text), "-~`0t~d~5|", [N]) ; format(atom(Text), "~`0t~d~4|", [Y]) ).
xsd_time_write_(second(S), Text) :- ( S < 10 -> atom_concat('0', S, Text) ; Text = S ).
xsd_time_write_(zone(Offset), Text) :-
    (   Offset =:= 0
    ->  Text = 'Z'
    ;   ( Offset < 0 -> Sign = (-) ; Sign = (+) ),
        H is abs(Offset) // 3600,
        N is abs(Offset) mod 3600 // 60,
        format(atom(Text), "~w~`0t~d~3|:~`0t~d~6|", [Sign, H, N])
    ).
