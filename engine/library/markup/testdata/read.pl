% The expected results are those of SWI-Prolog 9.0.4.

x(Text, Options, DOM) :- load_xml(string(Text), DOM, [syntax_errors(quiet)|Options]).
h(Text, Options, DOM) :- open_string(Text, Stream), load_html(Stream, DOM, Options).
h(Text, DOM) :- h(Text, [], DOM).

case(X, (x("<?xml version='1.0' encoding='ISO-8859-1'?>\n<!DOCTYPE a SYSTEM 'a.dtd'>\n<?pi x y?>\n<!-- c -->\n<a>\n <b> é  y </b>\n\n <c/> t<!-- c -->u <![CDATA[ <x> ]]>\n</a>\n",[],X)),
    [[pi('pi x y'),element(a,[],['\n ',element(b,[],[' é  y ']),'\n\n ',element(c,[],[]),' tu  <x> \n'])]]).
case(X, (member(S,[sgml,preserve,default,remove,strict]),x("<a>\n <b> x  y\n</b>\n\n <c> </c> t <![CDATA[ <x>  ]]> <d>\n\nq\n\n</d><e xml:space='preserve'> z <f> </f></e>\n</a>\n",[space(S)],X)),
    [[element(a,[],[element(b,[],[' x  y']),element(c,[],[]),' t  <x>   ',element(d,[],['\nq\n']),element(e,['xml:space'=preserve],[' z ',element(f,[],[' '])])])],[element(a,[],['\n ',element(b,[],[' x  y\n']),'\n\n ',element(c,[],[' ']),' t  <x>   ',element(d,[],['\n\nq\n\n']),element(e,['xml:space'=preserve],[' z ',element(f,[],[' '])]),'\n'])],[element(a,[],[element(b,[],[' x y']),element(c,[],[]),' t <x> ',element(d,[],[' q ']),element(e,['xml:space'=preserve],[' z ',element(f,[],[' '])])])],[element(a,[],[element(b,[],['x y']),element(c,[],[]),'t <x>',element(d,[],[q]),element(e,['xml:space'=preserve],[' z ',element(f,[],[' '])])])],[element(a,[],['\n ',element(b,[],[' x  y\n']),'\n\n ',element(c,[],[' ']),' t  <x>   ',element(d,[],['\n\nq\n\n']),element(e,['xml:space'=preserve],[' z ',element(f,[],[' '])]),'\n'])]]).
case(X, (x("<a b='x\ny\tz  &#10;&amp;' c=\"\">l\r\nm\rn&#13;</a>",[],X)),
    [[element(a,[b='x y z  \n&',c=''],['l\nm\rn\r'])]]).
case(X, (x("<a><b>x</a>",[],X)),
    [[element(a,[],[element(b,[],[x])])]]).
case(X, (x("<a><b>x</a>",[max_errors(0)],X)),
    throws(syntax_error('Inserted omitted end-tag for "b"'))).
case(X, (x("<a><b>x</a>",[max_errors(1)],X)),
    [[element(a,[],[element(b,[],[x])])]]).
case(X, (x("<a><b>x</a>",[max_errors(1),syntax_errors(quiet)],X)),
    [[element(a,[],[element(b,[],[x])])]]).
case(X, (x("<a>x</c>y</a>",[],X)),
    [[element(a,[],[x,y])]]).
case(X, (x("<a>x",[],X)),
    [[element(a,[],[x])]]).
case(X, (x("hello",[],X)),
    [[hello]]).
case(X, (x(" hi <a/> mid <b/> end",[],X)),
    [[' hi ',element(a,[],[]),' mid ',element(b,[],[]),' end']]).
case(X, (x("<a xmlns='u' xmlns:p='v' p:x='1' y='2' xml:lang='en'><p:b/><q:c q:d='1'/><d xmlns=''/></a>",[],X)),
    [[element(a,[xmlns=u,'xmlns:p'=v,'p:x'='1',y='2','xml:lang'=en],[element('p:b',[],[]),element('q:c',['q:d'='1'],[]),element(d,[xmlns=''],[])])]]).
