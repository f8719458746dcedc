case(Pairs-Size, ( ht_new(T), ht_put(T, b, 1), ht_put(T, f(x), 2), ht_put(T, b, 3), ht_pairs(T, Pairs), ht_size(T, Size) ), [[b-3, f(x)-2]-2]).
case(Pairs, ( ht_pairs(T, [a-1]), ( ht_put(T, a, 2), ht_put(T, b, 2) ; true ), ht_pairs(T, Pairs) ), [[a-2, b-2], [a-1]]).
case(Pairs, ( ht_pairs(T, [a-1]), ht_pairs(T, Pairs), ht_put(T, a, 2) ), [[a-1]]).
case(V, ( ht_new(T), numlist(1, 500, L), maplist(ht_put(T), L, L), ht_keys(T, L), ht_get(T, 77, V) ), [77]).
case(K-V, ( ht_pairs(T, [b-1, a-2]), ht_gen(T, K, V) ), [a-2, b-1]).
case(V, ( ht_pairs(T, [1-a]), ht_get(T, 1.0, V) ), []).
case(V, ( ht_pairs(T, [f(X)-1, f(_)-2]), ht_get(T, f(X), V) ), [1]).
case(x, ( ht_pairs(T, [a-1]), ht_put_new(T, a, 2) ), []).
case(V, ( ht_pairs(T, [a-1]), ht_update(T, a, Old, New), New is Old + 1, ht_get(T, a, V) ), [2]).
case(V, ( ht_new(T), ht_put(T, a, [x|Xs], [], Xs), ht_put(T, a, [y|Ys], [], Ys), ht_get(T, a, V) ), [[y, x]]).
case(V-Size, ( ht_pairs(T, [a-1]), ht_del(T, a, V), \+ ht_get(T, a, _), ht_size(T, Size) ), [1-0]).
case(x, ( ht_new(T), ht_put(T, _, 1) ), throws(instantiation_error)).
case(x, ht_get(table, a, _), throws(type_error(hashtable, table))).
