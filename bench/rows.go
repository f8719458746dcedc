package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"

	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/bench/peer"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

var earlierProgram = flag.String("earlier", "", "an earlier dcctl, whose batches the group rows compares with")

func (d *comparison) runOurBatch(count int) (id string) {
	ctx := context.Background()
	input := inputOf(`agent_main(Item) :- prompt("Item {Item}, in R.", string(R)), answer(R).`)
	input.Model.Name = "scripted"
	var cells [][]any
	for i := range count {
		cells = append(cells, []any{i + 1})
	}
	rows, err := durableclause.NewRows([]string{"item"}, cells...)
	must(err)
	batch, err := d.ours.SubmitBatch(ctx, "", durableclause.BatchSettings{Run: input, Concurrency: batchConcurrency}, rows)
	must(err)
	state, err := batch.Wait(ctx)
	must(err)
	if state.Status != event.Completed {
		panic(state.Error)
	}
	return batch.ID
}

func (d *comparison) runTheirBatch(count int) (id string) {
	batch := peer.Batch{Rows: count, Concurrency: batchConcurrency}
	run, err := d.theirs.ExecuteWorkflow(context.Background(), client.StartWorkflowOptions{TaskQueue: peer.TaskQueue}, peer.Parent, batch)
	must(err)
	must(run.Get(context.Background(), nil))
	return run.GetID()
}

func measureRows(r *testbed) []row {
	rows := r.compareRowsWithPeer(r.width.rows / 2)
	if *earlierProgram != "" {
		program, err := filepath.Abs(*earlierProgram)
		must(err)
		rows = append(rows, withTestbed(program, r.width, r.compareRowsWithEarlier)...)
	}
	return rows
}

func (r *testbed) compareRowsWithPeer(count int) []row {
	const pairCount = 5
	d := r.startComparison()
	defer d.close()
	var ourID, theirID string
	side := func(id *string, run func(int) string) func() spent {
		return func() spent {
			d.model.Use(modeltest.Always(modeltest.Finish(`"R":"r"`)))
			took := d.spend(func() { *id = run(count) })
			if calls := len(d.model.Requests("")); calls != count {
				panic(fmt.Sprint("the model was called ", calls, " times"))
			}
			return took
		}
	}
	pairs := inTurns(pairCount, side(&ourID, d.runOurBatch), side(&theirID, d.runTheirBatch))

	ourBytes := historyBytes(d.theirs, ourID) + 1000*d.blobKB()/(1+pairCount)
	theirBytes := historyBytes(d.theirs, theirID)
	for i := range count {
		ourBytes += historyBytes(d.theirs, api.RowRunID(ourID, i+1, 1))
		theirBytes += historyBytes(d.theirs, peer.RowID(theirID, i+1))
	}
	rows := float64(count)
	ours, theirs := medianByTime(pairs)
	return []row{
		atLeast(fmt.Sprintf("A batch of %d rows of one call: rows a second, over the peer's (%.0f and %.0f)", count, rows/ours.seconds, rows/theirs.seconds),
			theirs.seconds/ours.seconds, 1),
		cpuForEach("row", rows, pairs),
		{what: "Stored for each row, ours and the peer's", result: fmt.Sprintf("%.1f and %.1f KB", ourBytes/1000/rows, theirBytes/1000/rows), met: true},
	}
}

// compareRowsWithEarlier has each dcctl run the batch on its own stack and worker.
func (r *testbed) compareRowsWithEarlier(earlier *testbed) []row {
	count := r.width.rows
	side := func(bed *testbed) func() spent {
		return func() spent {
			defer bed.dcctl("down")
			cost := bed.runBatch(count, 0)
			if cost.wrong > 0 {
				panic(fmt.Sprint(cost.wrong, " rows are wrong"))
			}
			return spent{seconds: cost.seconds, cpu: cost.cpu}
		}
	}
	now, before := medianByTime(inTurns(3, side(r), side(earlier)))
	rows := float64(count)
	what := fmt.Sprintf("A batch of %d such rows: rows a second, over the earlier dcctl's (%.0f and %.0f, at %.0f and %.0f ms of CPU each)",
		count, rows/now.seconds, rows/before.seconds, 1000*now.cpu/rows, 1000*before.cpu/rows)
	return []row{atLeast(what, before.seconds/now.seconds, 2)}
}
