% The expected results are those of SWI-Prolog 9.0.4.

case(X, atom_json_dict(X,_{a:[1,2],b:_{c:"d"},e:[],f:_{}},[as(string)]),
     ["{\"a\": [1, 2 ], \"b\": {\"c\":\"d\"}, \"e\": [], \"f\": {}}"]).
case(X, atom_json_dict(X,_{a:[1,2],b:_{c:"d"},e:[],f:_{}},[as(string),width(0)]),
     ["{\"a\": [1, 2 ], \"b\": {\"c\":\"d\"}, \"e\": [], \"f\": {}}"]).
case(X, atom_json_dict(X,[_{a:1},[1],[],_{b:[_{}]}],[as(string),width(0)]),
     ["[ {\"a\":1},  [1 ],  [],  {\"b\": [ {} ]} ]"]).
case(X, with_output_to(string(X),json_write_dict(current_output,[_{a:1},[1],[],_{b:[_{}]}])),
     ["[ {\"a\":1},  [1 ],  [],  {\"b\": [ {} ]} ]"]).
case(X, with_output_to(string(X),json_write_dict(current_output,_{a:[1,2],b:_{c:"d"},e:[],f:_{}},[width(20)])),
     ["{\n  \"a\": [1, 2 ],\n  \"b\": {\"c\":\"d\"},\n  \"e\": [],\n  \"f\": {}\n}"]).
case(X, with_output_to(string(X),json_write_dict(current_output,_{a:_{b:_{c:_{d:_{e:[1,_{x:1},[2]],f:"s"}}}}},[width(1)])),
     ["{\n  \"a\": {\n    \"b\": {\n      \"c\": {\n\t\"d\": {\n\t  \"e\": [\n\t    1,\n\t    {\n\t      \"x\":1\n\t    },\n\t    [\n\t      2\n\t    ]\n\t  ],\n\t  \"f\":\"s\"\n\t}\n      }\n    }\n  }\n}"]).
case(X, with_output_to(string(X),json_write_dict(current_output,[[1,2],[3],_{a:1},_{b:2}],[width(12)])),
     ["[\n  [1, 2 ],\n  [3 ],\n  {\"a\":1},\n  {\"b\":2}\n]"]).
case(X, with_output_to(string(X),json_write_dict(current_output,[[1,2],[3],_{a:1},_{b:2}],[width(1),step(4),tab(100)])),
     ["[\n    [\n        1,\n        2\n    ],\n    [\n        3\n    ],\n    {\n        \"a\":1\n    },\n    {\n        \"b\":2\n    }\n]"]).
case(X, with_output_to(string(X),(write(abc),json_write_dict(current_output,_{a:[1]},[width(1)]))),
     ["abc {\n  \"a\": [\n    1\n  ]\n}"]).
case(X, with_output_to(string(X),(write(abc),json_write_dict(current_output,[1,2],[width(1)]))), ["abc [\n  1,\n  2\n]"]).
case(X, with_output_to(string(X),(write(abc),json_write_dict(current_output,_{a:[1]},[]))), ["abc {\"a\": [1 ]}"]).
case(X, with_output_to(string(X),(write(abc),json_write_dict(current_output,[1],[width(0)]))), ["abc [1 ]"]).
case(X, with_output_to(string(X),json_write_dict(current_output,_{a:[1]},[width(1),indent(4)])),
     ["{\n      \"a\": [\n\t1\n      ]\n    }"]).
