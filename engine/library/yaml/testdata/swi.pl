% The expected results are those of SWI-Prolog 9.0.4.

y(Text, Value) :- open_string(Text, Stream), yaml_read(Stream, Value).
yw(Value, Options, Text) :- with_output_to(string(Text), yaml_write(current_output, Value, Options)).

case(X, (y("a: 1\na: 2",X)),
    throws(duplicate_key(a))).
case(X, (y("!!int x",X)),
    [tag('tag:yaml.org,2002:int',"x")]).
case(X, (y("!!null ''",X)),
    [tag('tag:yaml.org,2002:null',"")]).
case(X, (y("!!bool yes",X)),
    [tag('tag:yaml.org,2002:bool',"yes")]).
case(X, (y("---\n",X)),
    [""]).
case(X, (y("hello",X)),
    ["hello"]).
case(X, (y("a: [1",X)),
    throws(yaml_error(4,"did not find expected ',' or ']'"))).
case(X, (y("a: b: c",X)),
    throws(yaml_error(3,"mapping values are not allowed in this context"))).
case(X, (y("{}",X)),
    [yaml{}]).
case(X, (yaml_read(string("a: 1"),X)),
    [yaml{a:1}]).
case(X, (yw(hello,[],X)),
    ["hello\n"]).
case(X, (yw(1,[],X)),
    ["1\n"]).
case(X, (yw([],[],X)),
    ["[]\n"]).
case(X, (yw("a b",[],X)),
    ["a b\n"]).
case(X, (yw(_{a:"é😀"},[unicode(false)],X)),
    ["a: \"\\xE9\\U0001F600\"\n"]).
case(X, (yw(_{a:"é😀"},[implicit(false)],X)),
    ["---\na: \"é\\U0001F600\"\n...\n"]).
case(X, (A=[1,2],yw(_{a:A,b:A},[factorize(true)],X)),
    ["a: &a1\n- 1\n- 2\nb: *a1\n"]).
case(X, (yw(f(x),[],X)),
    throws(type_error(yaml_scalar,f(x)))).
case(X, (yw([_],[],X)),
    throws(instantiation_error)).
case(X, (I is inf,N is nan,yw([I,N],[],X)),
    ["- .inf\n- .nan\n"]).
case(X, (yw(_{a:"aaaaaaaaa bbbbbbbbbbbbbb cccccccccccccccc dddddddddddddddd eeeeeeeeeeeeeeeee ffffffffffffff ggggggggggggg hhhhhhhhhhh"},[],X)),
    ["a: aaaaaaaaa bbbbbbbbbbbbbb cccccccccccccccc dddddddddddddddd eeeeeeeeeeeeeeeee ffffffffffffff\n  ggggggggggggg hhhhhhhhhhh\n"]).
case(X, (y("a:\nb: ''\n1: x\ntrue: y\n'2': q\nnull: n\n\"k k\": v\n~: w",X)),
    throws(duplicate_key(null))).
case(X, (y("a: &x {b: 1}\nc: *x\nd:\n  <<: *x\n  e: 2",X)),
    [yaml{a:yaml{b:1},c:yaml{b:1},d:yaml{<< :yaml{b:1},e:2}}]).
case(X, (y("{0x10: a, 007: b, -1: c, True: d}",X)),
    [yaml{-1:"c",16:"a",'007':"b",true:"d"}]).
