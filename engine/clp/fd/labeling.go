package fd

import "github.com/durableclause/durableclause/engine/term"

var leftmostName = term.Intern("leftmost")

// strategy picks the leftmost of the variables of lowest rank.
type strategy struct {
	rank func(s *solver, x term.Term) num
	// byDegree breaks ties in favour of the variable with most constraints.
	byDegree bool
}

var strategies = map[term.Term]strategy{
	term.Intern("ff"):  {rank: (*solver).size},
	term.Intern("ffc"): {rank: (*solver).size, byDegree: true},
	term.Intern("min"): {rank: func(s *solver, x term.Term) num { return s.bounds(x).Lo }},
	term.Intern("max"): {rank: func(s *solver, x term.Term) num { return s.bounds(x).Hi.Neg() }},
}

func requireFinite(s *solver, args []term.Term) bool {
	for _, x := range s.variables(args[0]) {
		if !s.bounds(x).Finite() {
			panic(s.Explain(s.InstantiationError(), "a variable has no finite domain; give it one with in/2 or ins/2"))
		}
	}
	return true
}

// selectVariable is '$fd_select'(Strategy, Variables, Chosen, Rest), where Rest
// starts at the first unbound variable. It fails if there is none.
func selectVariable(s *solver, args []term.Term) bool {
	var spine term.Spine
	for rest := args[1]; ; {
		cell, ok := term.Deref(rest).(*term.Compound)
		if !ok || !cell.Is(term.ConsName, 2) {
			return false
		}
		if term.IsVar(cell.Args[0]) {
			return s.Unify(args[2], s.choose(args[0], cell)) && s.Unify(args[3], cell)
		}
		s.Follow(&spine, cell)
		rest = cell.Args[1]
	}
}

func (s *solver) choose(name term.Term, variables *term.Compound) term.Term {
	best := variables.Args[0]
	if name == leftmostName {
		return best
	}
	how, ok := strategies[name]
	if !ok {
		panic(s.DomainError("labeling_option", name))
	}
	lowest := how.rank(s, best)
	s.EachItem(variables.Args[1], func(x term.Term) bool {
		if !term.IsVar(x) {
			return true
		}
		if rank := how.rank(s, x); rank.Less(lowest) || how.byDegree && rank.Equal(lowest) && s.degree(x) > s.degree(best) {
			best = x
			lowest = rank
		}
		return true
	})
	return best
}
