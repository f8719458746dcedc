uri_data(scheme, uri_components(Scheme, _, _, _, _), Scheme).
uri_data(authority, uri_components(_, Authority, _, _, _), Authority).
uri_data(path, uri_components(_, _, Path, _, _), Path).
uri_data(search, uri_components(_, _, _, Search, _), Search).
uri_data(fragment, uri_components(_, _, _, _, Fragment), Fragment).

uri_data(scheme, uri_components(_, A, P, Q, F), S, uri_components(S, A, P, Q, F)).
uri_data(authority, uri_components(S, _, P, Q, F), A, uri_components(S, A, P, Q, F)).
uri_data(path, uri_components(S, A, _, Q, F), P, uri_components(S, A, P, Q, F)).
uri_data(search, uri_components(S, A, P, _, F), Q, uri_components(S, A, P, Q, F)).
uri_data(fragment, uri_components(S, A, P, Q, _), F, uri_components(S, A, P, Q, F)).

uri_authority_data(user, uri_authority(User, _, _, _), User).
uri_authority_data(password, uri_authority(_, Password, _, _), Password).
uri_authority_data(host, uri_authority(_, _, Host, _), Host).
uri_authority_data(port, uri_authority(_, _, _, Port), Port).

uri_normalized(URI, Base, Normal) :- uri_resolve(URI, Base, Global), uri_normalized(Global, Normal).
uri_normalized_iri(URI, Base, Normal) :- uri_resolve(URI, Base, Global), uri_normalized_iri(Global, Normal).
iri_normalized(IRI, Base, Normal) :- uri_resolve(IRI, Base, Global), iri_normalized(Global, Normal).

uri_iri(URI, IRI) :- ( var(URI) -> uri_normalized(IRI, URI) ; uri_normalized_iri(URI, IRI) ).

uri_file_name(URI, File) :-
    (   var(URI)
    ->  absolute_file_name(File, Absolute),
        uri_encoded(path, Absolute, Path),
        atom_concat('file://', Path, URI)
    ;   uri_components(URI, uri_components(Scheme, Host, Path, _, _)),
        Scheme == file,
        memberchk(Host, ['', localhost]),
        uri_encoded(path, Decoded, Path),
        File = Decoded
    ).

uri_edit(Actions, URI, Edited) :-
    uri_components(URI, Components),
    (   is_list(Actions) -> foldl(uri_edit_, Actions, Components, New) ; uri_edit_(Actions, Components, New) ),
    uri_components(Joined, New),
    Edited = Joined.

uri_edit_(Action, _, _) :- var(Action), !, instantiation_error(Action).
uri_edit_(scheme(Scheme), Old, New) :- !, uri_data(scheme, Old, Scheme, New).
uri_edit_(fragment(Fragment), Old, New) :-
    !,
    (   var(Fragment) -> true ; uri_encoded(fragment, Fragment, Encoded) ),
    uri_data(fragment, Old, Encoded, New).
uri_edit_(path(Path), Old, New) :-
    !,
    must_be(nonvar, Path),
    uri_encoded(path, Path, Encoded),
    uri_data(path, Old, OldPath),
    % The made-up host keeps a path that starts with // from being read as one.
    atom_concat('//host', OldPath, Base),
    (   sub_atom(Encoded, 0, 1, _, /) -> Resolved = Encoded ; uri_resolve(Encoded, Base, Whole), atom_concat('//host', Resolved, Whole) ),
    uri_data(path, Old, Resolved, New).
uri_edit_(search(Change), Old, New) :-
    !,
    uri_data(search, Old, OldQuery),
    (   nonvar(Change), Change = =(Parameters)
    ->  true
    ;   var(OldQuery)
    ->  Parameters = Change
    ;   uri_query_components(OldQuery, OldParameters),
        uri_query_components(AddedQuery, Change),
        uri_query_components(AddedQuery, Added),
        exclude(uri_has_parameter_(Added), OldParameters, Kept),
        append(Kept, Added, Parameters)
    ),
    (   Parameters == [] -> true ; uri_query_components(Query, Parameters) ),
    uri_data(search, Old, Query, New).
uri_edit_(Action, Old, New) :-
    uri_data(authority, Old, OldAuthority),
    (   var(OldAuthority) -> true ; uri_authority_components(OldAuthority, OldParts) ),
    (   uri_edit_authority_(Action, OldParts, Parts) -> true ; domain_error(uri_edit_action, Action) ),
    (   Parts = uri_authority(_, _, Host, _), var(Host) -> true ; uri_authority_components(Authority, Parts) ),
    uri_data(authority, Old, Authority, New).

uri_has_parameter_(Parameters, Name = _) :- memberchk(Name = _, Parameters).

uri_edit_authority_(user(U), uri_authority(_, W, H, P), uri_authority(U, W, H, P)).
uri_edit_authority_(password(W), uri_authority(U, _, H, P), uri_authority(U, W, H, P)).
uri_edit_authority_(host(H), uri_authority(U, W, _, P), uri_authority(U, W, H, P)).
uri_edit_authority_(port(P), uri_authority(U, W, H, _), uri_authority(U, W, H, P)).
