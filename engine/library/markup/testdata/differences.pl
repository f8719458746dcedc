% Where SWI-Prolog 9.0.4 loses text or structure, or has no limit.

xml(Text, DOM) :- load_xml(string(Text), DOM, [syntax_errors(quiet)]).
html(Text, DOM) :- load_html(string(Text), DOM, []).
repeated(Count, Text, Whole) :- length(Copies, Count), maplist(=(Text), Copies), atomic_list_concat(Copies, Whole).

case(X, xml("\uFEFF<?xml version='1.0'?><a/>", X), [[element(a, [], [])]]).
case(X, xml("", X), [[]]).
case(X, xml("<a u='?a=1&copy=2'>&eacute;&semi; &notable; &#0; AT&T</a>", X), [[element(a, [u='?a=1&copy=2'], ['é; &notable; &#0; AT&T'])]]).
case(X, xml("<!DOCTYPE a [<!ENTITY e SYSTEM 'notes.txt'>]><a>&e;</a>", X), [[element(a, [], ['&e;'])]]).
case(X, xml("<!DOCTYPE a [<!ENTITY e '&#60;b/>'>]><a>&e;</a>", X), [[element(a, [], [element(b, [], [])])]]).
case(X, xml("<!DOCTYPE a [<!ENTITY e '&e;'>]><a>&e;</a>", X), throws(resource_error(entity_expansion))).
case(X, xml("<!DOCTYPE a [<!ENTITY e '&e;'>]><a b='&e;'/>", X), throws(resource_error(entity_expansion))).
case(X, ( findall(Entity, ( between(1, 9, N), M is N - 1, format(atom(Reference), "&e~d;", [M]), repeated(10, Reference, Value),
                            format(atom(Entity), "<!ENTITY e~d '~w'>", [N, Value]) ), Entities),
          atomic_list_concat(Entities, Subset),
          format(string(Text), "<!DOCTYPE a [<!ENTITY e0 'ha ha ha ha'>~w]><a>&e9;</a>", [Subset]),
          xml(Text, X) ),
     throws(resource_error(entity_expansion))).
case(X, ( repeated(51, '</a>', Text), xml(Text, X) ), throws(limit_exceeded(max_errors, 50))).
case(X, ( repeated(10001, '<a>', Text), xml(Text, X) ), throws(resource_error(term_depth))).
case(X, ( repeated(10001, '<b>', Text), html(Text, X) ), throws(resource_error(term_depth))).
case(X, ( numlist(0, 1001, Ns), atomic_list_concat(['<p'|Ns], ' a', Start), atom_concat(Start, >, Text), html(Text, X) ),
     throws(resource_error(attributes))).
case(X, load_sgml(string("<!DOCTYPE a [<!ELEMENT a - O (#PCDATA)>]><a>"), X, []), throws(domain_error(sgml_declaration, '- O (#PCDATA'))).
case(X, load_xml(string("<a/>"), X, [parse(element)]), throws(domain_error(load_xml_option, parse(element)))).

case(X, html("<p>a<p>b", X), [[element(p, [], [a]), element(p, [], [b])]]).
case(X, html("<dl><dt>a<dd>b<dt>c</dl>", X), [[element(dl, [], [element(dt, [], [a]), element(dd, [], [b]), element(dt, [], [c])])]]).
case(X, html("<a download href='?a=1&copy=2'>x", X), [[element(a, [download='', href='?a=1&copy=2'], [x])]]).
case(X, html("<meta name=Description>", X), [[element(meta, [name=description], [])]]).
case(X, ( dtd(html, DTD), load_structure(string("<ul><li>a<li>b</ul>"), X, [dtd(DTD), dialect(sgml), shorttag(false)]) ),
     [[element(ul, [], [element(li, [], [a]), element(li, [], [b])])]]).

case(X, with_output_to(string(X), html_write(element(script, [], ['</SCRIPT>']), [])), throws(domain_error(xml_dom, "</SCRIPT>"))).
case(X, with_output_to(string(X), xml_write(element('a onload', [], []), [])), throws(domain_error(xml_name, 'a onload'))).
case(X, with_output_to(string(X), xml_write(element(u:a, [], [element(v:b, [v:c=1], [])]), [header(false), layout(false)])),
     ["<xns1:a xmlns:xns1=\"u\" xmlns:xns2=\"v\"><xns2:b xns2:c=\"1\"/></xns1:a>"]).
case(X, ( DOM = element(a, [], [DOM]), with_output_to(string(X), xml_write(DOM, [layout(false)])) ), throws(resource_error(term_depth))).
case(X, ( member(Text, ["+1", "-1.5", ".5", "1E3"]), xsd_number_string(X, Text) ), [1, -1.5, 0.5, 1000.0]).
case(X, xsd_number_string(X, "0x1"), throws(syntax_error(xsd_number))).
case(X, xsd_number_string(150.0, X), ["1.5E2"]).
case(X, ( member(C, [a, '中', '1', '·', '\u0301', -]),
          findall(Class, ( member(Class, [xml_basechar, xml_ideographic, xml_digit, xml_extender, xml_combining_char]), call(Class, C) ), X) ),
     [[xml_basechar], [xml_ideographic], [xml_digit], [xml_extender], [xml_combining_char], []]).
case(X-Y, ( member(Text, ["-0044-03-15T12:00:00-05:30", "0987"]), xsd_time_string(X, _, Text), xsd_time_string(X, _, Y) ),
     [date_time(-44, 3, 15, 12, 0, 0, -19800)-"-0044-03-15T12:00:00-05:30", 987-"0987"]).
