package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
)

// measureTimeline gives each reading a new client.
func measureTimeline(r *testbed) []row {
	const steps, pageSize, id = 10_000, 100, "long"
	ctx := context.Background()
	skill := r.file("long.dml", fmt.Sprintf(`agent_main :- forall(between(1, %d, I), prompt("Item {I}, in R", string(_R))), input("Done?", A), answer(A).`, steps))
	r.dcctl("submit", skill, "--id", id, "--budget-calls", strconv.Itoa(steps), "--detach")
	timed := func(read func(*durableclause.Run)) float64 {
		client := r.client()
		defer client.Close()
		began := time.Now()
		read(client.Run(id))
		return time.Since(began).Seconds()
	}
	slowestPage := func(prepare func()) (slowest float64) {
		for _, offset := range []int{0, steps / 2, -pageSize} {
			prepare()
			slowest = max(slowest, timed(func(run *durableclause.Run) {
				_, page, err := run.StateAndTimeline(ctx, offset, pageSize)
				must(err)
				if len(page.Steps) != pageSize || page.Total != steps+1 {
					panic(fmt.Sprintf("a page has %d of %d steps", len(page.Steps), page.Total))
				}
			}))
		}
		return slowest
	}

	timed(func(run *durableclause.Run) {
		for e, err := range run.Events(ctx) {
			must(err)
			if e.Type == event.InputRequired {
				return
			}
		}
	})
	open := slowestPage(func() {})
	restarted := slowestPage(func() { r.dcctl("up", "--restart") })
	r.dcctl("reply", id, "yes")
	timed(mustComplete)
	ended := slowestPage(func() {})
	detail := timed(func(run *durableclause.Run) {
		step, err := run.Step(ctx, steps)
		must(err)
		if step.Prompt == nil {
			panic(step.ReplayError)
		}
	})
	return []row{
		combineRows("The state and any 100 steps of a run of 10,000 model calls, while it waits and once it has ended", under("", open, 0.5, "s"), under("", ended, 0.5, "s")),
		under("The same while it waits, on a stack that has just started and must replay its history", restarted, 0.5, "s"),
		under("Its last model call in full, which replays the run", detail, 2, "s"),
	}
}
