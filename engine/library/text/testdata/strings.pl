case(X, dedent_lines("  a\n\tb", X, []), ["  a\n\tb"]).
case(X, dedent_lines("  a\n \n    \n   b\n", X, []), ["a\n\n  \n b\n"]).
case(X, dedent_lines("  a\n\tb", X, [tab(4)]), ["a\n  b"]).
case(X, dedent_lines("..a\n...b", X, [chars(".")]), ["a\n.b"]).
case(X, dedent_lines(" \n  ", X, []), ["\n"]).
case(X, indent_lines("> ", "a\r\n\r\n \nb", X), ["> a\r\n> \r\n \n> b"]).
case(X, indent_lines([_]>>true, "> ", "a\n\nb\n", X), ["> a\n> \n> b\n"]).

case(X, interpolate_string("{A} {A,no} {B,yes} {a} {{A}} {A.b} {A", X, ['A' = f("{A}"), 'A' = 2], []),
    ["f({A}) f({A}) yes {a} {f({A})} {A.b} {A"]).
case(X, interpolate_string("{B}", X, [], []), throws(existence_error(template_var, 'B'))).
case(X, interpolate_string("{@halt}", X, [], [goals(true)]), throws(domain_error(interpolate_string_option, goals(true)))).
