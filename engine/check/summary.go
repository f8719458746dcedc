package check

import (
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// summary holds the facts about the whole skill that the check of any one goal needs.
type summary struct {
	// dynamic holds the predicates that the skill may make while it runs, or that it tests for.
	dynamic map[machine.Key]bool
	// assertsAnything says that it asserts a clause that cannot be seen in the source.
	assertsAnything  bool
	params           []string
	allowsSingletons bool
	reportsProgress  bool
	fetches          bool
	fansOut          bool
	modelCalls       []loader.Goal
}

func (c *checker) summarise() {
	s := &c.summary
	s.dynamic = map[machine.Key]bool{}
	s.params = slices.Concat(c.options.Params, dml.ImplicitParams)
	for _, param := range c.unit.Params {
		s.params = append(s.params, param.Name)
	}
	for _, clause := range c.clauses {
		for goal := range c.unit.Goals(clause) {
			key, _ := goal.Key()
			switch name := c.builtinName(goal); {
			case goal.Extra > 0 && slices.Contains([]string{"assert", "asserta", "assertz"}, key.Name.String()):
				s.assertsAnything = true
			case name == "assert", name == "asserta", name == "assertz", name == "retractall":
				if key, ok := goal.Head().Key(); ok {
					s.dynamic[key] = true
					s.dynamic[key.In(machine.User)] = true
				} else {
					s.assertsAnything = true
				}
			case name == "dynamic", name == "current_predicate":
				c.noteIndicators(goal.Args()[0])
			case name == "param":
				if param, ok := term.Text(goal.Args()[0]); ok {
					s.params = append(s.params, strings.ToLower(param))
				}
			case c.usesFiles(goal):
				c.Capabilities = append(c.Capabilities, "file_io")
			case c.isFetch(goal):
				s.fetches = true
			case isFanOut(name):
				s.fansOut = true
			case name == "run_script":
				c.Capabilities = append(c.Capabilities, "shell")
			case name == "consult":
				// A file that is not there yet may define anything.
				s.assertsAnything = s.assertsAnything || !c.isCapturedFile(goal.Site, goal.Args()[0])
			case name == "style_check":
				s.allowsSingletons = true
			case slices.Contains([]string{"output", "yield", "writeln", "write"}, name):
				s.reportsProgress = true
			case name != "" && dml.AsksModel(key.Name):
				s.modelCalls = append(s.modelCalls, goal)
			}
		}
	}
}

func (c *checker) noteIndicators(specs term.Term) {
	c.store.Walk(specs, func(sub term.Term) bool {
		if sides, ok := term.Match(sub, term.Slash, 2); ok {
			name, isName := sides[0].(term.Atom)
			if arity, isArity := sides[1].(term.Integer); isName && isArity {
				c.summary.dynamic[machine.Key{Name: name, Arity: int(arity)}] = true
			}
		}
		return true
	})
}

func (c *checker) isCapturedFile(from *machine.Site, file term.Term) bool {
	spec, ok := term.Text(file)
	return ok && slices.ContainsFunc(loader.Candidates(from.File, spec), func(name string) bool { return c.unit.File(name) != nil })
}
