package console

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

const stepsPerPage = 100

type timelineView struct {
	Steps []stepView
	Pager pager
}

type stepView struct {
	durableclause.Step
	// Depth counts the fan-outs that its branch lies in, and Colour tells neighbouring branches apart.
	Depth, Colour int
	// Left and Width place its bar, in percent of the time that the page's steps took. Width is empty if it has none.
	Left, Width string
}

// stateAndTimeline starts with the first steps of a run that has completed, and otherwise with the latest.
func (v *visit) stateAndTimeline(ctx context.Context, run *durableclause.Run) (durableclause.State, timelineView, error) {
	number := v.number("page")
	// For page 0, the offset counts from the end.
	state, steps, err := run.StateAndTimeline(ctx, (number-1)*stepsPerPage, stepsPerPage)
	if err == nil && number == 0 && state.Status == event.Completed && steps.Total > stepsPerPage {
		number = 1
		steps, err = run.Timeline(ctx, 0, stepsPerPage)
	}
	p := v.pagerFor(cmp.Or(number, lastPage(steps.Total, stepsPerPage)), stepsPerPage, steps.Total)
	if number == 0 {
		p.From = steps.Total - len(steps.Steps) + 1
	}
	return state, timelineView{Steps: stepViews(steps.Steps), Pager: p}, err
}

func stepViews(steps []durableclause.Step) []stepView {
	const deepest, colours = 3, 6
	// A reused step may have the time of another run.
	hasBar := func(step durableclause.Step) bool { return !step.Started.IsZero() && !step.Reused }
	var start, end time.Time
	for _, step := range steps {
		if !hasBar(step) {
			continue
		}
		if start.IsZero() || step.Started.Before(start) {
			start = step.Started
		}
		if ended := step.Started.Add(step.Duration); ended.After(end) {
			end = ended
		}
	}
	percent := func(d time.Duration) float64 { return 100 * float64(d) / float64(max(end.Sub(start), 1)) }
	views := make([]stepView, len(steps))
	for i, step := range steps {
		views[i].Step = step
		if step.Branch != "" {
			_, _, item := effect.SplitBranch(step.Branch)
			views[i].Depth = min(strings.Count(step.Branch, "/")+1, deepest)
			views[i].Colour = item % colours
		}
		if hasBar(step) {
			const leastWidth = 1.5
			width := max(percent(step.Duration), leastWidth)
			views[i].Left = decimal(min(percent(step.Started.Sub(start)), 100-width))
			views[i].Width = decimal(width)
		}
	}
	return views
}

func decimal(number float64) string { return strconv.FormatFloat(number, 'f', 2, 64) }
