feature(fast).
:- dynamic set/1.
:- assertz(set(on)).

:- if(feature(slow)).
speed(slow).
:- elif(feature(fast)).
speed(fast).
:- elif(true).
speed(other).
:- else.
speed(none).
:- endif.

:- if(fail).
this is not a clause.
:- use_module(library(no_such)).
:- if(throw(never)).
nested(a).
:- else.
nested(b).
:- endif.
:- else.
nested(c).
:- endif.

:- if((set(on), atom_concat(fa, st, Made), feature(Made), D = _{a: 1}, D.a == 1)).
sees(earlier).
:- endif.
:- if(current_predicate(later/0)).
sees(later).
:- endif.
:- if((exists_source(library(lists)), \+ exists_source(library(no_such)))).
sees(libraries).
:- endif.
:- if((exists_source(part), \+ exists_source(absent))).
:- use_module(part).
:- endif.
:- if((in_part, current_prolog_flag(dialect, swi), assertz(set(by_condition)))).
sees(part).
:- endif.
later.

case(X, speed(X), [fast]).
case(X, nested(X), [c]).
case(X, sees(X), [earlier, libraries, part]).
case(X, set(X), [on, by_condition]).
%--- part.pl
:- module(part, [in_part/0]).
private.
:- if((private, prolog_load_context(module, part))).
in_part.
:- endif.
