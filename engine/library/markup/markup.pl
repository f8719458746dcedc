load_structure(Source, Content, Options) :- load_markup_(load_structure, Source, Content, Options).
load_sgml(Source, Content, Options) :- load_markup_(load_sgml, Source, Content, Options).
load_xml(Source, Content, Options) :- load_markup_(load_xml, Source, Content, Options).
load_html(Source, Content, Options) :- load_markup_(load_html, Source, Content, Options).

load_sgml_file(File, Content) :- load_sgml(File, Content, []).
load_xml_file(File, Content) :- load_xml(File, Content, []).
load_html_file(File, Content) :- load_html(File, Content, []).

load_markup_(Predicate, Source, Content, Options) :-
    source_text_(Source, Text),
    '$load_markup'(Predicate, Text, Content, Options).

% Only HTML's rules are built in, for the option dtd(DTD).
dtd(Type, html) :- must_be(oneof([html, html4, html5]), Type).

xml_write(Content, Options) :- xml_write(current_output, Content, Options).
html_write(Content, Options) :- html_write(current_output, Content, Options).
sgml_write(Content, Options) :- sgml_write(current_output, Content, Options).

xml_quote_cdata(Text, Quoted) :- xml_quote_cdata(Text, Quoted, ascii).
xml_quote_attribute(Text, Quoted) :- xml_quote_attribute(Text, Quoted, ascii).
xml_name(Name) :- xml_name(Name, ascii).

iri_xml_namespace(IRI, Namespace) :- iri_xml_namespace(IRI, Namespace, _).

xml_is_dom(Term) :-
    acyclic_term(Term),
    (   is_list(Term) -> maplist(xml_is_node_, Term) ; compound(Term), Term = element(_, _, _), xml_is_node_(Term) ).

xml_is_node_(Node) :-
    (   ( atom(Node) ; string(Node) )
    ->  true
    ;   compound(Node), Node = pi(Text)
    ->  atom(Text)
    ;   compound(Node),
        Node = element(Name, Attributes, Content),
        xml_is_name_(Name),
        is_list(Attributes), maplist(xml_is_attribute_, Attributes),
        is_list(Content), maplist(xml_is_node_, Content)
    ).

xml_is_name_(Name) :- ( atom(Name) -> true ; ground(Name), Name = _:Local, atom(Local) ).

xml_is_attribute_(Attribute) :- nonvar(Attribute), Attribute = (Name = Value), xml_is_name_(Name), atomic(Value).
