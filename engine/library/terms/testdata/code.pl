case(L-T, ( comma_list(((a, b), c), L), semicolon_list(T, L) ), [[a, b, c]-(a ; b ; c)]).
case(P-H, ( pi_head(P, m:a(b)), pi_head(a//0, H) ), [(m:a/1)-a(_, _)]).
case(C-D, ( mkconj(true, a, C), mkdisj(a, b, D) ), [a-(a ; b)]).
case(G-H, ( extend_goal(m:a(b), [c], G), most_general_goal(G, H) ), [(m:a(b, c))-(m:a(_, _))]).
case(N, max_var_number(f('$VAR'(3), _), 0, N), [3]).
