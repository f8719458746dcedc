package fd

import (
	"math/bits"
	"slices"

	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

// noOverlap has the starts of two tasks as operands, and makes one end before the other starts.
type noOverlap struct{ first, second num }

func serialized(s *solver, args []term.Term) bool {
	starts := s.variables(args[0])
	durations := s.integers(args[1])
	if len(starts) != len(durations) || slices.ContainsFunc(durations, func(n num) bool { return n.Sign() < 0 }) {
		return false
	}
	for i := range starts {
		for j := range i {
			s.post(noOverlap{first: durations[j], second: durations[i]}, onBounds, cheap, starts[j], starts[i])
		}
	}
	return true
}

// clashing returns the starts at which a task of some length overlaps another, wherever in start that one begins.
func clashing(length num, start span, duration num) span {
	return intset.Between(start.Hi.Sub(length).Next(), start.Lo.Add(duration).Prev())
}

func (a noOverlap) propagate(s *solver, x []term.Term) verdict {
	s.Spend(term.WorkPerGas + (a.first.ExtraBytes()+a.second.ExtraBytes())/4)
	first, second := s.bounds(x[0]), s.bounds(x[1])
	if !second.Lo.Less(first.Hi.Add(a.first)) || !first.Lo.Less(second.Hi.Add(a.second)) {
		return entailed
	}
	return undecidedIf(s.avoid(x[1], clashing(a.second, first, a.first)) && s.avoid(x[0], clashing(a.first, second, a.second)))
}

// cumulative keeps the use of a resource within a limit at all times. Its
// operands are the starts, the durations and the uses of the tasks, in thirds.
type cumulative struct{ limit num }

func postCumulative(s *solver, args []term.Term) bool {
	starts := s.variables(args[0])
	durations := s.variables(args[1])
	uses := s.variables(args[2])
	s.post(cumulative{limit: s.integer(args[3])}, onBounds, costly, slices.Concat(starts, durations, uses)...)
	return len(starts) == len(durations) && len(starts) == len(uses)
}

// load is an amount of the resource that is certain to be in use throughout a time.
type load struct {
	during span
	amount num
}

func (c cumulative) propagate(s *solver, x []term.Term) verdict {
	count := len(x) / 3
	starts := x[:count]
	durations := x[count : 2*count]
	uses := x[2*count:]
	certain := make([]load, count)
	for i := range certain {
		start := s.bounds(starts[i])
		certain[i] = load{during: intset.Between(start.Hi, start.Lo.Add(s.bounds(durations[i]).Lo).Prev()), amount: s.bounds(uses[i]).Lo}
	}
	profile := s.profile(certain)
	for i, own := range certain {
		duration, room := s.bounds(durations[i]).Lo, c.limit
		for _, level := range profile {
			s.Spend(6 + (level.amount.ExtraBytes()+level.during.Lo.ExtraBytes()+c.limit.ExtraBytes())/4)
			free := c.limit.Sub(level.amount)
			if own.during.Contains(level.during.Lo) {
				room = intset.Min(room, free.Add(own.amount))
			} else if free.Less(own.amount) && !s.avoid(starts[i], intset.Between(level.during.Lo.Sub(duration).Next(), level.during.Hi)) {
				return violated
			}
		}
		if !s.clamp(uses[i], atMost(room)) {
			return violated
		}
	}
	return undecided
}

// profile adds loads up, into levels within which none of them begins or ends.
func (s *solver) profile(loads []load) (levels []load) {
	type change struct{ at, by num }
	s.Spend(term.WorkPerGas * len(loads) * (1 + bits.Len(uint(len(loads)))))
	changes := make([]change, 0, 2*len(loads))
	for _, l := range loads {
		if !l.during.Empty() {
			changes = append(changes, change{at: l.during.Lo, by: l.amount}, change{at: l.during.Hi.Next(), by: l.amount.Neg()})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return a.at.Compare(b.at) })
	var amount num
	for i := 0; i+1 < len(changes); i++ {
		from, to := changes[i].at, changes[i+1].at
		amount = amount.Add(changes[i].by)
		if from.Less(to) && amount.Sign() > 0 {
			levels = append(levels, load{during: intset.Between(from, to.Prev()), amount: amount})
		}
	}
	return levels
}
