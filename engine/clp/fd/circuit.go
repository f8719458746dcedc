package fd

import (
	"github.com/durableclause/durableclause/engine/clp/flow"
	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

// circuit keeps a permutation, given as each node's successor, from closing a cycle short of all nodes.
type circuit struct{}

func positions(count int) span { return intset.Between(intset.Of(1), intset.Of(count)) }

func postCircuit(s *solver, args []term.Term) bool {
	x := s.variables(args[0])
	for i, each := range x {
		if !s.clamp(each, positions(len(x))) || len(x) > 1 && !s.exclude(each, intset.Of(i+1)) {
			return false
		}
	}
	s.postDistinct(x)
	s.post(circuit{}, onDomain, costly, x...)
	return true
}

func (circuit) propagate(s *solver, x []term.Term) verdict {
	s.Spend(8 * term.WorkPerGas)
	successors := make(flow.Graph, len(x))
	entered := make([]bool, len(x))
	edges := 0
	for node, each := range x {
		for n := range s.domain(each).Intersect(set{positions(len(x))}).Members() {
			successors.AddEdge(node, n.Clipped()-1)
		}
		edges += len(successors[node])
		s.Reserve(edges * edgeBytes)
		s.Spend(2 * (term.WorkPerGas + len(successors[node])))
		if len(successors[node]) == 1 {
			entered[successors[node][0]] = true
		}
	}
	if new(flow.Components).Find(s.Store, successors) > 1 {
		return violated
	}
	for first := range x {
		if entered[first] {
			continue
		}
		last, length := first, 1
		for ; len(successors[last]) == 1 && length < len(x); length++ {
			s.Spend(1)
			last = successors[last][0]
		}
		if length < len(x) && !s.exclude(x[last], intset.Of(first+1)) {
			return violated
		}
	}
	return undecided
}
