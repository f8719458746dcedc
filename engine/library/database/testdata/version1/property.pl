:- table kept/1.
kept(1).

case(x, predicate_property(kept(_), file(_)), []).
case(x, predicate_property(kept(_), tabled), []).
case(x, predicate_property(maplist(_, _), meta_predicate(_)), []).
case(P, predicate_property(atom(_), P), [defined, visible, built_in, system, static]).
