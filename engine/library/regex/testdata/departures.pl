% Where DML offers more than SWI-Prolog 9.0.4, or differs from it on purpose.

% Empty matches advance by one character, and a group that took no part is empty.
case(X, re_replace("x*"/g, "-", "aéxc", X), ["-a-é--c-"]).
case(X, re_replace("(?<=\\d)(?=(\\d{3})+$)"/g, ",", "1234567", X), ["1,234,567"]).
case(X, re_replace("a(x)?", "<$1>", "ba", X), ["b<>"]).
% Of groups with one name, the one that is set counts.
case(X, re_matchsub("(?<n>a)|(?<n>b)", "b", X, [dupnames(true)]), [re_match{0:"b", n:"b"}]).
case(X, re_replace("(?J)(?<n>a)|(?<n>b)"/g, "<$n>", "ab", X), ["<a><b>"]).
% A match may backtrack into a call of the whole pattern.
case(X, re_matchsub("b(?R)c||a", "bac", X), [re_match{0:"bac"}]).
% A compiled pattern serves everywhere, and takes more flags.
case(X, (re_compile("a", R, []), re_replace(R/gi, "-", "bAa", X)), ["b--"]).
% SWI-Prolog gives up on the first, and aborts on the second.
case(yes, re_match("(a+)+$", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"), []).
case(_, re_match("(?R)", "a"), throws(resource_error(regex_recursion))).
case(_, re_match("(?(DEFINE)(\\Ka))b(?<=(?1)b)", "ab", [start(1)]), throws(representation_error(regex_offset))).
% What is not supported is an error.
case(_, re_match("(*COMMIT)a", "a"), throws(syntax_error('(*COMMIT) is not supported'))).
case(_, re_match("a", "a", [partial_soft(true)]), throws(domain_error(re_match_option, partial_soft(true)))).
case(_, re_compile("a", _, [casless(true)]), throws(domain_error(re_compile_option, casless(true)))).
% The goal of a fold gets every match of a long text.
case(N, (format(string(S), "~*c", [200, 0'a]), re_foldl([_, A, B]>>succ(A, B), "a", S, 0, N, [])), [200]).
