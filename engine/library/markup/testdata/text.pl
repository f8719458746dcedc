% The expected results are those of SWI-Prolog 9.0.4.

case(X, (xml_quote_cdata('a<b>&"\'é€',X)),
    ['a&lt;b&gt;&amp;"\'&#233;&#8364;']).
case(X, (xml_quote_attribute("a<b>&\"'é€\n",X)),
    ['a&lt;b&gt;&amp;&quot;\'&#233;&#8364;\n']).
case(X, (member(E,[ascii,iso_latin_1,utf8,unicode,foo]),catch(xml_quote_cdata('é€',X,E),error(X,_),true)),
    ['&#233;&#8364;','é&#8364;','é€','é€',domain_error(encoding,foo)]).
case(X, (member(X,[a,'a:b','1a','a-1.','_',é,'','a b',"s",':']),xml_name(X)),
    [a,'a:b','a-1.','_',"s",:]).
case(X, (member(X,[é,'€',中]),xml_name(X,utf8)),
    [é,中]).
case(X, (member(X,[element(a,[],[]),[element(a,[b=c],[x,"s"])],[],a,element(a,[b],[]),element(a,[b=1],[]),element(a,[b=[c,d]],[pi(x)]),element(u:a,[u:b="c"],[]),element(a,[b(c)],[]),element(a,[],[1]),_,[a],element(a,[],[[a]])]),xml_is_dom(X)),
    [element(a,[],[]),[element(a,[b=c],[x,"s"])],[],element(a,[b=1],[]),element(u:a,[u:b="c"],[]),[a]]).
case(X, (member(I,['http://a/b#c','http://a/b/c','http://a/1x','abc','http://a/']),(iri_xml_namespace(I,N,L)->X=N-L;X=no)),
    ['http://a/b#'-c,'http://a/b/'-c,'http://a/1'-x,''-abc,'http://a/'-'']).
case(X, (member(S,["2024-02-03","2024-02-03T04:05:06","2024-02-03T04:05:06.5Z","2024-02-03T04:05:06+01:00","04:05:06","2024-02","2024","--02-03","02-03","3","x","2024-13-01","2024-02-03Z"]),catch((xsd_time_string(D,T,S),X=D-T),error(X,_),true)),
    [date(2024,2,3)-'http://www.w3.org/2001/XMLSchema#date',date_time(2024,2,3,4,5,6)-'http://www.w3.org/2001/XMLSchema#dateTime',date_time(2024,2,3,4,5,6.5,0)-'http://www.w3.org/2001/XMLSchema#dateTime',date_time(2024,2,3,4,5,6,3600)-'http://www.w3.org/2001/XMLSchema#dateTime',time(4,5,6)-'http://www.w3.org/2001/XMLSchema#time',year_month(2024,2)-'http://www.w3.org/2001/XMLSchema#gYearMonth',2024-'http://www.w3.org/2001/XMLSchema#gYear',syntax_error(xsd_time),month_day(2,3)-'http://www.w3.org/2001/XMLSchema#gMonthDay',syntax_error(xsd_time),syntax_error(xsd_time),domain_error(month,13),syntax_error(xsd_time)]).
case(X, (member(D,[date(2024,2,3),date_time(2024,2,3,4,5,6),date_time(2024,2,3,4,5,6.5,3600),date_time(2024,2,3,4,5,6,0),time(4,5,6),month_day(2,3),year_month(2024,2)]),xsd_time_string(D,_,X)),
    ["2024-02-03","2024-02-03T04:05:06","2024-02-03T04:05:06.5+01:00","2024-02-03T04:05:06Z","04:05:06","02-03","2024-02"]).
