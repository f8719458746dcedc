package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/live"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/internal/storage/payloads"
	"github.com/durableclause/durableclause/internal/storage/writeback"
)

// Histories, blobs and the workers and clients of other builds hold these names, so none may change or go.

// TestPinnedNames requires each name in testdata/names.txt to be one that a worker registers, that a workflow uses while
// it replays, or that is a JSON key of what those take and return. With PIN_NAMES=1 it adds the new ones to the file.
func TestPinnedNames(t *testing.T) {
	found := newNames()
	worker := unconnectedWorker()
	worker.register(found)
	for _, role := range api.Roles {
		calls := worker.activitiesOf(role)
		for _, name := range slices.Sorted(maps.Keys(calls)) {
			found.add("activity of the role "+string(role), name)
			found.addSignature("activity "+name, reflect.TypeOf(calls[name]))
		}
	}
	forEachHistory(t, "*", func(t *testing.T, h storedHistory) { h.replay(t, &nameObserver{found: found}) })
	found.addKeys("signal approval", reflect.TypeFor[api.Approval]())
	found.addKeys("signal input", reflect.TypeFor[api.Reply]())
	found.addKeys("signal control", reflect.TypeFor[api.Control]())
	found.addKeys("event", reflect.TypeFor[event.Event]())
	found.addKeys("stored table", reflect.TypeFor[jobs.Table]())
	found.addKeys("stored row", reflect.TypeFor[jobs.Row]())
	found.addKeys("stored answers", reflect.TypeFor[jobs.Answers]())
	found.addKeys("stored memory", reflect.TypeFor[jobs.MemoryPage]())
	found.addKeys("stored schedule", reflect.TypeFor[jobs.Scheduled]())
	found.addKeys("stored write-back", reflect.TypeFor[writeback.Record]())
	for _, key := range api.Attributes {
		found.add("search attribute of type "+key.GetValueType().String(), key.GetName())
	}

	for name := range found.all["activity started"] {
		if !found.all["activity"][name] {
			t.Errorf("a workflow starts the activity %s, which no worker registers", name)
		}
	}
	path := filepath.Join("testdata", "names.txt")
	pinned := readNames(t, path)
	for _, subject := range slices.Sorted(maps.Keys(pinned)) {
		for _, name := range slices.Sorted(maps.Keys(pinned[subject])) {
			if !found.all[subject][name] {
				t.Errorf("%s: the name %s is gone", subject, name)
			}
		}
	}
	if os.Getenv("PIN_NAMES") != "" {
		writeNames(t, path, pinned, found.toPin)
	}
}

// TestPinnedConstants has the names that no registration or stored history shows.
func TestPinnedConstants(t *testing.T) {
	typeOfFailure := func(err error) string {
		return temporal.GetDefaultFailureConverter().ErrorToFailure(err).GetApplicationFailureInfo().GetType()
	}
	if got := reflect.TypeFor[blob.UnavailableError]().Name(); got != api.BlobOutageType {
		t.Errorf("an outage of the blob store has the type %s, and workflows look for %s", got, api.BlobOutageType)
	}
	for want, got := range map[string]string{
		// The SDK makes these two of the names of Go types.
		"UnavailableError": api.BlobOutageType,
		"MissingKeyError":  typeOfFailure(&encryption.MissingKeyError{}),

		"engine":       api.EngineMemo,
		"firstHistory": api.FirstHistoryMemo,

		"blob_lost":        api.LostType,
		"diverged":         api.DivergedType,
		"handed_back":      api.HandedBackType,
		"no_key":           api.NoKeyType,
		"panic":            api.PanicType,
		"wrong_role":       api.WrongRoleType,
		"not_configured":   string(provider.NotConfigured),
		"authentication":   string(provider.Authentication),
		"no_credit":        string(provider.NoCredit),
		"bad_request":      string(provider.BadRequest),
		"refused":          string(provider.Refused),
		"context_too_long": string(provider.ContextTooLong),
		"rate_limited":     string(provider.RateLimited),
		"unavailable":      string(provider.Unavailable),

		"dml":                    api.WorkflowsRole.Queue(api.DefaultTaskQueue),
		"team/model":             api.ModelRole.Queue("team"),
		"team/tools":             api.ToolsRole.Queue("team"),
		"team/tools/weather":     api.ToolQueue("team", "weather"),
		"team/limits/meta%2Fx:1": limits.Name("team", "meta/x:1"),

		"rows@2":                    api.RowRunID("rows", 2, 1),
		"rows@2.3":                  api.RowRunID("rows", 2, 3),
		"notify:run:1":              api.NoticeID("run", 1),
		"schedule:news":             api.ScheduleOwner("news"),
		"schedule:news@1":           jobs.MemoryOwners("news")[0],
		"schedule:news@3":           jobs.MemoryOwners("news")[2],
		"news@2020-06-01T05:00:00Z": api.FiredID("news", "schedule:news-2020-06-01T05:00:00Z"),

		"DML":                    live.StreamName,
		"dml.rows%402.finished":  live.Subject("rows@2", event.Finished),
		"binary/dcctl-encrypted": payloads.Encoding,
	} {
		if got != want {
			t.Errorf("the name %s has become %s", want, got)
		}
	}
}

