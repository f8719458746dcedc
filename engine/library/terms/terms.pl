variant(A, B) :- A =@= B.
subsumes_chk(General, Specific) :- subsumes_term(General, Specific).
subsumes(General, Specific) :- subsumes_term(General, Specific), General = Specific.

?=(A, B) :- ( A == B -> true ; \+ unifiable(A, B, _) ).

is_callable(Goal) :- callable(Goal).

functor(Term, Name, Arity, Type) :-
    (   compound(Term)
    ->  compound_name_arity(Term, Name, Arity), once(( Type = compound ; Type == callable ))
    ;   nonvar(Term)
    ->  Name = Term, Arity = 0,
        ( atom(Term) -> once(( Type = atom ; Type == callable ; Type == atomic )) ; Type = atomic )
    ;   Type == compound
    ->  compound_name_arity(Term, Name, Arity)
    ;   functor(Term, Name, Arity), functor(Term, Name, Arity, Type)
    ).

% Renames only the variables of Vars.
copy_term(Vars, Term, NewVars, Copy) :-
    term_variables(Vars, Renamed),
    term_variables(Renamed-Term, All),
    append(Renamed, Kept, All),
    copy_term(Kept-Vars-Term, Kept-NewVars-Copy).

numbervars(Term) :- numbervars(Term, 0, _).

numbervars(Term, Start, End, Options) :-
    checked_options_(numbervars, "functor_name(Atom) attvar(bind|skip|error) singletons(true|false)", Options, _),
    option(functor_name(Name), Options, '$VAR'),
    option(attvar(OnAttvar), Options, error),
    term_variables(Term, All),
    partition(attvar_, All, Attributed, Plain),
    (   Attributed == [] -> Vars = All
    ;   OnAttvar == skip -> Vars = Plain
    ;   OnAttvar == bind -> maplist(del_attrs_, Attributed), Vars = All
    ;   type_error(free_of_attvar, Term)
    ),
    (   option(singletons(true), Options)
    ->  term_singletons(Term, Singletons),
        Anonymous =.. [Name, '_'],
        maplist(name_plain_variable_(Anonymous), Singletons)
    ;   true
    ),
    must_be(integer, Start),
    foldl(number_variable_(Name), Vars, Start, End).

attvar_(Var) :- attvar(Var).
del_attrs_(Var) :- del_attrs(Var).
name_plain_variable_(Name, Var) :- ( attvar(Var) -> true ; Var = Name ).
number_variable_(Name, Var, N, Next) :- ( var(Var) -> Var =.. [Name, N], Next is N + 1 ; Next = N ).

var_number(Term, Number) :- nonvar(Term), Term = '$VAR'(Number).

varnumbers(Term, Copy) :- varnumbers(Term, 0, Copy).

varnumbers(Term, Start, Copy) :-
    empty_assoc(None),
    foldsubterms(unnumber_variable_(Start), Term, Copy, None, _).

unnumber_variable_(Start, '$VAR'(N), Var, Known, Now) :-
    integer(N),
    N >= Start,
    ( get_assoc(N, Known, Var) -> Now = Known ; put_assoc(N, Known, Var, Now) ).

max_var_number(Term, Start, Max) :-
    findall(N, ( sub_term(Sub, Term), var_number(Sub, N), integer(N) ), Numbers),
    max_list([Start|Numbers], Max).

sub_term(Term, Term).
sub_term(Sub, Term) :- compound(Term), arg(_, Term, Argument), sub_term(Sub, Argument).

sub_var(Sub, Term) :- sub_term(Found, Term), Found == Sub, !.
contains_var(Sub, Term) :- sub_var(Sub, Term).
free_of_var(Sub, Term) :- \+ sub_var(Sub, Term).
contains_term(Sub, Term) :- sub_term(Sub, Term), !.
free_of_term(Sub, Term) :- \+ sub_term(Sub, Term).
occurrences_of_term(Sub, Term, Count) :- aggregate_all(count, sub_term(Sub, Term), Count).
occurrences_of_var(Sub, Term, Count) :- aggregate_all(count, ( sub_term(Found, Term), Found == Sub ), Count).

same_functor(A, B) :- same_functor(A, B, _, _).
same_functor(A, B, Arity) :- same_functor(A, B, _, Arity).
same_functor(A, B, Name, Arity) :-
    (   nonvar(A)
    ->  functor(A, Name, Arity, Type), functor(B, Name, Arity, Type)
    ;   functor(B, Name, Arity, Type), functor(A, Name, Arity, Type)
    ).

:- meta_predicate
    mapargs(2, ?, ?), mapsubterms(2, ?, ?), mapsubterms_var(2, ?, ?),
    foldsubterms(3, ?, ?, ?), foldsubterms(4, ?, ?, ?, ?).

mapargs(Goal, From, To) :-
    same_functor(From, To),
    compound_name_arguments(From, _, Old),
    compound_name_arguments(To, _, New),
    maplist(Goal, Old, New).

mapsubterms(Goal, From, To) :- rewrite_subterms_(map_bound_subterm_(Goal), From, To, none, _).
mapsubterms_var(Goal, From, To) :- rewrite_subterms_(map_subterm_(Goal), From, To, none, _).
foldsubterms(Goal, Term, V0, V) :- rewrite_subterms_(fold_subterm_(Goal), Term, _, V0, V).
foldsubterms(Goal, From, To, V0, V) :- rewrite_subterms_(rewrite_bound_subterm_(Goal), From, To, V0, V).

map_subterm_(Goal, From, To, V, V) :- call(Goal, From, To).
map_bound_subterm_(Goal, From, To, V, V) :- nonvar(From), call(Goal, From, To).
fold_subterm_(Goal, Term, Term, V0, V) :- nonvar(Term), call(Goal, Term, V0, V).
rewrite_bound_subterm_(Goal, From, To, V0, V) :- nonvar(From), call(Goal, From, To, V0, V).

rewrite_subterms_(Rewrite, From, To, V0, V) :-
    (   call(Rewrite, From, To, V0, V)
    ->  true
    ;   is_dict(From)
    ->  dict_pairs(From, Tag, Pairs),
        pairs_keys_values(Pairs, Keys, Old),
        foldl(rewrite_subterms_(Rewrite), Old, New, V0, V),
        pairs_keys_values(Rewritten, Keys, New),
        dict_pairs(To, Tag, Rewritten)
    ;   compound(From)
    ->  compound_name_arguments(From, Name, Old),
        foldl(rewrite_subterms_(Rewrite), Old, New, V0, V),
        compound_name_arguments(To, Name, New)
    ;   To = From, V = V0
    ).

% The most specific term that subsumes both.
term_subsumer(A, B, General) :- empty_assoc(None), generalise_terms_(A, B, General, None, _).

generalise_terms_(A, B, General, Known, Now) :-
    (   compound(A), compound(B), same_functor(A, B), \+ is_dict(A)
    ->  compound_name_arguments(A, Name, As),
        compound_name_arguments(B, Name, Bs),
        foldl(generalise_terms_, As, Bs, Arguments, Known, Now),
        compound_name_arguments(General, Name, Arguments)
    ;   A == B
    ->  General = A, Now = Known
    ;   get_assoc(A-B, Known, General)
    ->  Now = Known
    ;   put_assoc(A-B, Known, General, Now)
    ).
