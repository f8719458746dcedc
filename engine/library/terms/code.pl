% library(prolog_code)

comma_list(Term, List) :- operator_list_(',', Term, List).
semicolon_list(Term, List) :- operator_list_(;, Term, List).

operator_list_(Operator, Term, List) :-
    (   var(Term), nonvar(List)
    ->  must_be(list, List),
        reverse(List, [Last|Others]),
        foldl(join_operands_(Operator), Others, Last, Term)
    ;   must_be(acyclic, Term),
        operands_(Term, Operator, List, [])
    ).

join_operands_(Operator, Left, Right, Term) :- Term =.. [Operator, Left, Right].

operands_(Term, Operator, List, Tail) :-
    (   compound(Term), compound_name_arguments(Term, Operator, [Left, Right])
    ->  operands_(Left, Operator, List, Middle),
        operands_(Right, Operator, Middle, Tail)
    ;   List = [Term|Tail]
    ).

mkconj(A, B, Both) :- ( A == true -> Both = B ; B == true -> Both = A ; Both = (A, B) ).

mkdisj(A, B, Either) :-
    (   ( A == false ; A == fail ) -> Either = B
    ;   ( B == false ; B == fail ) -> Either = A
    ;   Either = (A ; B)
    ).

pi_head(Indicator, Head) :-
    (   ( subsumes_term(_:_, Indicator) ; subsumes_term(_:_, Head) )
    ->  Indicator = Module:PlainIndicator, Head = Module:PlainHead,
        pi_head(PlainIndicator, PlainHead)
    ;   subsumes_term(_//_, Indicator)
    ->  Indicator = Name//Words, Arity is Words + 2,
        functor(Head, Name, Arity)
    ;   Indicator = Name/Arity,
        functor(Head, Name, Arity)
    ).

most_general_goal(Goal, General) :- pi_head(Indicator, Goal), pi_head(Indicator, General).

extend_goal(Goal, Extra, Extended) :-
    (   var(Goal)
    ->  Extended =.. [call, Goal|Extra]
    ;   Goal = Module:Plain
    ->  Extended = Module:Inner, extend_goal(Plain, Extra, Inner)
    ;   Goal =.. Parts, append(Parts, Extra, All), Extended =.. All
    ).
