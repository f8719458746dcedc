package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func inputOf(source string) durableclause.Input {
	return durableclause.Input{Skill: engine.Skill{Name: "skill.dml", Files: map[string]string{"skill.dml": source}}}
}

func mustComplete(run *durableclause.Run) {
	state, err := run.Wait(context.Background())
	must(err)
	if state.Status != event.Completed {
		panic(state.Error)
	}
}

func measureConversation(r *testbed) []row {
	const turns, turnBytes, baseBytes = 100, 5000, 1_000_000
	r.model.Use(func(request modeltest.Request) http.HandlerFunc {
		if len(request.Results) < turns {
			return modeltest.Say("", "read", fmt.Sprintf(`{"Page":%d}`, len(request.Results)))
		}
		return modeltest.Finish(`"R":"r"`)
	})
	input := inputOf(fmt.Sprintf(`tool(read(_Page, Text), "Read") :- exec(bash("base64 -w0 /dev/urandom | head -c %d"), R), Text = R.stdout.
		agent_main(Base) :- user(Base), task("Read all, then store R.", R), answer(R).`, turnBytes))
	input.Args = []json.RawMessage{jsonterm.Quote(randomText(baseBytes))}
	input.MaxTurns = turns + 1
	input.Model.Name = "scripted"
	input.Policy.Allow = []string{"bash"}
	client := r.client()
	defer client.Close()
	run, err := client.Submit(context.Background(), "", input)
	must(err)
	mustComplete(run)
	description, err := client.Temporal().DescribeWorkflowExecution(context.Background(), run.ID, "")
	must(err)
	info := description.GetWorkflowExecutionInfo()
	if info.GetFirstRunId() != info.GetExecution().GetRunId() {
		panic("the run has several histories, and only its last would be counted")
	}
	return []row{
		under("Blobs for 100 turns that each run a command with 5 KB of output, on a conversation of 1 MB", r.blobKB()*1000/(baseBytes+turns*turnBytes), 3, "× the text"),
		under("History for each of those turns", float64(info.GetHistorySizeBytes())/turns/1000, 4, "KB"),
	}
}

func measureLength(r *testbed) []row {
	skill := r.file("long.dml", `agent_main(Text) :- number_string(N, Text), forall(between(1, N, I), prompt("Item {I}, in R", string(_R))), answer(N).`)
	return r.tenfold("2,000 model calls in one run", 2000, func(steps int) cost {
		return r.dcctl("submit", skill, strconv.Itoa(steps), "--budget-calls", strconv.Itoa(steps))
	})
}

// tenfold compares a job with one of a tenth of its size, each on a stack that has just started.
func (r *testbed) tenfold(what string, size int, do func(size int) cost) []row {
	measure := func(size int) cost {
		r.dcctl("up", "--restart")
		took := do(size)
		took.peakMB = r.stackPeakMB()
		return took
	}
	small, large := measure(size), measure(10*size)
	return []row{combineRows(fmt.Sprintf("Time and the stack's peak for ten times %s (%.1f s, %.0f MB)", what, small.wall, small.peakMB),
		under("", large.wall/small.wall, 12, "×"), under("", large.peakMB/small.peakMB, 10, "×"))}
}

func measureWaiting(r *testbed) []row {
	const count, every = 5000, 25
	ctx, client := context.Background(), r.client()
	defer client.Close()
	runs := make([]*durableclause.Run, count)
	for i := range runs {
		var err error
		runs[i], err = client.Submit(ctx, "", inputOf(`agent_main :- exec(bash("true"), _), answer(done).`))
		must(err)
		// Submitting faster than the runs start would measure a backlog.
		if i%every == every-1 {
			waitFor(func() bool {
				state, _ := runs[i].State(ctx)
				return state.Status == event.Waiting
			})
		}
	}
	waitFor(func() bool {
		waiting := 0
		for _, err := range client.List(ctx, durableclause.Filter{Status: event.Waiting}) {
			must(err)
			waiting++
		}
		return waiting == count
	})
	var slowest time.Duration
	for i := 0; i < count; i += every {
		asked := time.Now()
		_, err := runs[i].Approve(ctx, "", "", "")
		must(err)
		mustComplete(runs[i])
		slowest = max(slowest, time.Since(asked))
	}
	return []row{
		under("The stack's peak, servers included, with 5,000 runs waiting for approval", r.stackPeakMB(), 1000, "MB"),
		under("From approval to the end of such a run, the slowest of 200", slowest.Seconds(), 1, "s"),
	}
}
