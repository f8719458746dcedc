exists_file(File) :- file_info_(File, Info), get_dict(isFolder, Info, false).
exists_directory(Folder) :- file_info_(Folder, Info), get_dict(isFolder, Info, true).

file_info_(File, Info) :-
    catch('$stat_file'(File, Info), error(Formal, Context), absent_file_(Formal, Context)).

absent_file_(Formal, Context) :-
    \+ memberchk(Formal, [existence_error(_, _), permission_error(_, _, _)]),
    throw(error(Formal, Context)).

access_file(File, Mode) :-
    (   '$has_change'(checked_options), \+ is_of_type(oneof([read, write, append, exist, search, none]), Mode)
    ->  must_be(atom, Mode), domain_error(io_mode, Mode)
    ;   true
    ),
    (   memberchk(Mode, [write, append])
    ->  file_directory_name(File, Folder), exists_directory(Folder)
    ;   Mode == none
    ->  true
    ;   Mode == search, '$has_change'(checked_options)
    ->  exists_directory(File)
    ;   file_info_(File, _)
    ).

size_file(File, Size) :- '$stat_file'(File, Info), get_dict(size, Info, Size).
time_file(File, Time) :- '$stat_file'(File, Info), get_dict(modified, Info, Seconds), Time is float(Seconds).

directory_files(Folder, ['.', '..'|Names]) :-
    '$list_folder'(Folder, Strings),
    maplist(atom_string, Names, Strings).

delete_directory_and_contents(Folder) :- delete_directory_contents(Folder), delete_directory(Folder).

delete_directory_contents(Folder) :-
    forall(directory_member(Folder, Path, []), ( exists_directory(Path) -> delete_directory_and_contents(Path) ; delete_file(Path) )).

expand_file_name(Pattern, Files) :- findall(File, matching_file_(Pattern, File), Files).

matching_file_(Pattern, File) :-
    file_directory_name(Pattern, Above),
    file_base_name(Pattern, Wanted),
    (   '$has_change'(library_corrections), split_string(Above, "*?[{", "", [_, _|_])
    ->  matching_file_(Above, Folder)
    ;   Folder = Above
    ),
    exists_directory(Folder),
    directory_files(Folder, Names),
    member(Name, Names),
    matches_file_(Wanted, Name),
    directory_file_path(Folder, Name, File).

matches_file_(Wanted, Name) :-
    ( sub_atom(Name, 0, 1, _, '.') -> sub_atom(Wanted, 0, 1, _, '.') ; true ),
    wildcard_match(Wanted, Name).

working_directory(Old, New) :-
    Old = '/workspace/',
    ( absolute_file_name(New, '/workspace') -> true ; permission_error(change, working_directory, New) ).

% Branches count on from the same number, so each adds its own name.
tmp_file(Base, File) :-
    '$branch_name'(Branch),
    (   Branch == ''
    ->  atom_concat('/tmp/', Base, Start)
    ;   atomic_list_concat(Path, /, Branch),
        atomic_list_concat([Base|Path], '_', Name),
        atomic_list_concat(['/tmp/', Name, '_'], Start)
    ),
    gensym(Start, File).

run_script(Name, Arguments, Value) :-
    Link = script_file(Name, File),
    ( current_predicate(script_file/2), call(Link) -> true ; existence_error(script_file, Name) ),
    file_name_extension(_, Extension, File),
    absolute_file_name(File, Absolute),
    atom_concat('/workspace', InWorkspace, Absolute),
    atom_concat('.', InWorkspace, Path),
    ( script_interpreter_(Extension, Program) -> Start = [Program, Path] ; Start = [Path] ),
    maplist(script_argument_, Arguments, Words),
    append(Start, Words, Argv),
    exec(bash(argv: Argv), Result),
    (   get_dict(exitCode, Result, 0)
    ->  get_dict(stdout, Result, Output),
        catch(json_text(Parsed, Output), error(syntax_error(_), _), Parsed = Output),
        Value = Parsed
    ;   get_dict(stderr, Result, Complaint),
        throw(error(script_failed(Name, Complaint), _))
    ).

script_interpreter_(py, python3).
script_interpreter_(sh, bash).
script_interpreter_(js, node).
script_interpreter_(mjs, node).
script_interpreter_(rb, ruby).

script_argument_(Argument, Word) :-
    (   ( is_dict(Argument) ; is_list(Argument) )
    ->  json_text(Argument, Word)
    ;   must_be(nonvar, Argument),
        format(string(Word), "~w", [Argument])
    ).
