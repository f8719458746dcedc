% A run may have put a whole error in a prompt, so one that had no explanation gets none.
context_of(Goal, Context) :- catch((Goal, fail), error(_, Context), true).

case(C, context_of(string_bytes("a", _, bogus), C), [_]).
case(C, context_of(labeling([bogus], []), C), [_]).
case(C, context_of(cumulative([], [bogus]), C), [_]).
