parse_url(URL, Parts) :-
    var(URL),
    !,
    must_be(list, Parts),
    ignore(memberchk(protocol(Scheme), Parts)),
    url_join_location_(Parts, Path, Query, Fragment),
    (   memberchk(host(Host), Parts)
    ->  ignore(memberchk(user(User), Parts)),
        ignore(memberchk(port(Port), Parts)),
        uri_authority_components(Authority, uri_authority(User, _, Host, Port)),
        (   ( Path == '' ; sub_atom(Path, 0, 1, _, /) ) -> Rooted = Path ; atom_concat(/, Path, Rooted) )
    ;   ( Scheme == file -> Authority = '' ; true ),
        Rooted = Path
    ),
    uri_components(URL, uri_components(Scheme, Authority, Rooted, Query, Fragment)).
parse_url(URL, Parts) :-
    '$is_url_text'(URL),
    (   is_absolute_url(URL) -> Whole = URL ; \+ sub_atom(URL, 0, 1, _, /), atom_concat('http://', URL, Whole) ),
    uri_components(Whole, uri_components(Scheme, Authority, Path, Query, Fragment)),
    downcase_atom(Scheme, Protocol),
    (   ( var(Authority) ; Protocol == file, Authority == '' )
    ->  Found = Location,
        Rooted = Path
    ;   url_authority_(Authority, Found, Location),
        ( Path == '' -> Rooted = (/) ; Rooted = Path )
    ),
    url_location_(Rooted, Query, Fragment, Location),
    Parts = [protocol(Protocol)|Found].

parse_url(URL, Base, Parts) :-
    (   var(URL)
    ->  parse_url(Relative, Parts),
        global_url(Relative, Base, URL)
    ;   global_url(URL, Base, Global),
        parse_url(Global, Parts)
    ).

global_url(URL, Base, Global) :-
    (   is_list(Base), Base = [First|_], compound(First) -> parse_url(Text, Base) ; Text = Base ),
    uri_resolve(URL, Text, Global).

is_absolute_url(URL) :-
    uri_is_global(URL),
    sub_atom(URL, 0, 1, _, First),
    \+ char_type(First, digit(_)).

http_location(Parts, Location) :-
    (   var(Location)
    ->  url_join_location_(Parts, Path, Query, _),
        ( Path == '' -> Rooted = (/) ; Rooted = Path ),
        uri_components(Location, uri_components(_, _, Rooted, Query, _))
    ;   uri_components(Location, uri_components(_, _, Path, Query, Fragment)),
        url_location_(Path, Query, Fragment, Parts)
    ).

url_authority_(Authority, Parts, Rest) :-
    uri_authority_components(Authority, uri_authority(Name, Password, Host, Port)),
    Host \== '',
    (   var(Name) -> Parts = Place
    ;   var(Password) -> Parts = [user(Name)|Place]
    ;   atomic_list_concat([Name, Password], :, User), Parts = [user(User)|Place]
    ),
    (   var(Port) -> Place = [host(Host)|Rest] ; integer(Port), Place = [host(Host), port(Port)|Rest] ).

url_location_(Path, Query, Fragment, [path(PlainPath)|Parts]) :-
    uri_encoded(path, PlainPath, Path),
    (   var(Query) -> Parts = Last ; parse_url_search(Query, Fields), Parts = [search(Fields)|Last] ),
    (   var(Fragment) -> Last = [] ; uri_encoded(fragment, Plain, Fragment), Last = [fragment(Plain)] ).

url_join_location_(Parts, Path, Query, Fragment) :-
    (   memberchk(path(PlainPath), Parts) -> '$url_encoded'(PlainPath, "/:@", Path) ; Path = '' ),
    (   memberchk(search(Fields), Parts), Fields \== [] -> url_join_fields_(Fields, Query) ; true ),
    (   memberchk(fragment(Plain), Parts) -> www_form_encode(Plain, Fragment) ; true ).

parse_url_search(Query, Fields) :-
    (   var(Query)
    ->  url_join_fields_(Fields, Joined),
        atom_codes(Joined, Query)
    ;   split_string(Query, "&;", "", Encoded),
        maplist(url_decode_field_, Encoded, Decoded),
        Fields = Decoded
    ).

url_decode_field_(Encoded, Field) :-
    (   sub_atom(Encoded, Before, _, After, =)
    ->  sub_atom(Encoded, 0, Before, _, EncodedName),
        sub_atom(Encoded, _, After, 0, EncodedValue),
        www_form_encode(Name, EncodedName),
        www_form_encode(Value, EncodedValue),
        Field = (Name = Value)
    ;   www_form_encode(Field, Encoded)
    ).

url_join_fields_(Fields, Query) :-
    must_be(list, Fields),
    maplist(url_encode_field_, Fields, Encoded),
    atomic_list_concat(Encoded, &, Query).

url_encode_field_(Field, Encoded) :-
    must_be(nonvar, Field),
    (   atomic(Field)
    ->  www_form_encode(Field, Encoded)
    ;   ( Field = (Name = Value) ; Field = Name-Value ; Field =.. [Name, Value] )
    ->  www_form_encode(Name, EncodedName),
        www_form_encode(Value, EncodedValue),
        atomic_list_concat([EncodedName, =, EncodedValue], Encoded)
    ;   type_error(name_value, Field)
    ).

url_iri(URL, IRI) :-
    (   var(URL) -> '$url_encoded'(IRI, "/:?#&=", URL) ; uri_encoded(path, Decoded, URL), IRI = Decoded ).

file_name_to_url(File, URL) :-
    (   var(File) -> atom_concat('file://', File, URL) ; absolute_file_name(File, Absolute), atom_concat('file://', Absolute, URL) ).

set_url_encoding(utf8, New) :- ( New = utf8 -> true ; domain_error(url_encoding, New) ).
