% The expected results are those of SWI-Prolog 9.0.4.

case([C,X], (member(C,[query_value,path]),uri_encoded(C,X,'a+b%20%C3%A9%zz%e9')),
     [[query_value,'a b é%zzé'],[path,'a+b é%zzé']]).
case(X, www_form_encode("a b!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~é\n",X),
     ['a%20b%21%22%23%24%25%26%27%28%29%2a%2b%2c-.%2f%3a%3b%3c%3d%3e%3f%40%5b%5c%5d%5e_%60%7b%7c%7d~%c3%a9%0D%0A']).
case(X, www_form_encode(X,'a+b%20%C3%A9'), ['a b é']).
case(X, uri_components('http://u@a.b:80/c?d=e#f',X), [uri_components(http,'u@a.b:80','/c','d=e',f)]).
case(X, uri_components("a/b",X), [uri_components(_,_,'a/b',_,_)]).
case(X, uri_query_components(X,[a=1,b-"x y",c(&)]), ['a=1&b=x%20y&c=%26']).
case(X, uri_query_components('a=1&b=x+y;c=%26',X), [[a='1',b='x y',c= &]]).
case(X, uri_authority_components('u:p@a.b:80',X), [uri_authority(u,p,'a.b',80)]).
case(X, uri_components(X,uri_components(https,'a.b','/c',_,top)), ['https://a.b/c#top']).
case(X, uri_authority_components(X,uri_authority(_,_,host,80)), ['host:80']).
case(X, (U='http://a',uri_normalized(U,A),uri_normalized_iri(U,B),iri_normalized(U,C),X=n(A,B,C)),
    [n('http://a','http://a','http://a')]).
case(X, (U='http://a/b//../c/..',uri_normalized(U,A),uri_normalized_iri(U,B),iri_normalized(U,C),X=n(A,B,C)),
    [n('http://a/b/','http://a/b/','http://a/b/')]).
case(X, (U='a/../../b',uri_normalized(U,A),uri_normalized_iri(U,B),iri_normalized(U,C),X=n(A,B,C)),
    [n('/b','/b','/b')]).
case(X, (U='mailto:A@B',uri_normalized(U,A),uri_normalized_iri(U,B),iri_normalized(U,C),X=n(A,B,C)),
    [n('mailto:A@B','mailto:A@B','mailto:A@B')]).
case(X, (U='http://a/%zz%e9%C3%A9%',uri_normalized(U,A),uri_normalized_iri(U,B),iri_normalized(U,C),X=n(A,B,C)),
    [n('http://a/%25zz%C3%A9%C3%A9%25','http://a/%zzéé%','http://a/%zz%e9%C3%A9%')]).
case(X, (U='http://a/a:b;c=d+e[f]?x=[1]&y=/:;?#:/?[',uri_normalized(U,A),uri_normalized_iri(U,B),iri_normalized(U,C),X=n(A,B,C)),
    [n('http://a/a%3Ab;c=d+e%5Bf%5D?x=%5B1%5D&y=/%3A;?#%3A/?%5B','http://a/a%3Ab;c=d+e%5Bf%5D?x=%5B1%5D&y=/%3A;?#%3A/?%5B','http://a/a%3Ab;c=d+e%5Bf%5D?x=%5B1%5D&y=/%3A;?#%3A/?%5B')]).
case(X, (U='http://é.org/',uri_normalized(U,A),uri_normalized_iri(U,B),iri_normalized(U,C),X=n(A,B,C)),
    [n('http://%C3%A9.org/','http://é.org/','http://é.org/')]).
case(X, (U='http://a?',uri_normalized(U,A),uri_normalized_iri(U,B),iri_normalized(U,C),X=n(A,B,C)),
    [n('http://a?','http://a?','http://a?')]).
case(X, (U='HTTP://A/../%e9',uri_iri(U,X)),
    ['http://a/é']).
case(X, (U='HTTP://A/../a:b',uri_iri(X,U)),
    ['http://a/a%3Ab']).
