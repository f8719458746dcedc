% The expected results are those of SWI-Prolog 9.0.4.

:- use_module(library(xpath)).

d(DOM) :- load_xml(string("<r><b k='Ab'>1</b><c><b n='2.5'> 2 </b><b>x<b>i</b></b></c><b>3e1</b></r>"), DOM, []).
n(DOM) :- load_xml(string("<a xmlns='u' xmlns:p='v'><b p:k='1'>x</b><p:b>y</p:b></a>"), DOM, [dialect(xmlns)]).

case(X, (d(D),xpath(D,//'*',element(X,_,_))),
    [r,b,c,b,b,b,b]).
case(X, (d(D),xpath(D,//b(text),X)),
    ['1','3e1',' 2 ',xi,i]).
case(X, (d(D),xpath(D,//b(index(I),text),T),X=I-T),
    [1-'1',2-'3e1',1-' 2 ',2-xi,1-i]).
case(X, (d(D),xpath(D,//'*'(index(I)),element(N,_,_)),X=I-N),
    [1-r,1-b,2-c,3-b,1-b,2-b,1-b]).
case(X, (d(D),xpath(D,//b(last,text),X)),
    ['3e1',xi,i]).
case(X, (d(D),xpath(D,//b(last-1,text),X)),
    ['1',' 2 ']).
case(X, (d(D),xpath(D,//b(1+1,text),X)),
    []).
case(X, (d(D),xpath(D,//b(index(1+1),text),X)),
    ['3e1',xi]).
case(X, (d(D),xpath(D,/self,element(X,_,_))),
    []).
case(X, (d([D]),xpath(D,/r/b(text),X)),
    ['1','3e1']).
case(X, (d([D]),xpath(D,/'*',element(X,_,_))),
    [r]).
case(X, (d([D]),xpath(D,/b,element(X,_,_))),
    []).
case(X, (d([D]),xpath(D,//r,element(X,_,_))),
    [r]).
case(X, (d([D]),xpath(D,//r(1),element(X,_,_))),
    [r]).
case(X, (d([D]),xpath(D,/r(1),element(X,_,_))),
    [r]).
case(X, (d([D]),xpath(D,/self(index(X)),_)),
    [1]).
case(X, (d([D]),xpath(D,r,element(X,_,_))),
    []).
case(X, (d([D]),xpath(D,self,element(X,_,_))),
    []).
case(X, (d([D]),xpath(D,//self,element(X,_,_))),
    []).
case(X, (d(D),xpath(D,//b//b(text),X)),
    ['1','3e1',' 2 ',xi,i,i]).
case(X, (d(D),xpath(D,//c//c(text),X)),
    [' 2 xi']).
case(X, (d(D),xpath(D,//c/b(text),X)),
    [' 2 ',xi]).
case(X, (d(D),xpath(D,//c/self(text),X)),
    []).
case(X, (d(D),xpath(D,//(c/b(text)),X)),
    []).
case(X, (d(D),xpath(D,//b(number),X)),
    [1,30.0,2]).
case(X, (d(D),xpath(D,//b(content),X)),
    [['1'],['3e1'],[' 2 '],[x,element(b,[],[i])],[i]]).
case(X, (d(D),xpath(D,//b(text(string)),X)),
    ["1","3e1"," 2 ","xi","i"]).
case(X, (d(D),xpath(D,//r(normalize_space),X)),
    ['1 2 xi3e1']).
case(X, (d(D),xpath(D,//b(@k),X)),
    ['Ab']).
case(X, (d(D),xpath(D,//b(@k(number)),X)),
    throws(syntax_error(xsd_number))).
case(X, (d(D),xpath(D,//b(@n(integer)),X)),
    [3]).
case(X, (d(D),xpath(D,//b(@n(float)),X)),
    [2.5]).
case(X, (d(D),xpath(D,//b(@k(string,upper)),X)),
    ["AB"]).
case(X, (d(D),xpath(D,//b(@k(lower)=ab,text),X)),
    ['1']).
case(X, (d(D),xpath(D,//b(@k=lower_case(ab),text),X)),
    ['1']).
case(X, (d(D),xpath(D,//b(@k=upper_case('AB'),text),X)),
    ['1']).
case(X, (d(D),xpath(D,//b(@k=lower_case('AB'),text),X)),
    []).
case(X, (d(D),xpath(D,//b(@k=X),_)),
    ['Ab']).
case(X, (d(D),xpath(D,//b(@K),V),X=K-V),
    [k-'Ab',n-'2.5']).
case(X, (d(D),xpath(D,//b(text=X),_)),
    ['1','3e1',' 2 ',xi,i]).
case(X, (d(D),xpath(D,//b(contains(@k,b),text),X)),
    ['1']).
case(X, (d(D),xpath(D,//b(contains(abc,text)),X)),
    []).
case(X, (d(D),xpath(D,//b(@k,contains(self,b)),X)),
    ['Ab']).
case(X, (d(D),xpath(D,//'*'(b),element(X,_,_))),
    [r,r,c,c,b]).
case(X, (d(D),xpath(D,//'*'(c/b),element(X,_,_))),
    [r,r]).
case(X, (d(D),xpath(D,//'*'(//b(@n)),element(X,_,_))),
    [r,c,b]).
case(X, (d(D),xpath(D,//r(b(@k)),element(X,_,_))),
    [r]).
case(X, (d(D),xpath(D,//b(@k=_,2),X)),
    []).
case(X, (d(D),xpath(D,//b(foo=1),X)),
    []).
case(X, (d(D),xpath(D,//b(a=a),element(X,_,_))),
    [b,b,b,b,b]).
case(X, (d(D),xpath(D,//b(X),_)),
    throws(instantiation_error)).
case(X, (d(D),xpath(D,X,_)),
    throws(instantiation_error)).
case(X, (d(D),xpath(D,//X,_)),
    throws(instantiation_error)).
case(X, (d(D),xpath(D,//b(text(foo)),X)),
    throws(type_error(oneof([atom,string]),foo))).
case(X, (d(D),xpath(D,//b(index(foo)),X)),
    throws(type_error(evaluable,foo/0))).
case(X, (d(D),xpath(D,//b(index(last-1),text),X)),
    ['1',' 2 ']).
case(X, (n(D),xpath(D,//b,X)),
    []).
case(X, (n(D),xpath(D,//(u:b(text)),X)),
    [x]).
case(X, (n(D),xpath(D,//(_:b(index(X))),_)),
    [1,2]).
case(X, (n(D),xpath(D,//(u:'*'),element(X,_,_))),
    [u:a,u:b]).
case(X, (n(D),xpath(D,//'*',element(X,_,_))),
    [u:a,u:b,v:b]).
case(X, (n(D),xpath(D,//(_:b(@k)),X)),
    []).
case(X, (n([D]),xpath(D,/(u:a)/(v:b(text)),X)),
    [y]).
case(X, (xpath(element(a,[k="Ab"],[]),/self(@k(lower)),X)),
    ["ab"]).
case(X, (xpath(foo,//a,X)),
    []).
case(X, (xpath([element(a,[],[x]),element(a,[],[y])],//a(2),X)),
    [element(a,[],[y])]).
case(X, (d([D]),xpath(D,b(text),X)),
    ['1','3e1']).
case(X, (d(D),xpath(D,b(text),X)),
    []).
case(X, (d(D),xpath(D,c/b(text),X)),
    []).
case(X, (d(D),xpath(D,b(index(X)),_)),
    []).
case(X, (xpath([element(a,[],[element(b,[],[x]),element(b,[],[y])]),t,element(c,[],[element(b,[],[z])])],b(index(I),text),T),X=I-T),
    []).
case(X, (d([D]),xpath(D,//(c)/(/self(text)),X)),
    [' 2 xi']).
case(X, (d([D]),xpath(D,/self/b(text),X)),
    ['1','3e1']).
case(X, (d([D]),xpath(D,/r(text),X)),
    ['1 2 xi3e1']).
case(X, (d([D]),xpath(D,//c(content,text),X)),
    [' 2 xi']).
case(X, (d([D]),xpath(D,//b(contains(text,'2')),X)),
    [element(b,[n='2.5'],[' 2 '])]).
case(X, (d([D]),xpath(D,//b(number=2),X)),
    [element(b,[n='2.5'],[' 2 '])]).
case(X, (d([D]),xpath(D,//b(normalize_space='2'),X)),
    [element(b,[n='2.5'],[' 2 '])]).
case(X, (xpath(element(a,[],["s",t]),/a(text),X)),
    [st]).
case(X, (xpath(element(a,[k='Ab'],[]),/a(@k(lower)),X)),
    [ab]).
case(X, (xpath(element(a,[k='Ab',k=c],[]),/a(@k),X)),
    ['Ab']).
case(X, (xpath(element(a,[k='Ab',j=c],[]),/a(@_),X)),
    ['Ab',c]).
case(X, (xpath(element(a,['u:k'='Ab'],[]),/a(@'u:k'),X)),
    ['Ab']).
case(X, (xpath(element(u:a,[],[]),/(X:a),_)),
    [u]).
case(X, (xpath(element(r,[],[element(u:a,[],[]),element(a,[],[])]),_:'*',X)),
    [element(u:a,[],[])]).
case(X, (xpath(element(r,[],[element(u:a,[],[]),element(a,[],[])]),//(_:a),X)),
    [element(u:a,[],[])]).