// nameSets has, for each subject, its names.
type nameSets map[string]map[string]bool

func (s nameSets) add(subject, name string) {
	if s[subject] == nil {
		s[subject] = map[string]bool{}
	}
	s[subject][name] = true
}

// readNames reads lines of the form "subject: name name".
func readNames(t *testing.T, path string) nameSets {
	data, err := os.ReadFile(path)
	must(t, err)
	sets := nameSets{}
	for line := range strings.Lines(string(data)) {
		subject, listed, ok := strings.Cut(line, ": ")
		if !ok {
			t.Fatalf("%s has the line %q", path, line)
		}
		for name := range strings.FieldsSeq(listed) {
			sets.add(subject, name)
		}
	}
	return sets
}

func writeNames(t *testing.T, path string, pinned, added nameSets) {
	for subject, set := range added {
		for name := range set {
			pinned.add(subject, name)
		}
	}
	var text strings.Builder
	for _, subject := range slices.Sorted(maps.Keys(pinned)) {
		fmt.Fprintf(&text, "%s: %s\n", subject, strings.Join(slices.Sorted(maps.Keys(pinned[subject])), " "))
	}
	must(t, os.WriteFile(path, []byte(text.String()), 0o600))
}

// names collects what this build uses. It is also a registry.
type names struct {
	// toPin is all, but has the keys of a nested struct only at the first place where that occurs.
	all, toPin nameSets
	seenTypes  map[reflect.Type]bool
}

func newNames() *names {
	return &names{all: nameSets{}, toPin: nameSets{}, seenTypes: map[reflect.Type]bool{}}
}

func (n *names) add(subject, name string) {
	n.all.add(subject, name)
	n.toPin.add(subject, name)
}

func (n *names) RegisterWorkflowWithOptions(function any, options workflow.RegisterOptions) {
	n.add("workflow", options.Name)
	n.addSignature("workflow "+options.Name, reflect.TypeOf(function))
}

func (n *names) RegisterActivityWithOptions(function any, options activity.RegisterOptions) {
	n.add("activity", options.Name)
	n.addSignature("activity "+options.Name, reflect.TypeOf(function))
}

func (n *names) addSignature(subject string, function reflect.Type) {
	number := 0
	for parameter := range function.Ins() {
		if parameter != reflect.TypeFor[context.Context]() && parameter != reflect.TypeFor[workflow.Context]() {
			number++
			n.addKeys(fmt.Sprint(subject, " argument ", number), parameter)
		}
	}
	if function.NumOut() > 1 {
		n.addKeys(subject+" result", function.Out(0))
	}
}

func (n *names) addKeys(subject string, kind reflect.Type) { n.walk(subject, kind, nil) }

// walk adds the JSON keys of a type, and of all that is nested in it. Outer has the structs that it lies in.
func (n *names) walk(subject string, kind reflect.Type, outer []reflect.Type) {
	for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, kind.Kind()) {
		kind = kind.Elem()
	}
	// These types, and those with a cost, write their fields under their tags, though they have a method for that.
	tagged := []reflect.Type{reflect.TypeFor[api.Tally](), reflect.TypeFor[engine.Skill](), reflect.TypeFor[engine.Compactor]()}
	_, hasCost := reflect.Zero(kind).Interface().(interface{ Tally() api.Tally })
	usesTags := hasCost || slices.Contains(tagged, kind)
	if kind.Kind() != reflect.Struct || kind.Implements(reflect.TypeFor[json.Marshaler]()) && !usesTags || slices.Contains(outer, kind) {
		return
	}
	isToPin := len(outer) == 0 || !n.seenTypes[kind]
	n.seenTypes[kind] = true
	for _, field := range jsonFields(kind) {
		n.all.add(subject, field.Name)
		if isToPin {
			n.toPin.add(subject, field.Name)
		}
		n.walk(subject+" ."+field.Name, field.Type, append(slices.Clone(outer), kind))
	}
}

