package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause/bench/peer"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

var twentyTasks = peer.Job{Tasks: 20, Remembers: true}

// timePairs measures runs at once of ours and of the peer's.
func (d *comparison) timePairs(pairs, atOnce int) [][2]spent {
	side := func(run func()) func() spent {
		return func() spent {
			return withTasksAnswered(d.model, atOnce, 0, func() spent { return d.spend(func() { runAtOnce(atOnce, run) }) })
		}
	}
	return inTurns(pairs,
		side(func() { mustComplete(d.startOurs(twentyTasks)) }),
		side(func() { must(d.startTheirs(twentyTasks).Get(context.Background(), nil)) }))
}

func measureThroughput(r *testbed) []row {
	const atOnce = 50
	d := r.startComparison()
	defer d.close()
	pairs := d.timePairs(7, atOnce)
	ours, theirs := medianByTime(pairs)
	steps := float64(atOnce * twentyTasks.Tasks)
	what := fmt.Sprintf("50 runs at once of 20 typed tasks: steps a second, over the peer's (%.0f and %.0f)", steps/ours.seconds, steps/theirs.seconds)
	return []row{atLeast(what, theirs.seconds/ours.seconds, 1), cpuForEach("step", steps, pairs)}
}

func measureLatency(r *testbed) []row {
	d := r.startComparison()
	defer d.close()
	ours, theirs := medianByTime(d.timePairs(41, 1))
	perStep := 1000 / float64(twentyTasks.Tasks)
	what := fmt.Sprintf("One such run: time a step, over the peer's (%.1f and %.1f ms)", ours.seconds*perStep, theirs.seconds*perStep)
	return []row{atMost(what, ours.seconds/theirs.seconds, 1.1)}
}

// historyBytes adds up all of a workflow's histories.
func historyBytes(temporal client.Client, id string) (total float64) {
	for history := ""; ; {
		events := temporal.GetWorkflowHistory(context.Background(), id, history, false, 0)
		first, err := events.Next()
		must(err)
		description, err := temporal.DescribeWorkflowExecution(context.Background(), id, history)
		must(err)
		total += float64(description.GetWorkflowExecutionInfo().GetHistorySizeBytes())
		history = first.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
		if history == "" {
			return total
		}
	}
}

func randomText(length int) string {
	var text strings.Builder
	for text.Len() < length {
		text.WriteString(rand.Text())
	}
	return text.String()[:length]
}

func measureStorage(r *testbed) []row {
	d := r.startComparison()
	job := peer.Job{Tasks: 100, Remembers: true}
	defer d.close()
	d.model.Use(func(modeltest.Request) http.HandlerFunc { return modeltest.Finish(`"R":"` + randomText(5000) + `"`) })
	ourRun := d.startOurs(job)
	mustComplete(ourRun)
	if last := d.model.Requests("Item 100,")[0]; len(last.Body) < 99*5000 {
		panic("the conversation was shortened")
	}
	theirRun := d.startTheirs(job)
	must(theirRun.Get(context.Background(), nil))
	ours := historyBytes(d.theirs, ourRun.ID) + 1000*d.blobKB()
	theirs := historyBytes(d.theirs, theirRun.GetID())
	return []row{atMost(fmt.Sprintf("A conversation of 100 turns of 5 KB: bytes stored, over the peer's (%.1f and %.1f MB)", ours/1e6, theirs/1e6), ours/theirs, 0.1)}
}

// measureReplay times how long a run that has taken 2,000 steps, and that no worker has in memory, takes to hear a reply and end.
func measureReplay(r *testbed) []row {
	ctx := context.Background()
	d := r.startComparison()
	job := peer.Job{Tasks: 2000, Waits: true}
	defer d.close()
	pairs := make([][2]float64, 3)
	for i := range pairs {
		ourRun, theirRun := d.startOurs(job), d.startTheirs(job)
		d.model.Use(modeltest.Always(modeltest.Finish(`"R":"r"`)))
		waitFor(func() (bothWait bool) {
			time.Sleep(time.Second)
			state, _ := ourRun.State(ctx)
			answer, err := d.theirs.QueryWorkflow(ctx, theirRun.GetID(), "", peer.WaitingQuery)
			return state.Status == event.Waiting && err == nil && answer.Get(&bothWait) == nil && bothWait
		})
		d.stopWorkers()
		d.startWorkers()
		pairs[i][0] = seconds(func() {
			must(d.ours.Temporal().SignalWorkflow(ctx, ourRun.ID, "", "input", map[string]string{"id": "req-1", "text": "go"}))
			mustComplete(ourRun)
		})
		pairs[i][1] = seconds(func() {
			must(d.theirs.SignalWorkflow(ctx, theirRun.GetID(), "", peer.GoOnSignal, nil))
			must(theirRun.Get(ctx, nil))
		})
	}
	middle := medianOf(pairs, func(pair [2]float64) float64 { return pair[0] / pair[1] })
	return []row{atMost(fmt.Sprintf("Cold replay of 2,000 steps: time over the peer's (%.2f and %.2f s)", middle[0], middle[1]), middle[0]/middle[1], 1.5)}
}

// measureWatcher counts from the model's reply that an output follows, so Temporal's share is included.
func measureWatcher(r *testbed) []row {
	const outputs = 1000
	client, watching := r.client(), make(chan struct{})
	defer client.Close()
	var replied sync.Map
	r.model.Use(func(request modeltest.Request) http.HandlerFunc {
		<-watching
		replied.Store(strings.TrimSuffix(strings.Fields(request.Task)[1], ","), time.Now())
		return modeltest.Finish(`"R":"r"`)
	})
	run, err := client.Submit(context.Background(), "", skillFor(peer.Job{Tasks: outputs + 1}))
	must(err)
	var delays []time.Duration
	for e, err := range run.Events(context.Background()) {
		must(err)
		if e.Seq == 1 {
			close(watching)
		} else if at, ok := replied.Load(fmt.Sprint(len(delays) + 1)); ok && e.Type == event.Output {
			delays = append(delays, time.Since(at.(time.Time)))
		}
	}
	slices.Sort(delays)
	if len(delays) != outputs {
		panic(fmt.Sprint("the watcher saw ", len(delays), " outputs"))
	}
	return []row{under("An `output` reaching a watcher, at the 99th percentile", delays[outputs*99/100-1].Seconds()*1000, 50, "ms")}
}
