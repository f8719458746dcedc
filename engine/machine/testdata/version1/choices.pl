sign(X, low) :- X =< 0.
sign(X, high) :- X > 0.

case(Det, call_det(sign(0, _), Det), [false]).
case(C, catch(atom_length(_, _), error(_, C), true), [_]).
case(C, catch(_ is 1 / 0, error(_, C), true), [_]).
