uri_components(URI, uri_components(Scheme, Authority, Path, Search, Fragment)) :-
    var(URI),
    !,
    uri_join_([''-Scheme-(:), (//)-Authority-'', ''-Path-'', (?)-Search-'', (#)-Fragment-''], URI).
uri_components(URI, uri_components(Scheme, Authority, Path, Search, Fragment)) :-
    uri_cut_(URI, #, Located, Fragment),
    uri_cut_(Located, ?, Named, Search),
    (   uri_cut_(Named, :, Name, Rest), nonvar(Rest), Name \== '', \+ sub_atom(Name, _, _, _, /)
    ->  Scheme = Name
    ;   Rest = Named
    ),
    (   atom_concat(//, Hosted, Rest)
    ->  uri_cut_(Hosted, /, Host, _),
        atom_concat(Host, Path, Hosted),
        Authority = Host
    ;   Path = Rest
    ).

uri_authority_components(Authority, uri_authority(User, Password, Host, Port)) :-
    var(Authority),
    !,
    (   var(User) -> true ; uri_join_([''-User-'', (:)-Password-''], Login) ),
    uri_join_([''-Login-(@), ''-Host-'', (:)-Port-''], Authority).
uri_authority_components(Authority, uri_authority(User, Password, Host, Port)) :-
    uri_cut_(Authority, @, Front, Back),
    (   var(Back) -> Place = Front ; Place = Back, uri_cut_(Front, :, User, Password) ),
    uri_cut_(Place, :, Host, Digits),
    (   nonvar(Digits), atom_number(Digits, Number) -> Port = Number ; Port = Digits ).

uri_query_components(Query, Parameters) :-
    var(Query),
    !,
    must_be(list, Parameters),
    maplist(uri_encode_parameter_, Parameters, Fields),
    atomic_list_concat(Fields, &, Query).
uri_query_components(Query, Parameters) :-
    split_string(Query, "&;", "", Fields),
    (   Fields == [""] -> Parameters = [] ; maplist(uri_decode_parameter_(Query), Fields, Parameters) ).

uri_encode_parameter_(Parameter, Field) :-
    (   nonvar(Parameter), ( Parameter = (Name = Value) ; Parameter = Name-Value ; Parameter =.. [Name, Value] )
    ->  uri_encoded(query_value, Name, SafeName),
        uri_encoded(query_value, Value, SafeValue),
        atomic_list_concat([SafeName, =, SafeValue], Field)
    ;   type_error(name_value, Parameter)
    ).

uri_decode_parameter_(Query, Field, Name = Value) :-
    uri_cut_(Field, =, SafeName, SafeValue),
    (   var(SafeValue) -> syntax_error(illegal_uri_query(Query)) ; true ),
    uri_encoded(query_value, PlainName, SafeName),
    uri_encoded(query_value, PlainValue, SafeValue),
    Name = PlainName, Value = PlainValue.

% uri_cut_(+Text, +Mark, -Front, -Back) leaves Back unbound if Text has no Mark.
uri_cut_(Text, Mark, Front, Back) :-
    (   sub_atom(Text, Before, _, After, Mark)
    ->  sub_atom(Text, 0, Before, _, Front),
        sub_atom(Text, _, After, 0, Back)
    ;   atom_string(Front, Text)
    ).

% uri_join_(+Parts, -Atom) joins each Before-Part-After whose Part is bound.
uri_join_(Parts, Atom) :-
    findall(Piece, ( member(Before-Part-After, Parts), nonvar(Part), member(Piece, [Before, Part, After]) ), Pieces),
    atomic_list_concat(Pieces, Atom).
