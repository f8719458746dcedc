package main

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	temporalworker "go.temporal.io/sdk/worker"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/bench/peer"
	"github.com/durableclause/durableclause/worker"
)

// comparison has our worker and the peer's in this process, on the testbed's Temporal and model. Ours also has its NATS and blob store.
type comparison struct {
	*testbed
	ours        *durableclause.Client
	theirs      client.Client
	ourWorker   *worker.Worker
	theirWorker temporalworker.Worker
}

var quiet = slog.New(slog.DiscardHandler)

func (r *testbed) startComparison() *comparison {
	d, options := &comparison{testbed: r}, r.clientOptions()
	options.TaskQueue = "ours"
	options.Temporal.Logger = log.NewStructuredLogger(quiet)
	var err error
	d.ours, err = durableclause.Dial(context.Background(), options)
	must(err)
	options.Temporal.ExternalStorage = converter.ExternalStorage{}
	d.theirs, err = client.Dial(options.Temporal)
	must(err)
	d.startWorkers()
	return d
}

func (d *comparison) startWorkers() {
	var err error
	access := provider.Access{Accounts: map[provider.Name]provider.Account{provider.OpenAI: {BaseURL: d.model.URL}}}
	d.ourWorker, err = worker.Start(context.Background(), d.ours, worker.Options{Provider: access, WorkDir: filepath.Join(d.dir, "work"), Log: quiet})
	must(err)
	d.theirWorker, err = peer.Start(d.theirs, d.model.URL)
	must(err)
}

func (d *comparison) stopWorkers() {
	d.ourWorker.Stop()
	d.theirWorker.Stop()
	temporalworker.PurgeStickyWorkflowCache()
}

func (d *comparison) close() {
	d.stopWorkers()
	d.ours.Close()
	d.theirs.Close()
}

// skillFor returns the skill that does what the peer does, with an output before each task.
func skillFor(job peer.Job) durableclause.Input {
	goal, wait := "prompt", "true"
	if job.Remembers {
		goal = "task"
	}
	if job.Waits {
		wait = `input("Go on?", _)`
	}
	input := inputOf(fmt.Sprintf(`steps(I, Last, Last) :- I > %d, !.
		steps(I, _, Last) :- output("Starting {I}."), %s("Item {I}, in R.", string(R)), J is I + 1, steps(J, R, Last).
		agent_main :- steps(1, "", Last), %s, answer(Last).`, job.Tasks, goal, wait))
	input.Model.Name = "scripted"
	input.Budget.Calls = job.Tasks
	return input
}

func (d *comparison) startOurs(job peer.Job) *durableclause.Run {
	run, err := d.ours.Submit(context.Background(), "", skillFor(job))
	must(err)
	return run
}

func (d *comparison) startTheirs(job peer.Job) client.WorkflowRun {
	run, err := d.theirs.ExecuteWorkflow(context.Background(), client.StartWorkflowOptions{TaskQueue: peer.TaskQueue}, peer.Agent, job)
	must(err)
	return run
}

func seconds(work func()) float64 {
	started := time.Now()
	work()
	return time.Since(started).Seconds()
}
