:- meta_predicate
    consult(:), ensure_loaded(:), include(:), use_module(:), use_module(:, ?), autoload(:), autoload(:, ?),
    reexport(:), reexport(:, ?), '[|]'(:, :), initialization(0), initialization(0, ?).

% An exception ends the run, since what follows may count on the directive.
run_directive_(Site, Goal) :-
    '$enter_directive'(Site),
    ( call(Goal) -> true ; '$directive_failed' ).

consult(Specs) :- load_files_(Specs, all, consult).
include(Specs) :- load_files_(Specs, all, consult).
[Spec|Specs] :- load_files_([Spec, Specs], all, consult).
ensure_loaded(Specs) :- load_files_(Specs, all, import).
use_module(Specs) :- load_files_(Specs, all, import).
use_module(Specs, Imports) :- load_files_(Specs, Imports, import).
autoload(Specs) :- load_files_(Specs, all, import).
autoload(Specs, Imports) :- load_files_(Specs, Imports, import).
reexport(Specs) :- load_files_(Specs, all, reexport).
reexport(Specs, Imports) :- load_files_(Specs, Imports, reexport).

load_files_(Specs, Imports, How) :-
    '$source_file'(From),
    forall('$each_spec'(Specs, Into:Spec), load_file_(Spec, From, Into, Imports, How)).

% The whole library is always there; the loader has seen to its operators.
load_file_(library(Path), _, Into, Imports, How) :-
    !,
    ( '$import_library'(Path, Into, Imports, How) -> true ; existence_error(source_sink, library(Path)) ).
load_file_(Spec, From, Into, Imports, How) :-
    '$open_captured'(From, Spec, File, Modules),
    !,
    current_prolog_flag(double_quotes, Quotes),
    load_(File),
    '$set_flag'(double_quotes, Quotes),
    forall(member(Module, Modules), '$import'(Module, Into, Imports, How)).
load_file_(Spec, _, Into, _, How) :-
    ( workspace_source_(Spec, Path) -> load_late_file_(Path, Into, How) ; existence_error(source_sink, Spec) ).

workspace_source_(Spec, Path) :-
    format(atom(Name), "~w", [Spec]),
    member(Extension, ['', '.dml', '.pl']),
    atom_concat(Name, Extension, Path),
    exists_file(Path).

exists_source(Spec) :-
    must_be(nonvar, Spec),
    '$source_file'(From),
    (   Spec = library(Path) -> '$has_library'(Path)
    ;   '$has_source'(From, Spec) -> true
    ;   \+ '$directive_context'(_, _, _), once(workspace_source_(Spec, _))
    ).

% The loader takes those that are directives.
initialization(Goal) :- call(Goal).
initialization(Goal, When) :- must_be(oneof([now, after_load, program]), When), call(Goal).

source_location(File, Line) :- '$directive_context'(_, File, Line).

prolog_load_context(Key, Value) :-
    (   '$directive_context'(Module, File, _) -> true
    ;   nb_current('$late_file', Module:File)
    ),
    (   var(Key) -> load_context_(Key, Module, File, Value)
    ;   memberchk(Key, [module, source, file, directory, dialect, term, variable_names]) -> once(load_context_(Key, Module, File, Value))
    ;   domain_error(load_context_key, Key)
    ).

load_context_(module, Module, _, Module).
load_context_(source, _, File, File).
load_context_(file, _, File, File).
load_context_(directory, _, File, Folder) :- file_directory_name(File, Folder).
load_context_(dialect, _, _, swi).
load_context_(term, _, _, Term) :- nb_current('$source_term', Term-_).
load_context_(variable_names, _, _, Names) :- nb_current('$source_term', _-Names).
