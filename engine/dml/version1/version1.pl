run_directive_(Site, Goal) :-
    '$enter_directive'(Site),
    (   catch(Goal, Ball, '$directive_threw'(Ball))
    ->  true
    ;   '$directive_failed'
    ).

consult(Spec) :- var(Spec), !, throw(error(instantiation_error, _)).
consult([]) :- !.
consult([Spec|Specs]) :- !, consult(Spec), consult(Specs).
% The whole library is always there; the loader has seen to its operators.
consult(library(_)) :- !.
consult(Spec) :-
    (   '$open_consulted'(Spec, File)
    ->  load_(File)
    ;   member(Extension, ['', '.dml', '.pl']),
        atom_concat(Spec, Extension, Path),
        exists_file(Path)
    ->  read_file_to_terms(Path, Terms, []),
        forall(member(Term, Terms), add_consulted_(Term))
    ;   existence_error(source_sink, Spec)
    ).

% A file that was not there at submit, such as one that the run wrote, is plain Prolog.
add_consulted_((:- Goal)) :- !, ignore(Goal).
add_consulted_(Term) :- expand_term(Term, Clause), assertz(Clause).

[Spec|Specs] :- consult([Spec|Specs]).

ensure_loaded(Spec) :- consult(Spec).
include(Spec) :- consult(Spec).
use_module(Spec) :- consult(Spec).
use_module(Spec, _) :- consult(Spec).

:- meta_predicate initialization(0), initialization(0, ?).
initialization(Goal) :- call(Goal).
initialization(Goal, _) :- call(Goal).

% There is one module, and every predicate is dynamic, so these have nothing to do.
module(_, _).
discontiguous(_).
multifile(_).
meta_predicate(_).
style_check(_).
encoding(_).