case(X, (U='',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http://a/b/c/d;p?q']).
case(X, (U='#f',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http://a/b/c/d;p?q#f']).
case(X, (U='?q',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http://a/b/c/d;p?q']).
case(X, (U='//h',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http://h']).
case(X, (U='g:h',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['g:h']).
case(X, (U='http:g',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http:g']).
case(X, (U='../../../g',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http://a/g']).
case(X, (U='./',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http://a/b/c/']).
case(X, (U='.',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http://a/b/c/']).
case(X, (U='a b',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http://a/b/c/a b']).
case(X, (U='/./g/..',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http://a/']).
case(X, (U='G/%7e',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http://a/b/c/G/%7e']).
case(X, (U='http://x/a/../b',uri_resolve(U,'http://a/b/c/d;p?q#z',X)),
    ['http://x/b']).
case(X, (uri_resolve("a","http://b/",X)),
    ['http://b/a']).
case(X, (member(X,['http://a','c:/x','ab:','1a:b','a b:c','a+b:c','/a:b',':a','a1:b','é1:a']),uri_is_global(X)),
    ['http://a','ab:','1a:b','a+b:c','a1:b']).
case(X, (U='',uri_components(U,X)),
    [uri_components(_,_,'',_,_)]).
case(X, (U=':a',uri_components(U,X)),
    [uri_components(_,_,':a',_,_)]).
case(X, (U='a:',uri_components(U,X)),
    [uri_components(a,_,'',_,_)]).
case(X, (U='//',uri_components(U,X)),
    [uri_components(_,'','',_,_)]).
case(X, (U='a?#',uri_components(U,X)),
    [uri_components(_,_,a,'','')]).
case(X, (U='1 :b',uri_components(U,X)),
    [uri_components('1 ',_,b,_,_)]).
case(X, (U='a/b:c',uri_components(U,X)),
    [uri_components(_,_,'a/b:c',_,_)]).
case(X, (U='http:///a',uri_components(U,X)),
    [uri_components(http,'','/a',_,_)]).
case(X, (U='urn:a:b',uri_components(U,X)),
    [uri_components(urn,_,'a:b',_,_)]).
case(X, (A='u@h',uri_authority_components(A,X)),
    [uri_authority(u,_,h,_)]).
case(X, (A='h:x',uri_authority_components(A,X)),
    [uri_authority(_,_,h,x)]).
case(X, (A='u:p:q@h:080',uri_authority_components(A,X)),
    [uri_authority(u,'p:q',h,80)]).
case(X, (A='',uri_authority_components(A,X)),
    [uri_authority(_,_,'',_)]).
case(X, (A=':80',uri_authority_components(A,X)),
    [uri_authority(_,_,'',80)]).
case(X, (A='h:0x10',uri_authority_components(A,X)),
    [uri_authority(_,_,h,'0x10')]).
case(X, (A='h:1.5',uri_authority_components(A,X)),
    [uri_authority(_,_,h,'1.5')]).
case(X, (A='u:@h',uri_authority_components(A,X)),
    [uri_authority(u,'',h,_)]).
case(X, (A='h:1:2',uri_authority_components(A,X)),
    [uri_authority(_,_,h,'1:2')]).
case(X, (uri_authority_data(F,uri_authority(u,p,h,1),V),X=F-V),
    [user-u,password-p,host-h,port-1]).
case(X, (uri_data(F,uri_components(a,b,c,d,e),z,N),X=F-N),
    [scheme-uri_components(z,b,c,d,e),authority-uri_components(a,z,c,d,e),path-uri_components(a,b,z,d,e),search-uri_components(a,b,c,z,e),fragment-uri_components(a,b,c,d,z)]).
case(X, (Q='a',uri_query_components(Q,X)),
    throws(syntax_error(illegal_uri_query))).
case(X, (Q='a=1&',uri_query_components(Q,X)),
    [[a='1']]).
case(X, (Q='=',uri_query_components(Q,X)),
    [[''='']]).
case(X, (Q='a=b=c',uri_query_components(Q,X)),
    [[a='b=c']]).
case(X, (Q='a=1&b',uri_query_components(Q,X)),
    throws(syntax_error(illegal_uri_query))).
case(X, (uri_query_components(X,['a b'='c:d/e?f;g=h',k=1.5])),
    ['a%20b=c%3Ad/e?f%3Bg%3Dh&k=1.5']).
case(X, (uri_query_components(X,[a=[1,2]])),
    throws(type_error(atomic,[1,2]))).
case(X, (uri_query_components(X,[])),
    ['']).
case(X, (numlist(32,126,L),atom_codes(A,L),member(C,[query_value,fragment,path,segment]),uri_encoded(C,A,X)),
    ['%20!%22%23$%25%26\'()*%2B,-./0123456789%3A%3B%3C%3D%3E?@ABCDEFGHIJKLMNOPQRSTUVWXYZ%5B%5C%5D%5E_%60abcdefghijklmnopqrstuvwxyz%7B%7C%7D~','%20!%22%23$%25&\'()*+,-./0123456789:;%3C=%3E?@ABCDEFGHIJKLMNOPQRSTUVWXYZ%5B%5C%5D%5E_%60abcdefghijklmnopqrstuvwxyz%7B%7C%7D~','%20!%22%23$%25&\'()*+,-./0123456789%3A;%3C=%3E%3F@ABCDEFGHIJKLMNOPQRSTUVWXYZ%5B%5C%5D%5E_%60abcdefghijklmnopqrstuvwxyz%7B%7C%7D~','%20!%22%23$%25&\'()*+,-.%2F0123456789%3A;%3C=%3E%3F@ABCDEFGHIJKLMNOPQRSTUVWXYZ%5B%5C%5D%5E_%60abcdefghijklmnopqrstuvwxyz%7B%7C%7D~']).
case(X, (U='file:///a%20b',(uri_file_name(U,X)->true;X=no)),
    ['/a b']).
case(X, (U='file://localhost/a',(uri_file_name(U,X)->true;X=no)),
    ['/a']).
case(X, (U='file:/a',(uri_file_name(U,X)->true;X=no)),
    ['/a']).
case(X, (U='file://h/a',(uri_file_name(U,X)->true;X=no)),
    [no]).
case(X, (U='http://a/b',(uri_file_name(U,X)->true;X=no)),
    [no]).
case(X, (U='file:a',(uri_file_name(U,X)->true;X=no)),
    [a]).
case(X, (U='FILE:///a?x#y',(uri_file_name(U,X)->true;X=no)),
    [no]).
case(X, (U='http://www.xyz.org/hello?msg=Hello+World%21#x',parse_url(U,X)),
    [[protocol(http),host('www.xyz.org'),path('/hello'),search([msg='Hello World!']),fragment(x)]]).
case(X, (U='HTTPS://u:p@Ex.org:8080',parse_url(U,X)),
    [[protocol(https),user('u:p'),host('Ex.org'),port(8080),path(/)]]).
case(X, (U='www.a.org/b',parse_url(U,X)),
    [[protocol(http),host('www.a.org'),path('/b')]]).
case(X, (U='a.org:80/b',parse_url(U,X)),
    [[protocol('a.org'),path('80/b')]]).
case(X, (U='/a/b?c',parse_url(U,X)),
    []).
case(X, (U='mailto:a@b.c',parse_url(U,X)),
    [[protocol(mailto),path('a@b.c')]]).
case(X, (U='file:///a/b',parse_url(U,X)),
    [[protocol(file),path('/a/b')]]).
case(X, (U='http://a/b?c',parse_url(U,X)),
    [[protocol(http),host(a),path('/b'),search([c])]]).
case(X, (U='http://a/b?c=1&d;e=',parse_url(U,X)),
    [[protocol(http),host(a),path('/b'),search([c='1',d,e=''])]]).
case(X, (U='http://a?',parse_url(U,X)),
    [[protocol(http),host(a),path(/),search([''])]]).
case(X, (U='http://a/b c',parse_url(U,X)),
    []).
case(X, (U='http://a/é',parse_url(U,X)),
    []).
case(X, (U='urn:a:b',parse_url(U,X)),
    [[protocol(urn),path('a:b')]]).
case(X, (U='http://a/b/../c#%20x',parse_url(U,X)),
    [[protocol(http),host(a),path('/b/../c'),fragment(' x')]]).
case(X, (U='http://1.2.3.4/',parse_url(U,X)),
    [[protocol(http),host('1.2.3.4'),path(/)]]).
case(X, (U='http://a:/',parse_url(U,X)),
    []).
case(X, (U='url:http://a/',parse_url(U,X)),
    [[protocol(url),path('http://a/')]]).
case(X, (U='news:a/b?c=d',parse_url(U,X)),
    [[protocol(news),path('a/b'),search([c=d])]]).
case(X, (U='http://a/b?c=d=e/f?g:h',parse_url(U,X)),
    [[protocol(http),host(a),path('/b'),search([c='d=e/f?g:h'])]]).
case(X, (U='http://a/?q=a b',parse_url(U,X)),
    []).
case(X, (U='a',parse_url(U,X)),
    [[protocol(http),host(a),path(/)]]).
case(X, (U='?a=b',parse_url(U,X)),
    []).
case(X, (U='#f',parse_url(U,X)),
    []).
case(X, (U='http://a_b.c/[x]|',parse_url(U,X)),
    []).
case(X, (U='../a',parse_url(U,X)),
    [[protocol(http),host(..),path('/a')]]).
case(X, (U='http://a/%zz',parse_url(U,X)),
    []).
case(X, (U='../x?a=b#f',parse_url(U,'http://h:81/a/b/c?q=1#r',X)),
    [[protocol(http),host(h),port(81),path('/a/x'),search([a=b]),fragment(f)]]).
case(X, (U='/y',parse_url(U,'http://h:81/a/b/c?q=1#r',X)),
    [[protocol(http),host(h),port(81),path('/y')]]).
case(X, (U='https://z',parse_url(U,'http://h:81/a/b/c?q=1#r',X)),
    [[protocol(https),host(z),path(/)]]).
case(X, (U='../x?a=b#f',global_url(U,'http://h:81/a/b/c?q=1#r',X)),
    ['http://h:81/a/x?a=b#f']).
case(X, (U='/y',global_url(U,'http://h:81/a/b/c?q=1#r',X)),
    ['http://h:81/y']).
case(X, (U='//o/p',global_url(U,'http://h:81/a/b/c?q=1#r',X)),
    ['http://o/p']).
case(X, (U='https://z',global_url(U,'http://h:81/a/b/c?q=1#r',X)),
    ['https://z']).
case(X, (U='mailto:a@b',global_url(U,'http://h:81/a/b/c?q=1#r',X)),
    ['mailto:a@b']).
case(X, (parse_url(X,'http://h/a/b',[path(c)])),
    ['http://h/a/c']).
case(X, (member(X,['http://a','mailto:a','c:/a','a/b','ab:','HTTP://a','1a:b','a+b:c',"http://s"]),is_absolute_url(X)),
    ['http://a','mailto:a','ab:','HTTP://a','a+b:c',"http://s"]).
case(X, (http_location(X,'/a%20b?c=d#e')),
    [[path('/a b'),search([c=d]),fragment(e)]]).
case(X, (http_location([path('/a b'),search([c=d]),fragment(e)],X)),
    ['/a%20b?c=d']).
case(X, (member(S,['a=b+c&d=%26;e','',"a=1"]),parse_url_search(S,X)),
    [[a='b c',d= &,e],[''],[a='1']]).
case(X, (parse_url_search(C,[a='b c',d=1]),(is_list(C)->atom_codes(A,C),X=codes(A);X=C)),
    [codes('a=b%20c&d=1')]).
case(X, (url_iri('http://a/%C3%A9%20%2F+?a=%26',X)),
    ['http://a/é /+?a=&']).
case(X, (url_iri(X,'http://a/é /+?a=&%#')),
    ['http://a/%c3%a9%20/%2b?a=&%25#']).
case(X, (file_name_to_url('/a b',X)),
    ['file:///a b']).
case(X, (file_name_to_url(X,'file:///a%20b')),
    ['/a%20b']).
case(X, (set_url_encoding(X,utf8)),
    [utf8]).
case(X, (uri_file_name(X,'/a b/é#?.txt')),
    ['file:///a%20b/%C3%A9%23%3F.txt']).
