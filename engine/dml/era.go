package dml

// StepSettings is a stretch of a run's steps with one set of settings. A retry or fork that changes them
// has several, so that the steps which it reuses are asked for, and understood, as they were.
type StepSettings struct {
	// Until is how many steps the run has had when the era ends. The last has no end.
	Until      int
	Context    Context
	Compactors []Compactor
}

// calendar is shared by a run's branches.
type calendar struct {
	eras  []StepSettings
	steps int
}

func (s *Session) era() *StepSettings { return &s.calendar.eras[0] }

// CountStep notes that one of the run's branches has been given a result.
func (s *Session) CountStep() {
	c := s.calendar
	for c.steps++; len(c.eras) > 1 && c.steps >= c.eras[0].Until; {
		c.eras = c.eras[1:]
	}
}
