% The expected results are those of SWI-Prolog 9.0.4.

% Look-around and back-references
case(X, re_replace("(?<=\\d),(?=\\d)"/g, "", "1,234 a,b", X), ["1234 a,b"]).
case(X, re_matchsub("(?<!\\$|US)\\b\\d+(?!%|\\d)", "$10 20% 30", X), [re_match{0:"30"}]).
case(X, re_matchsub("(?=(\\w+))\\1:", "ab cd:", X), [re_match{0:"cd:",1:"cd"}]).
case(X, re_matchsub("(?<q>['\"]).*?\\k<q>", "say \"it's\"", X), [re_match{0:"\"it's\"",q:"\""}]).
case(X, re_matchsub("(a)(é)\\g{-1}\\g1(?P<n>.)(?P=n)"/i, "aéÉAxX", X), [re_match{0:"aéÉAxX",1:"a",2:"é",n:"x"}]).
case(yes, re_match("(a)?\\1b", "b"), []).
case(yes, re_match("(a)?\\1b", "b", [match_unset_backref(true)]), [yes]).
case(X, re_matchsub("(a|b\\1)+", "aba", X), [re_match{0:"aba",1:"ba"}]).
case(X, re_matchsub("(\\d\\d)(?<=(?1))x", "12x", X), [re_match{0:"12x",1:"12"}]).

% Quantifiers
case(yes, re_match("a++a|(?>b+)b|(?:cd)*+cd", "aabbcdcd"), []).
case(X, re_matchsub("a{2,}?é{1,3}?", "aaaééé", X), [re_match{0:"aaaé"}]).
case(X, re_matchsub("^(?:\\w{1,400}\\s){1,300}.{0,20000}?e", "one two three", X), [re_match{0:"one two thre"}]).
case(X, re_matchsub("(a*)*(b|)+", "aab", X), [re_match{0:"aab",1:"",2:""}]).
case(X, re_matchsub("x{,2}{", "x{,2}{", X), [re_match{0:"x{,2}{"}]).

