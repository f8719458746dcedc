package durableclause_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"go.temporal.io/sdk/client"
	temporalworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/localstack"
)

type (
	runOptions    = durableclause.RunOptions
	followOptions = durableclause.FollowOptions
)

func TestOptionsAndDefaultsReachTheModel(t *testing.T) {
	p := newProgram(t, false)
	p.config.Client.Defaults = runOptions{Model: "usual", Temperature: new(0.25), MaxTokens: 77, ProviderOptions: json.RawMessage(`{"top_p":0.5}`), Deny: []string{"bash"}}
	p.client = p.dial()
	run := p.submit(`agent_main(Facts) :- get_dict(n, Facts, N), task("Options {N}. Store it in Text.", string(Text)), answer(Text).`, runOptions{
		Args: []any{map[string]int{"n": 7}}, Temperature: new(0.0), Trace: true, Deny: []string{"url_fetch"},
		Messages:   []durableclause.Message{{Role: "user", Content: "seeded words"}},
		Compactors: []durableclause.Compactor{{Skill: durableclause.Source(`agent_main :- answer(skip).`)}},
	})
	seen := map[event.Type]bool{}
	p.answers(run, followOptions{OnEvent: func(e event.Event) { seen[e.Type] = true }}, "done: Options 7")
	equal(p, "a trace, a compaction and usage were reported", seen[event.Trace] && seen[event.MemoryCompaction] && seen[event.Usage], true)
	sent := string(theModel.Requests("Options 7")[0].Body)
	for _, want := range []string{`"usual"`, `"temperature":0,`, `:77`, `"top_p":0.5`, "seeded words"} {
		equal(p, sent+" has "+want, strings.Contains(strings.ReplaceAll(sent, "}", ","), want), true)
	}
	equal(p, "the denials", strings.Join(must(run.Input(p.ctx)).Policy.Deny, " "), "bash url_fetch")
	memory := must(run.Memory(p.ctx))
	equal(p, "memory has the task", slices.ContainsFunc(memory, func(m durableclause.Message) bool { return strings.Contains(m.Content, "Options 7") }), true)
}

func TestAFileRunsWithWhatItConsultsAndItsWorkspace(t *testing.T) {
	p, dir := newProgram(t, false), t.TempDir()
	files := fstest.MapFS{
		"skills/main.dml": {Data: []byte(":- consult('rules.pl').\nagent_main :- read_file_to_string(\"in.txt\", In, []), shout(In, Out), exec(write_file(\"out.txt\", Out), _).")},
		"skills/rules.pl": {Data: []byte("shout(In, Out) :- string_upper(In, Out).")},
		"work/in.txt":     {Data: []byte("tides")},
	}
	p.must(os.CopyFS(dir, files))
	options := runOptions{ID: durableclause.NewID("files"), Workspace: filepath.Join(dir, "work")}
	run, err := p.client.SubmitFile(p.ctx, filepath.Join(dir, "skills", "main.dml"), options)
	p.must(err)
	p.answers(run, followOptions{}, "")
	equal(p, "the file that came back", string(must(os.ReadFile(filepath.Join(dir, "work", "out.txt")))), "TIDES")

	_, err = p.client.SubmitSkill(p.ctx, must(durableclause.ReadSkillFS(files, "skills/main.dml")), options)
	p.must(err)
	_, err = p.client.SubmitSource(p.ctx, "agent_main.", options)
	p.refuses(err, "with another skill")
}

func TestWhatCannotRunIsRefused(t *testing.T) {
	p := newProgram(t, false)
	p.config.Client.Defaults.Model = ""
	p.client = p.dial()
	for want, test := range map[string]struct {
		source  string
		options runOptions
	}{
		"skill.dml:1":       {`agent_main :- foo(.`, runOptions{}},
		"no_such_predicate": {`agent_main :- no_such_predicate.`, runOptions{}},
		"takes 1 argument":  {`agent_main(_).`, runOptions{}},
		"none is named":     {`agent_main :- task("Think.").`, runOptions{}},
		"unsupported type":  {`agent_main(_).`, runOptions{Args: []any{func() {}}}},
		"given twice":       {`agent_main.`, runOptions{Params: map[string]any{"a": 1, "A": 2}}},
		"only from the":     {`agent_main.`, runOptions{ProviderOptions: json.RawMessage(`{"api_key":"k"}`)}},
		"is not a folder":   {`agent_main.`, runOptions{Workspace: filepath.Join(t.TempDir(), "none")}},
	} {
		_, err := p.client.SubmitSource(p.ctx, test.source, test.options)
		p.refuses(err, want)
	}
	_, err := p.client.SubmitFile(p.ctx, filepath.Join(t.TempDir(), "none.dml"), runOptions{})
	_, hasProblems := errors.AsType[engine.Problems](err)
	p.refuses(err, "no such file")
	equal(p, "the error has the problems", hasProblems, true)
	_, err = durableclause.NewRows([]string{"a", "b"}, []any{1})
	p.refuses(err, "row 1 has 1 cells")
	_, err = p.client.Run("nobody").Result(p.ctx)
	equal(p, "an unknown run is not found", errors.Is(err, durableclause.ErrNotFound), true)
	_, err = localstack.Start(p.ctx, localstack.Options{})
	equal(p, "a second stack in the home", err, localstack.ErrRunning)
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
