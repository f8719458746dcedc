% Paths that can never match in SWI-Prolog 9.0.4, and a tree that has no end.

:- use_module(library(xpath)).

feed(DOM) :- load_xml(string("<feed><e id='a' xml:lang='en'>Tide</e><e id='b'>Moon</e></feed>"), DOM, [dialect(xmlns)]).

case(X, ( feed(DOM), xpath(DOM, /feed/e(text), X) ), ['Tide', 'Moon']).
case(X, ( feed(DOM), xpath(DOM, feed/e(@id), X) ), [a, b]).
case(X, ( feed(DOM), xpath(DOM, //e(@id="b", text), X) ), ['Moon']).
case(X, ( feed(DOM), xpath_chk(DOM, //e(contains(text, "oo"), @id), X) ), [b]).
case(X, ( feed(DOM), xpath(DOM, //e(@(xml:lang)), X) ), [en]).
case(X, ( feed(DOM), xpath(DOM, //e(@id(colour)), X) ), throws(domain_error(xpath_conversion, colour))).
case(X, xpath([element(u:a, [], [])], //(X:a), _), [u]).
case(X, xpath(element(a, [], [s, pi(p), "t"]), /a(text), X), [st]).
case(X, ( DOM = element(a, [], [DOM]), xpath(DOM, //b, X) ), throws(resource_error(term_depth))).
case(X, ( DOM = element(a, [], [DOM]), xpath(DOM, /a(text), X) ), throws(resource_error(term_depth))).
