% RFC 4231, case 2, and RFC 2202, case 2.
case(X, crypto_data_hash("what do ya want for nothing?", X, [hmac("Jefe")]),
    ['5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843']).
case(X, ( hmac_sha(sha1, "Jefe", "what do ya want for nothing?", Bytes), hex_bytes(X, Bytes) ), [effcdf6ae5eb2fa2d27416d5f184df9c259a7c79]).
case(X, crypto_data_hash("é", X, [hmac(k), encoding(octet), algorithm(sha1)]), [cb0ed22d0d8c72ba15746f532166d0b4bf3e717a]).
case(X, crypto_data_hash(a, X, [hmac("€")]), throws(representation_error(encoding))).
case(X, crypto_data_hash(a, X, [algorithm(sha3_256)]), ['80084bf2fba02475726feb2cab2d8215eab14bc6bdd8bfb2c8151257032ecd8b']).
case(X, crypto_data_hash(a, X, [algorithm(blake2s256)]), ['4a0d129873403037c2cd9b9048203687f6233fb6738956e0349bd4320fec3e90']).
case(X, crypto_data_hash(a, X, [algorithm(ripemd160)]), ['0bdc9d2d256b3ee9daae347be6f4dc835a467ffe']).
case(X, md5_hash(a, X, [algorithm(sha1)]), throws(domain_error(md5_hash_option, algorithm(sha1)))).
case(x, ( crypto_context_new(Empty, [hmac(k)]), foldl(crypto_data_context, [a, "b"], Empty, Full), crypto_context_hash(Full, Hash),
          crypto_data_hash(ab, Hash, [hmac(k)]) ), [x]).

case(X, uuid(X, [url('http://a')]), ['9907a344-b015-3351-ad05-2ab5aa50abb2']).
case(X, uuid(X, [dns('a.b'), version(5)]), ['0e7af403-ee0d-594b-ab31-08b1c687f2fa']).
case(X, uuid(X, [url('http://a'), format(integer)]), [0x9907a344b0153351ad052ab5aa50abb2]).
case(X, uuid(X, [version(1)]), throws(domain_error(uuid_option, version(1)))).

case(X-Y, ( base32(hello, X), base32(Y, X) ), ['NBSWY3DP'-hello]).
case(X-Y, ( phrase(base64url(`hi?>`), X), phrase(base64url(Y), X) ), [`aGk_Pg`-`hi?>`]).
case(X, base64_encoded(a, X, [charset(openbsd)]), throws(domain_error(base64_encoded_option, charset(openbsd)))).
case(X-Y, ( string_bytes("é", X, iso_latin_1), string_bytes(Y, [195, 169], octet) ), [[233]-"Ã©"]).
