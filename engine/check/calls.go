package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// insteadOf is for predicates that authors expect and SWI-Prolog does not have either.
var insteadOf = map[string]string{
	"get_field":       "use get_dict(Key, Dict, Value)",
	"string_trim":     `use normalize_space(string(Trimmed), Text), or split_string(Text, "", " \t\n", [Trimmed])`,
	"trim":            `use normalize_space(string(Trimmed), Text)`,
	"string_contains": "use sub_string(Text, _, _, _, Part)",
	"contains":        "use sub_string(Text, _, _, _, Part) or memberchk(Item, List)",
	"starts_with":     "use string_concat(Start, _, Text)",
	"ends_with":       "use string_concat(_, End, Text)",
	"string_split":    `use split_string(Text, Separators, "", Parts)`,
	"string_join":     "use atomic_list_concat(Parts, Separator, Text)",
	"join":            "use atomic_list_concat(Parts, Separator, Text)",
	"string_replace":  "use re_replace(Pattern/g, With, Text, Result)",
	"atom_to_string":  "use atom_string(Atom, String)",
	"json_parse":      "use json_text(Dict, Text)",
	"filter":          "use include(Test, List, Kept)",
	"map":             "use maplist(Goal, List, Results)",
}

// unsupported names what upstream DML has and this engine lacks.
var unsupported = []struct{ names, what, fix string }{
	{
		names: "spawn spawn_opt wait send receive receive_match serve service_call service_cast self register whereis exit",
		what:  "mailboxes and services are",
		fix:   "call the goal directly, or use pmap/3 to work on a list side by side",
	},
	{names: "form chat", what: "forms and chat are", fix: "ask with input/2"},
	{
		names: "shell process_create",
		what:  "starting a program this way is",
		fix:   "use exec(pi_bash(Program, Arguments), Result)",
	},
}

func (c *checker) checkCall(goal loader.Goal) {
	key, ok := goal.Key()
	if !ok {
		if _, isUninterned := goal.Term.(term.UninternedAtom); !isUninterned && !term.IsVar(goal.Term) {
			c.warnOfThrow(goal.Site, library.Brief(c.store, goal.Term)+" is not a goal", "remove it, or pass it to a goal such as output/1")
		}
		return
	}
	isQualified := key.Name == term.Colon && len(goal.Args()) == 2
	if c.unit.Defined[key] || c.unit.Library().Has(key) || c.summary.dynamic[key.In(machine.User)] || isQualified {
		return
	}
	// A clause that could not be read may be the missing one.
	if slices.ContainsFunc(c.unit.Unread, func(text string) bool { return strings.HasPrefix(text, key.Name.String()) }) {
		return
	}
	warn := c.warnOfThrow
	if c.summary.assertsAnything {
		warn = c.warn
	}
	message, fix := c.explainUnknown(key)
	warn(goal.Site, message, fix)
}

func (c *checker) explainUnknown(key machine.Key) (message, fix string) {
	name := key.Name.String()
	if name == piAgentStep {
		return piAgentMessage, piAgentFix
	}
	if c.isHostTool(name) || c.isWrapper(name) {
		return name + " is a host tool, not a predicate", fmt.Sprintf("call it as exec(%s(...), Result)", name)
	}
	if slices.Contains(c.tools, name) {
		return name + " is a tool, which only a model can call", "move its body to a predicate of its own, and call that from both places"
	}
	if most := c.mostOutputs(key); most > 0 && key.Arity-1 > most {
		return fmt.Sprintf("%s takes at most %d outputs, and this has %d", name, most, key.Arity-1),
			"ask for one dict: declare schema(name, [field(a, string, required), ...]), give " + name +
				" the output schema(name, Result), and read Result.a"
	}
	if message, fix, ok := c.explainHidden(key); ok {
		return message, fix
	}
	var namesakes, candidates []string
	for _, known := range c.knownPredicates() {
		if known.Name == key.Name {
			namesakes = append(namesakes, known.String())
		} else if known.Arity == key.Arity {
			candidates = append(candidates, known.Name.String())
		}
	}
	message = "unknown predicate " + key.String()
	if namesakes != nil {
		return message, "check the number of arguments: there is " + strings.Join(namesakes, ", ")
	}
	if fix, ok := insteadOf[name]; ok {
		return message, fix
	}
	for _, group := range unsupported {
		if slices.Contains(strings.Fields(group.names), name) {
			return fmt.Sprintf("%s: %s not supported", key, group.what), group.fix
		}
	}
	if near := c.nearest(name, candidates); near != "" {
		return message, fmt.Sprintf("did you mean %s/%d?", near, key.Arity)
	}
	return message, fmt.Sprintf("define it, or declare it with :- dynamic(%s).", key)
}

func (c *checker) isHostTool(name string) bool {
	return slices.ContainsFunc(c.options.Tools, func(tool HostTool) bool { return tool.Name == name }) ||
		slices.Contains(c.options.OtherTools, name)
}

// mostOutputs returns how many outputs a goal of this name can have, or zero if it takes none.
func (c *checker) mostOutputs(key machine.Key) (most int) {
	for loader.HasOutputs(key.Name) && c.unit.Library().Has(machine.Key{Name: key.Name, Arity: most + 2}) {
		most++
	}
	return most
}

// knownPredicates lists the skill's first, so that they win a tie in spelling.
func (c *checker) knownPredicates() (keys []machine.Key) {
	for _, clause := range c.clauses {
		if rules := c.rules[clause.Code.Key]; rules != nil && rules[0] == clause {
			keys = append(keys, clause.Code.Key)
		}
	}
	inLibrary, _ := c.unit.Library().Keys()
	c.store.Spend(len(c.clauses) + len(inLibrary))
	return append(keys, slices.DeleteFunc(inLibrary, machine.Key.IsPrivate)...)
}

func (c *checker) checkScope(goal loader.Goal) {
	items, _ := c.store.AsList(goal.Args()[0])
	for _, item := range items {
		if !term.IsCallable(item) && !isText(item) {
			continue
		}
		if name := dml.ToolNamed(c.store, item); !slices.Contains(c.tools, name) {
			c.warn(goal.Site, "the skill defines no tool "+name, c.suggest(name, c.tools, "name a tool that the skill defines with tool/2"))
		}
	}
}

func isText(t term.Term) bool {
	_, ok := term.Text(t)
	return ok
}

var entryName = term.Intern("agent_main")

func (c *checker) checkEntry() {
	for _, clause := range c.clauses {
		if key := clause.Code.Key; key.Name == entryName && key.Arity > 3 {
			c.warn(clause.Site, "agent_main takes at most 3 arguments", "pass the rest as parameters, with --param and param/2")
		}
	}
}
