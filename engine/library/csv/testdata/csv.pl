% The expected results are those of SWI-Prolog 9.0.4.

case(X, phrase(csv(X), `a,1\r\n"b,""c""",2.5\n`), [[row(a, 1), row('b,"c"', 2.5)]]).
case(X, phrase(csv(X), `a,b\nc\n`), throws(domain_error(row_arity(2), 1))).
case(X, phrase(csv(X), `"a`), []).
case(X, phrase(csv(X, [strip(true), separator(0';), functor(r), convert(false)]), ` a ; 1 `), [[r(a, '1')]]).
case(X, with_output_to(string(X), csv_write_stream(current_output, [r(1, 'a,"b')], [])), ["1,\"a,\"\"b\"\r\n"]).

rows(Text, Options, Rows) :- open_string(Text, Stream), csv_read_stream(Stream, Rows, Options).

case(X, rows("", [], X), [[]]).
case(X, rows("a\n\nb\rc", [], X), [[row(a), row(''), row(b), row(c)]]).
case(X, rows("a\"b,\"c\r\nd\",\"1\", 1,1e3,-", [], X), [[row('a"b', 'c\r\nd', 1, ' 1', 1000.0, -)]]).
case(X, rows("\"a\"b", [], X), []).
case(X, rows("#c\n#d\n\nAb,1\n#e,f\n", [skip_header(#), case(up)], X), [[row('AB', 1), row('#E', 'F')]]).
case(X, rows("\"A\",b\"", [ignore_quotes(true), case(down)], X), [[row('"a"', 'b"')]]).
case(X, rows("a,b\nc", [match_arity(false), arity(3)], X), [[row(a, b), row(c)]]).
case(X, rows("a,b", [arity(3)], X), throws(domain_error(row_arity(3), 2))).
case(X, rows("a,b", [arity(X)], _), [2]).
case(X, rows("a  b", [strip(true), separator(0' )], X), [[row(a, b)]]).
case(X, rows("a\t\t b", [strip(true), separator(0'\t)], X), [[row(a, '', b)]]).
case(X, rows("a→b↑", _{separator: 0'→}, X), [[row(a, 'b↑')]]).
case(X, rows("a", [header(true)], X), throws(domain_error(csv_read_stream_option, header(true)))).
case(X, rows("a", [separator(;)], X), throws(type_error(nonneg, ;))).

each_row(Text, Options, Row) :-
    open_string(Text, Stream),
    csv_options(Compiled, Options),
    between(1, 3, _),
    catch(csv_read_row(Stream, Row, Compiled), error(Row, _), true).

case(X, each_row("#c\na,b\n\"1\n\"\n", [skip_header(#)], X), [row(a, b), row('1\n'), end_of_file]).
case(X, each_row("\"a\"b\nc", [], X), [syntax_error(csv_quote), row(c), end_of_file]).
case(X, ( open_string("a", S), csv_read_row(S, X, []) ), throws(type_error(csv_options, []))).

written(Rows, Options, Text) :- phrase(csv(Rows, Options), Codes), string_codes(Text, Codes).

case(X, written([row('a;b', "c,d", 'e\nf', ''), r(1.5)], [separator(0';)], X), ["\"a;b\";c,d;\"e\nf\";\r\n1.5\r\n"]).
case(X, written([row(f(x))], [], X), throws(type_error(number, f(x)))).
case(X, written([[a, b]], [], X), throws(type_error(csv_row, [a, b]))).
