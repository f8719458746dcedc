package check

import (
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Reads are the parameters that a skill may read, on any way through it.
type Reads struct {
	// Names are in lower case, and sorted.
	Names []string
	// Any says that the source does not tell them all, as when a name or a goal is computed.
	Any bool
}

// Has reports whether the skill may read the parameter of this name.
func (r Reads) Has(name string) bool {
	_, isNamed := slices.BinarySearch(r.Names, strings.ToLower(name))
	return r.Any || isNamed
}

// ParamsRead finds the parameters that a skill may read. It may name too many, but never too few.
func ParamsRead(unit *loader.Unit) (reads Reads) {
	c := newChecker(unit, Options{})
	err := term.Try(func() {
		for _, clause := range c.clauses {
			c.store.Walk(clause.Body, func(sub term.Term) bool {
				reads.noteTerm(sub)
				return true
			})
			for goal := range unit.Goals(clause) {
				c.store.Spend(term.WorkPerGas)
				reads.Any = reads.Any || c.hidesReads(clause, goal)
				if key, _ := goal.Key(); key.Name == paramName && !unit.Defined[key] {
					reads.noteParam(goal.Args())
				}
			}
		}
	})
	reads.Any = reads.Any || err != nil
	reads.Names = union(reads.Names, nil)
	return reads
}

var paramName = term.Intern("param")

// noteTerm looks at data too, since a goal can be kept in it.
func (r *Reads) noteTerm(t term.Term) {
	if template := templateOf(t); template != nil {
		for _, hole := range template.Holes {
			if !hole.IsVariable {
				r.Names = append(r.Names, strings.ToLower(hole.Name))
			}
		}
	}
	// With this directive, format/2 calls an argument.
	if text, ok := term.Text(t); ok && strings.Contains(text, "~@") {
		r.Any = true
	}
}

func (r *Reads) noteParam(args []term.Term) {
	if len(args) > 0 {
		if name, ok := term.Text(args[0]); ok {
			r.Names = append(r.Names, strings.ToLower(name))
			return
		}
	}
	r.Any = true
}

// hidesReads reports whether a goal may run code that is not among the goals of the source.
func (c *checker) hidesReads(clause *loader.Clause, goal loader.Goal) bool {
	key, isKnown := goal.Key()
	if !isKnown {
		return !c.isCallersGoal(clause, goal)
	}
	args := goal.Args()
	for i, kind := range c.unit.Meta(key) {
		if kind != machine.Data && i >= len(args) || kind == machine.GrammarBody && !c.isPlainNonterminal(args[i]) {
			return true
		}
	}
	if c.unit.Defined[key] {
		return false
	}
	switch key.Name.String() {
	case "apply":
		return true
	case "call":
		return len(args) == 0
	case "assert", "asserta", "assertz":
		return len(args) == 0 || !isFact(args[0])
	case "consult", "ensure_loaded", "include", "use_module", "reexport", "autoload":
		return len(args) == 0 || !c.loadsKnownCode(goal, args[0])
	case term.ConsName.String():
		return !c.loadsKnownCode(goal, goal.Term)
	}
	return false
}

// isCallersGoal reports whether a variable is an argument of the clause that its callers are known to give a goal for.
func (c *checker) isCallersGoal(clause *loader.Clause, goal loader.Goal) bool {
	head, ok := clause.Head.(*term.Compound)
	if !ok || clause.Tool != nil || head.Name.String() == "agent_main" {
		return false
	}
	kinds := c.unit.Meta(clause.Key)
	at := slices.Index(head.Args, goal.Term)
	return at >= 0 && at < len(kinds) && loader.Extra(kinds[at]) == goal.Extra
}

func (c *checker) isPlainNonterminal(body term.Term) bool {
	key, ok := loader.NewGoal(body, 2, nil).Key()
	return ok && key.Name != paramName && c.unit.Meta(key) == nil && (c.unit.Defined[key] || c.unit.Library().Has(key))
}

func isFact(clause term.Term) bool {
	clause = machine.WithoutModule(clause)
	_, isRule := term.Match(clause, term.Neck, 2)
	return !isRule && term.IsCallable(clause)
}

// loadsKnownCode reports whether each file that specs names is a library, or was read with the skill.
func (c *checker) loadsKnownCode(goal loader.Goal, specs term.Term) bool {
	items, isList := c.store.AsList(specs)
	if !isList {
		items = []term.Term{specs}
	}
	return !slices.ContainsFunc(items, func(item term.Term) bool {
		_, isLibrary := term.Match(item, term.Intern("library"), 1)
		return !isLibrary && !c.isCapturedFile(goal.Site, item)
	})
}
