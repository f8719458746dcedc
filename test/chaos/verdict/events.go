package verdict

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/durableclause/durableclause/event"
)

func (v Verdict) checkWatchers(run Run) {
	if run.Lost != "" {
		return
	}
	for _, watcher := range run.Watchers {
		if mismatch := mismatchOf(watcher, run); mismatch != "" {
			v.addViolation(Events, "the %s watcher of %s %s", watcher.Name, run.ID, mismatch)
		}
	}
}

// mismatchOf holds a watcher's events against the journal's, and against what the skill is known to print, since both could be wrong alike.
func mismatchOf(watcher Watcher, run Run) string {
	if watcher.Error != "" {
		return "gave up: " + watcher.Error
	}
	numbered := slices.DeleteFunc(slices.Clone(watcher.Events), func(e event.Event) bool { return e.Seq == 0 })
	outputs := map[string][]string{}
	for i, e := range numbered {
		switch {
		case e.Seq != int64(i+1):
			return fmt.Sprintf("saw event %d in place %d", e.Seq, i+1)
		case i < len(run.JournalEvents) && withoutTime(e) != withoutTime(run.JournalEvents[i]):
			return fmt.Sprintf("saw %.400s where the journal has %.400s", withoutTime(e), withoutTime(run.JournalEvents[i]))
		case e.Type == event.Output:
			outputs[e.Branch] = append(outputs[e.Branch], e.Content)
		}
	}
	switch {
	case len(numbered) != len(run.JournalEvents):
		return fmt.Sprintf("saw %d events, and the journal has %d", len(numbered), len(run.JournalEvents))
	case len(numbered) == 0 || watcher.Events[len(watcher.Events)-1].Type != event.Finished:
		return "did not see finished last"
	case run.Error == "" && !maps.EqualFunc(outputs, run.Want.Outputs, slices.Equal):
		return fmt.Sprintf("saw the outputs %.100q, not %.100q", outputs, run.Want.Outputs)
	}
	return ""
}

// withoutTime leaves out an event's time, which is that of a workflow task, and so later if the task is done again.
func withoutTime(e event.Event) string {
	e.Time = time.Time{}
	encoded, err := json.Marshal(e)
	if err != nil {
		return err.Error()
	}
	return string(encoded)
}
