package loader

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// The evaluator's machine is older than most of the source, so it holds some atoms in another form: see term.Store.Atom.
// Terms are therefore copied on their way in and out.

// maxExpandedBytes bounds all that hooks make of a skill, since its atoms are never freed.
const maxExpandedBytes = 4 * MaxSourceBytes

// importer copies terms of the source into the machine, and remembers where their parts came from.
type importer struct {
	store     *term.Store
	variables map[*term.Var]*term.Var
	// originals is nil unless the result is wanted back.
	originals map[*term.Compound]*term.Compound
}

func newImporter(s *term.Store) *importer {
	return &importer{store: s, variables: map[*term.Var]*term.Var{}}
}

func (in *importer) copy(t term.Term, depth int) term.Term {
	var root term.Term
	for hole := &root; ; {
		c, ok := t.(*term.Compound)
		if !ok {
			*hole = in.leaf(t)
			return root
		}
		in.store.Spend(len(c.Args))
		copied := in.store.Alloc(c.Name, len(c.Args))
		*hole = copied
		if in.originals != nil {
			in.originals[copied] = c
		}
		last := len(c.Args) - 1
		if last < 0 {
			return root
		}
		for i := range last {
			copied.Args[i] = in.copy(c.Args[i], in.store.Descend(depth))
		}
		hole = &copied.Args[last]
		t = c.Args[last]
	}
}

func (in *importer) leaf(t term.Term) term.Term {
	switch t := t.(type) {
	case term.Atom:
		return in.store.NameOf(t)
	case *term.Var:
		if in.variables[t] == nil {
			in.variables[t] = in.store.NewVar()
		}
		return in.variables[t]
	}
	return t
}

// exporter copies what a hook has made of a clause out of the machine. What was part of the clause keeps its place
// in the source, and its variables their names.
type exporter struct {
	*loader
	from      *Clause
	originals map[*term.Compound]*term.Compound
	variables map[*term.Var]*term.Var
	layout    map[*term.Compound]syntax.Layout
}

func (l *loader) newExporter(from *Clause, in *importer) *exporter {
	out := &exporter{loader: l, from: from, originals: in.originals, variables: map[*term.Var]*term.Var{}}
	for _, named := range from.Written.Vars {
		if v, ok := term.Deref(in.leaf(named.Var)).(*term.Var); ok && out.variables[v] == nil {
			out.variables[v] = named.Var
		}
	}
	return out
}

func (out *exporter) clause(t term.Term) *Clause {
	out.layout = map[*term.Compound]syntax.Layout{}
	written := out.from.Written
	written.Term = out.copy(t, written.Term, 0)
	written.Layout = out.layout
	return &Clause{Written: written, File: out.from.File}
}

// copy takes the term that stood in t's place in the source, or nil.
func (out *exporter) copy(t, replaced term.Term, depth int) term.Term {
	var (
		root  term.Term
		spine term.Spine
	)
	for hole := &root; ; {
		c, ok := term.Deref(t).(*term.Compound)
		if !ok {
			*hole = out.leaf(term.Deref(t))
			return root
		}
		out.store.Follow(&spine, c)
		out.count(1 + len(c.Args))
		copied := out.store.Alloc(c.Name, len(c.Args))
		*hole = copied
		before := out.place(copied, c, replaced)
		last := len(c.Args) - 1
		if last < 0 {
			return root
		}
		for i := range last {
			copied.Args[i] = out.copy(c.Args[i], before[i], out.store.Descend(depth))
		}
		hole = &copied.Args[last]
		t = c.Args[last]
		replaced = before[last]
	}
}

// place gives a copy the layout of its original, or of what it replaces, and returns the terms that its arguments replace.
func (out *exporter) place(copied, c *term.Compound, replaced term.Term) []term.Term {
	original := out.originals[c]
	if other, ok := replaced.(*term.Compound); original == nil && ok && other.Is(c.Name, len(c.Args)) {
		original = other
	}
	if original == nil {
		return make([]term.Term, len(c.Args))
	}
	if layout, ok := out.from.Written.Layout[original]; ok {
		out.layout[copied] = layout
	}
	return original.Args
}

func (out *exporter) leaf(t term.Term) term.Term {
	switch t := t.(type) {
	case *term.Var:
		if out.variables[t] == nil {
			out.variables[t] = out.store.NewVar()
		}
		return out.variables[t]
	case term.Atom, term.UninternedAtom:
		name, _ := term.AtomText(t)
		out.count(len(name))
		return term.SourceAtom(name)
	case term.String:
		out.count(len(t))
	case *term.BigInt:
		out.count(t.Int.BitLen() / 8)
	case term.Object:
		panic(out.store.Explain(out.store.TypeError("source_term", t), "a stream or a reference cannot be part of a clause"))
	}
	return t
}

func (out *exporter) count(bytes int) {
	out.expandedBytes += bytes
	if out.expandedBytes > maxExpandedBytes {
		panic(&term.LimitError{Resource: "source", Message: fmt.Sprintf("the expansions of a skill may hold at most %d MiB", maxExpandedBytes>>20)})
	}
}
