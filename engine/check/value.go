package check

import (
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/show"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/internal/ordered"
)

// kind is a set of types.
type kind uint8

const (
	stringKind kind = 1 << iota
	atomKind
	numberKind
	listKind
	dictKind
)

var kindNames = []string{"a string", "an atom", "a number", "a list", "a dict"}

// maxOptions is how many constants a joined value keeps apart. Past it, the value is any of their types.
const maxOptions = 32

// value is all that a variable can be bound to, as far as the source shows. Nil stands for anything.
type value struct {
	// It is any term of these kinds, or one of the options.
	kinds   kind
	options []term.Term
	// item is what a list holds, and items has the list's terms if it is written out.
	item  *value
	items []term.Term
	// fields, unless nil, has all the keys of a dict, and owner says whose they are.
	fields map[string]*value
	owner  string

	// origin says where it comes from. It is empty for the skill's own constants, which may change with its next edit.
	origin string
	// listAdvice says how to get a list in its place.
	listAdvice string
	// mayBeJSON is for an argument or cell. That is a string, unless a row of JSON or a Go program gives another type.
	mayBeJSON bool
	// isParam says that a default would give it another type.
	isParam bool
}

// kindOf returns the kind of a term that is no variable, or zero if it has none.
func kindOf(t term.Term) kind {
	_, isString := t.(term.String)
	_, isCell := term.Match(t, term.ConsName, 2)
	_, isDict := term.AsDict(t)
	switch {
	case isString:
		return stringKind
	case isCell || t == term.Nil:
		return listKind
	case isDict:
		return dictKind
	case term.IsAtom(t):
		return atomKind
	case term.IsNumber(t):
		return numberKind
	}
	return 0
}

func isConstant(t term.Term) bool { return kindOf(t)&(stringKind|atomKind|numberKind) != 0 }

// allKinds adds those of the options.
func (v *value) allKinds() kind {
	all := v.kinds
	for _, option := range v.options {
		all |= kindOf(option)
	}
	return all
}

func (v *value) isFromOutside() bool { return v != nil && v.origin != "" }

// listItem returns what the value holds if it is a list, and otherwise nil.
func (v *value) listItem() *value {
	if v == nil {
		return nil
	}
	return v.item
}

func (c *checker) hasOption(v *value, t term.Term) bool {
	c.store.Spend(len(v.options))
	return isConstant(t) && slices.ContainsFunc(v.options, func(option term.Term) bool { return c.store.Identical(option, t) })
}

// join returns a value that is either of two.
func (c *checker) join(a, b *value) *value {
	if a == nil || b == nil {
		return nil
	}
	if a == b {
		return a
	}
	if a.origin == "" {
		a, b = b, a
	}
	joined := *a
	joined.kinds |= b.kinds
	joined.mayBeJSON = a.mayBeJSON || b.mayBeJSON
	joined.items = nil
	joined.options = slices.Clip(a.options)
	for _, option := range b.options {
		if joined.kinds&kindOf(option) == 0 && !c.hasOption(&joined, option) {
			joined.options = append(joined.options, option)
		}
	}
	if len(joined.options) > maxOptions {
		joined.kinds = joined.allKinds()
		joined.options = nil
	}
	switch {
	case b.kinds&listKind == 0:
	case a.kinds&listKind == 0:
		joined.item = b.item
	default:
		joined.item = c.join(a.item, b.item)
	}
	if b.kinds&dictKind != 0 {
		joined.fields = c.joinFields(a, b)
	}
	return &joined
}

// joinFields returns nil unless both dicts are known to have the same keys.
func (c *checker) joinFields(a, b *value) map[string]*value {
	if a.fields == nil || b.fields == nil || a.owner != b.owner {
		return nil
	}
	fields := map[string]*value{}
	for _, key := range a.fieldNames() {
		c.store.Spend(term.WorkPerGas)
		fields[key] = c.join(a.fields[key], b.fields[key])
	}
	return fields
}

// describe says what the value is, as in "a string".
func (v *value) describe() string {
	const mostShown = 8
	var parts []string
	for i, name := range kindNames {
		if v.kinds&(1<<i) != 0 {
			parts = append(parts, name)
		}
	}
	for _, option := range v.options[:min(len(v.options), mostShown)] {
		parts = append(parts, show.Term(option))
	}
	last := len(parts) - 1
	switch {
	case len(v.options) > mostShown:
		return strings.Join(parts, ", ") + " or another option"
	case last == 0:
		return parts[0]
	}
	return strings.Join(parts[:last], ", ") + " or " + parts[last]
}

func (v *value) fieldNames() []string { return ordered.Keys(v.fields) }
