% The expected results are those of SWI-Prolog 9.0.4.

case(X, base64("hé",X), ['aOk=']).
case(X, base64("日",X), throws(representation_error(encoding))).
case(X, base64(X,"aOk="), [hé]).
case(X, base64(X,"aOk"), []).
case(X, base64url("h???>",X), ['aD8_Pz4=']).
case(X, base64_encoded("hé",X,[]), ["aMOp"]).
case(X, base64_encoded(X,"aMOp",[as(atom)]), [hé]).
case(X, phrase(utf8_codes(`é`),X), [[195,169]]).
case(X, phrase(utf8_codes(X),[195,169]), [[233]]).
case(X, md5_hash("é", X, []), ['66ddcd97cfdeabb2f6fb8a999b4bc76f']).
case(X, (sha_hash(abc, Bytes, []), hash_atom(Bytes, X)), [a9993e364706816aba3e25717850c26c9cd0d89d]).
case(X, crypto_data_hash(abc, X, []), [ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad]).
case(X, (uuid(Id), atomic_list_concat(Parts, -, Id), maplist(atom_length, Parts, X)), [[8, 4, 4, 4, 12]]).
case(X-Y, (string_bytes("é", X, utf8), string_bytes(Y, X, utf8)), [[195, 169]-"é"]).
