% What the library gave before version.CheckedOptions and version.LibraryCorrections.

portray(secret) :- write(hidden).
message_hook(_, _, _) :- throw(hooked).

printed(Goal, Text) :- with_output_to(string(Text), Goal).

case(X, crypto_data_hash(a, X, [hmac(key), algorithm(md5)]), ['0cc175b9c0f1b6a831c399e269772661']).
case(Length, ( uuid(X, [format(integer)]), atom(X), atom_length(X, Length) ), [36]).
case(X, base64_encoded(a, X, [as(codes), colour(red)]), ["YQ=="]).
case(X, dedent_lines("  a\n\tb", X, []), [" a\nb"]).
case(X, indent_lines("> ", "a\n\r\n", X), ["> a\n\r\n"]).
case(X, indent_lines([_]>>true, "> ", "a\n", X), ["> a\n> "]).
case(X, atom_json_dict('', X, [end_of_file(error), colour(red)]), [error]).
case(X, atom_json_dict(X, 1, [as = string]), ['1']).
case(X, printed(write_term('A', [colour(red), quoted(true)]), X), ["'A'"]).
case(X, printed(portray_clause(current_output, 'A', [quoted(false)]), X), ["'A'.\n"]).
case(X, printed(print(secret), X), ["secret"]).
case(X, message_to_string(a(b), X), ["a(b)"]).
case(x, print_message(no_such_kind, a), [x]).
case(x, ( debug(topic), debugging(topic) ), []).
case(x, stream_property(user_input, file_name(_)), []).
case(x, ( set_stream(user_input, encoding(octet)), close(user_input, [colour(red)]), numbervars(_, 0, _, [colour(red)]) ), [x]).
case(X, ( member(E, [max(3, nan), min(nan, 3), nan + 1]), Y is E, float_class(Y, X) ), [nan, nan, nan]).
