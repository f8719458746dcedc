package term

const changeBytes = 32

// Changes are bindings and assignments, oldest first, that can be made again after backtracking has undone them.
type Changes []change

type change struct {
	slot         *Term
	value        Term
	serial       uint64
	isAssignment bool
}

// CountSince returns how many changes Undo would take back.
func (s *Store) CountSince(mark Mark) int { return len(s.trail) - mark.trail }

// ChangesSince returns what Undo would take back. From now on every change to what exists is recorded,
// so that Redo finds the terms as they are now.
func (s *Store) ChangesSince(mark Mark) Changes {
	s.KeepCells()
	s.pinnedSerial = s.serial
	s.choiceSerial = s.serial
	entries := s.trail[mark.trail:]
	s.Charge(len(entries) * changeBytes)
	changes := make(Changes, len(entries))
	// A slot may have been assigned more than once, and only undoing shows its earlier values.
	for i := len(entries) - 1; i >= 0; i-- {
		entry := &entries[i]
		changes[i] = change{slot: entry.slot, value: *entry.slot, serial: entry.serial, isAssignment: entry.old != nil || entry.serial == 0}
		*entry.slot = entry.old
	}
	for _, c := range changes {
		*c.slot = c.value
	}
	return changes
}

// Redo makes changes again, until backtracking. It wakes no hook, since those ran the first time.
func (s *Store) Redo(changes Changes) {
	s.Spend(len(changes))
	for _, c := range changes {
		s.record(c.slot, *c.slot, c.serial)
		*c.slot = c.value
	}
}

// HasAssignment reports whether any of the changes was made by Assign.
func (changes Changes) HasAssignment() bool {
	for _, c := range changes {
		if c.isAssignment {
			return true
		}
	}
	return false
}

// Count adds the changes to a census.
func (changes Changes) Count(census *Census) {
	census.AddBytes(len(changes) * changeBytes)
	for _, c := range changes {
		census.Add(c.value)
	}
}
