% The expected results are those of SWI-Prolog 9.0.4.

xw(DOM, Options, Text) :- with_output_to(string(Text), xml_write(DOM, Options)).
hw(DOM, Options, Text) :- with_output_to(string(Text), html_write(DOM, Options)).
sw(DOM, Options, Text) :- with_output_to(string(Text), sgml_write(DOM, Options)).

case(X, (xw(element(a,[b='x<"\'>&\n',n=1,l=[p,q]],['t<>&"é',element(c,[],[])]),[],X)),
    ["<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\n<a b=\"x&lt;&quot;'>&amp;&#xA;\" n=\"1\" l=\"p q\">t&lt;&gt;&amp;\"é<c/></a>"]).
case(X, (xw([element(a,[],[element(b,[],[x]),element(c,[],[element(d,[],[]),element(e,[],["s"])])])],[],X)),
    ["<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\n<a>\n  <b>x</b>\n  <c>\n    <d/>\n    <e>s</e>\n  </c>\n</a>"]).
case(X, (xw([element(a,[],[element(b,[],[x]),element(c,[],[element(d,[],[])])])],[layout(false)],X)),
    ["<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\n<a><b>x</b><c><d/></c></a>"]).
case(X, (xw([element(a,[],[element(b,[],[x])]),element(z,[],[])],[header(false),indent(4)],X)),
    ["    <a>\n      <b>x</b>\n    </a><z/>"]).
case(X, (xw(element(a,[],['\n ',element(b,[],[' x\n']),'\n']),[header(false)],X)),
    ["<a>\n  <b> x\n</b>\n</a>"]).
case(X, (xw(element(a,[],[x,element(b,[],[element(c,[],[]),element(c,[],[])]),y]),[header(false)],X)),
    ["<a>x<b>\n  <c/>\n  <c/>\n</b>y</a>"]).
case(X, (xw(element(a,[],[element(b,[],[element(c,[],[element(d,[],[element(e,[],[element(f,[],[])])])])])]),[header(false),net(false)],X)),
    ["<a>\n  <b>\n    <c>\n      <d>\n\t<e>\n\t  <f></f>\n\t</e>\n      </d>\n    </c>\n  </b>\n</a>"]).
case(X, (xw(element(a,[],[]),[doctype(a)],X)),
    ["<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\n<!DOCTYPE a []>\n\n<a/>"]).
case(X, (xw(element(a,[],[]),[public(p),system(s)],X)),
    ["<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\n<!DOCTYPE a PUBLIC \"p\" \"s\">\n\n<a/>"]).
case(X, (xw(element(a,[],[]),[system(s),header(false)],X)),
    ["<!DOCTYPE a SYSTEM \"s\">\n\n<a/>"]).
case(X, (xw(element(a,[],[]),[public(p),header(false)],X)),
    ["<!DOCTYPE a PUBLIC \"p\">\n\n<a/>"]).
case(X, (xw(element(u:a,[xmlns=u,xmlns:p=v,v:b=1,xml:lang=en],[element(v:c,[xmlns:p=v],[])]),[header(false)],X)),
    ["<a xmlns=\"u\" xmlns:p=\"v\" p:b=\"1\" xml:lang=\"en\">\n  <p:c/>\n</a>"]).
case(X, (xw(element(u:a,[],[]),[header(false),nsmap([p=u])],X)),
    ["<p:a/>"]).
case(X, (xw(element(a,[],[pi('p q'),element(b,[],[])]),[header(false)],X)),
    ["<a><?p q?><b/></a>"]).
case(X, (xw([pi('p q'),element(b,[],[]),text],[header(false)],X)),
    ["<?p q?><b/>text"]).
case(X, (xw(element(a,[],[1]),[header(false)],X)),
    ["<a>1</a>"]).
case(X, (xw(foo(x),[header(false)],X)),
    throws(type_error(xml_dom,foo(x)))).
case(X, (xw(element(a,[aaaaaaaaaaaaaaaaaaaa=bbbbbbbbbbbbbbbbbbbbbbbbbb,cccccccccccccccccccccc=ddddddddddddddddddddd,e=f],[element(b,[],[])]),[header(false)],X)),
    ["<a\n    aaaaaaaaaaaaaaaaaaaa=\"bbbbbbbbbbbbbbbbbbbbbbbbbb\"\n    cccccccccccccccccccccc=\"ddddddddddddddddddddd\"\n    e=\"f\">\n  <b/>\n</a>"]).
