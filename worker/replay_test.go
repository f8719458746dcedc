package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

// The archives in testdata hold what releases have recorded. TestStoreHistories in test/e2e/compat adds one; none is made again.

// TestReplayHistories fails for a change to a workflow that needs workflow.GetVersion and lacks it.
// Temporal compares only commands, so the test also compares the result, the events and the other answers to queries.
func TestReplayHistories(t *testing.T) {
	forEachHistory(t, "*", func(t *testing.T, h storedHistory) {
		seen := &replayObserver{handlers: map[string]reflect.Value{}, answers: map[string]reflect.Value{}}
		h.replay(t, seen)

		for query, recorded := range h.answers {
			answer, ok := seen.answers[query]
			if !ok {
				t.Fatalf("the query %s has no handler", query)
			}
			requireKept(t, "the query "+query, recorded, marshal(t, answer.Interface()))
		}
		last := h.Events[len(h.Events)-1]
		if result := last.GetWorkflowExecutionCompletedEventAttributes().GetResult(); len(result.GetPayloads()) > 0 {
			requireKept(t, "the result", h.data(t, result), marshal(t, seen.result))
		}
		if next, ok := errors.AsType[*workflow.ContinueAsNewError](seen.err); ok {
			recorded := last.GetWorkflowExecutionContinuedAsNewEventAttributes().GetInput()
			requireKept(t, "the next history's input", h.data(t, recorded), h.data(t, next.Input))
		}
	})
}

// TestReplayJournals gives each run's journal to the engine, which must ask for the same steps and come to the same end.
func TestReplayJournals(t *testing.T) {
	forEachHistory(t, api.RunName, func(t *testing.T, h storedHistory) {
		var state api.State
		must(t, json.Unmarshal(h.answers[api.StateQuery], &state))
		m := h.newMachine(t)
		for _, entry := range h.entries(t) {
			_, err := m.Feed(t.Context(), entry)
			if state.Status == event.Completed || !m.WasInFlight(entry) {
				must(t, err)
			}
		}
		if state.Status != event.Completed && !state.FailedByItself {
			return
		}
		must(t, m.Work(t.Context()))
		outcome := m.Outcome
		if outcome == nil {
			t.Fatal("the skill asks for more than its journal has")
		}
		if !reflect.DeepEqual(outcome.Answer, state.Answer) || (outcome.Error != "") != state.FailedByItself {
			t.Errorf("the skill ends with %.300s, and the run ended with %.300s", marshal(t, outcome), marshal(t, state))
		}
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%.2000v", err)
	}
}

func marshal[T any](t *testing.T, value T) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	must(t, err)
	return data
}

// unconnectedWorker has every role, and just enough to register them.
func unconnectedWorker() *Worker {
	return &Worker{
		client:  &durableclause.Client{},
		options: Options{Roles: api.Roles},
		journal: activities.Journal{Machines: replay.NewPool(DefaultMemory, DefaultCachedRuns)},
	}
}

// workflowsOnly is a registry for a replay, which runs no activity.
type workflowsOnly struct{ worker.WorkflowReplayer }

func (workflowsOnly) RegisterActivityWithOptions(any, activity.RegisterOptions) {}

type storedHistory struct {
	*historypb.History
	// answers are those that the release gave, by the query's name.
	answers map[string][]byte
	vault   blob.KeyedVault
}

// forEachHistory runs a subtest for each stored history whose workflow type matches a pattern.
func forEachHistory(t *testing.T, workflowType string, test func(*testing.T, storedHistory)) {
	archives, err := filepath.Glob(filepath.Join("testdata", "histories-*.tar.gz"))
	must(t, err)
	count := 0
	for _, archive := range archives {
		root := t.TempDir()
		must(t, exec.CommandContext(t.Context(), "tar", "-xzf", archive, "-C", root).Run())
		vault, err := blob.Open(t.Context(), filepath.Join(root, "blobs"), client.DefaultNamespace, encryption.Keyring{})
		must(t, err)
		folders, err := filepath.Glob(filepath.Join(root, "histories", workflowType, "*"))
		must(t, err)
		for _, folder := range folders {
			count++
			name := filepath.Join(strings.TrimSuffix(filepath.Base(archive), ".tar.gz"), filepath.Base(filepath.Dir(folder)), filepath.Base(folder))
			t.Run(name, func(t *testing.T) { test(t, readHistory(t, folder, vault)) })
		}
	}
	if count == 0 {
		t.Fatal("there are no stored histories")
	}
}

func readHistory(t *testing.T, folder string, vault blob.KeyedVault) storedHistory {
	h := storedHistory{answers: map[string][]byte{}, vault: vault}
	files, err := os.ReadDir(folder)
	must(t, err)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(folder, file.Name()))
		must(t, err)
		if name := strings.TrimSuffix(file.Name(), ".json"); name != "history" {
			h.answers[name] = data
			continue
		}
		h.History, err = client.HistoryFromJSON(strings.NewReader(string(data)), client.HistoryJSONOptions{})
		must(t, err)
	}
	return h
}

func (h storedHistory) start() *historypb.WorkflowExecutionStartedEventAttributes {
	return h.Events[0].GetWorkflowExecutionStartedEventAttributes()
}

