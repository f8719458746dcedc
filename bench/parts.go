package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause/bench/peer"
	"github.com/durableclause/durableclause/internal/storage/parts"
)

const readToTheEnd = `
read_from(Offset, Count, Total) :-
	exec(read_document(path: "long.txt", offset: Offset), Part),
	Next is Count + 1,
	( Part.truncated == true -> read_from(Part.next_offset, Next, Total) ; Total = Next ).
agent_main :- read_from(0, 0, Total), answer(Total).`

// measureParts compares a skill that reads a long document with a workflow that reads each part in a local activity.
func measureParts(r *testbed) []row {
	const count = 80
	ctx := context.Background()
	d := r.startComparison()
	defer d.close()
	var text strings.Builder
	for range count * parts.Longest / 100 {
		text.WriteString(randomText(99) + "\n")
	}
	path := filepath.Join(r.dir, r.file("folder/long.txt", text.String()))

	var ourID string
	ours := func() spent {
		ourID = "parts-" + rand.Text()
		input := inputOf(readToTheEnd)
		var err error
		input.Workspace, _, err = d.ours.CaptureWorkspace(ctx, ourID, filepath.Dir(path))
		must(err)
		return d.spend(func() {
			run, err := d.ours.Submit(ctx, ourID, input)
			must(err)
			state, err := run.Wait(ctx)
			must(err)
			if state.Answer == nil || *state.Answer != fmt.Sprint(count) {
				panic(fmt.Sprintf("the run ended as %+v", state))
			}
		})
	}
	theirs := func() spent {
		return d.spend(func() {
			job := peer.Text{Path: path, Parts: count, PartBytes: parts.Longest}
			run, err := d.theirs.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: peer.TaskQueue}, peer.ReadParts, job)
			must(err)
			must(run.Get(ctx, nil))
		})
	}
	pairs := inTurns(11, ours, theirs)
	return []row{
		exactly(fmt.Sprintf("Reading a document of %d parts: activities that are not local, that of the first part included", count), activitiesOf(d.theirs, ourID), 1),
		cpuForEach("part", count, pairs),
	}
}

// activitiesOf counts those in a workflow's last history.
func activitiesOf(temporal client.Client, id string) (count int) {
	for events := temporal.GetWorkflowHistory(context.Background(), id, "", false, 0); events.HasNext(); {
		e, err := events.Next()
		must(err)
		if e.GetEventType() == enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED {
			count++
		}
	}
	return count
}