case(X, (between(54,62,N),length(L,N),maplist(=(0'x),L),atom_codes(A,L),xw(element(a,[b=A,c=d],[]),[header(false)],S),split_string(S,"\n","",P),length(P,K),X=N-K),
    [54-3,55-3,56-3,57-3,58-3,59-3,60-3,61-3,62-3]).
case(X, (xw(element(a,['xml:space'=preserve],[element(b,[],[element(c,[],[])])]),[header(false)],X)),
    ["<a xml:space=\"preserve\">\n  <b>\n    <c/>\n  </b>\n</a>"]).
case(X, (xw(element(a,[],[element(b,[],[]),element(b,[],[]),element(c,[],[x]),element(c,[],[element(d,[],[])])]),[header(false)],X)),
    ["<a>\n  <b/>\n  <b/>\n  <c>x</c>\n  <c>\n    <d/>\n  </c>\n</a>"]).
case(X, (hw(element(p,[class=a],[x,element(br,[],[]),element(span,[],[]),'é<\u00a0€']),[],X)),
    ["<p class=\"a\">x<br><span></span>é&lt;\xA0\€</p>"]).
case(X, (hw([element(html,[],[element(head,[],[element(title,[],[t]),element(script,[],['a<b'])]),element(body,[],[element(p,[],[x]),element(hr,[],[]),element(pre,[],[element(b,[],[x])])])])],[],X)),
    ["<html>\n  <head>\n    <title>t</title>\n    <script>a<b</script>\n  </head>\n  <body>\n    <p>x</p>\n    <hr>\n    <pre>\n      <b>x</b>\n    </pre>\n  </body>\n</html>"]).
case(X, (hw(element(p,[],[x]),[header(false)],X)),
    ["<p>x</p>"]).
case(X, (sw(element(a,[],[element(b,[],[]),element(c,[],[x])]),[],X)),
    ["<a>\n  <b></b>\n  <c>x</c>\n</a>"]).
case(X, (sw(element(a,[],[element(b,[],[]),element(c,[],[x])]),[net(true)],X)),
    ["<a>\n  <b//\n  <c/x/\n</a>"]).
case(X, (between(44,54,N),length(L,N),maplist(=(0'x),L),atom_codes(A,L),xw(element(a,[b=A,c=d],[]),[header(false)],S),split_string(S,"\n","",P),length(P,K),X=N-K),
    [44-1,45-1,46-1,47-1,48-1,49-1,50-3,51-3,52-3,53-3,54-3]).
case(X, (between(50,64,N),length(L,N),maplist(=(0'x),L),atom_codes(A,L),xw(element(r,[],[element(aaaa,[b=A],[])]),[header(false)],S),split_string(S,"\n","",P),length(P,K),X=N-K),
    [50-3,51-3,52-3,53-3,54-3,55-3,56-4,57-4,58-4,59-4,60-4,61-4,62-4,63-4,64-4]).
case(X, (xw(element(a,[],[element(b,[],[x,element(c,[aaaaaaaaaaaaaaaaaaaa=bbbbbbbbbbbbbbbbbbbbbbbbbb,cccccccccccccccccccccc=ddddddddddddddddddddd],[element(d,[],[])])])]),[header(false)],X)),
    ["<a>\n  <b>x<c\n      aaaaaaaaaaaaaaaaaaaa=\"bbbbbbbbbbbbbbbbbbbbbbbbbb\"\n      cccccccccccccccccccccc=\"ddddddddddddddddddddd\">\n    <d/>\n  </c></b>\n</a>"]).
case(X, (xw(element(a,[aaaaaaaaaaaaaaaaaaaa=bbbbbbbbbbbbbbbbbbbbbbbbbb,cccccccccccccccccccccc=ddddddddddddddddddddd],[' ',element(d,[],[]),'\n']),[header(false),layout(false)],X)),
    ["<a aaaaaaaaaaaaaaaaaaaa=\"bbbbbbbbbbbbbbbbbbbbbbbbbb\" cccccccccccccccccccccc=\"ddddddddddddddddddddd\"> <d/>\n</a>"]).
case(X, (xw(element(a,[t='\t\r'],['\t\r\n',element(d,[],[' ']),x]),[header(false)],X)),
    ["<a t=\"&#x9;&#xD;\">\t&#xD;\n<d> </d>x</a>"]).
case(X, (xw(element(ns(p,u):a,[xmlns:p=u],[]),[header(false)],X)),
    ["<p:a xmlns:p=\"u\"/>"]).