func (h storedHistory) replay(t *testing.T, observer interceptor.WorkerInterceptor) {
	t.Helper()
	replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{
		ExternalStorage:          blob.ExternalStorage(h.vault),
		Interceptors:             []interceptor.WorkerInterceptor{observer},
		DisableDeadlockDetection: true,
	})
	must(t, err)
	unconnectedWorker().register(workflowsOnly{replayer})
	options := worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: h.start().GetWorkflowId()}}
	must(t, replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), h.History, options))
}

// data returns the JSON of the first payload, which may be in a blob.
func (h storedHistory) data(t *testing.T, payloads *commonpb.Payloads) json.RawMessage {
	payload, err := blob.Resolve(t.Context(), h.vault, payloads.GetPayloads()[0])
	must(t, err)
	var data json.RawMessage
	must(t, converter.GetDefaultDataConverter().FromPayload(payload, &data))
	return data
}

func (h storedHistory) newMachine(t *testing.T) *replay.Machine {
	var input api.Input
	must(t, json.Unmarshal(h.data(t, h.start().GetInput()), &input))
	input.Seed = input.SeedFor(h.start().GetFirstExecutionRunId())
	program, err := engine.Load(input.Skill)
	must(t, err)
	m, err := replay.New(program, input.ForEngine())
	must(t, err)
	return m
}

// entries returns the whole journal as it was at the history's end.
func (h storedHistory) entries(t *testing.T) []journal.Entry {
	var segment journal.Segment
	must(t, json.Unmarshal(h.answers[api.JournalQuery], &segment))
	entries := segment.Entries
	for segment.Previous != "" {
		var err error
		segment, err = segments.Read(t.Context(), h.vault.For(h.start().GetWorkflowId()), segment.Previous)
		must(t, err)
		entries = slices.Concat(segment.Entries, entries)
	}
	return entries
}

// replayObserver keeps how one replayed workflow ends, and what its queries would answer by then.
type replayObserver struct {
	interceptor.WorkerInterceptorBase
	handlers, answers map[string]reflect.Value
	result            any
	err               error
}

func (o *replayObserver) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	return &observedWorkflow{WorkflowInboundInterceptorBase: interceptor.WorkflowInboundInterceptorBase{Next: next}, seen: o}
}

func (o *replayObserver) askQueries() {
	for query, handler := range o.handlers {
		var zeros []reflect.Value
		for parameter := range handler.Type().Ins() {
			zeros = append(zeros, reflect.Zero(parameter))
		}
		o.answers[query] = handler.Call(zeros)[0]
	}
}

type observedWorkflow struct {
	interceptor.WorkflowInboundInterceptorBase
	seen *replayObserver
}

func (w *observedWorkflow) Init(next interceptor.WorkflowOutboundInterceptor) error {
	return w.Next.Init(&observedCalls{WorkflowOutboundInterceptorBase: interceptor.WorkflowOutboundInterceptorBase{Next: next}, seen: w.seen})
}

func (w *observedWorkflow) ExecuteWorkflow(ctx workflow.Context, in *interceptor.ExecuteWorkflowInput) (any, error) {
	// The replayer takes no queries, and tears an open workflow down when it returns. So they are asked each time the workflow has moved.
	lasting, _ := workflow.NewDisconnectedContext(ctx)
	workflow.Go(lasting, func(ctx workflow.Context) {
		_ = workflow.Await(ctx, func() bool {
			w.seen.askQueries()
			return false
		}) // It never returns.
	})
	w.seen.result, w.seen.err = w.Next.ExecuteWorkflow(ctx, in)
	return w.seen.result, w.seen.err
}

type observedCalls struct {
	interceptor.WorkflowOutboundInterceptorBase
	seen *replayObserver
}

func (c *observedCalls) SetQueryHandler(ctx workflow.Context, query string, handler any) error {
	c.seen.handlers[query] = reflect.ValueOf(handler)
	return c.Next.SetQueryHandler(ctx, query, handler)
}

// requireKept requires that JSON still says all that the recorded JSON says. It may have more keys, and other words for a person.
func requireKept(t *testing.T, what string, recorded, replayed []byte) {
	t.Helper()
	var before, now any
	must(t, json.Unmarshal(recorded, &before))
	must(t, json.Unmarshal(replayed, &now))
	for _, change := range changesBetween("", before, now) {
		t.Errorf("%s: %s", what, change)
	}
}

// wordingKeys hold messages, which a later build may put otherwise.
var wordingKeys = []string{"error", "toolError", "cause", "paused", "refusal"}

func changesBetween(path string, before, now any) (changes []string) {
	beforeObject, wasObject := before.(map[string]any)
	nowObject, isObject := now.(map[string]any)
	beforeList, wasList := before.([]any)
	nowList, isList := now.([]any)
	switch {
	case wasObject && isObject:
		for _, key := range slices.Sorted(maps.Keys(beforeObject)) {
			isWording := slices.Contains(wordingKeys, key) || key == "content" && beforeObject["type"] == string(event.Error)
			if isWording && beforeObject[key] != "" && nowObject[key] != "" && nowObject[key] != nil {
				continue
			}
			changes = append(changes, changesBetween(path+"."+key, beforeObject[key], nowObject[key])...)
		}
	case wasList && isList && len(beforeList) == len(nowList):
		for i := range beforeList {
			changes = append(changes, changesBetween(fmt.Sprintf("%s[%d]", path, i), beforeList[i], nowList[i])...)
		}
	case !reflect.DeepEqual(before, now):
		changes = append(changes, fmt.Sprintf("%s was %.500s, and is now %.500s", path, fmt.Sprint(before), fmt.Sprint(now)))
	}
	return changes
}
