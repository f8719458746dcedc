% What the runs before version.PerlPatterns compute.

case(E, (member(P, ["(?<!a)b", "(a)\\1", "a++", "(?>a)"]), catch(re_match(P, "ab"), error(syntax_error(E), _), true)),
     [unsupported_regex, unsupported_regex, unsupported_regex, unsupported_regex]).
case(_, re_match("a{2000}", "a"), throws(syntax_error('invalid repeat count'))).
case(X, re_replace("\\s"/g, "_", "a\vb c", X), ["a\vb_c"]).
case(X, re_replace("a.b"/s, "-", "a\nb", X), ["-"]).
case(X, re_replace("(?<n_R>a)"/t, "<$n>", "1a2", X), ['1<1-1>2']).
case(X, re_split("a"/r, "1a2", X), [["1", 1-1, "2"]]).
case(X, re_split(":"/n, "1:2", X), [['1', :, '2']]).
case(X, re_matchsub("\\d"/ra, "a1", X), [re_match{0:'1'}]).
case(yes, re_match("a", "A", [caseless(false), case(false), literal(true), unknown]), [yes]).
case(X, re_matchsub(""/r, "a", X, [start(5)]), [re_match{0:1-0}]).
case(_, re_match("a", "a", [start(-1)]), throws(type_error(not_less_than_zero, -1))).
case(_, re_match("a", "a", [capture_type(term)]), throws(domain_error(capture_type, term))).
case(_, re_matchsub("(?<n>a)(?<n>b)", "ab", _), throws(duplicate_key(n))).
case(E, (format(string(S), "~*c(", [100, 0'a]), catch(re_foldl([_, _, _]>>fail, "."/t, S, 0, _, []), error(syntax_error(_), _), E = thrown)),
     [thrown]).
% The numbers of variables show in their names.
case(N, (variable_number(A), re_foldl(count, "a", "aa", 0, _, [unknown(1)]), variable_number(B), N is B - A), [6]).

count(_, A, B) :- B is A + 1.

variable_number(N) :- format(string(Name), "~w", [_]), string_concat("_G", Digits, Name), number_string(N, Digits).
