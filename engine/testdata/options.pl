% takes(Options, Goal): a call of each predicate that takes a list of options.

takes(O, absolute_file_name(a, _, O)).
takes(O, atom_json_dict(_, 1, O)).
takes(O, atom_json_term("1", _, O)).
takes(O, base64_encoded(a, _, O)).
takes(O, close(user_input, O)).
takes(O, create_prolog_flag(a, 1, O)).
takes(O, crypto_context_new(_, O)).
takes(O, crypto_data_hash(a, _, O)).
takes(O, csv(_, O, [], _)).
takes(O, csv_options(_, O)).
takes(O, csv_read_file(a, _, O)).
takes(O, csv_read_file_row(a, _, O)).
takes(O, csv_read_stream(user_input, _, O)).
takes(O, csv_write_file(a, [], O)).
takes(O, csv_write_stream(user_output, [], O)).
takes(O, cumulative([], O)).
takes(O, dedent_lines("", _, O)).
takes(O, directory_member(a, _, O)).
takes(O, dynamic([], O)).
takes(O, global_cardinality([], [], O)).
takes(O, html_write([], O)).
takes(O, html_write(user_output, [], O)).
takes(O, interpolate_string("", _, [], O)).
takes(O, is_json_term(1, O)).
takes(O, isub(a, a, _, O)).
takes(O, json_read(user_input, _, O)).
takes(O, json_read_dict(user_input, _, O)).
takes(O, json_write(user_output, 1, O)).
takes(O, json_write_dict(user_output, 1, O)).
takes(O, labeling(O, [])).
takes(O, listing(takes/2, O)).
takes(O, load_html(string("<a/>"), _, O)).
takes(O, load_sgml(string("<a/>"), _, O)).
takes(O, load_structure(string("<a/>"), _, O)).
takes(O, load_xml(string("<a/>"), _, O)).
takes(O, md5_hash(a, _, O)).
takes(O, numbervars(a, 0, _, O)).
takes(O, open(a, write, _, O)).
takes(O, phrase_from_file([], a, O)).
takes(O, portray_clause(user_output, a, O)).
takes(O, print_term(a, O)).
takes(O, re_compile("a", _, O)).
takes(O, re_foldl(=, "a", "b", _, _, O)).
takes(O, re_match("a", "a", O)).
takes(O, re_matchsub("a", "a", _, O)).
takes(O, re_replace("a", "b", "a", _, O)).
takes(O, re_split("a", "a", _, O)).
takes(O, read_file_to_codes(a, _, O)).
takes(O, read_file_to_string(a, _, O)).
takes(O, read_file_to_terms(a, _, O)).
takes(O, read_term(_, O)).
takes(O, read_term(user_input, _, O)).
takes(O, read_term_from_atom(a, _, O)).
takes(O, read_term_from_chars(`a`, _, O)).
takes(O, read_term_from_codes(`a`, _, O)).
takes(O, reduced(a, true, O)).
takes([O], set_stream(user_input, O)).
takes(O, sgml_write([], O)).
takes(O, sgml_write(user_output, [], O)).
takes(O, sha_hash(a, _, O)).
takes(O, term_string(a, _, O)).
takes(O, uuid(_, O)).
takes(O, wildcard_match(a, a, O)).
takes(O, write_length(a, _, O)).
takes(O, write_term(a, O)).
takes(O, write_term(user_output, a, O)).
takes(O, write_term_to_codes(a, _, O)).
takes(O, xml_write([], O)).
takes(O, xml_write(user_output, [], O)).
takes(O, yaml_write(user_output, 1, O)).

% Gives, for each of them, what it says to an option that does not exist.
agent_main :-
    findall(_{name: Name, arity: Arity, refusal: Refusal},
            ( takes([no_such_option(1)], Goal), functor(Goal, Name, Arity), refusal(Goal, Refusal) ),
            Rows),
    answer(Rows).

refusal(Goal, Message) :-
    catch(( ignore(Goal), Message = "" ), error(domain_error(_, _), context(_, Message)), true).
