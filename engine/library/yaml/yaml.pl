yaml_read(Source, Value) :- source_text_(Source, Text), '$yaml_read'(Text, Value).

yaml_write(Stream, Value) :- yaml_write(Stream, Value, []).
