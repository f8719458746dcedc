package machine

import (
	"math"
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

// A branch reads its parent's clauses where they are, and keeps its own changes apart. So neither
// starting a branch nor adding to a large predicate copies one.

const (
	hiddenBytes       = 48
	copiedClauseBytes = 96
	minHiddenToCopy   = 8
	lastGeneration    = math.MaxUint64
)

// layer is one branch's changes. That of a run's main line is nil.
type layer struct {
	parent *layer
	// hidden holds, for each inherited clause that the branch has erased, the generation that first lacks it.
	hidden map[*Clause]uint64
	bytes  int
}

func (l *layer) hides(clause *Clause, generation uint64) bool {
	for ; l != nil; l = l.parent {
		if at, ok := l.hidden[clause]; ok && at <= generation {
			return true
		}
	}
	return false
}

func (l *layer) descendsFrom(other *layer) bool {
	for l != other && l != nil {
		l = l.parent
	}
	return l == other
}

func (m *Machine) branchDatabase() database {
	return database{
		links:       links{library: m.library, outer: &m.links, predicates: slices.Clone(m.predicates)},
		own:         slices.Clip(m.own),
		generation:  m.generation,
		added:       m.added,
		layer:       &layer{parent: m.layer},
		clauseBytes: branchBytes + len(m.predicates)*slotBytes/2,
	}
}

// overlay is a predicate that a branch has changed: what it added at either end, around what it inherited.
type overlay struct {
	ahead, inherited, behind *Predicate
	// hidden counts the clauses of inherited that the branch has erased, and copied those of its own copy, if it is one.
	hidden, copied int
}

func (m *Machine) newOverlay(inherited *Predicate) *Predicate {
	plain := func() *Predicate { return &Predicate{Key: inherited.Key, defined: true, layer: m.layer} }
	p := plain()
	p.overlay = &overlay{ahead: plain(), inherited: inherited, behind: plain()}
	p.builtin = inherited.builtin
	m.clauseBytes += 3 * clauseBytes
	return p
}

func (m *Machine) hide(clause *Clause) {
	if m.layer.hidden == nil {
		m.layer.hidden = map[*Clause]uint64{}
	}
	m.layer.hidden[clause] = m.generation
	m.layer.bytes += hiddenBytes
	m.Allocated(hiddenBytes)
	m.Declare(clause.Key()).overlay.hidden++
}

// part is one of the lists of clauses that a call of an overlay walks in turn.
type part struct {
	clauses     clauseList
	interleaved *clauseList
	next        *part
	seenBy      *layer
}

// parts puts those of p before next. Each holds the clauses that may match args, or all if there are none.
func (p *Predicate) parts(m *Machine, args []term.Term, next *part) *part {
	o := p.overlay
	if o == nil {
		var found cursor
		p.open(&found, m, args)
		if found.done() {
			return next
		}
		return &part{clauses: found.clauseList, interleaved: found.interleaved, next: next, seenBy: m.layer}
	}
	// Stepping over that many hidden clauses in call after call would soon cost more than a copy without them.
	if o.hidden > minHiddenToCopy && o.hidden*o.hidden > o.inherited.ClauseCount() {
		p.copyVisible(m)
	}
	m.Spend(term.WorkPerGas)
	return o.ahead.parts(m, args, o.inherited.parts(m, args, o.behind.parts(m, args, next)))
}

func (p *Predicate) copyVisible(m *Machine) {
	o, kept := p.overlay, &Predicate{Key: p.Key, defined: true}
	m.Spend(o.inherited.ClauseCount() * term.WorkPerGas)
	for part := o.inherited.parts(m, nil, nil); part != nil; part = part.next {
		for rest := part.clauses; !rest.done(); rest.advance() {
			if clause := rest.first(); !clause.erased() && !p.layer.hides(clause, lastGeneration) {
				kept.add(m.Store, clause, false)
			}
		}
	}
	m.Allocated(kept.all.live * copiedClauseBytes)
	p.layer.bytes += (kept.all.live - o.copied) * copiedClauseBytes
	o.inherited = kept
	o.hidden = 0
	o.copied = kept.all.live
}

func (p *Predicate) openOverlay(c *cursor, m *Machine, args []term.Term) {
	c.part = p.parts(m, args, nil)
	c.generation = m.generation
	if c.part != nil {
		c.clauseList = c.part.clauses
		c.interleaved = c.part.interleaved
		c.skipToMatchInParts(m.Store)
	}
}

func (c *cursor) skipToMatchInParts(s *term.Store) {
	for {
		switch {
		case c.findNext() && c.accepts(c.first()) && !c.part.seenBy.hides(c.first(), c.generation):
			return
		case !c.done():
			s.Spend(1)
			c.advance()
		case c.part.next == nil:
			return
		default:
			c.part = c.part.next
			c.clauseList = c.part.clauses
			c.interleaved = c.part.interleaved
		}
	}
}
