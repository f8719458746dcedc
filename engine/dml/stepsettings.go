package dml

// StepSettings holds the settings that are in force for a range of a run's steps. A retry or fork that changes
// them has several, so that it replays its reused steps under the settings that they were made with.
type StepSettings struct {
	// Until is the number of the last step that they apply to. The last of a run's StepSettings has no end.
	Until      int
	Context    Context
	Compactors []Compactor
}

// timeline tracks which StepSettings are in force. A run's branches share it.
type timeline struct {
	remaining []StepSettings
	steps     int
}

func (s *Session) stepSettings() *StepSettings { return &s.timeline.remaining[0] }

// CountStep notes that one of the run's branches has been given a result.
func (s *Session) CountStep() {
	t := s.timeline
	t.steps++
	for len(t.remaining) > 1 && t.steps >= t.remaining[0].Until {
		t.remaining = t.remaining[1:]
	}
}
