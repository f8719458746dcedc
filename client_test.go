package durableclause_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	temporalworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/localstack"
	"github.com/durableclause/durableclause/worker"
)

var quiet = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

func TestAClientThatCannotServeIsRefused(t *testing.T) {
	p := newProgram(t, true)
	elsewhere := p.config.Client
	elsewhere.Blobs = t.TempDir()
	for want, change := range map[string]func(*client.Options){
		"dial it with what durableclause.TemporalOptions returns": func(*client.Options) {},
		"does not keep large payloads in": func(o *client.Options) {
			o.ExternalStorage = must(durableclause.TemporalOptions(p.ctx, elsewhere)).ExternalStorage
		},
		"a data converter or codec": func(o *client.Options) {
			o.ExternalStorage = must(durableclause.TemporalOptions(p.ctx, p.config.Client)).ExternalStorage
			o.DataConverter = converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), converter.NewZlibCodec(converter.ZlibCodecOptions{AlwaysEncode: true}))
		},
	} {
		options := p.config.Client.Temporal
		options.Logger = quiet
		change(&options)
		theirs := must(client.Dial(options))
		_, err := durableclause.Wrap(p.ctx, theirs, p.config.Client)
		p.refuses(err, want)
		theirs.Close()
	}
}

// host returns a Temporal worker with skills added to it.
func (p *program) host(queue string, options temporalworker.Options) temporalworker.Worker {
	options.Plugins = []temporalworker.Plugin{must(worker.New(p.ctx, p.client, p.config.Worker)).Plugin()}
	host := temporalworker.New(p.client.Temporal(), queue, options)
	p.Cleanup(host.Stop)
	return host
}

func TestAWorkerThatCannotServeDoesNotStart(t *testing.T) {
	p := newProgram(t, true)
	p.says(p.host("another", temporalworker.Options{}).Start(), "they must be the same")
	p.says(p.host(t.Name(), temporalworker.Options{WorkflowPanicPolicy: temporalworker.FailWorkflow}).Start(), "BlockWorkflow")
	taken := p.host(t.Name(), temporalworker.Options{})
	taken.RegisterWorkflowWithOptions(func(workflow.Context) error { return nil }, workflow.RegisterOptions{Name: "Run"})
	p.says(taken.Start(), "under another name")
}

// until waits for a run, which may not have started yet.
func (p *program) until(run *durableclause.Run, holds func(durableclause.State) bool) {
	for state, _ := run.State(p.ctx); !holds(state); state, _ = run.State(p.ctx) {
		p.must(p.ctx.Err())
		time.Sleep(20 * time.Millisecond)
	}
}

// describingServer is a Temporal that only fails requests to describe a workflow.
type describingServer struct {
	workflowservice.UnimplementedWorkflowServiceServer
	fail func(context.Context) error
}

func (s describingServer) DescribeWorkflowExecution(ctx context.Context, _ *workflowservice.DescribeWorkflowExecutionRequest) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	return nil, s.fail(ctx)
}

func (describingServer) GetSystemInfo(context.Context, *workflowservice.GetSystemInfoRequest) (*workflowservice.GetSystemInfoResponse, error) {
	return &workflowservice.GetSystemInfoResponse{}, nil
}

