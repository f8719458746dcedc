md5_hash(Text, Hex, Options) :- digest_(md5, Text, Options, Hex).

crypto_data_hash(Text, Hex, Options) :-
    option(algorithm(Algorithm), Options, sha256),
    ( var(Algorithm) -> Algorithm = sha256 ; true ),
    digest_(Algorithm, Text, Options, Hex).

sha_hash(Text, Bytes, Options) :-
    option(algorithm(Algorithm), Options, sha1),
    digest_(Algorithm, Text, Options, Hex),
    hex_bytes(Hex, Bytes).

digest_(Algorithm, Text, Options, Hex) :-
    option(encoding(Encoding), Options, utf8),
    '$digest'(Algorithm, Encoding, Text, Hex).

hash_atom(Bytes, Hex) :- hex_bytes(Hex, Bytes).

hex_bytes(Hex, Bytes) :-
    (   var(Hex)
    ->  must_be(list(between(0, 255)), Bytes),
        maplist(hex_byte_, Bytes, Pairs),
        atomic_list_concat(Pairs, Hex)
    ;   atom_codes(Hex, Digits),
        ( bytes_of_hex_(Digits, Found) -> Bytes = Found ; domain_error(hex_encoding, Hex) )
    ).

hex_byte_(Byte, Pair) :- format(atom(Pair), "~`0t~16r~2|", [Byte]).

bytes_of_hex_([], []).
bytes_of_hex_([First, Second|Digits], [Byte|Bytes]) :-
    code_type(First, xdigit(High)),
    code_type(Second, xdigit(Low)),
    Byte is 16 * High + Low,
    bytes_of_hex_(Digits, Bytes).

% Always version 4, from the run's own random numbers.
uuid(Id) :-
    A is random(1 << 32), B is random(1 << 16), C is 0x4000 + random(1 << 12), D is 0x8000 + random(1 << 14), E is random(1 << 48),
    format(atom(Id), "~`0t~16r~8+-~|~`0t~16r~4+-~16r-~16r-~|~`0t~16r~12+", [A, B, C, D, E]).
uuid(Id, _) :- uuid(Id).
