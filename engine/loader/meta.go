package loader

import (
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
func (u *Unit) argumentExtras(module term.Atom, c *term.Compound, extra int) []int {
	extras := slices.Repeat([]int{-1}, len(c.Args))
	switch {
	case c.Is(LambdaName, 2):
		extras[1] = max(extra-countParameters(c.Args[0]), 0)
	case extra < 0:
	case c.Is('^', 2) && extra == 0, c.Is(term.Colon, 2):
		extras[1] = extra
	default:
		for i, kind := range u.Meta(u.Resolve(machine.Key{Name: c.Name, Arity: len(c.Args) + extra, Module: module})) {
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
					changed = l.noteMeta(clause.Key, at, machine.MetaArg(goal.Extra)) || changed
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