case(X, atom_json_dict(X,_{a:1},[]), ['{"a":1}']).
case(X, atom_json_dict(X,[1,2],[as(codes)]), [[91,49,44,32,50,32,93]]).
case(X, atom_json_dict(X,[f(x)],[]), throws(type_error(json_term,f(x)))).
case(X, atom_json_dict(X,[f(x)],[serialize_unknown(true)]), ['["f(x)" ]']).
case(X, atom_json_dict(X,[_],[]), throws(instantiation_error)).
case(X, atom_json_dict(X,[a|b],[]), throws(type_error(json_term,[a|b]))).
case(X, atom_json_dict(X,[1r3,1.0e20,1.0e-7,100000000000000000000,inf,"\x7f\\b\f\r\x2028\",@(true),json([a=1])],[]),
     throws(type_error(json_term,@(true)))).
case(X, (_Y is inf,atom_json_dict(X,[_Y],[])), ['[1.0Inf ]']).
case(X, atom_json_dict(X,t{a:1},[tag(type)]), ['{"type":"t", "a":1}']).
case(X, atom_json_dict(X,[nil,null],[null(nil)]), ['[null, "null" ]']).
case(X, atom_json_dict('{"type":"t","a":"b"}',X,[tag(type),value_string_as(atom)]), [t{a:b}]).
case(X, atom_json_dict('{"1":1,"-2":2,"03":3}',X,[default_tag(d)]), [d{'-2':2,'03':3,'1':1}]).
case(X, atom_json_dict('1 2',X,[]), [1]).
case(X, atom_json_dict('{"a":1} x',X,[]), [_{a:1}]).
case(X, atom_json_dict('[1,]',X,[]), [[1]]).
case(X, atom_json_dict('{"a":1,}',X,[]), [_{a:1}]).
case(X, atom_json_dict('{a:1}',X,[]), throws(syntax_error(json(illegal_json)))).
case(X, atom_json_dict('{1:1}',X,[]), throws(syntax_error(json(illegal_json)))).
case(X, atom_json_dict('{"a" 1}',X,[]), throws(syntax_error(json(illegal_json)))).
case(X, atom_json_dict('{"a":1 "b":2}',X,[]), throws(syntax_error(json(illegal_object)))).
case(X, atom_json_dict('[1 2]',X,[]), throws(syntax_error(json(illegal_array)))).
case(X, atom_json_dict('[1',X,[]), throws(syntax_error(json(illegal_array)))).
case(X, atom_json_dict('[',X,[]), throws(syntax_error(json(illegal_json)))).
case(X, atom_json_dict('{',X,[]), throws(syntax_error(json(illegal_json)))).
case(X, atom_json_dict('',X,[]), throws(syntax_error(json(unexpected_end_of_file)))).
case(X, atom_json_dict('',X,[end_of_file(e)]), [e]).
case(X, atom_json_dict('"a',X,[]), throws(syntax_error(json(eof_in_string)))).
case(X, atom_json_dict('"a\nb"',X,[]), ["a\nb"]).
case(X, atom_json_dict('"\\q"',X,[]), throws(syntax_error(json(illegal_string_escape)))).
case(X, atom_json_dict('"\\u12"',X,[]), throws(syntax_error(json(illegal_string_escape)))).
case(X, atom_json_dict('/* c */ [1, // d\n 2]',X,[]), throws(syntax_error(json(illegal_json)))).
case(X, atom_json_dict('/* c ',X,[]), throws(syntax_error(json(illegal_json)))).
case(X, atom_json_dict('/ c ',X,[]), throws(syntax_error(json(illegal_json)))).
case(X, atom_json_dict('[01,1E2,-0,1.5e-2,-0.0]',X,[]), [[1,100.0,0,0.015,-0.0]]).
case(X, atom_json_dict('1.',X,[]), [1]).
case(X, atom_json_dict('-',X,[]), throws(syntax_error(illegal_number))).
case(X, atom_json_dict('1e999',X,[]), throws(syntax_error(illegal_number))).
case(X, atom_json_dict('tru',X,[]), throws(syntax_error(json(json_expected(true))))).
case(X, atom_json_dict('truex',X,[]), [true]).
case(X, atom_json_dict('hello',X,[]), throws(syntax_error(json(illegal_json)))).
case(X, atom_json_dict(`[1]`,X,[]), [[1]]).
case([X,Y], atom_json_dict(X,Y,[]), throws(instantiation_error)).
case(X, atom_json_term('["a",{"1":2,"a":1,"a":2}]',X,[]), [[a,json(['1'=2,a=1,a=2])]]).
case(X, atom_json_term(X,json([a]),[]), throws(type_error(pair,a))).
case(X, atom_json_term(X,[_{a:true},@(foo)],[]), throws(type_error(json_term,@(foo)))).
case(X, atom_json_term(X,[_{a:true}],[as(atom)]), ['[ {"a":"true"} ]']).
case([W,X], once((between(1,40,W),with_output_to(string(X),(write(abcdef),json_write_dict(current_output,[1,2],[width(W)]))),\+sub_string(X,_,_,_,"\n"))),
     [[6,"abcdef [1, 2 ]"]]).
case(X, (numlist(1,30,_L),atom_json_dict(X,_L,[])),
     ['[\n  1,\n  2,\n  3,\n  4,\n  5,\n  6,\n  7,\n  8,\n  9,\n  10,\n  11,\n  12,\n  13,\n  14,\n  15,\n  16,\n  17,\n  18,\n  19,\n  20,\n  21,\n  22,\n  23,\n  24,\n  25,\n  26,\n  27,\n  28,\n  29,\n  30\n]']).
case(X, (numlist(1,30,_L),atom_json_term(X,_L,[])),
     ['[\n  1,\n  2,\n  3,\n  4,\n  5,\n  6,\n  7,\n  8,\n  9,\n  10,\n  11,\n  12,\n  13,\n  14,\n  15,\n  16,\n  17,\n  18,\n  19,\n  20,\n  21,\n  22,\n  23,\n  24,\n  25,\n  26,\n  27,\n  28,\n  29,\n  30\n]']).
case(X, atom_json_dict(X,[1r3,1.0e20,1.0e-7,100000000000000000000,inf,"\x7f\\b\f\r\x2028\",json([a=1])],[width(0)]),
     ['[0.3333333333333333, 1.0e+20, 1.0e-7, 100000000000000000000, "inf", "\x7F\\\b\\f\\r\x2028\",  {"a":1} ]']).
case(X, atom_json_dict(X,[[],_{}],[width(1)]), ['[\n  [\n  ],\n  {\n  }\n]']).
case(X, atom_json_dict('{"type":"t","a":"b"}',X,[value_string_as(atom)]), [_{a:b,type:t}]).
case(X, atom_json_term(X,json([a-1,b(true),"c"=null,d= @(null)]),[]), ['{"a":1, "b":"true", "c":"null", "d":null}']).
case(X, (open_string("[\"a\"]",_S),json_read(_S,X,[])), [[a]]).
case(X, atom_json_term('["a"]',X,[null(n)]), [[a]]).
case(yes, is_json_term(json([a=1])), [yes]).
case(X, atom_json_dict('{"n":"é\\n\\u00e9","l":[1,2.5,true,null],"o":{}}',X,[]), [_{l:[1,2.5,true,null],n:"é\né",o:_{}}]).
case(X, atom_json_dict('{"a":1,"a":2}',X,[]), throws(duplicate_key(a))).
case(X, atom_json_dict(X,["</b>","q\"\\","\x01\"],[as(string)]), ["[\"<\\/b>\", \"q\\\"\\\\\", \"\\u0001\" ]"]).
case([A,B,C], (open_string("{\"a\":1} [2] ",_S),json_read_dict(_S,A),json_read_dict(_S,B),json_read_dict(_S,C,[end_of_file(done)])),
     [[_{a:1},[2],done]]).
case(X, atom_json_term('{"a":[true,"x"]}',X,[]), [json([a=[@(true),x]])]).
case(X, atom_json_term('"a"', X, [string(codes)]), throws(domain_error(json_option, string(codes)))).
case(X, atom_json_dict("", X, [end_of_file(error)]), throws(syntax_error(json(unexpected_end_of_file)))).
case(X, atom_json_dict(X, 1, _{as: string}), ["1"]).
case(x, is_json_term(1, [colour(red)]), throws(domain_error(json_option, colour(red)))).
