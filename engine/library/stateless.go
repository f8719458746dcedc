package library

import (
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// stateless lists, by arity, the common builtins that keep no compound or variable of their arguments without copying it.
// To leave one out costs only speed: see machine.Library.DeclareStateless.
var stateless = [][]string{
	0: {"repeat"},
	1: {"call", "var", "nonvar", "is_list", "ground", "acyclic_term", "throw", "$new_bag", "assert", "asserta", "assertz", "retract", "retractall"},
	2: {
		"call", "$apply", "=", `\=`, "is", "==", `\==`, "@<", "@>", "@=<", "@>=", "<", ">", "=<", ">=", "=:=", `=\=`,
		"=..", "copy_term", "length", "succ", "sort", "msort", "keysort", "memberchk",
		"atom_codes", "atom_chars", "atom_length", "atom_number", "number_codes", "char_code", "char_type", "code_type",
		"term_variables", "clause", "$bag_add", "$add_to",
		"string_codes", "string_chars", "string_length", "number_string", "atom_string", "atomic_list_concat",
	},
	3: {
		"call", ">>", "$apply", "catch", "arg", "functor", "compare", "between", "get_dict", "numbervars", "$skip_list", "$skip_items", "$bag_take",
		"atom_concat", "string_concat", "atomic_list_concat", "string_code", "re_match",
	},
	4: {"call", "sort", ">>", "$apply", "$prepare", "split_string", "re_matchsub"},
	5: {"call", ">>", "$apply", "sub_atom", "sub_string", "re_replace"},
}

func declareStateless(l *machine.Library) {
	for arity, names := range stateless {
		for _, name := range names {
			l.DeclareStateless(machine.Key{Name: term.Intern(name), Arity: arity})
		}
	}
}
