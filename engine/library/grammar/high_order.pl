% library(dcg/high_order)

:- meta_predicate sequence(3, ?, ?, ?), sequence(3, //, ?, ?, ?), sequence(//, 3, //, //, ?, ?, ?),
                  optional(//, //, ?, ?), foreach(^, //, ?, ?), foreach(^, //, //, ?, ?).

sequence(Element, Items) --> sequence_of_(Items, Element).

sequence_of_([Item|Items], Element) --> call(Element, Item), sequence_of_(Items, Element).
sequence_of_([], _) --> [].

% A separator must be followed by an element.
sequence(Element, Separator, Items) -->
    (   { Items = [Item|More] }, call(Element, Item)
    *-> sequence_after_(More, Element, Separator)
    ;   { Items = [] }
    ).

sequence_after_(Items, Element, Separator) -->
    (   { Items = [Item|More] }, call_dcg(Separator)
    ->  call(Element, Item), sequence_after_(More, Element, Separator)
    ;   { Items = [] }
    ).

sequence(Start, Element, Separator, End, Items) -->
    call_dcg(Start), sequence(Element, Separator, Items), call_dcg(End), !.

optional(Match, Default) --> ( call_dcg(Match) -> [] ; call_dcg(Default) ).

foreach(Generator, Element) --> foreach(Generator, Element, []).

% Each solution gives a copy of Element, which shares the variables that Generator does not have.
foreach(Generator, Element, Separator) -->
    {   term_variables(Generator, Own),
        term_variables(Own-Element, All),
        append(Own, Shared, All),
        findall(Shared-Element, Generator, Copies)
    },
    foreach_copy_(Copies, Shared, Separator).

foreach_copy_([], _, _) --> [].
foreach_copy_([Shared-Element|Copies], Shared, Separator) -->
    call_dcg(Element),
    (   { Copies == [] } -> [] ; call_dcg(Separator), foreach_copy_(Copies, Shared, Separator) ).

% library(pure_input). A stream is in memory, so its list need not be lazy.

:- meta_predicate phrase_from_stream(//, ?).

phrase_from_stream(Grammar, Stream) :- read_stream_to_codes(Stream, Codes), phrase(Grammar, Codes).
