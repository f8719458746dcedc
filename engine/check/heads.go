package check

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/show"
	"github.com/durableclause/durableclause/engine/term"
)

// This file reports values from outside that the heads of the skill's own predicates cannot match.

// mostHeadsToSpell is how many constants a predicate may have for one of them to be taken for a misspelt option.
const mostHeadsToSpell = 20

// headValues is what the heads of a predicate have in one argument.
type headValues struct {
	hasVariable bool
	kinds       kind
	// constants has each constant by its quoted text, and first lists them in order.
	constants map[string]bool
	first     []headConstant
	byText    map[string]headConstant
}

type headConstant struct {
	term term.Term
	site *machine.Site
}

func (a *valueAnalysis) headsOf(key machine.Key, index int) *headValues {
	p := a.predicates[key]
	if p.heads[index] != nil {
		return p.heads[index]
	}
	heads := &headValues{constants: map[string]bool{}, byText: map[string]headConstant{}}
	p.heads[index] = heads
	for _, rule := range a.rules[key] {
		a.store.Spend(term.WorkPerGas)
		arg := headArgs(rule)[index]
		heads.hasVariable = heads.hasVariable || term.IsVar(arg)
		heads.kinds |= kindOf(arg)
		if isConstant(arg) && !heads.has(arg) {
			found := headConstant{term: arg, site: rule.Site}
			heads.constants[withKind(arg)] = true
			heads.first = append(heads.first, found)
			heads.byText[bare(arg)] = found
		}
	}
	return heads
}

func withKind(constant term.Term) string { return fmt.Sprint(kindOf(constant), " ", bare(constant)) }

func (h *headValues) has(constant term.Term) bool { return h.constants[withKind(constant)] }

// checkHeads looks at one argument of a call.
func (w *clauseWalk) checkHeads(goal loader.Goal, key machine.Key, index int, v *value) {
	if !v.isFromOutside() || !w.isFixed(key) {
		return
	}
	heads := w.headsOf(key, index)
	what := isWhat(subject(goal, goal.Args()[index]), v)
	if head, option := w.misspeltHead(heads, v); option != nil {
		w.warn(goal.Site, fmt.Sprintf("%s, and never matches the %s in %s at %s", what, show.Term(head.term), key, head.site.Place()),
			fmt.Sprintf("write %s there", show.Term(option)))
		return
	}
	if heads.hasVariable || heads.kinds == 0 || heads.kinds&v.allKinds() != 0 || v.mayBeJSON && heads.kinds&dictKind != 0 {
		return
	}
	w.warn(goal.Site, fmt.Sprintf("%s, and no clause of %s matches that", what, key), w.fixHeads(heads, v))
}

// misspeltHead finds an option that no head has, while one has it with other quotes or nearly so.
func (c *checker) misspeltHead(heads *headValues, v *value) (head headConstant, option term.Term) {
	var strays []string
	for _, head := range heads.first[:min(len(heads.first), mostHeadsToSpell)] {
		if len(heads.first) <= mostHeadsToSpell && !c.canBe(v, head.term) {
			strays = append(strays, bare(head.term))
		}
	}
	for _, option := range v.options {
		c.store.Spend(term.WorkPerGas)
		text := bare(option)
		if heads.has(option) {
			continue
		}
		for _, written := range []string{text, opposites[text], c.nearest(text, strays)} {
			if head, ok := heads.byText[written]; ok && written != "" && !c.canBe(v, head.term) {
				return head, option
			}
		}
	}
	return headConstant{}, nil
}

func (c *checker) fixHeads(heads *headValues, v *value) string {
	if heads.first == nil || v.kinds&(stringKind|atomKind) == 0 {
		return fixKinds(v, heads.kinds)
	}
	example := heads.first[0]
	convert := "atom_string(Atom, String)"
	if heads.kinds == numberKind {
		convert = "number_string(Number, String)"
	}
	written := term.Term(term.String(bare(example.term)))
	if v.kinds&stringKind == 0 {
		written = c.store.Atom(bare(example.term))
	}
	return fmt.Sprintf("write %s for %s at %s, and so in the other clauses; or convert the value first, with %s",
		show.Term(written), show.Term(example.term), example.site.Place(), convert)
}

// checkCatchAll reports the clauses for atoms or numbers in a predicate that gets only strings, and has a clause for anything.
func (a *valueAnalysis) checkCatchAll(key machine.Key, given []*value) {
	for i, v := range given {
		if !v.isFromOutside() || v.allKinds() != stringKind || v.kinds == 0 {
			continue
		}
		heads := a.headsOf(key, i)
		if !heads.hasVariable && key.Name != entryName {
			continue
		}
		for _, head := range heads.first {
			if heads.kinds&stringKind == 0 && !a.canBe(v, head.term) {
				what := isWhat(fmt.Sprintf("argument %d of %s", i+1, key), v)
				a.warn(head.site, what+", and never matches "+show.Term(head.term), "write "+show.Term(term.String(bare(head.term))))
				break
			}
		}
	}
}
