% Where SWI-Prolog 9.0.4 departs from YAML, or has no limit.

yaml(Text, Value) :- yaml_read(string(Text), Value).
repeated(Count, Text, Whole) :- length(Copies, Count), maplist(=(Text), Copies), atomic_list_concat(Copies, Whole).

case(X, yaml("['1.10', \"true\", 0.5, -.5, 1e3, 0x1F, 017, +44, 1e999, ~, no, é]", X),
     [["1.10", "true", 0.5, -0.5, 1000.0, 31, "017", "+44", "1e999", null, "no", "é"]]).
case(X, yaml("a: |-\n  12\nb: >\n  c\n  d\n1.5: &s e\nf: *s", X), [yaml{a: "12", b: "c d\n", '1.5': "e", f: "e"}]).
case(X, yaml("[!!str 1, !!int '2', !!float 3, !!binary aGk=, !a b, !!c [1]]", X),
     [["1", 2, 3.0, "hi", tag('!a', "b"), tag('tag:yaml.org,2002:c', [1])]]).
case(X, yaml("# nothing", X), [null]).
case(X, yaml("a: 1\n---\nb: 2", X), throws(domain_error(yaml_document, 2))).
case(X, yaml("? [a]\n: 1", X), throws(type_error('dict-key', ["a"]))).
case(X, yaml("&a [*a]", X), throws(resource_error(alias_expansion))).
case(X, ( findall(Line, ( between(1, 30, N), M is N - 1, format(atom(Line), "- &a~d [*a~d, *a~d]\n", [N, M, M]) ), Lines),
          atomic_list_concat(['- &a0 ha\n'|Lines], Text),
          yaml(Text, X) ),
     throws(resource_error(alias_expansion))).
case(X, ( repeated(1001, '[', Text), yaml(Text, X) ), throws(resource_error(term_depth))).
case(X, ( repeated(100, '%TAG !a! long\n', Text), yaml(Text, X) ), throws(resource_error(tag_directives))).
case(X, ( Value = [Value], yaml_write(current_output, Value), X = written ), throws(resource_error(term_depth))).
case(X, with_output_to(string(X), yaml_write(current_output, ["", '1', "null", tag('!a', "b")])), ["- ''\n- !!str 1\n- !!str null\n- !a b\n"]).
case(X, with_output_to(string(X), yaml_write(current_output, _{a: [1, "1", true]}, [canonical(true)])), ["---\n{\n  ? \"a\"\n  : [\n    !!int \"1\",\n    !!str \"1\",\n    !!bool \"true\",\n  ],\n}\n"]).
