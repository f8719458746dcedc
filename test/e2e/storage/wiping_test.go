package storage

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// filesContaining returns the files in dcctl's home that have the text.
func filesContaining(w *e2e.World, text string) string {
	var paths []string
	w.Must(filepath.WalkDir(w.Home, func(path string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(path); err == nil && bytes.Contains(data, []byte(text)) {
			paths = append(paths, strings.TrimPrefix(path, w.Home))
		}
		return nil
	}))
	return strings.Join(paths, " ")
}

func TestDeletingLeavesNoText(t *testing.T) {
	const secret = "secret4711"
	w := e2e.NewWorld(t).With("DCCTL_DUMP_DIR=dump")
	w.Model.Use(modeltest.Always(modeltest.Fail(400, "", "the provider repeats "+secret)))
	w.WriteFile("files/note.txt", secret)
	kept := w.Start(`agent_main :- output(before), input("Go?", _), output(after).`, "--label", "kept")
	const source = `agent_main(City) :- output(City), exec(pi_bash("pwd"), _), prompt("Study <{City}> in R", string(_)).`
	flags := []string{"--workspace", "files", "--allow", "bash", "--label", secret}
	w.Dcctl(append([]string{"submit", w.Skill(source), secret, "--id", "run-" + secret}, flags...)...).Exits(1, secret)
	w.Batch("batch-"+secret, source, "City\n"+secret+"\n", flags...).Exits(1, secret)
	w.Dcctl("schedule", "create", "later", w.Skill(source), secret, "--every", "1000h", "--paused").Exits(0)
	w.Until("the working copies to go", func() bool {
		copies, err := os.ReadDir(stack.FolderIn(w.Home).Runs())
		return err == nil && len(copies) == 0
	})
	for _, place := range []string{"temporal.db", "nats", "blobs", "dump", "stack.log"} {
		e2e.Equal(w, place+" has the text at first", strings.Contains(filesContaining(w, secret), place), true)
	}

	// This is what a deletion leaves that is killed after its first request.
	temporal := w.Client().Temporal()
	for _, id := range []string{"run-" + secret, "batch-" + secret} {
		lock := api.LockPrefix + temporal.GetWorkflow(w.Context(), id, "").GetRunID()
		_, err := temporal.ExecuteWorkflow(w.Context(), client.StartWorkflowOptions{ID: lock, TaskQueue: "unserved"}, api.DeleteLockName)
		w.Must(err)
	}
	w.Dcctl("batch", "retry", "batch-"+secret).Exits(2, "is being deleted")
	w.Dcctl("retry", "run-"+secret).Exits(2, "is being deleted")
	w.Dcctl("fork", "run-"+secret).Exits(2, "is being deleted")

	w.Must(w.Client().Schedule("later").Delete(w.Context()))
	w.Must(w.Client().Batch("batch-" + secret).Delete(w.Context()))
	w.Dcctl("delete", "run-"+secret).Exits(0)
	w.Until("the wipe", func() bool {
		_, pending := stack.FolderIn(w.Home).LastDeletion()
		return !pending
	})
	e2e.Equal(w, "files with the text", filesContaining(w, secret), "")

	e2e.Equal(w, "the other run is found by its label", strings.Contains(w.Dcctl("list", "--label", "kept").Stdout, kept), true)
	w.Dcctl("reply", kept, "go").Exits(0)
	published := w.Published(w.Stack().NATS, kept)
	w.RequireWhole(published)
	e2e.Equal(w, "its outputs in NATS", e2e.Contents(published, event.Output), "before|after")
}

func TestABatchTakesNoRowsOfAnEarlierOne(t *testing.T) {
	w := e2e.NewWorld(t)
	const source = `agent_main(City) :- answer(City).`
	w.Batch("q", source, "City\nold\n").Exits(0)
	w.Until("the row to be listed", func() bool { return strings.Contains(w.Dcctl("list", "--batch", "q").Stdout, "q@1") })
	connection := w.Client()
	_, err := connection.Temporal().WorkflowService().DeleteWorkflowExecution(w.Context(), &workflowservice.DeleteWorkflowExecutionRequest{
		Namespace: client.DefaultNamespace, WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: "q"},
	})
	w.Must(err)
	w.Must(connection.Batch("q").WaitUntilGone(w.Context()))

	w.Batch("q", source, "City\nnew\n").Exits(0)
	e2e.Equal(w, "answers", w.BatchColumn("q", "answer"), "new")
}
