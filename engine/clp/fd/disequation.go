package fd

import "github.com/durableclause/durableclause/engine/term"

// X #\= Y + Offset is by far the most numerous constraint, so it has no propagator of
// its own. Each variable has one for a whole chain of '$differs'(Other, Offset, More).
var differsName = term.Intern("$differs")

// differences has a variable and its chain as operands, and keeps each Other from being the variable plus Offset.
type differences struct{}

// postDifference keeps the variable y from being the variable x plus an offset.
func (s *solver) postDifference(x, y term.Term, offset num) {
	s.addDifference(term.Deref(x).(*term.Var), y, offset)
	s.addDifference(term.Deref(y).(*term.Var), x, offset.Neg())
}

func (s *solver) addDifference(v *term.Var, other term.Term, offset num) {
	s.Spend(3 * term.WorkPerGas)
	chain := s.newestChain(v)
	s.Assign(chain, s.New(differsName, other, offset.Term(), term.Deref(*chain)))
}

// newestChain returns the chain at the head of v's propagators, where it starts one if there is none.
func (s *solver) newestChain(v *term.Var) *term.Term {
	if list, ok := term.Match(s.state(v)[onValue], term.ConsName, 2); ok {
		if r, x := s.parts(s.propagator(list[0])); r.rule == (differences{}) {
			return &x[1]
		}
	}
	operands := s.operands(v, s.newSlot(term.Nil))
	s.subscribe(v, onValue, s.newPropagator(differences{}, cheap, operands))
	return &operands.Args[1]
}

// eachDifference visits the links of a chain until visit returns false.
func (s *solver) eachDifference(chain term.Term, visit func(other term.Term, offset num) bool) bool {
	var spine term.Spine
	for {
		link, ok := term.Deref(chain).(*term.Compound)
		if !ok || !link.Is(differsName, 3) {
			return true
		}
		s.Follow(&spine, link)
		if !visit(link.Args[0], s.integer(link.Args[1])) {
			return false
		}
		chain = link.Args[2]
	}
}

func (differences) propagate(s *solver, x []term.Term) verdict {
	if n, known := s.value(x[0]); known {
		return entailedIf(s.eachDifference(x[1], func(other term.Term, offset num) bool { return s.exclude(other, n.Add(offset)) }))
	}
	return undecidedIf(!s.aliased || s.eachDifference(x[1], func(other term.Term, offset num) bool {
		return !offset.Is(0) || !same(x[0], other)
	}))
}

// openConstraints returns how many constraints that are not yet entailed a propagator stands for.
func (s *solver) openConstraints(p *term.Compound) (count int) {
	r, x := s.parts(p)
	switch {
	case retired(p):
		return 0
	case r.rule != differences{}:
		return 1
	}
	s.eachDifference(x[1], func(other term.Term, _ num) bool {
		if term.IsVar(other) {
			count++
		}
		return true
	})
	return count
}
