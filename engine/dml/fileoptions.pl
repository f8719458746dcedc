% The predicates on files that take options.

% file_options_(+Predicate, +Groups, +Options, -Checked)
file_options_(Predicate, Groups, Options, Checked) :-
    maplist(file_option_group_, Groups, Texts),
    atomics_to_string(Texts, " ", Supported),
    checked_options_(Predicate, Supported, Options, Checked).

file_option_group_(find, "extensions(List) file_type(txt|regular|prolog|source|directory) relative_to(Text) \c
                          access(read|write|append|exist|search|none) file_errors(error|fail)").
file_option_group_(read, "encoding(utf8|UTF-8|text) type(text) bom(true)").
file_option_group_(write, "encoding(utf8|UTF-8|text) type(text) bom(Bool) newline(posix)").
file_option_group_(append, "encoding(utf8|UTF-8|text) type(text) bom(false) newline(posix)").
file_option_group_(stream, "alias(Atom) buffer(full|line|false) close_on_abort(Bool) eof_action(eof_code) lock(none) reposition(false)").
file_option_group_(solutions, "solutions(first|all) expand(false)").
file_option_group_(tail, "tail(Any)").
file_option_group_(terms, "double_quotes(string|codes|chars|atom) module(user)").
file_option_group_(line, "line(Any)").
file_option_group_(csv, Supported) :- csv_supported_(Supported).

open(File, Mode, Stream, Options) :-
    (   \+ is_dict(Options), memberchk(type(binary), Options)
    ->  throw(error(domain_error(stream_option, type(binary)), context(_, "DML reads and writes only text; use copy_file/2 or a command")))
    ;   ( ( Mode == read ; Mode == append ) -> Group = Mode ; Group = write ),
        file_options_(open, [Group, stream], Options, Checked),
        open(File, Mode, Stream),
        ( Mode == read -> true ; put_byte_order_mark_(Stream, Checked) ),
        ( '$has_change'(checked_options) -> Aliases = Checked ; Aliases = Options ),
        forall(member(alias(Alias), Aliases), set_stream(Stream, alias(Alias)))
    ).

put_byte_order_mark_(Stream, Options) :- ( memberchk(bom(true), Options) -> put_code(Stream, 0xfeff) ; true ).

read_file_to_string(File, String, Options) :-
    file_options_(read_file_to_string, [read, find], Options, Checked),
    read_found_file_(File, Checked, String).

read_file_to_codes(File, Codes, Options) :-
    file_options_(read_file_to_codes, [read, find, tail], Options, Checked),
    read_found_file_(File, Checked, String),
    option(tail(Tail), Checked, []),
    ( Tail == [] -> string_codes(String, Codes) ; format(codes(Codes, Tail), "~s", [String]) ).

read_file_to_terms(File, Terms, Options) :-
    file_options_(read_file_to_terms, [read, find, tail, terms], Options, Checked),
    read_found_file_(File, Checked, String),
    option(tail(Tail), Checked, []),
    findall(double_quotes(Quotes), member(double_quotes(Quotes), Checked), Syntax),
    open_string(String, Stream),
    read_all_terms_(Stream, Syntax, Terms, Tail).

read_all_terms_(Stream, Options, Terms, Tail) :-
    read_term(Stream, Term, Options),
    (   Term == end_of_file
    ->  Terms = Tail
    ;   Terms = [Term|More],
        read_all_terms_(Stream, Options, More, Tail)
    ).

:- meta_predicate phrase_from_file(//, ?), phrase_from_file(//, ?, ?).

phrase_from_file(Grammar, File) :- phrase_from_file(Grammar, File, []).
phrase_from_file(Grammar, File, Options) :-
    file_options_(phrase_from_file, [read], Options, _),
    read_file_to_codes(File, Codes, []),
    phrase(Grammar, Codes).

% Looking for a file costs a step, so it is done only if an option asks for it.
read_found_file_(File, Options, String) :-
    (   member(Option, [extensions(_), file_type(_), relative_to(_), file_errors(_)]), memberchk(Option, Options)
    ->  once(find_file_(File, [access(read)|Options], Path))
    ;   Path = File
    ),
    read_file(Path, String).

absolute_file_name(File, Absolute, Options) :-
    (   '$has_change'(checked_options), is_list(Absolute)
    ->  absolute_file_name(File, Options, Absolute)
    ;   file_options_(absolute_file_name, [find, solutions], Options, Checked),
        (   memberchk(solutions(all), Checked)
        ->  find_file_(File, Checked, Absolute)
        ;   once(find_file_(File, Checked, Found)), Absolute = Found
        )
    ).

find_file_(File, Options, Path) :-
    (   file_candidate_(File, Options, Path), file_is_wanted_(Options, Path)
    *-> true
    ;   \+ memberchk(file_errors(fail), Options),
        existence_error(source_sink, File)
    ).

file_candidate_(File, Options, Path) :-
    (   memberchk(relative_to(Start), Options), \+ is_absolute_file_name(File)
    ->  ( exists_directory(Start) -> Folder = Start ; file_directory_name(Start, Folder) ),
        absolute_file_name(Folder/File, Base)
    ;   absolute_file_name(File, Base)
    ),
    (   memberchk(extensions(Extensions), Options) -> true
    ;   memberchk(file_type(Type), Options), memberchk(Type, [prolog, source]) -> Extensions = [pl, prolog, '']
    ;   Extensions = ['']
    ),
    member(Extension, Extensions),
    file_name_extension(Base, Extension, Path).

file_is_wanted_(Options, Path) :-
    option(access(Access), Options, none),
    (   memberchk(file_type(directory), Options) -> exists_directory(Path)
    ;   memberchk(Access, [read, exist]) -> exists_file(Path)
    ;   access_file(Path, Access)
    ).

directory_member(Folder, Member, Options) :-
    '$options'(directory_member, "recursive(Bool) extensions(List) file_type(directory) matches(Text) exclude(Text) \c
                                  exclude_directory(Text) hidden(Bool)", Options, Checked),
    folder_member_(Folder, Checked, Member).

folder_member_(Folder, Options, Member) :-
    directory_files(Folder, ['.', '..'|Names]),
    member(Name, Names),
    \+ ( memberchk(hidden(false), Options), sub_atom(Name, 0, 1, _, '.') ),
    directory_file_path(Folder, Name, Path),
    (   forall(member(Option, Options), member_is_wanted_(Option, Name, Path)),
        Member = Path
    ;   memberchk(recursive(true), Options),
        \+ ( memberchk(exclude_directory(Pattern), Options), wildcard_match(Pattern, Name) ),
        exists_directory(Path),
        folder_member_(Path, Options, Member)
    ).

member_is_wanted_(Option, Name, Path) :-
    (   Option = extensions(Extensions) -> member(Extension, Extensions), has_extension_(Name, Extension)
    ;   Option = matches(Pattern) -> wildcard_match(Pattern, Name)
    ;   Option = exclude(Pattern) -> \+ wildcard_match(Pattern, Name)
    ;   Option = file_type(directory) -> exists_directory(Path)
    ;   true
    ).

has_extension_(Name, Extension) :- ( Extension == '' -> file_name_extension(_, Found, Name), Found == '' ; file_name_extension(_, Extension, Name) ).

% library(csv)

csv_read_file(File, Rows) :- csv_read_file(File, Rows, []).
csv_read_file(File, Rows, Options) :-
    csv_file_options_(csv_read_file, [read], File, Options, _, Dialect),
    read_file(File, Text),
    open_string(Text, Stream),
    csv_read_stream(Stream, Rows, Dialect).

csv_write_file(File, Rows) :- csv_write_file(File, Rows, []).
csv_write_file(File, Rows, Options) :-
    csv_file_options_(csv_write_file, [write], File, Options, Checked, Dialect),
    with_output_to(string(Text), ( put_byte_order_mark_(current_output, Checked), csv_write_stream(current_output, Rows, Dialect) )),
    write_file(File, Text).

csv_read_file_row(File, Row, Options) :-
    csv_file_options_(csv_read_file_row, [read, line], File, Options, Checked, Dialect),
    csv_options(Compiled, Dialect),
    option(line(Line), Checked, _),
    open(File, read, Stream),
    between(1, inf, Number),
    csv_read_row(Stream, Found, Compiled),
    ( Found == end_of_file -> !, fail ; Number-Found = Line-Row ).

% Dialect has the options that are about CSV and not about the file.
csv_file_options_(Predicate, Groups, File, Options, Checked, Dialect) :-
    (   '$has_change'(checked_options)
    ->  file_options_(Predicate, [csv|Groups], Options, Checked),
        exclude(is_file_option_, Checked, Given),
        file_name_extension(_, Extension, File),
        ( downcase_atom(Extension, tsv) -> Dialect = [separator(0'\t)|Given] ; Dialect = Given )
    ;   Checked = [],
        ( file_name_extension(_, tsv, File) -> merge_options(Options, [separator(0'\t)], Dialect) ; Dialect = Options )
    ).

is_file_option_(Option) :- memberchk(Option, [encoding(_), type(_), bom(_), newline(_), line(_)]).