case(X, (x("<a xmlns='u' xmlns:p='v' p:x='1' y='2' xml:lang='en'><p:b/><q:c q:d='1'/><d xmlns=''/></a>",[dialect(xmlns)],X)),
    [[element(u:a,[xmlns=u,xmlns:p=v,v:x='1',y='2',xml:lang=en],[element(v:b,[],[]),element(q:c,[q:d='1'],[]),element(d,[xmlns=''],[])])]]).
case(X, (x("<a xmlns='u' xmlns:p='v' p:x='1' y='2' xml:lang='en'><p:b/><d xmlns=''/></a>",[dialect(xmlns),keep_prefix(true)],X)),
    [[element(ns('',u):a,[xmlns=u,ns('',xmlns):p=v,ns(p,v):x='1',y='2',ns('',xml):lang=en],[element(ns(p,v):b,[],[]),element(d,[xmlns=''],[])])]]).
case(X, (x("<a xmlns='u' y='2'/>",[dialect(xmlns),qualify_attributes(true)],X)),
    [[element(u:a,[u:xmlns=u,u:y='2'],[])]]).
case(X, (x("<a y='2'><p:b/></a>",[dialect(xmlns),xmlns(u),xmlns(p,v)],X)),
    [[element(u:a,[y='2'],[element(v:b,[],[])])]]).
case(X, (x("<a b='1'>x</a>",[cdata(string),attribute_value(string)],X)),
    [[element(a,[b="1"],["x"])]]).
case(X, (x("<a b='1'>x</a>",[number(integer)],X)),
    [[element(a,[b='1'],[x])]]).
case(X, (x("<!DOCTYPE a [<!ENTITY e 'v&f;'><!ENTITY f 'w'><!ENTITY m '<b>x</b>'><!ATTLIST a d CDATA 'def' n NMTOKENS #IMPLIED k (u|v) #FIXED 'u'>]><a t='&e;' n=' p  q'>&e;&m;</a>",[],X)),
    [[element(a,[t=vw,n=[p,q],d=def,k=u],[vw,element(b,[],[x])])]]).
case(X, (x("<!DOCTYPE a [<!ATTLIST a d CDATA 'def'>]><a/>",[defaults(false)],X)),
    [[element(a,[],[])]]).
case(X, (x("<!DOCTYPE a [<!ELEMENT a (b*)><!ELEMENT b (#PCDATA)>]><a>\n <b> x </b>\n</a>",[],X)),
    [[element(a,[],[element(b,[],[' x '])])]]).
case(X, (x("<a>&e;</a>",[entity(e,v)],X)),
    [[element(a,[],[v])]]).
case(X, (x("<a><![CDATA[]]></a>",[],X)),
    [[element(a,[],[])]]).
case(X, (x("<a>x<?p q?>y</a>",[],X)),
    [[element(a,[],[x,pi('p q'),y])]]).
case(X, (load_xml(string("<a/>"),X,[])),
    [[element(a,[],[])]]).
case(X, (load_structure(string("<A b=C>\n x\n<B>y</b>\n</a>"),X,[])),
    [[element(a,[b='C'],[' x\n',element(b,[],[y])])]]).
case(X, (load_structure(string("<?xml version='1.0'?><A b='C'>\n x\n<B/>\n</A>"),X,[])),
    [[element('A',[b='C'],['\n x\n',element('B',[],[]),'\n'])]]).
case(X, (load_sgml(string("<A b=C>\n x\n<B>y</b>\n</a>"),X,[])),
    [[element(a,[b='C'],[' x\n',element(b,[],[y])])]]).
case(X, (h("<p>See <a href='/a'>one</a><br>and <a href='/b'>two</a>",X)),
    [[element(p,[],['See ',element(a,[href='/a'],[one]),element(br,[],[]),'and ',element(a,[href='/b'],[two])])]]).
case(X, (h("<html><head><title>T &amp; u</title></head><body><p>x</p></body></html>",X)),
    [[element(html,[],[element(head,[],[element(title,[],['T & u'])]),element(body,[],[element(p,[],[x])])])]]).
case(X, (h("<!DOCTYPE html>\n<html>\n<head>\n<title> T </title>\n<meta charset=utf-8>\n</head>\n<body>\n<h1>A</h1>\n<p>x\n y <b>z</b> <i>w</i>\n</p>\n<ul>\n <li>a\n <li>b</li>\n</ul>\n</body>\n</html>\n",X)),
    [[element(html,[],[element(head,[],[element(title,[],[' T ']),element(meta,[charset='utf-8'],[])]),element(body,[],[element(h1,[],['A']),'\n',element(p,[],['x\n y ',element(b,[],[z]),' ',element(i,[],[w])]),'\n',element(ul,[],[element(li,[],['a\n ']),element(li,[],[b])])])])]]).