// jsonFields returns a struct's fields as encoding/json sees them, each with its key as its name.
func jsonFields(kind reflect.Type) (fields []reflect.StructField) {
	for field := range kind.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && key == "" && field.Type.Kind() == reflect.Struct:
			fields = append(fields, jsonFields(field.Type)...)
		case field.IsExported() && key != "-":
			field.Name = cmp.Or(key, field.Name)
			fields = append(fields, field)
		}
	}
	return fields
}

// nameObserver notes the names that a workflow gives to Temporal.
type nameObserver struct {
	interceptor.WorkerInterceptorBase
	found *names
}

func (o *nameObserver) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	return &namedWorkflow{WorkflowInboundInterceptorBase: interceptor.WorkflowInboundInterceptorBase{Next: next}, found: o.found}
}

type namedWorkflow struct {
	interceptor.WorkflowInboundInterceptorBase
	found *names
}

func (w *namedWorkflow) Init(next interceptor.WorkflowOutboundInterceptor) error {
	return w.Next.Init(&namedCalls{WorkflowOutboundInterceptorBase: interceptor.WorkflowOutboundInterceptorBase{Next: next}, found: w.found})
}

func (w *namedWorkflow) ExecuteWorkflow(ctx workflow.Context, in *interceptor.ExecuteWorkflowInput) (any, error) {
	result, err := w.Next.ExecuteWorkflow(ctx, in)
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() != "" {
		w.found.add(workflowOf(ctx)+" fails with", failure.Type())
	}
	return result, err
}

func workflowOf(ctx workflow.Context) string {
	return "workflow " + workflow.GetInfo(ctx).WorkflowType.Name
}

type namedCalls struct {
	interceptor.WorkflowOutboundInterceptorBase
	found *names
}

func (c *namedCalls) ExecuteActivity(ctx workflow.Context, name string, args ...any) workflow.Future {
	c.found.add("activity started", name)
	return c.Next.ExecuteActivity(ctx, name, args...)
}

func (c *namedCalls) ExecuteLocalActivity(ctx workflow.Context, name string, args ...any) workflow.Future {
	c.found.add("activity started", name)
	return c.Next.ExecuteLocalActivity(ctx, name, args...)
}

func (c *namedCalls) ExecuteChildWorkflow(ctx workflow.Context, name string, args ...any) workflow.ChildWorkflowFuture {
	c.found.add(workflowOf(ctx)+" starts", name)
	return c.Next.ExecuteChildWorkflow(ctx, name, args...)
}

func (c *namedCalls) GetSignalChannel(ctx workflow.Context, signal string) workflow.ReceiveChannel {
	c.found.add(workflowOf(ctx)+" takes the signal", signal)
	return c.Next.GetSignalChannel(ctx, signal)
}

func (c *namedCalls) SignalExternalWorkflow(ctx workflow.Context, id, history, signal string, arg any) workflow.Future {
	c.found.add(workflowOf(ctx)+" sends the signal", signal)
	c.found.addKeys("signal "+signal, reflect.TypeOf(arg))
	return c.Next.SignalExternalWorkflow(ctx, id, history, signal, arg)
}

func (c *namedCalls) SetQueryHandler(ctx workflow.Context, query string, handler any) error {
	c.found.add(workflowOf(ctx)+" answers the query", query)
	c.found.addSignature(workflowOf(ctx)+" query "+query, reflect.TypeOf(handler))
	return c.Next.SetQueryHandler(ctx, query, handler)
}

func (c *namedCalls) UpsertMemo(ctx workflow.Context, memo map[string]any) error {
	for key := range memo {
		c.found.add(workflowOf(ctx)+" has the memo", key)
	}
	return c.Next.UpsertMemo(ctx, memo)
}

func (c *namedCalls) GetVersion(ctx workflow.Context, change string, oldest, newest workflow.Version) workflow.Version {
	c.found.add(workflowOf(ctx)+" has the version marker", change)
	return c.Next.GetVersion(ctx, change, oldest, newest)
}
