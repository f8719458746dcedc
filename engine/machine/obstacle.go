package machine

import "slices"

// Obstacle is something in a continuation that takes failure to mean that there are no more solutions.
// To fail now and go on with it later would give wrong answers.
type Obstacle int

// The obstacles, from the least to the greatest.
const (
	NoObstacle Obstacle = iota
	// FinalCut is a cut, or the end of a condition, that leads straight to the delimiter.
	FinalCut
	// Cut is any other, such as that of a negation.
	Cut
	// FailureLoop is a branch that always fails into another, as in findall/3.
	FailureLoop
	// Cleanup is a goal that waits for the last solution.
	Cleanup
)

// Obstacle returns the greatest obstacle between the builtin being run and a delimiter.
func (m *Machine) Obstacle(d Delimiter) Obstacle {
	m.Spend(len(m.choices) - d.height)
	found := NoObstacle
	next := m.next
	for f := m.frame; f != d.frame; f = f.parent {
		// A cleanup that an exception runs is called from the catch/3, which may be outside the delimiter.
		if f == nil {
			return Cleanup
		}
		if found == FinalCut && !onlyReturns(next) {
			found = Cut
		}
		var rest restOfClause
		rest.follow(next)
		m.Spend(rest.length)
		found = max(found, rest.obstacle)
		if !rest.returns && found != Cut && m.hasOtherBranch(f, d) {
			found = max(found, FailureLoop)
		}
		next = f.next
	}
	if found < Cut && m.newestCleanup(d.height) >= 0 {
		return Cleanup
	}
	return found
}

func (m *Machine) hasOtherBranch(f *frame, d Delimiter) bool {
	for at := d.height; at < len(m.choices); at++ {
		if c := &m.choices[at]; c.kind == disjunctionChoice && c.frame == f {
			return true
		}
	}
	return false
}

func onlyReturns(in *instruction) bool {
	for in.op == opCut || in.op == opCommit {
		in = in.next
	}
	return in.op == opProceed || in.op == opLeaveCatch
}

// restOfClause sums up the instructions that can be reached from one.
type restOfClause struct {
	obstacle Obstacle
	returns  bool
	length   int
	// conditions has the slots of those that start on the way, whose cuts are their own business.
	conditions []int
	// seen is made at the first branch, since only branches join.
	seen map[*instruction]bool
}

func (r *restOfClause) follow(in *instruction) {
	var branches []*instruction
	for {
		for ; in != nil && in.op != opFail && !r.seen[in]; in = in.next {
			r.note(in)
			if in.otherwise != nil && in.otherwise.op != opFail {
				branches = append(branches, in.otherwise)
			}
			if branches != nil {
				r.markSeen(in)
			}
		}
		if len(branches) == 0 {
			return
		}
		in = branches[len(branches)-1]
		branches = branches[:len(branches)-1]
	}
}

func (r *restOfClause) markSeen(in *instruction) {
	if r.seen == nil {
		r.seen = map[*instruction]bool{}
	}
	r.seen[in] = true
}

func (r *restOfClause) note(in *instruction) {
	r.length++
	switch in.op {
	case opProceed, opLeaveCatch:
		r.returns = true
	case opTryCondition:
		r.conditions = append(r.conditions, in.slot)
	case opCut:
		r.noteCut(in)
	case opCommit, opCommitOnce, opSoftCommit, opCutInCondition:
		r.length += len(r.conditions) / 8
		if !slices.Contains(r.conditions, in.slot) {
			r.noteCut(in)
		}
	default:
	}
}

func (r *restOfClause) noteCut(in *instruction) {
	if r.obstacle != Cut && onlyReturns(in) {
		r.obstacle = FinalCut
	} else {
		r.obstacle = Cut
	}
}
