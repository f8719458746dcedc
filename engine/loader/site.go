package loader

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// A report shows only the start of a goal, so only its first variables matter.
const (
	maxSiteVariables = 12
	maxSiteSubterms  = 100
)

func (x *expander) site(span syntax.Span) *machine.Site {
	source := x.clause.File.Source
	at := source.Position(span.Start)
	site := &machine.Site{
		Handle:       term.Handle{Kind: "site"},
		File:         at.File,
		Line:         at.Line,
		Column:       at.Column,
		Offset:       span.Start,
		Goal:         source.Text[span.Start:span.End],
		Owner:        x.clause.Owner(),
		Module:       x.module,
		Resolver:     x.resolver,
		ClauseOffset: x.clause.Written.Span.Start,
		Order:        span.Start,
	}
	if x.loop != nil {
		site.Order = x.loop.Order
	}
	return site
}

// isBranching reports whether c is a disjunction or an if-then-else, whose goals run in the order written.
func isBranching(c *term.Compound) bool {
	return len(c.Args) == 2 && slices.Contains([]string{";", "|", "->", "*->"}, c.Name.String())
}

// at marks a goal with its site, which it tells of the goal's variables.
func (x *expander) at(site *machine.Site, goal term.Term) term.Term {
	site.Variables = nil
	pending := []term.Term{goal}
	for n := 0; n < maxSiteSubterms && len(pending) > 0 && len(site.Variables) < maxSiteVariables; n++ {
		t, _ := machine.WithoutSite(pending[len(pending)-1])
		pending = pending[:len(pending)-1]
		switch t := t.(type) {
		case *term.Var:
			named := machine.NamedVariable{Name: x.variableNames()[t], Var: t}
			if named.Name != "" && !slices.Contains(site.Variables, named) {
				site.Variables = append(site.Variables, named)
			}
		case *term.Compound:
			// The values of a template are not written in the goal, and may be long.
			if t.Name != TemplateName {
				for _, arg := range slices.Backward(t.Args[:min(len(t.Args), maxSiteSubterms)]) {
					pending = append(pending, arg)
				}
			}
		}
	}
	return machine.At(x.store, site, goal)
}

func (x *expander) variableNames() map[*term.Var]string {
	if x.names == nil {
		x.names = map[*term.Var]string{}
		for _, named := range x.clause.Written.Vars {
			x.names[named.Var] = named.Name
		}
	}
	return x.names
}

// nameLookup names the variable that stands for Dict.key after it.
func (x *expander) nameLookup(value *term.Var, dict, key term.Term) {
	const longestName = 100
	v, _ := dict.(*term.Var)
	name := x.variableNames()[v]
	if keyName, ok := term.AtomText(key); ok && name != "" && len(name) < longestName {
		x.names[value] = name + "." + keyName
	}
}
