% Always version 4, from the run's own random numbers.
uuid(Id) :-
    A is random(1 << 32), B is random(1 << 16), C is 0x4000 + random(1 << 12), D is 0x8000 + random(1 << 14), E is random(1 << 48),
    uuid_text_([A, B, C, D, E], Id).

uuid(Id, Options) :-
    checked_options_(uuid, "version(3|4|5) format(atom|integer) dns(Text) url(Text) oid(Text) x500(Text)", Options, Checked),
    (   uuid_namespace_(Option, Namespace), memberchk(Option, Checked)
    ->  option(version(Version), Checked, 3),
        arg(1, Option, Name),
        uuid_of_name_(Version, Namespace, Name, Text)
    ;   option(version(4), Checked, 4)
    ->  uuid(Text)
    ;   existence_error(uuid_context, Options)
    ),
    ( memberchk(format(integer), Checked) -> uuid_integer_(Text, Id) ; Id = Text ).

% The namespaces of RFC 4122.
uuid_namespace_(dns(_), '6ba7b8109dad11d180b400c04fd430c8').
uuid_namespace_(url(_), '6ba7b8119dad11d180b400c04fd430c8').
uuid_namespace_(oid(_), '6ba7b8129dad11d180b400c04fd430c8').
uuid_namespace_(x500(_), '6ba7b8149dad11d180b400c04fd430c8').

uuid_of_name_(Version, Namespace, Name, Id) :-
    ( memberchk(Version-Algorithm, [3-md5, 5-sha1]) -> true ; domain_error(uuid_option, version(Version)) ),
    hex_bytes(Namespace, Start),
    string_bytes(Name, End, utf8),
    append(Start, End, Bytes),
    '$digest'(Algorithm, octet, none, Bytes, Hex),
    sub_atom(Hex, 0, 32, _, Digits),
    uuid_integer_(Digits, N),
    A is N >> 96,
    B is (N >> 80) /\ 0xffff,
    C is (Version << 12) \/ ((N >> 64) /\ 0xfff),
    D is 0x8000 \/ ((N >> 48) /\ 0x3fff),
    E is N /\ 0xffffffffffff,
    uuid_text_([A, B, C, D, E], Id).

uuid_text_(Fields, Id) :- format(atom(Id), "~`0t~16r~8+-~|~`0t~16r~4+-~16r-~16r-~|~`0t~16r~12+", Fields).

uuid_integer_(Text, Integer) :-
    atomic_list_concat(Groups, -, Text),
    atomic_list_concat(['0x'|Groups], Written),
    atom_number(Written, Integer).
