csv_supported_("separator(Nonneg) ignore_quotes(Bool) strip(Bool) convert(Bool) case(down|preserve|up) functor(Atom) \c
                arity(Any) match_arity(Bool) skip_header(Text)").

csv_options(Compiled, Options) :- csv_dialect_(csv_options, Options, Compiled).

csv_dialect_(Predicate, Options, Compiled) :-
    csv_supported_(Supported),
    '$options'(Predicate, Supported, Options, Checked),
    csv_compile_(Checked, Compiled).

% Of two options with one name, the later counts.
csv_compile_(Checked, csv_options(Separator, IgnoreQuotes, Strip, Convert, Case, Name, Arity, MatchArity, Comment)) :-
    reverse(Checked, Options),
    option(separator(Separator), Options, 0',),
    option(ignore_quotes(IgnoreQuotes), Options, false),
    option(strip(Strip), Options, false),
    option(convert(Convert), Options, true),
    option(case(Case), Options, preserve),
    option(functor(Name), Options, row),
    option(arity(Arity), Options, _),
    option(match_arity(MatchArity), Options, true),
    option(skip_header(Comment), Options, _).

csv(Rows) --> csv(Rows, []).

csv(Rows, Options, Codes, Rest) :-
    (   \+ '$has_change'(library_corrections)
    ->  csv_version1_(Rows, Options, Codes, Rest)
    ;   csv_dialect_(csv, Options, Compiled),
        (   ground(Rows)
        ->  with_output_to(codes(Codes, Rest), '$csv_write_rows'(current_output, Rows, Compiled))
        ;   open_string(Codes, Stream),
            '$csv_read_rows'(Stream, Rows, Compiled),
            Rest = []
        )
    ).

csv_read_stream(Stream, Rows, Options) :-
    (   '$has_change'(library_corrections)
    ->  csv_dialect_(csv_read_stream, Options, Compiled),
        '$csv_read_rows'(Stream, Rows, Compiled)
    ;   csv_read_stream_version1_(Stream, Rows, Options)
    ).

csv_write_stream(Stream, Rows, Options) :-
    (   '$has_change'(library_corrections)
    ->  csv_dialect_(csv_write_stream, Options, Compiled),
        '$csv_write_rows'(Stream, Rows, Compiled)
    ;   csv_write_stream_version1_(Stream, Rows, Options)
    ).
