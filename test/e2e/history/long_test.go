package history

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// numberedEvents runs a skill, answering its questions and denying its commands, and returns its numbered events.
func numberedEvents(w *e2e.World, client *durableclause.Client, id string, input durableclause.Input) string {
	run, err := client.Submit(w.Context(), id, input)
	w.Must(err)
	var lines []string
	for e, err := range run.Events(w.Context()) {
		w.Must(err)
		if e.Type == event.InputRequired || e.Type == event.ApprovalRequired {
			w.Pending(id, e.Request)
			if e.Type == event.InputRequired {
				_, err = run.Reply(w.Context(), e.Request, "more")
			} else {
				_, err = run.Deny(w.Context(), e.Request, "", "")
			}
			w.Must(err)
		}
		e.Run = ""
		e.Time = (time.Time{})
		if e.Seq != 0 {
			line, err := json.Marshal(e)
			w.Must(err)
			lines = append(lines, string(line))
		}
	}
	e2e.Equal(w, id, w.Show(id).Status, event.Completed)
	return strings.Join(lines, "\n")
}

func TestEvictionAndRolloverChangeNothing(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Model.Use(e2e.AnswerExamples)
	paths, err := filepath.Glob(w.Example("*.dml"))
	w.Must(err)
	sources := map[string]string{"chance.dml": `agent_main :- member(N, [1, 2, 3]), random(X), output(X), assertz(seen(X)),
		number_string(N, Written), write_file("f", Written), sleep(1), read_file("f", Text), output(Text), N > 2, findall(S, seen(S), All), answer(All).`}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		w.Must(err)
		// That one runs only as the last step of a batch.
		if name := filepath.Base(path); name != "ranking.dml" {
			sources[name] = string(source)
		}
	}
	stories := func(mode string, stepsPerHistory int) map[string]string {
		told, client := map[string]string{}, w.Client()
		for name, source := range sources {
			input := durableclause.Input{Skill: engine.Skill{Name: name, Files: map[string]string{name: source}}, StepsPerHistory: stepsPerHistory}
			input.Seed = 7
			input.Model.Name = "scripted"
			if strings.Contains(source, "agent_main(") {
				input.Args = append(input.Args, jsonterm.Quote("tides"))
			}
			if name == "company.dml" {
				input.Args = append(input.Args, jsonterm.Quote("https://tides.invalid"))
			}
			told[name] = numberedEvents(w, client, mode+"-"+name, input)
		}
		return told
	}
	w.Dcctl("up").Exits(0)
	plain, rolled := stories("plain", 0), stories("rolled", 1)
	w.Configure("cached_runs: 0\n")
	w.Dcctl("up", "--restart").Exits(0)
	for name, evicted := range stories("evicted", 0) {
		e2e.Equal(w, name+" when evicted after every task", evicted, plain[name])
		e2e.Equal(w, name+" when rolled over after every step", rolled[name], plain[name])
	}
	e2e.Equal(w, "whether a run was cached by default", wasCached(w, "plain-chance.dml"), true)
	e2e.Equal(w, "whether it was with cached_runs: 0", wasCached(w, "evicted-chance.dml"), false)
}

// wasCached reports whether Temporal has sent one of a run's tasks to the worker that had the run in memory.
func wasCached(w *e2e.World, id string) bool {
	for history := w.Client().Temporal().GetWorkflowHistory(w.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
		next, err := history.Next()
		w.Must(err)
		if next.GetWorkflowTaskScheduledEventAttributes().GetTaskQueue().GetKind() == enums.TASK_QUEUE_KIND_STICKY {
			return true
		}
	}
	return false
}

