% library(csv) before version.LibraryCorrections.

csv_version1_(Rows, Options) -->
    { option(separator(Separator), Options, 0',) },
    (   { ground(Rows) }
    ->  put_csv_rows_(Rows, Separator)
    ;   { option(arity(Arity), Options, _) },
        csv_rows_(Rows, Separator, Arity, Options)
    ).

csv_rows_([], _, _, _, [], []) :- !.
csv_rows_([Row|Rows], Separator, Arity, Options) -->
    csv_fields_(Fields, Separator, Options),
    { csv_row_(Fields, Arity, Options, Row) },
    csv_rows_(Rows, Separator, Arity, Options).

csv_row_(Fields, Arity, Options, Row) :-
    length(Fields, Found),
    (   ( Arity = Found ; option(match_arity(false), Options) )
    ->  option(functor(Name), Options, row),
        Row =.. [Name|Fields]
    ;   domain_error(row_arity(Arity), Found)
    ).

csv_fields_([Value|Values], Separator, Options) -->
    csv_field_(Codes, Separator, Options),
    { csv_value_(Codes, Options, Value) },
    (   [Separator]
    ->  csv_fields_(Values, Separator, Options)
    ;   ( "\r\n" ; "\n" ; "\r" ; \+ [_] )
    ->  { Values = [] }
    ).

csv_field_(Codes, Separator, Options) -->
    csv_padding_(Separator, Options),
    (   "\"", { \+ option(ignore_quotes(true), Options) }
    ->  csv_quoted_(Codes),
        csv_padding_(Separator, Options)
    ;   csv_bare_(Written, Separator),
        {   option(strip(true), Options)
        ->  split_string(Written, "", " \t", [Stripped]), string_codes(Stripped, Codes)
        ;   Codes = Written
        }
    ).

csv_padding_(Separator, Options) -->
    (   [Code], { memberchk(Code, ` \t`), Code \== Separator, option(strip(true), Options) }
    ->  csv_padding_(Separator, Options)
    ;   []
    ).

csv_quoted_(Codes) -->
    (   "\"\"" -> { Codes = [0'"|More] }, csv_quoted_(More)
    ;   "\"" -> { Codes = [] }
    ;   [Code], { Codes = [Code|More] }, csv_quoted_(More)
    ).

csv_bare_(Codes, Separator) -->
    (   [Code], { Code \== Separator, Code \== 0'\n, Code \== 0'\r }
    ->  { Codes = [Code|More] }, csv_bare_(More, Separator)
    ;   { Codes = [] }
    ).

csv_value_(Codes, Options, Value) :-
    ( option(convert(false), Options) -> atom_codes(Read, Codes) ; name(Read, Codes) ),
    (   atom(Read), option(case(down), Options) -> downcase_atom(Read, Value)
    ;   atom(Read), option(case(up), Options) -> upcase_atom(Read, Value)
    ;   Value = Read
    ).

put_csv_rows_([], _) --> [].
put_csv_rows_([Row|Rows], Separator) -->
    { Row =.. [_|Fields] },
    put_csv_fields_(Fields, Separator),
    "\r\n",
    put_csv_rows_(Rows, Separator).

put_csv_fields_([], _) --> [].
put_csv_fields_([Field|Fields], Separator) -->
    { format(codes(Codes), "~w", [Field]) },
    (   { member(Special, [Separator|`"\r\n`]), memberchk(Special, Codes) }
    ->  "\"", foldl(put_csv_quoted_, Codes), "\""
    ;   phrase(Codes)
    ),
    ( { Fields == [] } -> [] ; [Separator] ),
    put_csv_fields_(Fields, Separator).

put_csv_quoted_(Code) --> ( { Code == 0'" } -> "\"\"" ; [Code] ).

csv_read_stream_version1_(Stream, Rows, Options) :-
    read_stream_to_codes(Stream, Codes),
    ( phrase(csv(Read, Options), Codes) -> Rows = Read ).

csv_write_stream_version1_(Stream, Rows, Options) :-
    must_be(ground, Rows),
    forall(member(Row, Rows), ( phrase(csv([Row], Options), Codes), format(Stream, "~s", [Codes]) )).
