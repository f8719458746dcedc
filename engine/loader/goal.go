package loader

import (
	"iter"
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Goal is a goal found in a body.
type Goal struct {
	// Term has no module in front, unless that is a variable.
	Term term.Term
	// Extra is how many arguments a call adds to it.
	Extra int
	// Site is its own, or that of the nearest goal around it.
	Site *machine.Site

	module term.Atom
	// resolver is nil for a term that is read apart from any skill.
	resolver machine.Resolver
}

// NewGoal returns t as a goal, at its own site if it has one.
func NewGoal(t term.Term, extra int, around *machine.Site) Goal {
	return Goal{}.at(around).with(t, extra)
}

func (g Goal) at(site *machine.Site) Goal {
	if site != nil {
		g.Site = site
		g.module = site.Module
		g.resolver = site.Resolver
	}
	return g
}

// with returns t as a goal in g's place.
func (g Goal) with(t term.Term, extra int) Goal {
	g.Extra = extra
	for {
		bare, site := machine.WithoutSite(t)
		g = g.at(site)
		g.Term = bare
		args, isQualified := term.Match(bare, term.Colon, 2)
		if !isQualified || g.resolver == nil || moduleOf(args[0]) == anyModule {
			return g
		}
		g.module = moduleOf(args[0])
		t = args[1]
	}
}

// Key returns the predicate that the goal calls, or false if that is not known yet.
func (g Goal) Key() (machine.Key, bool) {
	key := machine.Key{Arity: g.Extra, Module: g.module}
	switch t := g.Term.(type) {
	case term.Atom:
		key.Name = t
	case *term.Compound:
		key.Name = t.Name
		key.Arity += len(t.Args)
	default:
		return machine.Key{}, false
	}
	if g.resolver != nil {
		key = g.resolver.Resolve(key)
	}
	return key, term.IsCallable(g.Term)
}

// Args returns the arguments that the goal is written with.
func (g Goal) Args() []term.Term {
	if c, ok := g.Term.(*term.Compound); ok {
		return c.Args
	}
	return nil
}

// Inner returns one of the goal's arguments as a goal.
func (g Goal) Inner(index, extra int) Goal {
	if _, isQualified := term.Match(g.Term, term.Colon, 2); isQualified && g.resolver != nil {
		g.module = anyModule
	}
	return g.with(g.Args()[index], extra)
}

// Head returns the head of the clause that is the goal's first argument, as in assertz/1.
func (g Goal) Head() Goal {
	head := g.Inner(0, 0)
	for {
		if _, isRule := term.Match(head.Term, term.Neck, 2); isRule {
			head = head.Inner(0, 0)
		} else if _, isQualified := term.Match(head.Term, term.Colon, 2); isQualified {
			head = head.Inner(1, 0)
		} else {
			return head
		}
	}
}

// Subgoals returns the arguments of a goal that are goals themselves.
func (u *Unit) Subgoals(g Goal) (inner []Goal) {
	c, ok := g.Term.(*term.Compound)
	if !ok {
		return nil
	}
	extras := u.argumentExtras(g.module, c, g.Extra)
	// Without a declaration, a predicate calls what it is given in its own module.
	if u.usesModules {
		if key, _ := g.Key(); u.Defined[key] && !u.declaredMeta[key] {
			g.module = key.Module
		}
	}
	for i, extra := range extras {
		if extra >= 0 {
			inner = append(inner, g.Inner(i, extra))
		}
	}
	return inner
}

// Goals yields a clause's body and every goal inside it, in the order written.
func (u *Unit) Goals(clause *Clause) iter.Seq[Goal] {
	return func(yield func(Goal) bool) {
		if clause.Body != nil {
			u.goalsIn(u.goalOf(clause, clause.Body))(yield)
		}
	}
}

func (u *Unit) goalOf(clause *Clause, t term.Term) Goal {
	return Goal{Site: clause.Site, module: clause.Module, resolver: u.resolver}.with(t, 0)
}

func (u *Unit) goalsIn(outermost Goal) iter.Seq[Goal] {
	return func(yield func(Goal) bool) {
		for stack := []Goal{outermost}; len(stack) > 0; {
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
