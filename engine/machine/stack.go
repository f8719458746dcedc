package machine

import "iter"

const (
	maxStackGoals  = 16
	maxStackFrames = 256
)

// framesInProgress yields up to limit frames, innermost first, each with the program's goal that it is at, or nil.
func (m *Machine) framesInProgress(limit int) iter.Seq2[*frame, *Site] {
	return func(yield func(*frame, *Site) bool) {
		var site *Site
		next := m.next
		for f := m.frame; f != nil && limit > 0; f = f.parent {
			if site == nil && m.site.isFollowedBy(next) {
				site = m.site
			}
			if !yield(f, site) {
				return
			}
			site = f.site
			next = f.next
			limit--
		}
	}
}

func (s *Site) isFollowedBy(next *instruction) bool {
	return s != nil && s.instruction != nil && s.instruction.next == next
}

// Stack returns the program's goals in progress, innermost first, without repeats in a row.
func (m *Machine) Stack() []Goal { return m.stack(true) }

func (m *Machine) stack(withValues bool) []Goal {
	var taken snapshot
	for ; m != nil; m = m.parent {
		// The frame of the goal that started last may be gone, as after a tail call.
		unseen := m.site
		for f, site := range m.framesInProgress(maxStackFrames) {
			if site == nil {
				continue
			}
			if unseen != nil && unseen != site {
				taken.add(unseen, nil, nil)
			}
			unseen = nil
			if withValues {
				taken.add(site, site.before, f.vars)
			} else {
				taken.add(site, nil, nil)
			}
		}
		if unseen != nil {
			taken.add(unseen, nil, nil)
		}
	}
	return taken.goals
}