case(X, (h("<title>T</title><p>x",X)),
    [[element(title,[],['T']),element(p,[],[x])]]).
case(X, (h("<html><title>T</title><p>x",X)),
    [[element(html,[],[element(head,[],[element(title,[],['T'])]),element(body,[],[element(p,[],[x])])])]]).
case(X, (h("<html><p>x",X)),
    [[element(html,[],[element(p,[],[x])])]]).
case(X, (h("<head><title>T</title></head><body>x</body>",X)),
    [[element(head,[],[element(title,[],['T'])]),element(body,[],[x])]]).
case(X, (h("<body><p>x</body>",X)),
    [[element(body,[],[element(p,[],[x])])]]).
case(X, (h("<!DOCTYPE html><title>T</title><p>x",X)),
    [[element(html,[],[element(head,[],[element(title,[],['T'])]),element(body,[],[element(p,[],[x])])])]]).
case(X, (h("<!DOCTYPE html><p>x",X)),
    [[element(html,[],[element(p,[],[x])])]]).
case(X, (h("<meta name=a><link rel=b><div>x</div>",X)),
    [[element(meta,[name=a],[]),element(link,[rel=b],[]),element(div,[],[x])]]).
case(X, (h("hello <b>w</b> x",X)),
    [['hello ',element(b,[],[w]),' x']]).
case(X, (h("<b>w</b> <i>x</i>\n",X)),
    [[element(b,[],[w]),element(i,[],[x])]]).
case(X, (h("<table><tr><td>1<td>2<tr><th>3</table>",X)),
    [[element(table,[],[element(tr,[],[element(td,[],['1']),element(td,[],['2'])]),element(tr,[],[element(th,[],['3'])])])]]).
case(X, (h("<table>\n <tr>\n  <td> 1 </td>\n </tr>\n</table>",X)),
    [[element(table,[],[element(tr,[],[element(td,[],[' 1 '])])])]]).
case(X, (h("<table><td>1</table>",X)),
    [[element(table,[],[element(td,[],['1'])])]]).
case(X, (h("<table><caption>c</caption><col><thead><tr><th>h<tbody><tr><td>1<tfoot><tr><td>f</table>",X)),
    [[element(table,[],[element(caption,[],[c]),element(col,[],[]),element(thead,[],[element(tr,[],[element(th,[],[h])])]),element(tbody,[],[element(tr,[],[element(td,[],['1'])])]),element(tfoot,[],[element(tr,[],[element(td,[],[f])])])])]]).
case(X, (h("<tr><td>1</td></tr>",X)),
    [[element(tr,[],[element(td,[],['1'])])]]).
case(X, (h("<ul><li>a<ul><li>b</ul><li>c</ul>",X)),
    [[element(ul,[],[element(li,[],[a,element(ul,[],[element(li,[],[b])])]),element(li,[],[c])])]]).
case(X, (h("<div><p>a<div>c</div></p>e</div>",X)),
    [[element(div,[],[element(p,[],[a]),element(div,[],[c]),e])]]).
case(X, (h("<div><b><i>x</b>y</i>z</div>",X)),
    [[element(div,[],[element(b,[],[element(i,[],[x])]),y,z])]]).
case(X, (h("<div><span>a</div>b</span>",X)),
    [[element(div,[],[element(span,[],[a])]),b]]).
case(X, (h("<DIV CLASS='A  b' id=X hidden data-x='1' title='a\nb'><INPUT type=TEXT checked disabled=disabled><img src=a width=10><br/></DIV>",X)),
    [[element(div,[class='A  b',id='X',hidden=hidden,'data-x'='1',title='a b'],[element(input,[type='TEXT',checked=checked,disabled=disabled],[]),element(img,[src=a,width='10'],[]),element(br,[],[])])]]).
case(X, (h("<div>a<!-- c -->b<![CDATA[x]]><?p q?></div>",X)),
    [[element(div,[],[abx,pi('p q')])]]).
