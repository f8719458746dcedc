md5_hash(Text, Hex, Options) :-
    checked_options_(md5_hash, "encoding(utf8|octet)", Options, _),
    digest_(md5, none, Text, Options, Hex).

sha_hash(Text, Bytes, Options) :-
    checked_options_(sha_hash, "algorithm(sha1|sha224|sha256|sha384|sha512) encoding(utf8|octet)", Options, _),
    option(algorithm(Algorithm), Options, sha1),
    digest_(Algorithm, none, Text, Options, Hex),
    hex_bytes(Hex, Bytes).

hmac_sha(Algorithm, Key, Text, Bytes) :-
    digest_(Algorithm, hmac(Key), Text, [encoding(octet)], Hex),
    hex_bytes(Hex, Bytes).

crypto_data_hash(Text, Hex, Options) :-
    crypto_settings_(crypto_data_hash, Options, Algorithm, Key),
    digest_(Algorithm, Key, Text, Options, Hex).

crypto_settings_(Predicate, Options, Algorithm, Key) :-
    checked_options_(Predicate, "algorithm(Any) encoding(utf8|octet) hmac(Any)", Options, Checked),
    option(algorithm(Algorithm), Options, sha256),
    ( var(Algorithm) -> Algorithm = sha256 ; true ),
    ( memberchk(hmac(Secret), Checked) -> Key = hmac(Secret) ; Key = none ).

% A context keeps its texts, the latest first, until the hash is asked for.
crypto_context_new(crypto_context(Algorithm, Key, Options, []), Options) :-
    crypto_settings_(crypto_context_new, Options, Algorithm, Key).

crypto_data_context(Text, crypto_context(Algorithm, Key, Options, Texts), crypto_context(Algorithm, Key, Options, [String|Texts])) :-
    text_to_string(Text, String).

crypto_context_hash(crypto_context(Algorithm, Key, Options, Texts), Hex) :-
    reverse(Texts, InOrder),
    atomics_to_string(InOrder, Text),
    digest_(Algorithm, Key, Text, Options, Hex).

digest_(Algorithm, Key, Text, Options, Hex) :-
    option(encoding(Encoding), Options, utf8),
    '$digest'(Algorithm, Encoding, Key, Text, Hex).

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
