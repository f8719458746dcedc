unicode_nfc(Text, Normal) :- unicode_map(Text, Normal, [compose]).
unicode_nfd(Text, Normal) :- unicode_map(Text, Normal, [decompose]).
unicode_nfkc(Text, Normal) :- unicode_map(Text, Normal, [compose, compat]).
unicode_nfkd(Text, Normal) :- unicode_map(Text, Normal, [decompose, compat]).

unicode_property(Character, Property) :-
    (   var(Character) -> ( between(0, 0xD7FF, Character) ; between(0xE000, 0x10FFFF, Character) ) ; true ),
    '$unicode_property'(Character, Property).
