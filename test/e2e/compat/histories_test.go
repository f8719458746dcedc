package compat

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

// TestStoreHistories makes an archive for the replay tests of package worker. docs/compatibility.md says when to add one.
// STORE_HISTORIES_OF may name a release's dcctl, to record in place of this build.
//
// The archive has the blob store, and a folder for each history with history.json and the answer to each of its queries.
func TestStoreHistories(t *testing.T) {
	archive := os.Getenv("STORE_HISTORIES")
	if archive == "" {
		t.Skip("STORE_HISTORIES names the archive to make")
	}
	w := e2e.NewWorld(t)
	// Some calls never end, and the stack must not wait for them when it stops.
	w.Env = append(w.Env, "DCCTL_DRAIN_SECONDS=1")
	w.Program = cmp.Or(os.Getenv("STORE_HISTORIES_OF"), w.Program)
	w.NeedsSandbox()
	w.Configure(recordedSettings)
	w.Model.Use(recordedModel())
	w.Dcctl("up").Exits(0)
	folder := w.TempDir()
	for _, scenario := range recordedScenarios {
		w.Subtest(scenario.name, func(w *e2e.World) { scenario.record(newRecorder(w, folder)) })
	}
	r := newRecorder(w, folder)
	r.saveAll()
	w.Dcctl("down").Exits(0)
	w.Must(os.CopyFS(filepath.Join(r.folder, "blobs", "v1", "runs"), os.DirFS(filepath.Join(stack.FolderIn(w.Home).Blobs(), "v1", "runs"))))
	r.requireNothingPrivate()
	if !t.Failed() {
		w.Must(exec.Command("tar", "-czf", archive, "-C", r.folder, "--owner=0", "--group=0", "--sort=name", "blobs", "histories").Run())
	}
}

type recorder struct {
	*e2e.World
	temporal client.Client
	folder   string
}

// newRecorder connects to the stack that is running now.
func newRecorder(w *e2e.World, folder string) recorder {
	return recorder{World: w, temporal: w.Client().Temporal(), folder: folder}
}

var recordedQueries = map[string][]string{
	api.RunName:   {api.StateQuery, api.StoryQuery, api.JournalQuery},
	api.BatchName: {api.StateQuery, api.SnapshotQuery},
}

// saveAll saves every history of the namespace, but for those of Temporal's own workflows.
func (r recorder) saveAll() {
	request := &workflowservice.ListWorkflowExecutionsRequest{}
	for {
		page, err := r.temporal.ListWorkflow(r.Context(), request)
		r.Must(err)
		for _, info := range page.GetExecutions() {
			r.save(info.GetExecution(), "")
		}
		request.NextPageToken = page.GetNextPageToken()
		if len(request.NextPageToken) == 0 {
			return
		}
	}
}

// saveOpen saves the newest history of each workflow as it stands now.
func (r recorder) saveOpen(moment string, ids ...string) {
	for _, id := range ids {
		r.save(&commonpb.WorkflowExecution{WorkflowId: id}, "-"+moment)
	}
}

var (
	unfitForFileNames = regexp.MustCompile(`[^\w.@-]`)
	// A worker's identity and its sticky queue have the machine's name.
	machineNames = regexp.MustCompile(`"identity":\s*"[^"]*"|"name":\s*"[^"]*",\s*"kind":\s*"TASK_QUEUE_KIND_STICKY"`)
)

func withoutMachineName(field []byte) []byte {
	if bytes.HasPrefix(field, []byte(`"identity"`)) {
		return []byte(`"identity":"worker"`)
	}
	return []byte(`"name":"sticky","kind":"TASK_QUEUE_KIND_STICKY"`)
}

func (r recorder) save(execution *commonpb.WorkflowExecution, suffix string) {
	var (
		events  []*historypb.HistoryEvent
		answers map[string][]byte
	)
	r.Until(execution.GetWorkflowId()+" to stand still", func() bool {
		events = r.historyOf(execution)
		answers = r.answersOf(execution, events[0].GetWorkflowExecutionStartedEventAttributes().GetWorkflowType().GetName())
		return !awaitsWorkflowTask(events) && len(r.historyOf(execution)) == len(events)
	})
	start := events[0].GetWorkflowExecutionStartedEventAttributes()
	name := execution.GetWorkflowId() + "-" + events[0].GetEventTime().AsTime().Format("150405.000") + suffix
	folder := filepath.Join(r.folder, "histories", start.GetWorkflowType().GetName(), unfitForFileNames.ReplaceAllString(name, "_"))
	r.Must(os.MkdirAll(folder, 0o700))
	for _, e := range events {
		// No worker reads these, and they are much of an archive's size.
		e.TaskId = 0
		if signal := e.GetWorkflowExecutionSignaledEventAttributes(); signal != nil {
			signal.RequestId = ""
		}
	}
	history, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(&historypb.History{Events: events})
	r.Must(err)
	r.Must(os.WriteFile(filepath.Join(folder, "history.json"), machineNames.ReplaceAllFunc(history, withoutMachineName), 0o600))
	for query, answer := range answers {
		r.Must(os.WriteFile(filepath.Join(folder, query+".json"), answer, 0o600))
	}
}

func awaitsWorkflowTask(events []*historypb.HistoryEvent) bool {
	for _, e := range slices.Backward(events) {
		switch e.GetEventType() {
		case enums.EVENT_TYPE_WORKFLOW_TASK_SCHEDULED:
			return true
		case enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED:
			return false
		}
	}
	return true
}

// historyOf reads past the SDK's client, which would put each blob in place of its reference.
func (r recorder) historyOf(execution *commonpb.WorkflowExecution) (events []*historypb.HistoryEvent) {
	request := &workflowservice.GetWorkflowExecutionHistoryRequest{Namespace: client.DefaultNamespace, Execution: execution}
	for {
		page, err := r.temporal.WorkflowService().GetWorkflowExecutionHistory(r.Context(), request)
		r.Must(err)
		events = append(events, page.GetHistory().GetEvents()...)
		request.NextPageToken = page.GetNextPageToken()
		if len(request.NextPageToken) == 0 {
			return events
		}
	}
}

func (r recorder) answersOf(execution *commonpb.WorkflowExecution, workflowType string) map[string][]byte {
	answers := map[string][]byte{}
	for _, query := range recordedQueries[workflowType] {
		encoded, err := r.temporal.QueryWorkflow(r.Context(), execution.GetWorkflowId(), execution.GetRunId(), query)
		r.Must(err)
		var answer json.RawMessage
		r.Must(encoded.Get(&answer))
		answers[query] = answer
	}
	return answers
}

var encodedPayload = regexp.MustCompile(`"data":\s*"([^"]*)"`)

func (r recorder) requireNothingPrivate() {
	host, err := os.Hostname()
	r.Must(err)
	secret, err := os.ReadFile(filepath.Join(r.Home, "data", "secret"))
	r.Must(err)
	private := []string{filepath.Dir(r.Home), "@" + host, host + ":", e2e.APIKey, string(bytes.TrimSpace(secret)), ".go:"}
	r.Must(filepath.WalkDir(r.folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		for _, payload := range encodedPayload.FindAllSubmatch(data, -1) {
			data, _ = base64.StdEncoding.AppendDecode(data, payload[1]) // What is not base64 has been seen as it is.
		}
		for _, text := range private {
			if bytes.Contains(data, []byte(text)) {
				r.Errorf("%s has the private text %q", path, text)
			}
		}
		return err
	}))
}
