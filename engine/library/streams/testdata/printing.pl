portray(money(Amount)) :- format("$~2f", [Amount]).

message_hook(taken, Kind, Lines) :- throw(hooked(Kind, Lines)).

prolog:message(greeting(Name)) --> ['Hi ~w'-[Name], nl, there].

printed(Goal, Text) :- with_output_to(string(Text), Goal).

case(X, printed(print([money(2), f('B')]), X), ["[$2.00,f('B')]"]).
case(X, printed(format("~p ~w ~W", [money(1), money(2), money(3), [portray(true)]]), X), ["$1.00 money(2) $3.00"]).
case(X, printed(write_term(f(money(1), V), [portray(true), variable_names(['V' = V])]), X), ["f($1.00,V)"]).
case(X, printed(write_term(money(1), []), X), ["money(1)"]).

case(X, printed(portray_clause(current_output, f(V, _, V, W, W), [variable_names(['A' = W])]), X), ["f(B, _, B, A, A).\n"]).
case(X, printed(portray_clause(current_output, ('A' :- b), [indent(2), quoted(false)]), X), ["  A :-\n      b.\n"]).

case(X, printed(print_term(f('A', "s", [V, _, V]), [fullstop(true), nl(true)]), X), ["f('A',\"s\",[A,_,A]).\n"]).
case(X, printed(print_term(f([1, 2, 3, 4], [aaaaaaaaa, bbbbbbbbb]), [right_margin(20)]), X),
    ["f([1,2,3,4],\n  [ aaaaaaaaa,\n    bbbbbbbbb\n  ])"]).
case(X, printed(print_term(t{a: 1, b: u{c: 2, d: bbbbbbbbbbbbbbbb}}, [right_margin(20)]), X),
    ["t{ a:1,\n   b:u{ c:2,\n\td:bbbbbbbbbbbbbbbb\n      }\n }"]).
case(X, printed(print_term(foo(aaaaaaaaaa, bbbbbbbbbbbb), [right_margin(20), indent_arguments(2)]), X),
    ["foo(\n  aaaaaaaaaa,\n  bbbbbbbbbbbb)"]).
case(X, printed(print_term(key-[aaaaaaaaa, bbbbbbbbb], [right_margin(20), tab_width(0)]), X),
    ["key - [ aaaaaaaaa,\n        bbbbbbbbb\n      ]"]).

case(X, swritef(X, "%w %d %p %s|%n|%r|%f\\n\\%\\65", ['A b', 'A' + 1, 'A b', `abc`, 65, ab, 3]), ["A b +('A',1) 'A b' abc|A|ababab|\n%A"]).
case(X, swritef(X, "[%4L][%4r][%4c][%2r]", [a, b, c, long]), ["[a   ][   b][  c ][ long]"]).
case(X, swritef(X, "%z %w %w", [a]), ["%z a %w"]).

case(X, printed(print_message_lines(current_output, kind(error), ['a~w'-[1], nl, ansi(bold, b, []), full_stop]), X), ["ERROR: a1\nERROR: b.\n"]).
case(X, printed(print_message_lines(current_output, 'P ', [at_same_line, a, flush]), X), ["a"]).
case(x, print_message(silent, taken), throws(hooked(silent, ['Unknown message: ~p'-[taken]]))).
case(X, message_to_string(greeting(a), X), ["Hi a\nthere"]).
case(x, print_message(loud, a), throws(domain_error(message_kind, loud))).
case(On, ( debug(topic), ( true ; nodebug(topic) ), debugging(topic, On) ), [true, false]).

case(X, write_length(f('A'), X, [quoted(true)]), [6]).
case(x, set_stream(user_output, newline(dos)), throws(domain_error(set_stream_option, newline(dos)))).
case(x, stream_property(user_input, file_name(_)), throws(domain_error(stream_property, file_name(_)))).
case(X, term_string(money(1), X, [portray(true)]), throws(domain_error(write_option, portray(true)))).
