package machine

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/term"
)

// Site is a goal's place in a program's source.
type Site struct {
	term.Handle
	File         string
	Line, Column int
	// Offset is where the goal starts in the source, in bytes.
	Offset int
	// Goal is the goal as written.
	Goal string
	// Owner is the predicate whose clause holds it, as name/arity.
	Owner string
	// Module is where the goal's names are looked up, and Resolver says what they mean there. It may be nil.
	Module   term.Atom
	Resolver Resolver
	// ClauseOffset is where that clause starts.
	ClauseOffset int
	// Order is higher for a goal that its clause reaches later. The goals in a loop such as forall/2 share one.
	Order int
	// Variables are those that reports show the values of.
	Variables []NamedVariable
	// IsLookup marks a Dict.key in the goal, which runs before the goal itself.
	IsLookup bool

	// The compiler sets these: the goal's instruction, and the variables that hold a value before and after it.
	instruction   *instruction
	before, after []namedSlot
}

// NamedVariable is a variable of a clause, and its text in the source.
type NamedVariable struct {
	Name string
	Var  *term.Var
}

type namedSlot struct {
	name string
	slot int
}

// Place returns file:line.
func (s *Site) Place() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

var atName = term.Intern("$at")

// At marks a goal of a clause body with its site. Compiling removes the mark, so programs never see it.
func At(s *term.Store, site *Site, goal term.Term) term.Term { return s.New(atName, site, goal) }

// WithoutSite returns a goal, dereferenced, apart from the mark that At gave it, if any.
func WithoutSite(t term.Term) (term.Term, *Site) {
	if args, ok := term.Match(t, atName, 2); ok {
		if site, ok := args[0].(*Site); ok {
			return term.Deref(args[1]), site
		}
	}
	return term.Deref(t), nil
}

// goalAt compiles a goal, and tells its site where in a frame the values of its variables are.
func (c *compiler) goalAt(site *Site, goal term.Term, within scope) {
	site.before = c.slotsOf(site.Variables)
	within.depth-- // The mark is no level of nesting.
	c.goal(goal, within)
	site.after = c.slotsOf(site.Variables)
}

func (c *compiler) slotsOf(variables []NamedVariable) (slots []namedSlot) {
	for _, named := range variables {
		if v := c.info[named.Var]; v != nil && v.set {
			slots = append(slots, namedSlot{name: named.Name, slot: v.slot})
		}
	}
	return slots
}

// Site returns the goal of the program that started last, or nil.
func (m *Machine) Site() *Site { return m.site }

// SetSite makes site the current one again, for a library predicate that has called other goals meanwhile.
func (m *Machine) SetSite(site *Site) { m.site = site }
