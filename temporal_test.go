package durableclause_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	temporalworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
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

func TestARunStartedWithoutAnInputSaysSo(t *testing.T) {
	p := newProgram(t, false)
	run := p.client.Run(must(p.client.Temporal().ExecuteWorkflow(p.ctx, client.StartWorkflowOptions{TaskQueue: "dml"}, "Run")).GetID())
	_, err := run.Follow(p.ctx, followOptions{})
	p.says(err, "the input has no skill")
	p.must(run.Delete(p.ctx))
}

func TestChildrenAnswerFailAndAreCancelled(t *testing.T) {
	p := newProgram(t, true)
	host := p.host(t.Name(), temporalworker.Options{})
	host.RegisterWorkflowWithOptions(func(ctx workflow.Context, id, source string) (string, error) {
		child, err := durableclause.StartChild(ctx, durableclause.Source(source), runOptions{ID: id, Model: "scripted"})
		if err != nil {
			return "", err
		}
		answer, err := child.Result(ctx)
		if answer == "linger" {
			workflow.GetSignalChannel(ctx, "end").Receive(ctx, nil)
		}
		if ended, ok := errors.AsType[*durableclause.RunError](err); ok {
			return string(ended.State.Status) + ": " + ended.State.Error, nil
		}
		return answer, err
	}, workflow.RegisterOptions{Name: "Parent"})
	p.must(host.Start())
	start := func(id, source string) client.WorkflowRun {
		return must(p.client.Temporal().ExecuteWorkflow(p.ctx, client.StartWorkflowOptions{TaskQueue: t.Name()}, "Parent", id, source))
	}
	result := func(parent client.WorkflowRun) (text string) {
		p.must(parent.Get(p.ctx, &text))
		return text
	}

	long := strings.Repeat("long ", 1000)
	equal(p, "a long answer", result(start("", `agent_main :- task("`+long+`. Store it in Text.", string(Text)), answer(Text).`)), "done: "+long)
	equal(p, "a failure", strings.HasPrefix(result(start("", `agent_main :- 1 > 2.`)), "failed: the skill failed"), true)

	ended := p.client.Run(durableclause.NewID("ended"))
	lingering := start(ended.ID, `agent_main :- answer(linger).`)
	p.until(ended, func(state durableclause.State) bool { return state.Status == event.Completed })
	p.refuses(ended.Delete(p.ctx), "still open")
	p.must(p.client.Temporal().SignalWorkflow(p.ctx, lingering.GetID(), "", "end", nil))
	equal(p, "the parent's result", result(lingering), "linger")
	p.must(ended.Delete(p.ctx))

	child := p.client.Run(durableclause.NewID("asking"))
	parent := start(child.ID, `agent_main :- input("Well?", _).`)
	p.until(child, func(state durableclause.State) bool { return len(state.Pending) > 0 })
	p.must(p.client.Temporal().CancelWorkflow(p.ctx, parent.GetID(), ""))
	equal(p, "what the parent saw", result(parent), "cancelled: the run was cancelled")
	equal(p, "the child's status", must(child.Wait(p.ctx)).Status, event.Cancelled)
}

func TestTheTemporalCommandStartsARunFromPlainJSON(t *testing.T) {
	if _, err := exec.LookPath("temporal"); err != nil && os.Getenv("CI") == "" {
		t.Skip("the temporal command is not installed")
	}
	p := newProgram(t, false)
	temporal := func(args ...string) []byte {
		command := exec.CommandContext(p.ctx, "temporal", append([]string{"workflow"}, args...)...)
		command.Env = append(os.Environ(), theStack.Environment()...)
		command.Stderr = t.Output()
		out, err := command.Output()
		p.must(err)
		return out
	}
	answerOf := func(id string) string {
		var printed struct{ Result durableclause.State }
		out := temporal("result", "--workflow-id", id, "--output", "json")
		p.must(json.Unmarshal(out, &printed))
		if printed.Result.Answer == nil {
			t.Fatalf("no answer in %s", out)
		}
		return *printed.Result.Answer
	}

	short := durableclause.NewID("short")
	long := durableclause.NewID("long")
	temporal("start", "--type", "Run", "--task-queue", "dml", "--workflow-id", short, "--input", `{
		"skill": "agent_main(Topic) :- input(\"How?\", How), param(words, N), task(\"{Topic} {How} {N}. Store it in Text.\", string(Text)), answer(Text).",
		"args": ["tides"], "params": {"words": 50}, "model": {"name": "scripted"}}`)
	_, err := p.client.Run(short).Follow(p.ctx, followOptions{OnInput: func(context.Context, durableclause.Request) (string, error) {
		return "", errors.ErrUnsupported
	}})
	equal(p, "the run came to its question", err, errors.ErrUnsupported)
	temporal("signal", "--workflow-id", short, "--name", "input", "--input", `{"id": "req-1", "text": "briefly"}`)
	equal(p, "the answer", answerOf(short), "done: tides briefly 50")

	temporal("start", "--type", "Run", "--task-queue", "dml", "--workflow-id", long, "--input", `{"skill": {"name": "a.dml", "files": {
		"a.dml": ":- consult('b.pl').\nagent_main :- long(Text), answer(Text).", "b.pl": "long(Text) :- format(string(Text), \"~*c\", [5000, 0'x])."}}}`)
	equal(p, "an answer that the codec endpoint fetches", answerOf(long), strings.Repeat("x", 5000))
}
