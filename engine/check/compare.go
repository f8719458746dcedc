package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/show"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// This file reports comparisons of a value from outside with what it can never equal.

// comparisons are those of one predicate. One that tries both yes and "yes" has no mistake, so reports wait for its end.
type comparisons struct {
	mismatches []mismatch
	matched    map[compared]bool
}

// compared is a value, and a constant without its quotes.
type compared struct {
	value *value
	text  string
}

type mismatch struct {
	compared
	site         *machine.Site
	message, fix string
}

func (a *valueAnalysis) reportComparisons() {
	var last *machine.Site
	for _, m := range a.mismatches {
		if !a.matched[m.compared] && m.site != last {
			a.warn(m.site, m.message, m.fix)
			last = m.site
		}
	}
	a.comparisons = comparisons{}
}

// bare returns a constant without its quotes.
func bare(constant term.Term) string {
	if text, ok := term.Text(constant); ok {
		return text
	}
	return show.Term(constant)
}

// subject names a term that has a value from outside.
func subject(goal loader.Goal, t term.Term) string {
	for _, named := range goal.Site.Variables {
		if named.Var == t {
			return named.Name
		}
	}
	return "this value"
}

// isWhat returns a clause such as "Reply is a string from input".
func isWhat(name string, v *value) string {
	if v.options != nil {
		return fmt.Sprintf("%s, %s, is %s", name, v.origin, v.describe())
	}
	return fmt.Sprintf("%s is %s %s", name, v.describe(), v.origin)
}

func (w *clauseWalk) compareSides(goal loader.Goal, left, right term.Term) {
	if !w.valueOf(left).isFromOutside() {
		left, right = right, left
	}
	w.compare(goal, subject(goal, left), w.valueOf(left), right)
}

func (w *clauseWalk) compareWithItems(goal loader.Goal, item, list term.Term) {
	if v := w.valueOf(item); v.isFromOutside() {
		for _, other := range w.itemsOf(list) {
			w.compare(goal, subject(goal, item), v, other)
		}
		return
	}
	w.compare(goal, "an item of "+subject(goal, list), w.valueOf(list).listItem(), item)
}

// compare notes whether a value, which messages call name, can equal a term.
func (w *clauseWalk) compare(goal loader.Goal, name string, v *value, other term.Term) {
	otherValue := w.valueOf(other)
	if !w.isSecondWalk || !v.isFromOutside() || otherValue == nil {
		return
	}
	m := mismatch{compared: compared{value: v}, site: goal.Site}
	var what string
	switch {
	case isConstant(other):
		m.text = bare(other)
		if w.canBe(v, other) {
			w.noteMatch(m.compared)
			return
		}
		what = show.Term(other)
		m.fix = w.fixConstant(v, other)
	case v.allKinds()&otherValue.allKinds() != 0 || v.mayBeJSON && otherValue.kinds&dictKind != 0:
		return
	case term.IsVar(other):
		what = fmt.Sprintf("%s, which is %s", subject(goal, other), otherValue.describe())
		m.fix = fixKinds(v, otherValue.allKinds())
	default:
		what = otherValue.describe()
		m.fix = fixKinds(v, otherValue.allKinds())
	}
	m.message = isWhat(name, v) + ", and never equals " + what
	w.mismatches = append(w.mismatches, m)
}

func (a *valueAnalysis) noteMatch(c compared) {
	if a.matched == nil {
		a.matched = map[compared]bool{}
	}
	a.matched[c] = true
}

// canBe takes null for possible anywhere, since a test for it does no harm.
func (c *checker) canBe(v *value, constant term.Term) bool {
	return v.kinds&kindOf(constant) != 0 || c.hasOption(v, constant) || constant == jsonterm.Null
}

// twinOf returns the option that differs from a constant only in its quotes, or nil.
func (c *checker) twinOf(v *value, constant term.Term) term.Term {
	if !isConstant(constant) {
		return nil
	}
	c.store.Spend(len(v.options))
	text := bare(constant)
	at := slices.IndexFunc(v.options, func(option term.Term) bool { return bare(option) == text })
	if at < 0 {
		return nil
	}
	return v.options[at]
}

// opposites has each word for a truth value, and the word that the other kind of output has for it.
var opposites = map[string]string{"yes": "true", "no": "false", "true": "yes", "false": "no"}

func (c *checker) fixConstant(v *value, constant term.Term) string {
	text := bare(constant)
	var names []string
	for _, option := range v.options {
		names = append(names, bare(option))
	}
	for _, meant := range []string{text, opposites[strings.ToLower(text)], c.nearest(text, names)} {
		if at := slices.Index(names, meant); at >= 0 && (meant != "" || text == "") {
			return "write " + show.Term(v.options[at])
		}
	}
	switch {
	case v.isParam && v.mayBeJSON && (kindOf(constant) == numberKind || constant == term.True || constant == term.False):
		return fmt.Sprintf("give the parameter a default such as %s, whose type it then takes; or write %s", text, show.Term(term.String(text)))
	case v.kinds&stringKind != 0 && kindOf(constant) == numberKind:
		return fmt.Sprintf("compare numbers with =:= or =\\=, or write %s", show.Term(term.String(text)))
	case v.kinds&stringKind != 0:
		return "write " + show.Term(term.String(text))
	case v.kinds&atomKind != 0:
		return "write " + syntax.QuoteAtom(text)
	case v.kinds == 0:
		return "write one of its options"
	}
	return fixKinds(v, kindOf(constant))
}

// fixKinds says how to compare a value with one of other kinds.
func fixKinds(v *value, other kind) string {
	switch both := v.allKinds() | other; {
	case v.kinds&listKind != 0:
		return "look for an item in it with memberchk/2"
	case other&listKind != 0 || v.kinds&dictKind != 0:
		return v.adviceForList()
	case other&dictKind != 0:
		return "parse JSON with json_text(Dict, Text)"
	case both&numberKind != 0:
		return `compare numbers with =:= or =\=`
	}
	return "convert one of them with atom_string(Atom, String)"
}
