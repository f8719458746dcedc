% library(hashtable). A table is ht(Count, Size, Buckets), and a bucket is a list of Key-Value, or unbound if it was never used.
% Changes are undone on backtracking.

ht_new(ht(0, 8, Buckets)) :- functor(Buckets, buckets, 8).

ht_is_hashtable(Table) :- nonvar(Table), Table = ht(_, _, _).

ht_size(Table, Count) :- ht_parts_(Table, Count, _, _).

ht_get(Table, Key, Value) :-
    ht_bucket_(Table, Key, _, Bucket),
    ht_entry_(Bucket, Key, _-Found),
    Value = Found.

ht_put(Table, Key, Value) :- ht_put(Table, Key, Value, _, _).

ht_put_new(Table, Key, Value) :- \+ ht_get(Table, Key, _), ht_put(Table, Key, Value).

ht_update(Table, Key, Old, New) :- ht_get(Table, Key, Old), ht_put(Table, Key, New).

ht_put(Table, Key, Value, IfNew, Old) :-
    ht_bucket_(Table, Key, Index, Bucket),
    (   ht_entry_(Bucket, Key, Entry)
    ->  Entry = _-Old,
        setarg(2, Entry, Value)
    ;   Old = IfNew,
        Table = ht(Count, Size, Buckets),
        setarg(Index, Buckets, [Key-Value|Bucket]),
        More is Count + 1,
        setarg(1, Table, More),
        ( More > Size -> ht_grow_(Table) ; true )
    ).

ht_del(Table, Key, Value) :-
    ht_bucket_(Table, Key, Index, Bucket),
    select(Found-Held, Bucket, Others),
    Found == Key,
    !,
    Value = Held,
    Table = ht(Count, _, Buckets),
    setarg(Index, Buckets, Others),
    Fewer is Count - 1,
    setarg(1, Table, Fewer).

ht_gen(Table, Key, Value) :-
    ( ground(Key) -> ht_get(Table, Key, Value) ; ht_pairs(Table, Pairs), member(Key-Value, Pairs) ).

ht_keys(Table, Keys) :- must_be(nonvar, Table), ht_pairs(Table, Pairs), pairs_keys(Pairs, Keys).

ht_pairs(Table, Pairs) :-
    (   var(Table)
    ->  must_be(list(pair), Pairs),
        ht_new(Table),
        maplist(ht_put_pair_(Table), Pairs)
    ;   ht_entries_(Table, Entries),
        % The entries themselves would change with the table.
        pairs_keys_values(Entries, Keys, Values),
        pairs_keys_values(Copies, Keys, Values),
        keysort(Copies, Pairs)
    ).

ht_put_pair_(Table, Key-Value) :- ht_put(Table, Key, Value).

ht_parts_(Table, Count, Size, Buckets) :-
    ( nonvar(Table), Table = ht(_, _, _) -> Table = ht(Count, Size, Buckets) ; must_be(nonvar, Table), type_error(hashtable, Table) ).

% Keys with variables have no hash, and share a bucket.
ht_bucket_(Table, Key, Index, Bucket) :-
    ht_parts_(Table, _, Size, Buckets),
    ( var(Key) -> instantiation_error(Key) ; true ),
    term_hash(Key, Hash),
    ( var(Hash) -> Index = 1 ; Index is Hash mod Size + 1 ),
    arg(Index, Buckets, Held),
    ( var(Held) -> Bucket = [] ; Bucket = Held ).

ht_entry_([First|Others], Key, Entry) :-
    First = Found-_,
    ( Found == Key -> Entry = First ; ht_entry_(Others, Key, Entry) ).

ht_entries_(Table, Entries) :-
    ht_parts_(Table, _, _, Buckets),
    Buckets =.. [_|Lists],
    include(nonvar, Lists, Used),
    append(Used, Entries).

ht_grow_(Table) :-
    ht_entries_(Table, Entries),
    Table = ht(_, Size, _),
    Larger is 4 * Size,
    functor(Buckets, buckets, Larger),
    setarg(2, Table, Larger),
    setarg(3, Table, Buckets),
    maplist(ht_place_(Table, Buckets), Entries).

ht_place_(Table, Buckets, Entry) :-
    Entry = Key-_,
    ht_bucket_(Table, Key, Index, Bucket),
    setarg(Index, Buckets, [Entry|Bucket]).
