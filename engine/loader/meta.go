package loader

import (
	"cmp"
	"iter"
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// LambdaName is the name of Params>>Body.
var LambdaName = term.Intern(">>")

// Meta returns how a predicate, the skill's or else the library's, uses its arguments, or nil if none is a goal.
func (u *Unit) Meta(key machine.Key) []machine.MetaArg {
	if u.Defined[key] {
		return u.ownMeta[key]
	}
	return u.library.Meta(key)
}

// Extra returns how many arguments a goal of this kind is called with, or -1 if it is not a goal.
func Extra(kind machine.MetaArg) int {
	switch kind {
	case machine.InspectedGoal:
		return 0
	case machine.Data, machine.GrammarBody:
		return -1
	}
	return int(kind)
}

// argumentExtras returns the Extra of each argument of c, which is called with extra more.
func (u *Unit) argumentExtras(c *term.Compound, extra int) []int {
	extras := slices.Repeat([]int{-1}, len(c.Args))
	switch {
	case c.Is(LambdaName, 2):
		extras[1] = max(extra-countParameters(c.Args[0]), 0)
	case extra < 0:
	case c.Is('^', 2) && extra == 0, c.Is(term.Colon, 2):
		extras[1] = extra
	default:
		for i, kind := range u.Meta(machine.Key{Name: c.Name, Arity: len(c.Args) + extra}) {
			if i < len(extras) {
				extras[i] = Extra(kind)
			}
		}
	}
	return extras
}

func countParameters(params term.Term) (count int) {
	if free, ok := term.Match(params, term.Slash, 2); ok {
		params = free[1]
	}
	for cell, ok := term.Match(params, term.ConsName, 2); ok; cell, ok = term.Match(cell[1], term.ConsName, 2) {
		count++
	}
	return count
}

// Goal is a goal found in a body.
type Goal struct {
	Term term.Term
	// Extra is how many arguments a call adds to it.
	Extra int
	// Site is its own, or that of the nearest goal around it.
	Site *machine.Site
}

// Key returns the predicate that the goal calls, or false if that is not known yet.
func (g Goal) Key() (machine.Key, bool) {
	switch t := g.Term.(type) {
	case term.Atom:
		return machine.Key{Name: t, Arity: g.Extra}, true
	case *term.Compound:
		return machine.Key{Name: t.Name, Arity: len(t.Args) + g.Extra}, term.IsCallable(t)
	}
	return machine.Key{}, false
}

// Args returns the arguments that the goal is written with.
func (g Goal) Args() []term.Term {
	if c, ok := g.Term.(*term.Compound); ok {
		return c.Args
	}
	return nil
}

// Inner returns one of the goal's arguments as a goal.
func (g Goal) Inner(index, extra int) Goal { return NewGoal(g.Args()[index], extra, g.Site) }

// NewGoal returns t as a goal, at its own site if it has one.
func NewGoal(t term.Term, extra int, around *machine.Site) Goal {
	t, site := machine.WithoutSite(t)
	return Goal{Term: t, Extra: extra, Site: cmp.Or(site, around)}
}

// Subgoals returns the arguments of a goal that are goals themselves.
func (u *Unit) Subgoals(g Goal) (inner []Goal) {
	if c, ok := g.Term.(*term.Compound); ok {
		for i, extra := range u.argumentExtras(c, g.Extra) {
			if extra >= 0 {
				inner = append(inner, g.Inner(i, extra))
			}
		}
	}
	return inner
}

// Goals yields a clause's body and every goal inside it, in the order written.
func (u *Unit) Goals(clause *Clause) iter.Seq[Goal] {
	return func(yield func(Goal) bool) {
		if clause.Body == nil {
			return
		}
		for stack := []Goal{NewGoal(clause.Body, 0, clause.Site)}; len(stack) > 0; {
			goal := stack[len(stack)-1]
			if !yield(goal) {
				return
			}
			inner := u.Subgoals(goal)
			slices.Reverse(inner)
			stack = append(stack[:len(stack)-1], inner...)
		}
	}
}

// inferMetaArguments finds the arguments that the skill's own predicates call, as retry(3, task(...)) does.
func (l *loader) inferMetaArguments() {
	const maxLevels = 8
	clauses := l.Clauses()
	for level, changed := 0, true; changed && level < maxLevels; level++ {
		changed = false
		for _, clause := range clauses {
			head, ok := clause.Head.(*term.Compound)
			if !ok || clause.Tool != nil {
				continue
			}
			for goal := range l.Goals(clause) {
				if at := slices.Index(head.Args, goal.Term); at >= 0 && term.IsVar(goal.Term) {
					changed = l.noteMeta(machine.Key{Name: head.Name, Arity: len(head.Args)}, at, machine.MetaArg(goal.Extra)) || changed
				}
			}
		}
	}
}

func (l *loader) noteMeta(key machine.Key, index int, kind machine.MetaArg) (isNew bool) {
	if l.ownMeta[key] == nil {
		l.ownMeta[key] = slices.Repeat([]machine.MetaArg{machine.Data}, key.Arity)
	}
	isNew = l.ownMeta[key][index] == machine.Data
	if isNew {
		l.ownMeta[key][index] = kind
	}
	return isNew
}
