package main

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

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// holdersOf returns the files in dcctl's home that have the text.
func (w *world) holdersOf(text string) string {
	var paths []string
	w.must(filepath.WalkDir(w.home, func(path string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(path); err == nil && bytes.Contains(data, []byte(text)) {
			paths = append(paths, strings.TrimPrefix(path, w.home))
		}
		return nil
	}))
	return strings.Join(paths, " ")
}

func TestDeletingLeavesNoText(t *testing.T) {
	const secret = "secret4711"
	w := newWorld(t).with("DCCTL_DUMP_DIR=dump")
	w.model.Use(modeltest.Always(modeltest.Fail(400, "", "the provider repeats "+secret)))
	w.file("files/note.txt", secret)
	kept := w.start(`agent_main :- output(before), input("Go?", _), output(after).`, "--label", "kept")
	const source = `agent_main(City) :- output(City), exec(pi_bash("pwd"), _), prompt("Study <{City}> in R", string(_)).`
	flags := []string{"--workspace", "files", "--allow", "bash", "--label", secret}
	w.dcctl(append([]string{"submit", w.skill(source), secret, "--id", "run-" + secret}, flags...)...).exits(1, secret)
	w.batch("batch-"+secret, source, "City\n"+secret+"\n", flags...).exits(1, secret)
	w.dcctl("schedule", "create", "later", w.skill(source), secret, "--every", "1000h", "--paused").exits(0)
	w.until("the working copies to go", func() bool {
		copies, err := os.ReadDir(stack.FolderIn(w.home).Runs())
		return err == nil && len(copies) == 0
	})
	for _, place := range []string{"temporal.db", "nats", "blobs", "dump", "stack.log"} {
		equal(w, place+" has the text at first", strings.Contains(w.holdersOf(secret), place), true)
	}

	// This is what a deletion leaves that is killed after its first request.
	temporal := w.client().Temporal()
	for _, id := range []string{"run-" + secret, "batch-" + secret} {
		lock := jobs.LockPrefix + temporal.GetWorkflow(w.Context(), id, "").GetRunID()
		_, err := temporal.ExecuteWorkflow(w.Context(), client.StartWorkflowOptions{ID: lock, TaskQueue: "unserved"}, jobs.DeleteLockName)
		w.must(err)
	}
	w.dcctl("batch", "retry", "batch-"+secret).exits(2, "is being deleted")
	w.dcctl("retry", "run-"+secret).exits(2, "is being deleted")
	w.dcctl("fork", "run-"+secret).exits(2, "is being deleted")

	w.must(w.client().Schedule("later").Delete(w.Context()))
	w.must(w.client().Batch("batch-" + secret).Delete(w.Context()))
	w.dcctl("delete", "run-"+secret).exits(0)
	w.until("the wipe", func() bool {
		_, pending := stack.FolderIn(w.home).LastDeletion()
		return !pending
	})
	equal(w, "files with the text", w.holdersOf(secret), "")

	equal(w, "the other run is found by its label", strings.Contains(w.dcctl("list", "--label", "kept").stdout, kept), true)
	w.dcctl("reply", kept, "go").exits(0)
	published := w.published(w.stack().NATS, kept)
	w.requireWhole(published)
	equal(w, "its outputs in NATS", contents(published, event.Output), "before|after")
}

func TestABatchTakesNoRowsOfAnEarlierOne(t *testing.T) {
	w := newWorld(t)
	const source = `agent_main(City) :- answer(City).`
	w.batch("q", source, "City\nold\n").exits(0)
	w.until("the row to be listed", func() bool { return strings.Contains(w.dcctl("list", "--batch", "q").stdout, "q@1") })
	connection := w.client()
	_, err := connection.Temporal().WorkflowService().DeleteWorkflowExecution(w.Context(), &workflowservice.DeleteWorkflowExecutionRequest{
		Namespace: client.DefaultNamespace, WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: "q"},
	})
	w.must(err)
	w.must(connection.Batch("q").WaitUntilGone(w.Context()))

	w.batch("q", source, "City\nnew\n").exits(0)
	equal(w, "answers", w.results("q", "answer"), "new")
}
