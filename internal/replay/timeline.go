package replay

import (
	"cmp"
	"math"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/replay/problems"
	"github.com/durableclause/durableclause/journal"
)

// TimelineStepOf returns an entry as a timeline lists it.
func TimelineStepOf(entry journal.Entry) api.TimelineStep {
	var usage api.Usage
	usage.Count(entry)
	usage.ByModel = nil
	usage.ByLine = nil
	return api.TimelineStep{
		Number:   entry.Step,
		Branch:   entry.Branch,
		Kind:     entry.Kind,
		Summary:  cmp.Or(entry.Call, entry.Summary),
		Place:    entry.Place,
		Started:  entry.Started,
		Duration: time.Duration(math.Round(float64(entry.Seconds)*1000)) * time.Millisecond,
		Model:    entry.Model,
		Usage:    usage,
		Reused:   entry.Reused > 0 || entry.ReusedFrom != "" || entry.IsCopied,
		Error:    problems.ReasonOf(entry),
	}
}
