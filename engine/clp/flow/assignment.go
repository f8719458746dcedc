package flow

import (
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

// Assignment gives each item one of its candidate slots, so that every slot
// gets a number of items within its limits. It is Régin's method: find one
// assignment, and read all the others off the cycles in its residual graph.
type Assignment struct {
	// Candidates lists the slots that each item may take.
	Candidates Graph

	least, most []int
	slotOf      []int
	members     Graph

	reachedBy, seenIn, frontier []int
	searches                    int

	residual   Graph
	components Components
}

// Reset removes all items and slots.
func (a *Assignment) Reset() {
	a.Candidates.Reset(0)
	a.least = a.least[:0]
	a.most = a.most[:0]
}

// AddSlot adds a slot with these limits, and returns it.
func (a *Assignment) AddSlot(least, most int) int {
	a.least = append(a.least, least)
	a.most = append(a.most, most)
	return len(a.most) - 1
}

// Solve reports whether there is an assignment. If so, Possible and Full describe them all.
func (a *Assignment) Solve(s *term.Store) bool {
	items, slots := len(a.Candidates), len(a.most)
	s.Spend(2 * (items + slots))
	a.slotOf = filled(a.slotOf, items, none)
	a.reachedBy = filled(a.reachedBy, slots, none)
	a.seenIn = filled(a.seenIn, slots, 0)
	a.searches = 0
	a.members.Reset(slots)

	// Placing an item never lowers a slot's load, so the lower limits, once met, stay met.
	missing := 0
	for _, least := range a.least {
		missing += least
	}
	for item := 0; item < items && missing > 0; item++ {
		if a.assign(s, item, a.least) {
			missing--
		}
	}
	if missing > 0 {
		return false
	}
	for item := range items {
		if a.slotOf[item] == none && !a.assign(s, item, a.most) {
			return false
		}
	}
	a.findAlternatives(s)
	return true
}

// assign searches breadth first for a chain of moves that makes room for an item.
func (a *Assignment) assign(s *term.Store, item int, room []int) bool {
	a.searches++
	a.frontier = append(a.frontier[:0], item)
	for at := 0; at < len(a.frontier); at++ {
		mover := a.frontier[at]
		s.Spend(1 + len(a.Candidates[mover]))
		for _, slot := range a.Candidates[mover] {
			if a.seenIn[slot] == a.searches {
				continue
			}
			a.seenIn[slot] = a.searches
			a.reachedBy[slot] = mover
			if len(a.members[slot]) < room[slot] {
				a.moveInto(s, slot)
				return true
			}
			s.Spend(len(a.members[slot]) / term.WorkPerGas)
			a.frontier = append(a.frontier, a.members[slot]...)
		}
	}
	return false
}

func (a *Assignment) moveInto(s *term.Store, slot int) {
	for slot != none {
		item := a.reachedBy[slot]
		a.members.AddEdge(slot, item)
		slot, a.slotOf[item] = a.slotOf[item], slot
		if slot != none {
			s.Spend(1 + len(a.members[slot])/term.WorkPerGas)
			a.members[slot] = slices.DeleteFunc(a.members[slot], func(other int) bool { return other == item })
		}
	}
}

// findAlternatives links two slots if an item can move between them, and a last
// node to the slots whose load can change.
func (a *Assignment) findAlternatives(s *term.Store) {
	spare := len(a.most)
	a.residual.Reset(spare + 1)
	for item, slot := range a.slotOf {
		a.residual[slot] = append(a.residual[slot], a.Candidates[item]...)
	}
	for slot, members := range a.members {
		if len(members) < a.most[slot] {
			a.residual.AddEdge(slot, spare)
		}
		if len(members) > a.least[slot] {
			a.residual.AddEdge(spare, slot)
		}
	}
	a.components.Find(s, a.residual)
}

// Possible reports whether some assignment puts an item in one of its candidate slots.
func (a *Assignment) Possible(item, slot int) bool {
	return a.components.Of[a.slotOf[item]] == a.components.Of[slot]
}

// Full reports whether every assignment fills a slot whose limits are 0 and 1.
func (a *Assignment) Full(slot int) bool {
	return len(a.members[slot]) > 0 && a.components.Of[slot] != a.components.Of[len(a.most)]
}
