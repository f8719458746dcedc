:- use_module([library(xpath), library(record), library(clpfd)]).

case(Name, (member(Name, [@, record, #=]), current_op(_, _, Name)), [#=]).
