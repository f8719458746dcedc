package durableclause_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/localstack"
	"github.com/durableclause/durableclause/worker"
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

func TestFollowAsksOnlyWhatIsOpen(t *testing.T) {
	p := newProgram(t, false)
	run := p.submit(`agent_main :- input("one", A), \+ input("two", _), input("three", B), input("four", C), answer("{A}{B}{C}").`, runOptions{})
	busy := errors.New("not now")
	_, err := run.Follow(p.ctx, followOptions{OnInput: func(_ context.Context, request durableclause.Request) (string, error) {
		return "a", map[string]error{"two": durableclause.ErrDeclined, "three": busy}[request.Prompt]
	}})
	equal(p, "the callback's error ends Follow", err, busy)

	p.answers(p.dial().Run(run.ID), followOptions{OnInput: func(ctx context.Context, request durableclause.Request) (string, error) {
		if request.Prompt == "four" {
			return "c", nil
		}
		equal(p, "the first question after attaching", request.Prompt, "three")
		// Someone else answers while this callback waits, and so ends its context.
		_, err := run.Reply(p.ctx, request.ID, "b")
		equal(p, "the other reply's error", err, nil)
		<-ctx.Done()
		return "", ctx.Err()
	}}, "abc")
}

func TestAContextCancelsARunOnlyIfAsked(t *testing.T) {
	p := newProgram(t, false)
	run := p.submit(`agent_main :- input("Well?", _).`, runOptions{})
	for _, cancels := range []bool{false, true} {
		equal(p, "the run is open", must(run.IsOpen(p.ctx)), true)
		ctx, cancel := context.WithCancel(p.ctx)
		_, err := run.Follow(ctx, followOptions{CancelWithContext: cancels, OnEvent: func(e event.Event) {
			if e.Type == event.InputRequired {
				cancel()
			}
		}})
		cancel()
		equal(p, "Follow gives the context's error", errors.Is(err, context.Canceled), true)
	}
	_, err := run.Result(p.ctx)
	if ended, ok := errors.AsType[*durableclause.RunError](err); !ok || ended.State.Status != event.Cancelled {
		t.Errorf("got %v, want a cancelled run", err)
	}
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
