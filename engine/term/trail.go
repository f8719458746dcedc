package term

const trailEntryBytes = 32

type trailEntry struct {
	slot *Term
	old  Term
	// serial is the age of what was overwritten; only older choice points need it back.
	serial uint64
}

// Mark is a state of the bindings that Undo can return to.
type Mark struct {
	trail  int
	serial uint64
}

// Mark starts recording changes to everything that exists now.
func (s *Store) Mark() Mark {
	s.choiceSerial = s.serial
	return Mark{trail: len(s.trail), serial: s.serial}
}

// Undo takes back every change made since the mark.
func (s *Store) Undo(mark Mark) {
	for i := len(s.trail) - 1; i >= mark.trail; i-- {
		entry := &s.trail[i]
		*entry.slot = entry.old
	}
	s.trail = s.trail[:mark.trail]
	s.Woken = s.Woken[:0]
}

// Release says that newest is now the youngest mark that may still be undone.
func (s *Store) Release(newest Mark) { s.choiceSerial = max(newest.serial, s.pinnedSerial) }

// Tentatively runs try and then takes back its bindings, without waking any hook.
func (s *Store) Tentatively(try func() bool) bool {
	outer, woken := s.choiceSerial, s.Woken
	s.Woken = nil
	mark := s.Mark()
	ok := try()
	s.Undo(mark)
	s.choiceSerial = max(outer, s.pinnedSerial)
	s.Woken = woken
	return ok
}

// Assign overwrites a slot, such as an argument or a field of an Object, until
// backtracking. Read the slot with Deref: the value is wrapped in a variable,
// whose age lets repeated assignments share one trail entry.
func (s *Store) Assign(slot *Term, value Term) {
	var serial uint64
	if v, ok := (*slot).(*Var); ok {
		serial = v.serial
	}
	if serial <= s.choiceSerial {
		s.record(slot, *slot, serial)
	}
	wrapper := s.NewVar()
	wrapper.ref = Deref(value)
	*slot = wrapper
}

func (s *Store) record(slot *Term, old Term, serial uint64) {
	s.headroom -= trailEntryBytes
	s.trail = append(s.trail, trailEntry{slot: slot, old: old, serial: serial})
}

// TrailLength returns how many changes are recorded.
func (s *Store) TrailLength() int { return len(s.trail) }

// TidyTrail drops the entries that were needed only by marks that have since been cut, so that a loop that commits
// runs in constant memory. It takes the live marks from some one on, oldest first.
func (s *Store) TidyTrail(marks int, markAt func(int) *Mark) {
	kept := markAt(0).trail
	for i := range marks {
		mark, end := markAt(i), len(s.trail)
		if i+1 < marks {
			end = markAt(i + 1).trail
		}
		start := mark.trail
		mark.trail = kept
		for _, entry := range s.trail[start:end] {
			if entry.serial <= max(mark.serial, s.pinnedSerial) {
				s.trail[kept] = entry
				kept++
			}
		}
	}
	clear(s.trail[kept:])
	s.trail = s.trail[:kept]
}
