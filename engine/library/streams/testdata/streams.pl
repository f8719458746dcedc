% The expected results are those of SWI-Prolog 9.0.4.

case([A,B,C,D], (open_string("ab\r\ncd",_S),read_line_to_string(_S,A),read_line_to_codes(_S,B),read_line_to_codes(_S,C),read_line_to_string(_S,D)),
     [["ab",[99,100],end_of_file,end_of_file]]).
case([A,T,B,U,C,V], (open_string("ab\r\ncd",_S),read_line_to_codes(_S,A,T),read_line_to_codes(_S,B,U),read_line_to_codes(_S,C,V)),
     [[[97,98,13,10|A],A,[99,100],[],[],[]]]).
case([A,B,C,D], (open_string(" a , b",_S),read_string(_S,","," ",A,B),read_string(_S,","," ",C,D)), [[44,"a",-1,"b"]]).
case([A,L,B], (open_string("abc",_S),read_string(_S,2,A),read_string(_S,L,B)), [["ab",1,"c"]]).
case([A,B,C,D,E], (open_string("a. b.\nc",_S),read(_S,A),get_char(_S,B),read(_S,C),get_char(_S,D),read(_S,E)),
     throws(syntax_error(end_of_file))).
case([A,B,C,D], (open_string("",_S),get_char(_S,A),get_char(_S,B),get_code(_S,C),read(_S,D)),
     [[end_of_file,end_of_file,-1,end_of_file]]).
case(_, with_output_to(foo(_),true), throws(type_error(output,foo(_)))).
case(X, with_output_to(string(X),portray_clause(foo("s",'$VAR'(1)))), ["foo(\"s\", B).\n"]).
case([A,B,X], (assertz(zz(1,_)),assertz((zz(A,B):-zz(B,A))),with_output_to(string(X),listing(zz))),
     [[_,_,":- dynamic zz/2.\n\nzz(1, _).\nzz(A, B) :-\n    zz(B, A).\n\n"]]).
case(_, listing(nope/3), throws(existence_error(procedure,nope/3))).
case(X, with_output_to(atom(X),(tab(1+1),tab(-1),put_char(a),print_message(silent,a),print_message(silent,format("x",[])))),
     ['  a']).
case(_, tab(a), throws(type_error(evaluable,a/0))).
case(_, put_char(ab), throws(type_error(character,ab))).
case(X, get_char(user_output,X), throws(permission_error(input,stream,user_output))).
case(_, write(user_input,a), throws(permission_error(output,stream,user_input))).
case(_, write(1,a), throws(domain_error(stream_or_alias,1))).
case(_, write_term(a,[quoted(x)]), throws(type_error(bool,x))).
case(X, with_output_to(atom(X),write_term(a,[nl(true)])), ['a\n']).
case(X, with_output_to(atom(X),write_term(a,[fullstop(true)])), ['a. ']).
case(X, with_output_to(atom(X),write_term('$VAR'(1),[])), ['$VAR(1)']).
case(X, with_output_to(atom(X),write_term({a},[brace_terms(true),ignore_ops(true)])), ['{a}']).
case([A,B,C,D,E,F], (open_string("a. b.\nc. ",_S),read(_S,A),get_char(_S,B),read(_S,C),get_char(_S,D),read(_S,E),read(_S,F)),
     [[a,' ',b,'\n',c,end_of_file]]).
case([A,B,C], (open_string("a\nb",_S),get_char(_S,_),get_char(_S,_),line_count(_S,A),character_count(_S,B),line_position(_S,C)),
     [[2,2,0]]).
case([A,B], with_output_to(string(A),(write(o),with_output_to(string(B),write(i)),\+with_output_to(string(_),(write(x),fail)),catch(with_output_to(string(_),throw(e)),e,true),write(k))),
     [["ok","i"]]).
case([S,X], with_output_to(string(S),(member(X,[1,2]),write(X))), [["1",1]]).
case(S, with_output_to(string(S),(current_output(_O),format(_O,"a~w",[b]),nl(_O),print('A'),writeq("s"),write_canonical([_V,_V]))),
     ["ab\n'A'\"s\"[A,A]"]).
case(S, with_output_to(string(S),write_term([1,2,3,4,5],[max_depth(3)])), ["[1,2|...]"]).
case(S, with_output_to(string(S),portray_clause((a(_X):-b(_X),\+c))), ["a(A) :-\n    b(A),\n    \\+ c.\n"]).
case([A,B,C,D], (open_string("é日",_S),peek_char(_S,A),get_code(_S,B),peek_string(_S,5,C),get_char(_S,D),at_end_of_stream(_S)),
     [[é,233,"日",日]]).
case([T,V], (open_string("f(X,Y). ",_S),read_term(_S,T,[variable_names(V)])), [[f(A,B),['X'=A,'Y'=B]]]).
case([E,T], (open_string("a b. c.",_S),catch(read(_S,_),error(E,_),true),read(_S,T)), [[syntax_error(operator_expected),c]]).
case(K, (open_string("a",_S),close(_S),\+is_stream(_S),catch(get_char(_S,_),error(existence_error(K,_),_),true)),
     [stream]).
case(C, (open_string("a",_S),set_stream(_S,alias(in)),get_char(in,C),close(in),\+is_stream(in)), [a]).
case(T, (open_string("xy",_S),with_output_to(string(T),copy_stream_data(_S,current_output))), ["xy"]).
case([A,B,C], (open_string("a\n\nb",_S),read_line_to_string(_S,A),read_line_to_string(_S,B),read_stream_to_codes(_S,C)),
     [["a","",[98]]]).
case(X, with_output_to(string(X), ansi_format([bold], "~w", [a])), ["a"]).
