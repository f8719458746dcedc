% The expected results are those of SWI-Prolog 9.0.4.

case(X, phrase(csv(X), `a,1\r\n"b,""c""",2.5\n`), [[row(a, 1), row('b,"c"', 2.5)]]).
case(X, phrase(csv(X), `a,b\nc\n`), throws(domain_error(row_arity(2), 1))).
case(X, phrase(csv(X), `"a`), []).
case(X, phrase(csv(X, [strip(true), separator(0';), functor(r), convert(false)]), ` a ; 1 `), [[r(a, '1')]]).
case(X, with_output_to(string(X), csv_write_stream(current_output, [r(1, 'a,"b')], [])), ["1,\"a,\"\"b\"\r\n"]).
case(X, phrase(csv(X, [skip_header(#), colour(red)]), `#c\na\n`), [[row('#c'), row(a)]]).
case(X, phrase(csv(X, [strip(true)]), ` "a" ,b`), [[row(a, b)]]).
case(X, with_output_to(string(X), csv_write_stream(current_output, [r(f(x))], [])), ["f(x)\r\n"]).
