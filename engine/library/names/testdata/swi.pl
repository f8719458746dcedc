% The expected results are those of SWI-Prolog 9.0.4.

case(X, (member(A-B,[''-'',a-'',abc-abc,"Abc"-`abd`,12345-12346]),member(O,[[],[zero_to_one(true)]]),isub(A,B,X,O)),
    [1.0,1.0,0.0,0.0,1.0,1.0,-1.0,0.0,0.826236559139785,0.9131182795698924]).
case(X, (isub(abcd,abce,true,X)),
    [0.8721774193548387]).
case(X, (member(T,['Hello, World! it\'s 3.14 or -5 +6 1e3 1.5e-3 a1 1a 1. .5 a_b a-1 12ab 1.5x 1,000 1e 1e+ --2','é中文 x€y\u00a0z','',"12345678901234567890123 007 0x1F",'3-4 1.2.3 1E5 2e5x -a -1a']),tokenize_atom(T,X)),
    [['Hello',',','World',!,it,'\'',s,3.14,or,-5,+,6,1000.0,0.0015,a1,1,a,1,'.','.',5,a,'_',b,a,-1,12,ab,1.5,x,1,',',0,1,e,1,e,+,-,-2],[é中文,x,€,y,'\xA0\',z],[],[12345678901234567890123,7,0,x1F],[3,-4,1.2,'.',3,100000.0,200000.0,x,-,a,-1,a]]).
case(X, (atom_to_stem_list('The Running dogs, é Cafés 12 3.5 -1 isn\'t!',X)),
    [[the,run,dog,e,cafe,12,3.5,-1,isn,t]]).
case(X, (member(O,[[],[compose],[decompose],[compat],[compat,compose],[casefold],[casefold,compose],[stripmark,compose],[stripmark],[compose,decompose],[lump],[ignore],[stable,compose],[foo],[compose(true)],[casefold,decompose]]),catch((unicode_map('Åﬁßİ–’ e\u0301\u00ad²ς',A,O)->atom_codes(A,X);X=no),error(X,_),true)),
    [[197,64257,223,304,8211,8217,32,101,769,173,178,962],[197,64257,223,304,8211,8217,32,233,173,178,962],[65,778,64257,223,73,775,8211,8217,32,101,769,173,178,962],[197,64257,223,304,8211,8217,32,101,769,173,178,962],[197,102,105,223,304,8211,8217,32,233,173,50,962],[229,102,105,115,115,105,775,8211,8217,32,101,769,173,178,963],[229,102,105,115,115,105,775,8211,8217,32,233,173,178,963],[65,64257,223,73,8211,8217,32,101,173,178,962],domain_error(unicode_map_options,[stripmark]),domain_error(unicode_map_options,[compose,decompose]),[197,64257,223,304,45,39,32,101,769,173,178,962],[197,64257,223,304,8211,8217,32,101,769,178,962],[197,64257,223,304,8211,8217,32,233,173,178,962],domain_error(unicode_mapping,foo),type_error(atom,compose(true)),[97,778,102,105,115,115,105,775,8211,8217,32,101,769,173,178,963]]).
case(X, (member(O,[[stripcc],[nlf2ls],[nlf2ps],[nlf2lf],[nlf2lf,stripcc],[nlf2lf,lump],[nlf2ls,nlf2ps],[lump]]),unicode_map('a\r\nb\rc\n\x85\\t\v\f\x1\\x7f\\x2028\\x2029\',A,O),atom_codes(A,X)),
    [[97,32,98,32,99,32,32,32,32,32,8232,8233],[97,8232,98,8232,99,8232,8232,9,11,12,1,127,8232,8233],[97,8233,98,8233,99,8233,8233,9,11,12,1,127,8232,8233],[97,10,98,10,99,10,10,9,11,12,1,127,8232,8233],[97,10,98,10,99,10,10,32,10,10,8232,8233],[97,10,98,10,99,10,10,9,11,12,1,127,10,10],[97,10,98,10,99,10,10,9,11,12,1,127,8232,8233],[97,13,10,98,13,99,10,133,9,11,12,1,127,8232,8233]]).
case(X, (unicode_map('ae\u0301',A,[charbound]),atom_codes(A,X)),
    [[255,97,255,101,769]]).
case(X, (unicode_map('a\x378\',X,[rejectna])),
    throws(domain_error(unicode_string,'a\x378\'))).
case(X, (unicode_nfc("abc",X)),
    [abc]).
case(X, (unicode_nfc(12,X)),
    throws(type_error(text,12))).
case(X, (unicode_property(a,category(X))),
    ['Ll']).
case(X, (member(X,['L','Ll',l]),unicode_property(0'a,category(X))),
    ['L','Ll']).
case(X, (unicode_property(0'a,foo(X))),
    throws(domain_error(unicode_property,foo(_)))).
case(X, (findall(A,snowball_current_algorithm(A),X)),
    [[danish,dutch,english,finnish,french,german,hungarian,italian,norwegian,porter,portuguese,romanian,russian,spanish,swedish,turkish]]).
case(X, (member(A,[english,en,eng,porter,fr,fre,fra,ger,deu,dut,foo]),catch(snowball(A,"generously",X),error(X,_),true)),
    [generous,generous,generous,gener,generously,generously,generously,generously,generously,generously,domain_error(snowball_algorithm,foo)]).
case(X, (findall(A,(between(160,255,K),char_code(C,K),unaccent_atom(C,U),U\==C,atom_concat(C,U,A)),As),atomic_list_concat(As,' ',X)),
    ['ÀA ÁA ÂA ÃA ÄA ÅA ÆAE ÇC ÈE ÉE ÊE ËE ÌI ÍI ÎI ÏI ÐD ÑN ÒO ÓO ÔO ÕO ÖO ÙU ÚU ÛU ÜU ÝY ßss àa áa âa ãa äa åa æae çc èe ée êe ëe ìi íi îi ïi ðd ñn òo óo ôo õo öo ùu úu ûu üu ýy ÿy']).
case(X, (member(A-B,[a-a,ab-ab,abcd-abcdxx,'._'-' ']),isub(A,B,X,[normalize(true)])),
    [-0.9,-0.8,0.88,1.0]).
case(X, (member(T,['a-b x-1.5 1.5e 1e5x 1e999 2.5.','½ ² ٣ a²']),catch(tokenize_atom(T,X),error(X,_),true)),
    [[a,-,b,x,-1.5,1.5,e,100000.0,x,'1e999',2.5,'.'],[½,²,'٣',a,²]]).
case(X, (atom_to_stem_list('ÉCOLES Straße 1a _x',X)),
    [[ecol,strass,1,a,x]]).
case(X, (porter_stem('Straße',X)),
    [strass]).
case(X, (isub('abaaab','ca_  ca',X,[normalize(false),zero_to_one(false),substring_threshold(3)])),
    [-1.0]).
case(X, (isub('abC  Caa . aa','a',X,[normalize(false),zero_to_one(true),substring_threshold(2)])),
    [0.04999999999999999]).
case(X, (isub('.CCaa.a.a.aa.a','a_ a',X,[normalize(true),zero_to_one(true),substring_threshold(3)])),
    [0.0]).
case(X, (isub('a  ba.Caa.b  C','ccbac a_ ',X,[normalize(true),zero_to_one(true),substring_threshold(3)])),
    [0.6895604395604396]).
case(X, (isub('aaaaa','_b_cccbaac',X,[normalize(true),zero_to_one(false),substring_threshold(2)])),
    [-1.0]).
case(X, (isub('bbb.aa',' ',X,[normalize(false),zero_to_one(true),substring_threshold(3)])),
    [0.0]).
case(X, (isub(' .bC a.ab.aa.','aa_b',X,[normalize(true),zero_to_one(false),substring_threshold(0)])),
    [0.6]).
case(X, (isub('C.abaaab','a',X,[normalize(true),zero_to_one(false),substring_threshold(2)])),
    [-1.0]).
case(X, (isub('','accaacabaa',X,[normalize(false),zero_to_one(true),substring_threshold(3)])),
    [0.0]).
case(X, (isub('. a','',X,[normalize(true),zero_to_one(false),substring_threshold(0)])),
    [0.0]).
case(X, (isub('.a.CC  ','b aca aacb  ',X,[normalize(true),zero_to_one(true),substring_threshold(0)])),
    [0.7727272727272727]).
case(X, (isub('CC. ',' _a_',X,[normalize(true),zero_to_one(true),substring_threshold(2)])),
    [0.0]).
case(X, (unicode_map('x',A,[]),atom_codes(A,X)),
    [[120]]).
case(X, (unicode_map('x\u0323Ａ',A,[nlf2ps,lump,casefold]),atom_codes(A,X)),
    [[120,803,65345]]).
case(X, (unicode_map('xςΣİ\r',A,[compat,nlf2ls,compose]),atom_codes(A,X)),
    [[120,962,931,304,8232]]).
case(X, (unicode_map('xᾳ\u200bẛ\r한',A,[compose]),atom_codes(A,X)),
    [[120,8115,8203,7835,13,54620]]).
case(X, (unicode_map('x\u200b',A,[]),atom_codes(A,X)),
    [[120,8203]]).
case(X, (unicode_map('x²\u00a0',A,[]),atom_codes(A,X)),
    [[120,178,160]]).
case(X, (unicode_map('x',A,[lump,stripcc,nlf2ls,compose]),atom_codes(A,X)),
    [[120]]).
case(X, (unicode_map('x',A,[nlf2ls,stripmark,ignore]),atom_codes(A,X)),
    throws(domain_error(unicode_map_options,[nlf2ls,stripmark,ignore]))).
case(X, (unicode_map('x',A,[decompose]),atom_codes(A,X)),
    [[120]]).
case(X, (unicode_map('xİ\u200b',A,[stripcc,stripmark,compat]),atom_codes(A,X)),
    throws(domain_error(unicode_map_options,[stripcc,stripmark,compat]))).
case(X, (unicode_map('x–\u00adA',A,[stripmark,lump,compat,compose]),atom_codes(A,X)),
    [[120,45,173,65]]).
case(X, (unicode_map('x\u0301한ẛéﬁ',A,[compose]),atom_codes(A,X)),
    [[120,769,54620,7835,233,64257]]).
case(X, (unicode_map('x\u0301A',A,[lump,casefold,decompose]),atom_codes(A,X)),
    [[120,769,97]]).
case(X, (unicode_map('x\t한\u0301\u00a0①',A,[ignore]),atom_codes(A,X)),
    [[120,9,54620,769,160,9312]]).
case(X, (unicode_map('x①A\n①',A,[lump,stripmark,nlf2ls]),atom_codes(A,X)),
    throws(domain_error(unicode_map_options,[lump,stripmark,nlf2ls]))).
case(X, (tokenize_atom('+-é-1,',X)),
    [[+,-,é,-1,',']]).
case(X, (tokenize_atom(' E',X)),
    [['E']]).
case(X, (tokenize_atom(' éEa',X)),
    [[éEa]]).
case(X, (tokenize_atom('',X)),
    [[]]).
case(X, (tokenize_atom('-e- ',X)),
    [[-,e,-]]).
case(X, (tokenize_atom('2+-+-,',X)),
    [[2,+,-,+,-,',']]).
case(X, (tokenize_atom(',.',X)),
    [[',','.']]).
case(X, (tokenize_atom('- ',X)),
    [[-]]).
case(X, (tokenize_atom('ééEa-',X)),
    [[ééEa,-]]).
case(X, (tokenize_atom('-2a1e2.a',X)),
    [[-2,a1e2,'.',a]]).
case(X, (tokenize_atom('é21 ',X)),
    [[é21]]).
case(X, (tokenize_atom('2b-bbeée',X)),
    [[2,b,-,bbeée]]).
case(X, (isub("Acme Corp","ACME Corporation",X,[normalize(true)])),
    [0.817391304347826]).
case(X, (member(W,[caresses,'Running',"ponies",relational,as,'',123,generalization,agreed,sky,analogies,possibly]),porter_stem(W,X)),
    [caress,run,poni,relat,as,'','123',gener,agre,sky,analog,possibl]).
case(X, (member(L-W,[german-häuser,french-éléphants,russian-книгами,es-niños]),snowball(L,W,X)),
    [haus,éleph,книг,niñ]).
case(X, (member(C,[0'a,0'Å,0x301,0xad,0x5d0]),member(X,[category(_),combining_class(_),bidi_class(_),uppercase_mapping(_),lowercase_mapping(_),ignorable(_),control_boundary(_),extend(_)]),unicode_property(C,X)),
    [category('Ll'),combining_class(0),bidi_class(l),uppercase_mapping(65),ignorable(false),control_boundary(false),extend(false),category('Lu'),combining_class(0),bidi_class(l),lowercase_mapping(229),ignorable(false),control_boundary(false),extend(false),category('Mn'),combining_class(230),bidi_class(nsm),ignorable(false),control_boundary(false),extend(true),category('Cf'),combining_class(0),bidi_class(bn),ignorable(true),control_boundary(true),extend(false),category('Lo'),combining_class(0),bidi_class(r),ignorable(false),control_boundary(false),extend(false)]).
