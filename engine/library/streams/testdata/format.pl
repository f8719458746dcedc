% The expected results are those of SWI-Prolog 9.0.4.

case(X, format(atom(X),"~0f ~0f ~0f ~2f ~1f ~0f ~0f",[0.5,1.5,2.5,0.125,0.25,-0.4,5r2]), ['0 2 2 0.12 0.2 -0 3']).
case(X, format(atom(X),"~2f ~e ~g ~g ~g",[inf,nan,1.0e10,100,1234567.0]), ['inf nan 1e+10 100 1.23457e+06']).
case(X, format(atom(X),"~e ~3e ~0e ~e",[1r3,99999,25,100000000000000000000000000]),
     ['3.333333e-01 1.000e+05 2e+01 1.000000e+26']).
case(X, format(atom(X),"~d",[1+2]), ['3']).
case(X, format(atom(X),"~d",[a]), throws(type_error(evaluable,a/0))).
case(X, format(atom(X),"~d",[1.0]), throws(format_argument_type(d,1.0))).
case(X, format(atom(X),"~d",[_]), throws(instantiation_error)).
case(X, format(atom(X),"~2d ~2d ~:d ~2:f",[-5,0,1234567,1234.5]), ['-0.05 0.00 1234567 1234.50']).
case(X, format(atom(X),"~2f",[a]), throws(type_error(evaluable,a/0))).
case(X, format(atom(X),"~2f",["abc"]), throws(type_error([],"abc"))).
case(X, format(atom(X),"~a",[f(x)]), throws(format_argument_type(a,f(x)))).
case(X, format(atom(X),"~a",[_]), throws(format_argument_type(a,_))).
case(X, format(atom(X),"~a~a",[1.5,[]]), throws(format_argument_type(a,[]))).
case(X, format(atom(X),"~a",[[a,b]]), throws(format_argument_type(a,[a,b]))).
case(X, format(atom(X),"~s",[abc]), [abc]).
case(X, format(atom(X),"~s",[12]), throws(format_argument_type(s,12))).
case(X, format(atom(X),"~s",[[a,b]]), [ab]).
case(X, format(atom(X),"~c",[a]), throws(format_argument_type(c,a))).
case(X, format(atom(X),"~c",[1114112]), throws(representation_error(code_point))).
case(X, format(atom(X),"~r",[1]), ['1']).
case(X, format(atom(X),"~1r",[1]), throws(domain_error(radix,1))).
case(X, format(atom(X),"~8r",[a]), throws(type_error(evaluable,a/0))).
case(X, format(atom(X),"~z",[1]), throws(existence_error(format_character,z))).
case(X, format(atom(X),"~h",[1.5]), throws(existence_error(format_character,h))).
case(X, format(atom(X),"~*c",[a,1]), throws(format('no or negative integer for `*\' argument'))).
case(X, format(atom(X),"~I ~2I ~i~k",[1000000,-12345,a,[a,'B'|"s"]]), ['1_000_000 -1_23_45 [a,\'B\'|"s"]']).
case(X, format(atom(X),"a~Nb~n~N~2n~3~",[]), ['a\nb\n\n\n~']).
case(X, format(atom(X),"~ta~tb~t~10|c~+d~t~+e",[]), ['  a   b   c       d       e']).
case(X, format(atom(X),"a~t~4|b~nc~t~4+d",[]), ['a   b\nc       d']).
case(X, format(atom(X),"abcdef~3|x~t~6+y",[]), ['abcdefx     y']).
case(X, format(atom(X),"ab~t~4+~w~t~4+c",['x\ny']), ['ab  x\ny       c']).
case(X, format(atom(X),"a~tb",[]), [ab]).
case(X, with_output_to(atom(X),(write(abc),format("~w~t~6+|~w~t~12|.",[d,e]))), ['abcd  |e    .']).
case(X, format(atom(X),"a~@b~@c",[write(x),fail]), []).
case([X,Y], format(atom(X),"~@~w",[Y=1,a]), [[a,_]]).
case(X, format(atom(X),"~W",['a b'+[1,2],[quoted(true),spacing(next_argument)]]), ['\'a b\'+[1, 2]']).
case(X, format(atom(X),"~p ~q",['\e','\e']), ['\'\\u001B\' \'\\x1B\\\'']).
case(X, format(atom(X),f(x),[]), throws(type_error(text,f(x)))).
case(X, format(atom(X),12,[]), throws(type_error(text,12))).
case(_, format(foo,"",[]), throws(existence_error(stream,foo))).
case(_, format(_,"",[]), throws(instantiation_error)).
case(_, format(foo(_),"",[]), throws(type_error(output,foo(_)))).
case([X,T], format(codes(X,T),"a",[]), [[[97|A],A]]).
case(X, format(atom(X),"~w",[a|b]), ['[a|b]']).
case(X, catch(with_output_to(atom(X),catch(format("a~w"),_,true)),_,true), [a]).
case([A,S,B,E,C], (format(string(_T),"~*cé~*c日x",[700,0'ü,45,0'a]),sub_string(_T,699,3,A,S),sub_string(_T,B,_,_,"日"),sub_string(_T,_,2,0,E),string_code(701,_T,C)),
     [[46,"üéa",746,"日x",233]]).
case(X, format(atom(X),"$~2f ~t~D~14| ~t~1f%~22|",[1234.5,9876543,45.678]), ['$1234.50 9,876,543   45.7%']).
case(X, format(atom(X),"~w~30|~w~n",[a,b]), ['a                             b\n']).
case(X, format(atom(X),"~`-t~w~`*t~11|",[é]), ['-----é*****']).
case(X, format(atom(X),"~ta~t~tb~t~13|.",[]), ['   a     b   .']).
case(X, format(atom(X),"abcdef~2|~Nx",[]), ['abcdef\nx']).
case(X, format(atom(X),"~D ~2D ~3d ~16r ~16R",[100000000000000000000,-123456789,5,-255,100000000000000000000]),
     ['100,000,000,000,000,000,000 -1,234,567.89 0.005 -ff 56BC75E2D63100000']).
case(X, format(atom(X),"~2f ~5f ~0f ~20f ~3e",[1r3,-2r7,1.0e20,0.1,-2r7]),
     ['0.33 -0.28571 100000000000000000000 0.10000000000000000555 -2.857e-01']).
case(X, format(atom(X),"~2f ~2f ~0f",[-1r1000,0,-1r3]), ['-0.00 0.00 -0']).
case(X, format(atom(X),"~w and ~w",[a]), throws(format('not enough arguments'))).
case(X, format(atom(X),"~w",[a,b]), throws(format('too many arguments'))).
case(X, format(atom(X),"~t~@~6|",[format("~w",[x])]), ['     x']).
case(X, format(atom(X),"~0c~3c~*n",[0'a,0'b,2]), ['bbb\n\n']).
case(X, format(chars(X),"~s~a",["a",b]), [[a,b]]).
