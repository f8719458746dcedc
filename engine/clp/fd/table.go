package fd

import (
	"slices"

	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

// element has the operands Index, Value and then the items, and makes Value the item at Index.
type element struct{}

func postElement(s *solver, args []term.Term) bool {
	items := s.variables(args[1])
	s.declare(args[2])
	s.post(element{}, onDomain, cheap, append([]term.Term{args[0], args[2]}, items...)...)
	return s.clamp(args[0], positions(len(items)))
}

func (element) propagate(s *solver, x []term.Term) verdict {
	index, value, items := x[0], x[1], x[2:]
	if !s.clamp(index, positions(len(items))) {
		return violated
	}
	if at, ok := s.value(index); ok {
		return entailedIf(s.equate(value, items[at.Clipped()-1]))
	}
	var indices, values []span
	wanted := s.domain(value)
	for at := range s.domain(index).Members() {
		if offered := s.domain(items[at.Clipped()-1]); offered.Overlaps(wanted) {
			indices = append(indices, intset.Point(at))
			values = append(values, offered...)
			s.Reserve(len(values) * 2 * numBytes)
		}
	}
	return undecidedIf(s.restrict(index, s.union(indices)) && s.restrict(value, s.union(values)))
}

// table makes its operands equal one of its rows.
type table struct {
	rows  [][]num
	bytes int
}

func (t *table) Count(c *term.Census) { c.AddBytes(t.bytes) }

func (s *solver) parseTable(relation term.Term) *table {
	t := &table{}
	for _, row := range s.Items(relation) {
		values := s.integers(row)
		t.rows = append(t.rows, values)
		t.bytes += (2 + len(values)) * numBytes
	}
	return t
}

func tuplesIn(s *solver, args []term.Term) bool {
	t := s.parseTable(args[1])
	for _, tuple := range s.Items(args[0]) {
		s.post(t, onDomain, costly, s.variables(tuple)...)
	}
	return true
}

func (t *table) propagate(s *solver, x []term.Term) verdict {
	s.Spend(term.WorkPerGas * (2 + len(x)))
	domains := make([]set, len(x))
	supported := make([][]span, len(x))
	firstSame := make([]int, len(x))
	for i, each := range x {
		s.Spend(i / 2)
		domains[i] = s.domain(each)
		firstSame[i] = slices.IndexFunc(x, func(other term.Term) bool { return same(each, other) })
	}
	var fitting [][]num
	for _, row := range t.rows {
		s.Spend(1 + 2*len(row))
		fits := len(row) == len(x)
		for i := 0; fits && i < len(row); i++ {
			fits = domains[i].Contains(row[i]) && row[i].Equal(row[firstSame[i]])
		}
		if !fits {
			continue
		}
		fitting = append(fitting, row)
		for i, n := range row {
			if last := len(supported[i]) - 1; last < 0 || !supported[i][last].Lo.Equal(n) {
				supported[i] = append(supported[i], intset.Point(n))
			}
		}
	}
	for i, each := range x {
		if !s.restrict(each, s.union(supported[i])) {
			return violated
		}
	}
	unbound := slices.IndexFunc(x, term.IsVar)
	switch {
	case unbound < 0 || !slices.ContainsFunc(x[unbound+1:], term.IsVar):
		return entailedIf(len(fitting) > 0)
	case len(fitting) <= len(t.rows)/2:
		// The rows that are left take over, so that the search below scans only those.
		s.Charge(len(fitting) * 2 * numBytes)
		s.post(&table{rows: fitting, bytes: len(fitting) * (2 + len(x)) * numBytes}, onDomain, costly, x...)
		return entailed
	}
	return undecided
}

// reifyTuples makes truth say whether each tuple equals some row.
func (s *solver) reifyTuples(tuples, relation, truth term.Term) bool {
	p, t := parser{solver: s}, s.parseTable(relation)
	var found []term.Term
	for _, tuple := range s.Items(tuples) {
		x := s.variables(tuple)
		var matches []term.Term
		for _, row := range t.rows {
			s.Spend(1)
			if len(row) != len(x) {
				continue
			}
			equal, match := make([]term.Term, len(x)), s.newBoolean()
			for i, n := range row {
				equal[i] = p.holds(s.combination(0, 1, x[i], -1, n.Term()), isZero)
			}
			p.require(s.conjoin(equal, match))
			matches = append(matches, match)
		}
		found = append(found, s.newBoolean())
		p.require(s.atLeastTrue(1, matches, found[len(found)-1]))
	}
	return !p.failed && s.conjoin(found, truth)
}
