% Messages. A skill may give its own terms their lines with prolog:message//1, and take messages with message_hook/3.

print_message(Kind, Message) :-
    (   \+ '$has_change'(library_corrections)
    ->  ( memberchk(Kind, [error, warning]) -> print_message_line_(Kind, Message) ; true )
    ;   message_prefix_(Kind, _),
        message_is_taken_(Message, Kind)
    ->  true
    ;   memberchk(Kind, [silent, debug, debug(_)])
    ->  true
    ;   print_message_line_(Kind, Message)
    ).

message_is_taken_(Message, Kind) :-
    current_predicate(message_hook/3),
    message_lines_(Message, Lines),
    call(message_hook, Message, Kind, Lines).

% A message is one event, so it is one line.
print_message_line_(Kind, Message) :-
    message_prefix_(Kind, Prefix),
    message_to_string(Message, Text),
    normalize_space(string(Line), Text),
    format(user_error, "~N~w~w~n", [Prefix, Line]).

message_prefix_(Kind, Prefix) :-
    (   memberchk(Kind-Found, [error-'ERROR: ', warning-'Warning: ', informational-'% ', information-'% ', debug-'% ', debug(_)-'% ',
                               help-'', banner-'', silent-''])
    ->  Prefix = Found
    ;   domain_error(message_kind, Kind)
    ).

message_to_string(Message, Text) :-
    message_lines_(Message, Lines),
    with_output_to(string(Text), print_message_parts_(Lines, current_output, ''-[])).

message_lines_(Message, Lines) :-
    (   var(Message) -> instantiation_error(Message)
    ;   own_message_lines_(Message, Own) -> Lines = Own
    ;   Message = format(Format, Arguments) -> Lines = [Format-Arguments]
    ;   Message = error(_, _) -> '$describe'(Message, Text), Lines = ['~w'-[Text]]
    ;   '$has_change'(library_corrections) -> Lines = ['Unknown message: ~p'-[Message]]
    ;   Lines = ['~p'-[Message]]
    ).

own_message_lines_(Message, Lines) :-
    '$has_change'(library_corrections),
    current_predicate(prolog:message/3),
    Rule = prolog:message(Message),
    phrase(Rule, Lines).

print_message_lines(Stream, Start, Lines) :-
    must_be(list, Lines),
    (   Start = kind(Kind) -> message_prefix_(Kind, Text), Prefix = '~w'-[Text]
    ;   Start = _-_ -> Prefix = Start
    ;   Prefix = Start-[]
    ),
    ( Lines = [at_same_line|Parts] -> true ; Parts = [Prefix|Lines] ),
    ( append(Inner, [nl], Parts) -> true ; Inner = Parts ),
    print_message_parts_(Inner, Stream, Prefix),
    ( last(Parts, flush) -> true ; nl(Stream) ).

print_message_parts_(Parts, Stream, Prefix) :-
    forall(member(Part, Parts), print_message_part_(Part, Stream, Prefix)).

print_message_part_(Part, Stream, Prefix) :-
    (   var(Part) -> instantiation_error(Part)
    ;   Part == nl -> nl(Stream), print_message_part_(Prefix, Stream, Prefix)
    ;   Part == full_stop -> write(Stream, '.')
    ;   memberchk(Part, [flush, at_same_line]) -> true
    ;   ( Part = Format-Arguments ; Part = ansi(_, Format, Arguments) ) -> format(Stream, Format, Arguments)
    ;   ( Part = url(Label) ; Part = url(_, Label) ) -> write(Stream, Label)
    ;   format(Stream, Part, [])
    ).

% library(debug). Before version.LibraryCorrections no topic was ever on.

debug(Topic) :-
    (   '$has_change'(library_corrections)
    ->  ( subsumes_term(_ > _, Topic) -> domain_error(debug_topic, Topic) ; true ),
        debug_topics_(Topics),
        nb_setval('$debug_topics', [Topic|Topics])
    ;   true
    ).

nodebug(Topic) :-
    debug_topics_(Topics),
    delete(Topics, Topic, Others),
    ( Others == Topics -> true ; nb_setval('$debug_topics', Others) ).

debugging(Topic) :- debug_topics_(Topics), memberchk(Topic, Topics).
debugging(Topic, IsOn) :- ( debugging(Topic) -> IsOn = true ; IsOn = false ).

debug(Topic, Format, Arguments) :-
    ( \+ debugging(Topic) -> true ; print_message_line_(debug, format(Format, Arguments)) ).

debug_topics_(Topics) :- ( nb_current('$debug_topics', Found) -> Topics = Found ; Topics = [] ).
