xpath(DOM, Path, Value) :-
    (   var(DOM) -> instantiation_error(DOM) ; xpath_path_(Path, DOM, Found), Value = Found ).

xpath_chk(DOM, Path, Value) :- xpath(DOM, Path, Value), !.

xpath_path_(Path, _, _) :- var(Path), !, instantiation_error(Path).
xpath_path_(//Step, DOM, Value) :- !, xpath_nodes_(DOM, Nodes), xpath_step_(deep, Nodes, Step, Value).
xpath_path_(/Step, DOM, Value) :-
    !,
    (   xpath_split_(Step, Name, Arguments), Name == self
    ->  xpath_arguments_(Arguments, 1, 1, DOM, Value)
    ;   xpath_nodes_(DOM, Nodes), xpath_step_(flat, Nodes, Step, Value)
    ).
xpath_path_(First/Rest, DOM, Value) :- !, xpath_path_(First, DOM, Found), xpath_path_(Rest, Found, Value).
xpath_path_(First//Step, DOM, Value) :- !, xpath_path_(First, DOM, Found), xpath_path_(//Step, Found, Value).
xpath_path_(Step, DOM, Value) :-
    (   DOM = element(_, _, Content) -> true ; Content = DOM ),
    xpath_step_(flat, Content, Step, Value).

xpath_nodes_(DOM, Nodes) :- ( DOM = [_|_] -> Nodes = DOM ; Nodes = [DOM] ).

xpath_step_(Axis, Nodes, Step, Value) :-
    xpath_split_(Step, Name, Arguments),
    '$xpath_step'(Axis, Nodes, Name, Index, Count, Element),
    xpath_arguments_(Arguments, Index, Count, Element, Value).

xpath_split_(Step, Name, Arguments) :-
    (   atom(Step) -> Name = Step, Arguments = []
    ;   \+ compound(Step) -> must_be(callable, Step)
    ;   Step = Namespace:Local -> Name = Namespace:LocalName, xpath_split_(Local, LocalName, Arguments)
    ;   compound_name_arguments(Step, Name, Arguments)
    ).

% Each argument tests the value so far, or makes a new one of it.
xpath_arguments_([], _, _, Value, Value).
xpath_arguments_([Argument|Arguments], Index, Count, Value0, Value) :-
    xpath_argument_(Argument, Index, Count, Value0, Value1),
    xpath_arguments_(Arguments, Index, Count, Value1, Value).

xpath_argument_(Argument, _, _, _, _) :- var(Argument), !, instantiation_error(Argument).
xpath_argument_(Wanted, Index, _, Value, Value) :- integer(Wanted), !, Wanted =:= Index.
xpath_argument_(last, Index, Count, Value, Value) :- !, Index =:= Count.
xpath_argument_(last-Back, Index, Count, Value, Value) :- !, Index =:= Count - Back.
xpath_argument_(index(Wanted), Index, Count, Value, Value) :-
    !,
    (   var(Wanted) -> Wanted = Index
    ;   ( Wanted = last ; Wanted = last-_ ) -> xpath_argument_(Wanted, Index, Count, Value, _)
    ;   Index =:= Wanted
    ).
xpath_argument_(Left = Right, _, _, Value, Value) :- !, xpath_operand_(Left, Value, Found), xpath_equal_(Found, Right).
xpath_argument_(contains(Whole, Part), _, _, Value, Value) :-
    !,
    xpath_operand_(Whole, Value, WholeText),
    xpath_operand_(Part, Value, PartText),
    must_be(nonvar, PartText),
    atomic(WholeText),
    once(sub_string(WholeText, _, _, _, PartText)).
xpath_argument_(Function, _, _, Value0, Value) :- xpath_is_function_(Function), !, xpath_function_(Function, Value0, Value).
xpath_argument_(Path, _, _, Value, Value) :- xpath_path_(Path, Value, _).

xpath_operand_(Operand, Value, Result) :-
    (   nonvar(Operand), xpath_is_function_(Operand) -> xpath_function_(Operand, Value, Result) ; Result = Operand ).

% A string equals the atom with its text, since a skill's data is strings and a tree's is atoms.
xpath_equal_(Found, Wanted) :-
    (   var(Wanted) -> Wanted = Found
    ;   Wanted = lower_case(Text) -> downcase_atom(Found, Lower), xpath_equal_(Lower, Text)
    ;   Wanted = upper_case(Text) -> upcase_atom(Found, Upper), xpath_equal_(Upper, Text)
    ;   ( string(Wanted), atom(Found) ; atom(Wanted), string(Found) ) -> atom_string(Found, Same), atom_string(Wanted, Same)
    ;   Found = Wanted
    ).

xpath_is_function_(self).
xpath_is_function_(content).
xpath_is_function_(text).
xpath_is_function_(text(_)).
xpath_is_function_(normalize_space).
xpath_is_function_(number).
xpath_is_function_(@_).

xpath_function_(self, Value, Value).
xpath_function_(content, element(_, _, Content), Content).
xpath_function_(text, DOM, Text) :- '$xpath_text'(DOM, atom, Text).
xpath_function_(text(Form), DOM, Text) :- must_be(oneof([atom, string]), Form), '$xpath_text'(DOM, Form, Text).
xpath_function_(normalize_space, DOM, Text) :- '$xpath_text'(DOM, string, Whole), normalize_space(atom(Text), Whole).
xpath_function_(number, DOM, Number) :- '$xpath_number'(DOM, Number).
xpath_function_(@Attribute, element(_, Attributes, _), Value) :-
    (   var(Attribute)
    ->  member(Attribute = Value, Attributes)
    ;   xpath_split_(Attribute, Name, Conversions),
        memberchk(Name = Written, Attributes),
        foldl(xpath_convert_, Conversions, Written, Value)
    ).

xpath_convert_(Conversion, Value0, Value) :-
    (   var(Conversion) -> instantiation_error(Conversion)
    ;   Conversion == number -> xsd_number_string(Value, Value0)
    ;   Conversion == integer -> xsd_number_string(Number, Value0), Value is round(Number)
    ;   Conversion == float -> xsd_number_string(Number, Value0), Value is float(Number)
    ;   Conversion == string -> atom_string(Value0, Value)
    ;   Conversion == lower -> ( string(Value0) -> string_lower(Value0, Value) ; downcase_atom(Value0, Value) )
    ;   Conversion == upper -> ( string(Value0) -> string_upper(Value0, Value) ; upcase_atom(Value0, Value) )
    ;   domain_error(xpath_conversion, Conversion)
    ).