case(X, (h("<div><my-el a=1>x</my-el><svg viewBox='0 1'><path d='M'/><g/></svg><span/>y</div>",X)),
    [[element(div,[],[element('my-el',[a='1'],[x]),element(svg,[viewbox='0 1'],[element(path,[d='M'],[]),element(g,[],[])]),element(span,[],[]),y])]]).
case(X, (h("<select><option>a<option selected>b</select>",X)),
    [[element(select,[],[element(option,[],[a]),element(option,[selected=selected],[b])])]]).
case(X, (h("<div>\n<p>a</p>\n\n<p>b</p> <span>c</span>\n<span>d</span>\n</div>",X)),
    [[element(div,[],[element(p,[],[a]),'\n\n',element(p,[],[b]),' ',element(span,[],[c]),'\n',element(span,[],[d])])]]).
case(X, (h("<div>\n<p>a</p>\n\n<p> b  c </p> <pre> x  y </pre></div>",[space(remove)],X)),
    [[element(div,[],[element(p,[],[a]),element(p,[],['b c']),element(pre,[],['x y'])])]]).
case(X, (h("<div>\n<p>a</p>\n<ul>\n<li>b</li>\n</ul></div>",[space(preserve)],X)),
    [[element(div,[],['\n',element(p,[],[a]),'\n',element(ul,[],[element(li,[],[b])])])]]).
case(X, (h("<html><body>a</body><p>b</p></html><p>c",X)),
    [[element(html,[],[element(body,[],[a]),element(p,[],[b])]),element(p,[],[c])]]).
case(X, (h("<html><head><script>x</script><noscript><img src=a></noscript></head>text<div>a</div></html>",X)),
    [[element(html,[],[element(head,[],[element(script,[],[x]),element(noscript,[],[element(img,[src=a],[])])]),element(body,[],[text,element(div,[],[a])])])]]).
case(X, (h("<p>a</p>b<p>c</p>",X)),
    [[element(p,[],[a]),b,element(p,[],[c])]]).
case(X, (h("<ul>text<li>a</li><div>b</div></ul>",X)),
    [[element(ul,[],[text,element(li,[],[a]),element(div,[],[b])])]]).
case(X, (h("<table><form><tr><td>a</td></tr></form></table>",X)),
    [[element(table,[],[element(form,[],[element(tr,[],[element(td,[],[a])])])])]]).
case(X, (h("<div><iframe><p>x</p></iframe><noscript><p>y</p></noscript></br></p></div>",X)),
    [[element(div,[],[element(iframe,[],[element(p,[],[x])]),element(noscript,[],[element(p,[],[y])])])]]).
case(X, (h("<p class=a>x",[cdata(string),attribute_value(string)],X)),
    [[element(p,[class="a"],["x"])]]).
case(X, (h("<table><tr><td colspan=2>a</table>",[dialect(html4)],X)),
    [[element(table,[],[element(tr,[],[element(td,[colspan='2'],[a])])])]]).
case(X, (x("<a>x</c></a>",[max_errors(0)],X)),
    throws(syntax_error('Ignored end-tag for "c" which is not open'))).
case(X, (x("<a>&foo;</a>",[max_errors(0)],X)),
    throws(syntax_error('entity "foo" does not exist'))).
case(X, (x("<a>x",[max_errors(0)],X)),
    throws(syntax_error('Inserted omitted end-tag for "a"'))).
case(X, (x("x<a/>",[max_errors(0)],X)),
    throws(syntax_error('#PCDATA ("x") not allowed here'))).
case(X, (x("<a/><b/>",[max_errors(0)],X)),
    [[element(a,[],[]),element(b,[],[])]]).
case(X, (x("<a><p:b/></a>",[max_errors(0),dialect(xmlns)],X)),
    throws(syntax_error('namespace "p" does not exist'))).
case(X, (x("<!DOCTYPE a [<!ATTLIST a n NUMBER #IMPLIED m NMTOKEN #IMPLIED>]><a n='12' m=' 3 '/>",[number(integer)],X)),
    [[element(a,[n=12,m='3'],[])]]).
case(X, (h("<html><head><title>t</title><div>x</div><meta a=b></head><body c=d>y</body></html>",X)),
    [[element(html,[],[element(head,[],[element(title,[],[t])]),element(body,[],[element(div,[],[x]),element(meta,[a=b],[]),element(body,[c=d],[y])])])]]).