func TestLongAndLargeRuns(t *testing.T) {
	w := e2e.NewWorld(t)
	const heavy = "count(0) :- !.\ncount(N) :- M is N - 1, count(M).\n"

	w.Subtest("results beyond Temporal's limit on a payload", func(w *e2e.World) {
		w.WriteFile("folder/big", strings.Repeat("0123456789", 300_000))
		w.Model.Use(modeltest.Always(modeltest.Finish(`"R":"r"`)))
		w.Dcctl("submit", "--workspace", "folder", "--allow", "bash", w.Skill(heavy+`agent_main :- read_file("big", Big), count(2000000),
			exec(bash("cat big"), Out), log(Out.stdout), prompt("{Big} in R", string(R)), string_length(Big, N), answer("{R}{N}").`)).Prints("r3000000")
	})

	w.Subtest("a run that only computes is heard and can be cancelled", func(w *e2e.World) {
		id := w.Start("spin :- spin.\nagent_main :- output(start), spin.", "--gas", "100000000000")
		w.Until("its output", func() bool {
			events, _ := w.Client().Run(id).Story(w.Context(), 0)
			return e2e.Contents(events, event.Output) == "start"
		})
		w.Dcctl("cancel", id).Exits(0)
		w.Dcctl("result", id).Exits(3)
	})

	w.Subtest("a run waits for a worker that has a key", func(w *e2e.World) {
		id := w.Start(`agent_main :- input("Go?", _), prompt("In R", string(R)), answer(R).`)
		w.Pending(id, "req-1")
		w.Dcctl("down").Exits(0)
		w.With("OPENAI_API_KEY=", "OPENAI_BASE_URL=").Dcctl("reply", id, "go").Exits(0)
		w.Until("show to say why", func() bool { return strings.Contains(w.Dcctl("show", id).Stdout, "OPENAI_API_KEY") })
		w.Dcctl("up", "--restart").Exits(0)
		w.Dcctl("result", id).Prints("r")
	})

	w.Subtest("a damaged journal is an error and never a value", func(w *e2e.World) {
		w.Model.Use(modeltest.Always(modeltest.Finish(`"R":"precious"`)))
		id := w.Start(heavy + `agent_main :- prompt("In R", string(R)), count(2000000), input("Go?", _), answer(R).`)
		w.Pending(id, "req-1")
		w.Dcctl("down").Exits(0)
		for _, path := range blobFiles(w) {
			if data, err := os.ReadFile(path); err == nil && strings.HasPrefix(string(data), `{"format"`) {
				w.Must(os.WriteFile(path, []byte(strings.ReplaceAll(string(data), "precious", "spurious")), 0o600))
			}
		}
		w.Dcctl("reply", id, "go").Exits(0)
		w.Dcctl("result", id).Exits(1, "damaged")
	})

	w.Subtest("a run whose history has lost a blob says so, and waits for it", func(w *e2e.World) {
		w.Model.Use(modeltest.Always(modeltest.Finish(`"R":"` + strings.Repeat("r", 5000) + `"`)))
		id := w.Start(`agent_main :- prompt("In R", string(R)), input("Go?", _), string_length(R, N), answer(N).`)
		w.Pending(id, "req-1")
		w.Dcctl("down").Exits(0)
		blobs := filepath.Join(w.Home, "data", "blobs", "v1")
		w.Must(os.Rename(blobs, blobs+".away"))
		w.Dcctl("show", id).Exits(1, "missing")
		w.Must(os.Rename(blobs+".away", blobs))
		w.Dcctl("reply", id, "go").Exits(0)
		w.Dcctl("result", id).Prints("5000")
	})

	w.Subtest("a worker that cannot follow a journal holds the run up, and does not fail it", func(w *e2e.World) {
		w.Dcctl("submit", w.Skill(`agent_main :- prompt("Before, in R", string(R)), answer(R).`), "--id", "before").Exits(0)
		client := w.Client()
		input, err := client.Run("before").Input(w.Context())
		w.Must(err)
		w.Must(client.Blobs().Share(w.Context(), "before", "after"))
		input.Skill.Files["skill.dml"] = `agent_main :- prompt("After, in R", string(R)), answer(R).`
		w.Must(json.Unmarshal(fmt.Appendf(nil, `{"journal":%q,"steps":1}`, w.Show("before").Journal), &input.Checkpoint))
		run, err := client.Submit(w.Context(), "after", input)
		w.Must(err)
		w.Until("the cause", func() bool {
			trouble, _ := run.Trouble(w.Context())
			return regexp.MustCompile(`skill.dml:1.*After.*Before`).MatchString(trouble)
		})
		e2e.Equal(w, "it is open", strings.Contains(w.Dcctl("list").Stdout, "running"), true)
	})
}
