package fd

import (
	"slices"

	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	// edgeBytes is the memory that one candidate takes in the graphs of an assignment.
	edgeBytes = 64
	// maxSlotsKept is the size from which an index of values is quicker to replace than to clear each time.
	maxSlotsKept = 64
)

// unique takes the value of one operand, once it has one, from all the others.
type unique struct{ at int }

func (u unique) propagate(s *solver, x []term.Term) verdict {
	n, ok := s.value(x[u.at])
	if !ok {
		return undecided
	}
	for i, other := range x {
		if i != u.at && !s.exclude(other, n) {
			return violated
		}
	}
	return entailed
}

func allDifferent(s *solver, args []term.Term) bool {
	s.postDifferent(s.variables(args[0]))
	return true
}

func (s *solver) postDifferent(x []term.Term) {
	operands := s.operands(x...)
	for i := range x {
		s.subscribe(x[i], onValue, s.newPropagator(unique{at: i}, cheap, operands))
	}
}

func allDistinct(s *solver, args []term.Term) bool {
	s.postDistinct(s.variables(args[0]))
	return true
}

func (s *solver) postDistinct(x []term.Term) {
	s.postDifferent(x)
	s.post(distinct{}, onDomain, costly, x...)
}

// distinct removes the values that are in no matching of its unbound operands
// to values. It leaves the bound operands to unique.
type distinct struct{}

func (distinct) propagate(s *solver, x []term.Term) verdict {
	s.Spend(8*term.WorkPerGas + 2*len(x))
	open := slices.DeleteFunc(slices.Clone(x), func(each term.Term) bool { return !term.IsVar(each) })
	if len(open) < 2 {
		return entailed
	}
	// A variable with a value for every variable takes no value from the
	// others, so it can stay out of the graph, however large its domain.
	var tight, loose []term.Term
	for _, each := range open {
		if s.size(each).Less(intset.Of(len(open))) {
			tight = append(tight, each)
		} else {
			loose = append(loose, each)
		}
	}
	values := s.assignToValues(tight)
	if !s.assignment.Solve(s.Store) || !s.removeImpossible(tight, values) {
		return violated
	}
	for slot, n := range values {
		if s.assignment.Full(slot) && slices.ContainsFunc(loose, func(each term.Term) bool { return !s.exclude(each, n) }) {
			return violated
		}
	}
	return undecided
}

// assignToValues sets up an assignment of variables to slots of room 1, and returns the value of each slot.
func (s *solver) assignToValues(x []term.Term) (values []num) {
	a, edges := &s.assignment, 0
	a.Reset()
	if len(s.slots) > maxSlotsKept {
		s.slots = map[num]int{}
	}
	clear(s.slots)
	for _, each := range x {
		item := a.Candidates.AddNode()
		for n := range s.domain(each).Members() {
			slot := s.slotFor(n, values)
			if slot == len(values) {
				values = append(values, n)
				a.AddSlot(0, 1)
			}
			a.Candidates.AddEdge(item, slot)
		}
		edges += len(a.Candidates[item])
		s.Reserve(edges * edgeBytes)
	}
	return values
}

// slotFor returns the index of n in values, or else the next index, which it then remembers for n.
func (s *solver) slotFor(n num, values []num) int {
	s.Spend(4)
	if n.ExtraBytes() > 0 {
		// Large integers that are equal need not be the same key.
		s.Spend(len(values) * n.ExtraBytes() / edgeBytes)
		if at := slices.IndexFunc(values, n.Equal); at >= 0 {
			return at
		}
		return len(values)
	}
	at, known := s.slots[n]
	if !known {
		s.Spend(term.WorkPerGas)
		at = len(values)
		s.slots[n] = len(values)
	}
	return at
}

// removeImpossible takes from each item of the solved assignment the values that no assignment gives it.
func (s *solver) removeImpossible(x []term.Term, values []num) bool {
	for item, each := range x {
		var impossible []span
		for _, slot := range s.assignment.Candidates[item] {
			if !s.assignment.Possible(item, slot) {
				impossible = append(impossible, intset.Point(values[slot]))
			}
		}
		if impossible != nil && !s.restrict(each, s.union(impossible).Complement()) {
			return false
		}
	}
	return true
}

// cardinality says how often each key occurs. Its operands are the variables, and then a count for each key.
type cardinality struct{ keys []num }

func (c *cardinality) Count(census *term.Census) { census.AddBytes(len(c.keys) * numBytes) }

// postCardinality takes variables, keys that differ, and as many counts.
func postCardinality(s *solver, args []term.Term) bool {
	x := s.variables(args[0])
	keys := s.integers(args[1])
	counts := s.variables(args[2])
	spans := make([]span, len(keys))
	for i, key := range keys {
		spans[i] = intset.Point(key)
	}
	s.post(&cardinality{keys: keys}, onDomain, costly, append(x, counts...)...)
	return len(keys) == len(counts) && s.restrictAll(x, s.union(spans))
}

func (c *cardinality) propagate(s *solver, operands []term.Term) verdict {
	x := operands[:len(operands)-len(c.keys)]
	counts := operands[len(operands)-len(c.keys):]
	a, edges := &s.assignment, 0
	a.Reset()
	a.Candidates.Reset(len(x))
	for slot, key := range c.keys {
		certain, possible := 0, 0
		for item, each := range x {
			if s.allows(each, key) {
				a.Candidates.AddEdge(item, slot)
				possible++
				if !term.IsVar(each) {
					certain++
				}
			}
		}
		edges += possible
		s.Reserve(edges * edgeBytes)
		if !s.clamp(counts[slot], intset.Between(intset.Of(certain), intset.Of(possible))) {
			return violated
		}
		count := s.bounds(counts[slot])
		a.AddSlot(count.Lo.Clipped(), count.Hi.Clipped())
	}
	return undecidedIf(a.Solve(s.Store) && s.removeImpossible(x, c.keys))
}