% Escapes, classes and flags
case(X, re_replace("\\w+=\\K\\d+"/g, "N", "a=1 b=22", X), ["a=N b=N"]).
case(X, re_split("\\R", "a\r\nb\x2028\c\n", X), [["a","\r\n","b","\x2028\","c","\n",""]]).
case(X, re_split("\\R", "a\r\nb\vc", X, [bsr(anycrlf)]), [["a","\r\n","b\vc"]]).
case(X, re_replace("\\h+"/g, "_", "a\xA0\ \tb\nc", X), ["a_b\nc"]).
case(X, re_replace("\\s"/g, "_", "a\xA0\b\vc", X), ["a\xA0\b_c"]).
case(X, re_replace("\\s"/g, "_", "a\xA0\b\vc", X, [ucp(true)]), ["a_b_c"]).
case(X, re_replace("\\G "/g, "_", "  a b", X), ["__a b"]).
case(X, re_matchsub("a\\Z"/r, "a\na\n", X), [re_match{0:2-1}]).
case(X, re_matchsub("\\Qa.\\E+[\\Q]^\\E]", "a..^", X), [re_match{0:"a..^"}]).
case(X, re_matchsub("\\x41\\x{e9}\\101\\o{101}\\cI\\N{U+62}\\e?", "AéAA\tb", X), [re_match{0:"AéAA\tb"}]).
case(X, re_matchsub("a(?i)b(?-i:c)(?x) d # e", "aBcD", X), [re_match{0:"aBcD"}]).
case(X, re_matchsub("\\p{Lu}\\p{Ll}+\\P{L}\\p{Cyrillic}+\\p{^Han}\\pN", "x Élan прилив 1", X), [re_match{0:"Élan прилив 1"}]).
case(X, re_matchsub("[[:upper:][:digit:]]+[[:^alpha:]]", "aB1É", X), [re_match{0:"B1É"}]).
case(X, re_matchsub("(*UCP)\\b[[:alpha:]]+\\b", "élan", X), [re_match{0:"élan"}]).
case(X, re_matchsub("\\blan", "élan", X), [re_match{0:"lan"}]).
case(X, re_matchsub("[а-я]+σk"/i, "ДаΣ\x212A\", X), [re_match{0:"ДаΣK"}]).
case(X, re_matchsub("^\\X"/r, "e\x301\a", X), [re_match{0:0-2}]).
case(X, re_matchsub("[[:<:]]b\\w*[[:>:]]", "ab bc", X), [re_match{0:"bc"}]).

% Conditions, calls and verbs
case(X, re_matchsub("(<)?\\w+(?(1)>|!)", "<a b!", X), [re_match{0:"b!"}]).
case(X, re_matchsub("(?(?=\\d)\\d\\d|[a-z])", "1 23", X), [re_match{0:"23"}]).
case(X, re_matchsub("\\((?:[^()]++|(?R))*\\)", "(( a (b)) c", X), [re_match{0:"( a (b))"}]).
case(X, re_matchsub("^((.)(?1)\\2|.?)$", "abcba", X), [re_match{0:"abcba",1:"abcba",2:"a"}]).
case(X, re_matchsub("(?(DEFINE)(?<n>\\d+))(?&n)-\\g<n>", "a 1-22", X), [re_match{0:"1-22"}]).
case(X, re_matchsub("(a(?(R1)b|(?1)))", "aab", X), [re_match{0:"aab",1:"aab"}]).
case(X, re_matchsub("(?|(a)|(b))(c)", "bc", X), [re_match{0:"bc",1:"b",2:"c"}]).
case(X, re_replace("\"[^\"]*\"(*SKIP)(*FAIL)|,"/g, ";", "a,\"b,c\",d", X), ["a;\"b,c\";d"]).
case(X, re_matchsub("(a(*ACCEPT)b)c", "ax", X), [re_match{0:"a",1:"a"}]).
case(X, re_matchsub("a+(*PRUNE)ab|b", "aab", X), [re_match{0:"b"}]).

% Options and flags
case(X, re_matchsub("a", "A", X, [caseless(true), caseless(false)]), [re_match{0:"A"}]).
case(X, re_matchsub("\\d"/ra, "a1", X, [capture_type(string)]), [re_match{0:1-1}]).
case(X, re_matchsub("\\d+", "a12", X, [capture_type(term)]), [re_match{0:12}]).
case(yes, re_match("", "a", [start(2)]), throws(domain_error(offset,2))).
case(X, re_matchsub("(?<=é)a"/r, "aéa", X, [start(2), anchored(true)]), [re_match{0:2-1}]).
case(yes, re_match("^a", "a", [bol(false)]), []).
case(yes, re_match("a$", "a", [eol(false)]), []).
case(yes, re_match("a$", "a\n", [dollar_endonly(true)]), []).
case(X, re_matchsub("a*", "ba", X, [empty(false)]), [re_match{0:"a"}]).
case(X, re_matchsub("a*"/r, "b", X, [empty_atstart(false)]), [re_match{0:1-0}]).
case(yes, re_match("b", "a\nb", [firstline(true)]), []).
case(X, re_matchsub("a.(", "a.(", X, [literal(true)]), [re_match{0:"a.("}]).
case(X, re_matchsub("(a)(?<n>b)", "ab", X, [auto_capture(false)]), [re_match{0:"ab",n:"b"}]).
case(X, re_matchsub("^.+$"/m, "a\r\nb", X, [newline(crlf)]), [re_match{0:"a"}]).
case(X, re_matchsub("(*ANYCRLF)^b.*$"/m, "a\rb\r\n", X), [re_match{0:"b"}]).
case(X, re_matchsub("\\u00e9\\U", "éU", X, [alt_bsux(true)]), [re_match{0:"éU"}]).
case(X, re_matchsub("[^][a b]+", "xa b", X, [allow_empty_class(true), extended_more(true)]), [re_match{0:"xa"}]).
case(yes, re_match("\\n^"/m, "a\n", [alt_circumflex(true), optimise(true)]), [yes]).
case(X, re_replace("a.b"/s, "-", "a\nb", X), ["a\nb"]).
case(X, re_replace("(?<n_R>a)"/t, "<$n>", "1a2", X), ["1<a>2"]).
case(X, re_split(":"/n, "1: 2:f(x):3.5", X), [[1,:,' 2',:,'f(x)',:,3.5]]).
case(X, re_split("a"/r, "1a2", X), [["1","a","2"]]).
case(X, re_config(newline2(X)), [lf]).

% Mistakes
case(yes, re_match("a**", ""), throws(syntax_error('quantifier does not follow a repeatable item'))).
case(yes, re_match("a{70000}", ""), throws(syntax_error('number too big in {} quantifier'))).
case(yes, re_match("(?:(?:ab){1000}){1000}", ""), throws(syntax_error('regular expression is too large'))).
case(yes, re_match("[z-a]", ""), throws(syntax_error('range out of order in character class'))).
case(yes, re_match("(?<=a+)b", ""), throws(syntax_error('lookbehind assertion is not fixed length'))).
case(yes, re_match("(?<=(?1))(a(?1))", ""), throws(syntax_error('lookbehind assertion is not fixed length'))).
case(yes, re_match("\\2(a)", ""), throws(syntax_error('reference to non-existent subpattern'))).
case(yes, re_match("(?<n>a)(?<n>b)", ""), throws(syntax_error('two named subpatterns have the same name (PCRE2_DUPNAMES not set)'))).
case(yes, re_match("\\p{Foo}", ""), throws(syntax_error('unknown property after \\P or \\p'))).
case(yes, re_match("\\y", ""), throws(syntax_error('unrecognized character follows \\'))).
case(yes, re_match("(*UCP)a", "", [never_ucp(true)]), throws(syntax_error('using UCP is disabled by the application'))).