func dialDescribingServer(t *testing.T, fail func(context.Context) error) *durableclause.Client {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	workflowservice.RegisterWorkflowServiceServer(server, describingServer{fail: fail})
	go func() { _ = server.Serve(listener) }() // It ends only when stopped.
	t.Cleanup(server.Stop)
	connection, err := durableclause.Dial(t.Context(), durableclause.Options{Temporal: client.Options{HostPort: listener.Addr().String()}, Blobs: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(connection.Close)
	return connection
}

func TestARequestThatTemporalCancelsIsSentAgain(t *testing.T) {
	var requests atomic.Int64
	connection := dialDescribingServer(t, func(context.Context) error {
		isFirst := requests.Add(1) == 1
		if isFirst {
			return status.Error(codes.Canceled, "context canceled")
		}
		return status.Error(codes.NotFound, "no such workflow")
	})
	if _, err := connection.Run("absent").IsOpen(t.Context()); !errors.Is(err, durableclause.ErrNotFound) {
		t.Errorf("got %v, want the answer to the second request", err)
	}
}

func TestTheCallersOwnCancellationIsNoOutage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	connection := dialDescribingServer(t, func(serving context.Context) error {
		cancel()
		<-serving.Done()
		return serving.Err()
	})
	if _, err := connection.Run("absent").IsOpen(ctx); err == nil || errors.Is(err, durableclause.ErrUnreachable) {
		t.Errorf("got %v, want a cancellation", err)
	}
}

func TestAWrappedClientEncrypts(t *testing.T) {
	p := newProgram(t, true)
	keyless, options := p.client, p.config.Client
	options.EncryptionKeys = must(durableclause.ParseEncryptionKeys(durableclause.NewEncryptionKey()))
	options.Temporal.Logger = quiet

	storageOnly := options.Temporal
	storageOnly.ExternalStorage = must(durableclause.TemporalOptions(p.ctx, options)).ExternalStorage
	lacking := must(client.Dial(storageOnly))
	defer lacking.Close()
	_, err := durableclause.Wrap(p.ctx, lacking, options)
	p.refuses(err, "durableclause.TemporalOptions")

	theirs := must(client.Dial(must(durableclause.TemporalOptions(p.ctx, options))))
	defer theirs.Close()
	p.client = must(durableclause.Wrap(p.ctx, theirs, options))
	defer p.client.Close()
	defer must(worker.Start(p.ctx, p.client, p.config.Worker)).Stop()
	const skill = `agent_main :- task("Secret. Store it in Text.", string(Text)), answer(Text).`
	named := runOptions{ID: durableclause.NewID("secret")}
	p.answers(p.submit(skill, named), followOptions{}, "done: Secret")
	equal(p, "submitting it again joins it", p.submit(skill, named).ID, named.ID)

	_, err = keyless.Run(named.ID).Result(p.ctx)
	equal(p, "the result needs the key", errors.Is(err, durableclause.ErrMissingKey), true)
	_, err = keyless.SubmitSource(p.ctx, skill, named)
	equal(p, "joining needs the key", errors.Is(err, durableclause.ErrMissingKey), true)
	p.must(keyless.Run(named.ID).Delete(p.ctx))
}

// The client of another build reads what this one sends. TestPinnedNames in package worker has the names that workers use.
func TestTheClientSendsPinnedNames(t *testing.T) {
	p := newProgram(t, true)
	requireAll := func(what string, got []string, want ...string) {
		for _, name := range want {
			if !slices.Contains(got, name) {
				p.Errorf("%s lack %s: %q", what, name, got)
			}
		}
	}

	run := p.submit(`agent_main.`, durableclause.RunOptions{Labels: []string{"pinned"}})
	info := must(p.client.Temporal().DescribeWorkflowExecution(p.ctx, run.ID, "")).GetWorkflowExecutionInfo()
	equal(p, "the workflow", info.GetType().GetName(), "Run")
	requireAll("the memo's keys", slices.Collect(maps.Keys(info.GetMemo().GetFields())), "input")
	requireAll("the search attributes", slices.Collect(maps.Keys(info.GetSearchAttributes().GetIndexedFields())), "DmlSkill", "DmlStatus", "DmlModel", "DmlLabels")
	p.must(p.client.Temporal().TerminateWorkflow(p.ctx, run.ID, "", ""))

	settings := durableclause.ScheduleSettings{Timing: durableclause.Timing{Cron: "0 7 1 6 *", TimeZone: "Europe/Oslo"}}
	settings.Job.Run = must(p.client.NewInput(durableclause.Source(`agent_main.`), durableclause.RunOptions{}))
	schedule := p.client.Schedule("pinned")
	p.must(schedule.Create(p.ctx, settings, true))
	request := &workflowservice.DescribeScheduleRequest{Namespace: client.DefaultNamespace, ScheduleId: "pinned"}
	action := must(p.client.Temporal().WorkflowService().DescribeSchedule(p.ctx, request)).GetSchedule().GetAction().GetStartWorkflow()
	equal(p, "what a schedule starts", action.GetWorkflowType().GetName()+" "+action.GetWorkflowId(), "Fire schedule:pinned")
	var firing map[string]json.RawMessage
	p.must(json.Unmarshal(action.GetInput().GetPayloads()[0].GetData(), &firing))
	requireAll("the keys of a firing", slices.Collect(maps.Keys(firing)), "schedule", "job", "timeZone", "cron")
	p.must(schedule.Delete(p.ctx))
}

// A program in another module can hold a value of an internal type, but cannot write one or name it in a signature.
func TestEveryInternalTypeInTheAPIHasAnAlias(t *testing.T) {
	seen := map[reflect.Type]bool{}
	aliased := []reflect.Type{
		reflect.TypeFor[durableclause.Rows](), reflect.TypeFor[durableclause.Row](), reflect.TypeFor[durableclause.RowFormat](), reflect.TypeFor[durableclause.ReadRowsOptions](),
		reflect.TypeFor[durableclause.FileInfo](), reflect.TypeFor[durableclause.FileReport](), reflect.TypeFor[durableclause.Delivery](), reflect.TypeFor[durableclause.GlobalIgnore](),
		reflect.TypeFor[durableclause.BlobVault](), reflect.TypeFor[durableclause.BlobStore](), reflect.TypeFor[worker.Limit](),
		reflect.TypeFor[durableclause.NATSAccess](), reflect.TypeFor[durableclause.Keyring](), reflect.TypeFor[durableclause.KeyID](),
		reflect.TypeFor[durableclause.CompileAnalysis](), reflect.TypeFor[durableclause.CompileAudit](),
		reflect.TypeFor[durableclause.Plan](), reflect.TypeFor[durableclause.PlanStep](), reflect.TypeFor[durableclause.PlanOutput](),
		reflect.TypeFor[durableclause.Comparison](), reflect.TypeFor[durableclause.ComparedBatch](), reflect.TypeFor[durableclause.ComparedField](), reflect.TypeFor[durableclause.ComparedRow](),
		reflect.TypeFor[durableclause.ComparedRowCounts](), reflect.TypeFor[durableclause.RowNumbers](), reflect.TypeFor[durableclause.Score](), reflect.TypeFor[durableclause.Verdict](),
		reflect.TypeFor[durableclause.BatchReport](), reflect.TypeFor[durableclause.Cause](), reflect.TypeFor[durableclause.CauseExample](),
		reflect.TypeFor[durableclause.ForkEstimate](), reflect.TypeFor[durableclause.EstimatedRange](), reflect.TypeFor[durableclause.EstimatedRowCounts](), reflect.TypeFor[durableclause.EstimatedLastStep](),
		reflect.TypeFor[durableclause.ChangedLine](), reflect.TypeFor[durableclause.ChangeCause](), reflect.TypeFor[durableclause.ExpectedFailure](), reflect.TypeFor[durableclause.OverBudget](),
		reflect.TypeFor[durableclause.Share](), reflect.TypeFor[durableclause.ShareOptions](), reflect.TypeFor[durableclause.StepPage](), reflect.TypeFor[durableclause.StepDetail](),
		reflect.TypeFor[durableclause.GridQuery](), reflect.TypeFor[durableclause.Grid](), reflect.TypeFor[durableclause.GridColumn](), reflect.TypeFor[durableclause.GridRow](),
		reflect.TypeFor[durableclause.GridCell](), reflect.TypeFor[durableclause.Citation](),
		reflect.TypeFor[durableclause.InboxQuery](), reflect.TypeFor[durableclause.LeftOutRuns](), reflect.TypeFor[durableclause.WaitingRows](),
		reflect.TypeFor[durableclause.RowsFile](), reflect.TypeFor[durableclause.RememberedRow](), reflect.TypeFor[durableclause.RememberedCell](),
	}
	const module = "github.com/durableclause/durableclause"
	var visit func(reflect.Type)
	visit = func(kind reflect.Type) {
		if seen[kind] || kind.PkgPath() != "" && kind.PkgPath() != "iter" && !strings.HasPrefix(kind.PkgPath(), module) {
			return
		}
		seen[kind] = true
		if strings.Contains(kind.PkgPath(), "/internal/") && !slices.Contains(aliased, kind) {
			t.Errorf("%s has no alias", kind)
		}
		switch kind.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(kind.Elem())
		case reflect.Func:
			for _, part := range append(slices.Collect(kind.Ins()), slices.Collect(kind.Outs())...) {
				visit(part)
			}
		case reflect.Struct:
			// An embedded struct need not be named, since its fields are the outer one's.
			for _, field := range reflect.VisibleFields(kind) {
				if field.IsExported() && !field.Anonymous {
					visit(field.Type)
				}
			}
		}
		if path := kind.PkgPath(); path == module || path == module+"/worker" || path == module+"/localstack" {
			for method := range reflect.PointerTo(kind).Methods() {
				visit(method.Type)
			}
		}
	}
	for _, function := range []any{
		durableclause.Dial, durableclause.StartChild, durableclause.CheckSkill, durableclause.ReadRows, durableclause.WriteResults, durableclause.RowInputs,
		worker.Start, worker.ServeTools, localstack.Start,
	} {
		visit(reflect.TypeOf(function))
	}
	if !seen[reflect.TypeFor[durableclause.FileInfo]()] {
		t.Error("the walk did not come to the methods of Run")
	}
}
