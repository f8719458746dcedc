package loader

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

var (
	identicalName = term.Intern("==")
	// FieldName is Dict.key as one whole side of = or ==, where a key missing from a dict made from JSON fails.
	FieldName = term.Intern("$field")
)

// expander prepares one clause for the compiler.
type expander struct {
	*loader
	clause *Clause
	// module is that of the goal being prepared.
	module term.Atom
	// names has the clause's variables, and those that stand for a Dict.key, once a site needs them.
	names map[*term.Var]string
	// loop is the outermost goal around the current one that may run it many times, or nil.
	loop *machine.Site
}

func (l *loader) newExpander(clause *Clause) *expander {
	return &expander{loader: l, clause: clause, module: clause.Module}
}

// expand marks the clause's goals and moves each Dict.key, also of the head that it returns, to a goal.
func (x *expander) expand(head term.Term) term.Term {
	clause := x.clause
	if clause.isVerbatim {
		clause.Body = machine.At(x.store, clause.Site, clause.Body)
		return head
	}
	var before []term.Term
	head = x.hoistDots(head, &before, clause.Site, 0)
	if clause.Body != term.True {
		clause.Body = x.goal(clause.Body, clause.bodySpan(), 0)
	}
	clause.Body = x.after(before, clause.Body)
	return head
}

// isOwn reports whether a key, as written in the current module, is one of the skill's predicates.
func (x *expander) isOwn(key machine.Key) bool { return x.Defined[x.Resolve(key.In(x.module))] }

// enter switches to the module of Module:Goal until the function that it returns is called.
func (x *expander) enter(c *term.Compound) (leave func()) {
	outer := x.module
	x.module = moduleOf(c.Args[0])
	return func() { x.module = outer }
}

func (x *expander) isQualified(c *term.Compound) bool {
	return c.Is(term.Colon, 2) && x.resolver != nil
}

// goal marks each goal in t with its site, and moves each Dict.key to a goal of its own before it.
func (x *expander) goal(t term.Term, span syntax.Span, depth int) term.Term {
	depth = x.store.Descend(depth)
	c, ok := t.(*term.Compound)
	if !ok {
		return x.at(x.site(span), t)
	}
	if layout, ok := x.clause.Written.Layout[c]; ok {
		span = layout.Span
	}
	if c.Is(term.Comma, 2) {
		return x.store.New(term.Comma, x.goal(c.Args[0], x.clause.ArgSpan(c, 0, span), depth), x.goal(c.Args[1], x.clause.ArgSpan(c, 1, span), depth))
	}
	site := x.site(span)
	if x.isQualified(c) {
		defer x.enter(c)()
		if x.module != anyModule {
			return x.store.New(term.Colon, c.Args[0], x.goal(c.Args[1], x.clause.ArgSpan(c, 1, span), depth))
		}
	}
	if x.loop == nil && !isBranching(c) {
		x.loop = site
		defer func() { x.loop = nil }()
	}
	expanded := x.store.New(c.Name, c.Args...)
	var before []term.Term
	for i, extra := range x.argumentExtras(x.module, c, 0) {
		switch {
		// As in SWI-Prolog, a dot in an argument of the skill's own predicate is looked up before the call.
		case extra == 0 && !x.isOwn(machine.Key{Name: c.Name, Arity: len(c.Args)}):
			expanded.Args[i] = x.goal(c.Args[i], x.clause.ArgSpan(c, i, span), depth)
		case (c.Is(term.Equals, 2) || c.Is(identicalName, 2)) && isField(c.Args[i]):
			expanded.Args[i] = x.hoistDot(FieldName, c.Args[i].(*term.Compound), &before, site, depth)
		default:
			expanded.Args[i] = x.hoistDots(c.Args[i], &before, site, depth)
		}
	}
	x.clause.Written.Layout[expanded] = x.clause.Written.Layout[c]
	if c.Is('^', 2) {
		return expanded
	}
	return x.after(before, x.at(site, expanded))
}

func isField(t term.Term) bool {
	args, ok := term.Match(t, term.Dot, 2)
	return ok && term.IsAtom(args[1])
}

// after returns the conjunction of before and last.
func (x *expander) after(before []term.Term, last term.Term) term.Term {
	for _, goal := range slices.Backward(before) {
		last = x.store.New(term.Comma, goal, last)
	}
	return last
}

// hoistDots replaces each Dict.key in t, in place, with a variable that a goal added to before binds.
func (x *expander) hoistDots(t term.Term, before *[]term.Term, site *machine.Site, depth int) term.Term {
	root := t
	for hole := &root; ; {
		c, ok := (*hole).(*term.Compound)
		if !ok || len(c.Args) == 0 {
			return root
		}
		x.store.Spend(len(c.Args))
		if c.Is(term.Dot, 2) {
			*hole = x.hoistDot(term.Dot, c, before, site, depth)
			return root
		}
		last := len(c.Args) - 1
		if x.isLambda(c) && x.hasDot(c.Args[1]) {
			c.Args[1] = x.goal(c.Args[1], x.clause.ArgSpan(c, 1, x.clause.Written.Span), depth)
			return root
		}
		for i := range last {
			c.Args[i] = x.hoistDots(c.Args[i], before, site, x.store.Descend(depth))
		}
		hole = &c.Args[last]
	}
}

func (x *expander) hoistDot(name term.Atom, dot *term.Compound, before *[]term.Term, site *machine.Site, depth int) term.Term {
	depth = x.store.Descend(depth)
	dict := x.hoistDots(dot.Args[0], before, site, depth)
	key := x.hoistDots(dot.Args[1], before, site, depth)
	value := x.store.NewVar()
	x.nameLookup(value, dict, key)
	lookup := *site
	lookup.IsLookup = true
	*before = append(*before, x.at(&lookup, x.store.New(name, dict, key, value)))
	return value
}

// isLambda tells Params>>Body from a shift.
func (x *expander) isLambda(c *term.Compound) bool {
	return c.Is(LambdaName, 2) && (countParameters(c.Args[0]) > 0 || c.Args[0] == term.Nil)
}

func (x *expander) hasDot(t term.Term) bool {
	return !x.store.Walk(t, func(sub term.Term) bool {
		_, isDot := term.Match(sub, term.Dot, 2)
		return !isDot
	})
}
