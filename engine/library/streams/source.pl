% source_text_(+Source, -Text) reads all of a stream, stream(Stream), string(Text) or a file.
source_text_(Source, Text) :-
    (   var(Source) -> instantiation_error(Source)
    ;   Source = string(Given) -> text_to_string(Given, Text)
    ;   Source = stream(Stream) -> read_string(Stream, _, Text)
    ;   is_stream(Source) -> read_string(Source, _, Text)
    ;   read_file(Source, Text)
    ).
