package run

import (
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/replay"
)

// queryTimeline leaves out the steps' results, since a large answer is written to the blob store.
func (r *run) queryTimeline() (api.TimelineEnd, error) {
	end := api.TimelineEnd{Journal: r.journal.sealed, Sealed: r.journal.steps - len(r.journal.unsealed), State: new(r.state())}
	for _, entry := range r.journal.unsealed {
		end.Steps = append(end.Steps, replay.TimelineStepOf(entry))
	}
	for _, s := range r.steps.finished {
		end.Steps = append(end.Steps, replay.TimelineStepOf(s.Entry))
	}
	for _, s := range r.steps.open {
		// Just after a rollover, the machine has yet to say what a step that was carried over is.
		if s.spec != nil {
			end.Steps = append(end.Steps, s.inProgress())
		}
	}
	for i := range end.Steps {
		end.Steps[i].Number = end.Sealed + i + 1
	}
	return end, nil
}

func (s *step) inProgress() api.TimelineStep {
	shown := api.TimelineStep{
		Branch:     s.Branch,
		Kind:       s.spec.Kind,
		Summary:    s.spec.Summary,
		Place:      s.spec.Place,
		Started:    s.Since.UTC(),
		Model:      s.model,
		InProgress: true,
	}
	if s.spec.Tool != nil {
		shown.Summary = s.spec.CallSummary()
	}
	if s.Request != nil && s.Decision == nil {
		shown.Request = s.Request.ID
	}
	return shown
}