case(X, (h("<!DOCTYPE html PUBLIC \"-//W3C//DTD XHTML 1.0 Strict//EN\" \"x\">\n<html xmlns='u' xml:lang=en><body>a</body></html>",X)),
    [[element(html,[xmlns=u,'xml:lang'=en],[element(body,[],[a])])]]).
case(X, (h("<?xml version='1.0'?><html><body>a</body></html>",X)),
    [[element(html,[],[element(body,[],[a])])]]).
case(X, (h("<html><body>\n<div>\n<h1>T</h1>\n</div>\n<p>\n\n</p><td> </td><select>\n<option>a</option>\n</select><dl>\n<dt>a</dt>\n</dl><ol> <li> </li> </ol>\n</body></html>",X)),
    [[element(html,[],[element(body,[],[element(div,[],[element(h1,[],['T'])]),'\n',element(p,[],[]),element(td,[],[' ']),element(select,[],[element(option,[],[a])]),element(dl,[],[element(dt,[],[a])]),element(ol,[],[element(li,[],[' '])])])])]]).
case(X, (h("<html><body> <div> <b>a</b> </div> x<br>\ny<img src=a>\n<hr>\n</body></html>",X)),
    [[element(html,[],[element(body,[],[' ',element(div,[],[' ',element(b,[],[a]),' ']),' x',element(br,[],[]),'\ny',element(img,[src=a],[]),'\n',element(hr,[],[])])])]]).
case(X, (h("<html>\n<body>\n\n<p>a<p>b\n<div>c</div>\n\n</body>\n</html>\n",X)),
    [[element(html,[],[element(body,[],['\n',element(p,[],[a]),element(p,[],[b]),element(div,[],[c]),'\n'])])]]).
case(X, (h("<html><div>a</div><b>x</b></html>",X)),
    [[element(html,[],[element(div,[],[a]),element(b,[],[x])])]]).
case(X, (h("<html><meta a=b><div>a</div></html>",X)),
    [[element(html,[],[element(head,[],[element(meta,[a=b],[])]),element(body,[],[element(div,[],[a])])])]]).
case(X, (h("<html>hello</html>",X)),
    [[element(html,[],[hello])]]).
case(X, (h("<!DOCTYPE html><div>a</div>",X)),
    [[element(html,[],[element(div,[],[a])])]]).
case(X, (h("<!DOCTYPE html><body>a</body>",X)),
    [[element(html,[],[element(body,[],[a])])]]).
case(X, (h("<div>a</div>\n<div>b</div>\ntext\n",X)),
    [[element(div,[],[a]),element(div,[],[b]),'\ntext']]).
case(X, (h("<div><foo-x>\n<b>a</b>\n</foo-x>\n<svg>\n<g/>\n</svg></div>",X)),
    [[element(div,[],[element('foo-x',[],[element(b,[],[a])]),'\n',element(svg,[],[element(g,[],[])])])]]).
case(X, (h("<div><p>a</p>\n<!-- c -->\n<p>b</p></div>",X)),
    [[element(div,[],[element(p,[],[a]),'\n\n',element(p,[],[b])])]]).
case(X, (x("<a>\n<b>\nx\n</b> <c> y</c>\nz <d/> w\n</a>",[space(default)],X)),
    [[element(a,[],[element(b,[],[x]),element(c,[],[' y']),' z ',element(d,[],[]),' w'])]]).
case(X, (x("<a>\n<b>\nx\n</b> <c> y</c>\nz <d/> \n</a>",[space(sgml)],X)),
    [[element(a,[],[element(b,[],[x]),element(c,[],[' y']),'\nz ',element(d,[],[])])]]).
case(X, (x("<a> &#32;x&#10; <b/>&#32;</a>",[space(remove)],X)),
    [[element(a,[],[x,element(b,[],[])])]]).
case(X, (x(" <a>x</a> <b/> ",[space(strict)],X)),
    [[element(a,[],[x]),element(b,[],[])]]).
case(X, (x("<?xml-stylesheet href='a'?>\n<a/>",[],X)),
    [[pi('xml-stylesheet href=\'a\''),element(a,[],[])]]).
