package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func answerExamples(r modeltest.Request) http.HandlerFunc {
	switch {
	case strings.Contains(r.Task, "Options"):
		return modeltest.Finish(`"Options":["a"]`)
	case strings.Contains(r.Task, "Verdict"):
		return modeltest.Finish(`"Score":5,"Verdict":"Fair."`)
	case strings.Contains(r.Task, "Draft"):
		return modeltest.Finish(`"Draft":["tides"]`)
	case strings.Contains(r.Task, "feedback:"):
		return modeltest.Finish(`"Searches":["tides","costs"]`)
	case strings.Contains(r.Task, "Report") && r.Results == nil:
		return modeltest.Say("", "search", `{"Query":"tides"}`, "search", `{"Query":"costs"}`)
	case strings.Contains(r.Task, "Report"):
		return modeltest.Finish(`"Report":` + modeltest.Quote(strings.Join(r.Results, " ")))
	case strings.Contains(r.Task, "Industry"):
		return modeltest.Finish(`"Industry":"tides","Profile":"It makes waves.","Source":"https://example.com"`)
	case strings.Contains(r.Task, "Briefing"):
		return modeltest.Finish(`"Briefing":"Nothing is new."`)
	case strings.Contains(r.Task, "Sessions"):
		return modeltest.Finish(`"Sessions":[{"name":"a","hours":2,"after":["b"]},{"name":"b","hours":1}]`)
	case strings.Contains(r.Task, "too short"):
		return modeltest.Finish(`"Slogan":"Buy it in a bag"`)
	case strings.Contains(r.Task, "Slogan"):
		return modeltest.Finish(`"Slogan":"too short"`)
	}
	return modeltest.Finish(`"Answer":"no"`)
}

// story runs a skill, answering its questions and denying its commands, and returns its numbered events.
func (w *world) story(client *durableclause.Client, id string, input durableclause.Input) string {
	run, err := client.Submit(w.Context(), id, input)
	w.must(err)
	var lines []string
	for e, err := range run.Events(w.Context()) {
		w.must(err)
		if e.Type == event.InputRequired || e.Type == event.ApprovalRequired {
			w.pending(id, e.Request)
			if e.Type == event.InputRequired {
				_, err = run.Reply(w.Context(), e.Request, "more")
			} else {
				_, err = run.Deny(w.Context(), e.Request, "", "")
			}
			w.must(err)
		}
		e.Run = ""
		e.Time = (time.Time{})
		if e.Seq != 0 {
			line, err := json.Marshal(e)
			w.must(err)
			lines = append(lines, string(line))
		}
	}
	equal(w, id, w.show(id).Status, event.Completed)
	return strings.Join(lines, "\n")
}

func TestEvictionAndRolloverChangeNothing(t *testing.T) {
	w := newWorld(t)
	w.model.Use(answerExamples)
	paths, err := filepath.Glob(w.example("*.dml"))
	w.must(err)
	sources := map[string]string{"chance.dml": `agent_main :- member(N, [1, 2, 3]), random(X), output(X), assertz(seen(X)),
		number_string(N, Written), write_file("f", Written), sleep(1), read_file("f", Text), output(Text), N > 2, findall(S, seen(S), All), answer(All).`}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		w.must(err)
		sources[filepath.Base(path)] = string(source)
	}
	stories := func(mode string, stepsPerHistory int) map[string]string {
		told, client := map[string]string{}, w.client()
		for name, source := range sources {
			input := durableclause.Input{Skill: engine.Skill{Name: name, Files: map[string]string{name: source}}, StepsPerHistory: stepsPerHistory}
			input.Seed = 7
			input.Model.Name = "scripted"
			if strings.Contains(source, "agent_main(") {
				input.Args = append(input.Args, jsonterm.Quote("tides"))
			}
			told[name] = w.story(client, mode+"-"+name, input)
		}
		return told
	}
	w.dcctl("up").exits(0)
	plain, rolled := stories("plain", 0), stories("rolled", 1)
	w.must(os.WriteFile(filepath.Join(w.home, "config.yaml"), []byte("cached_runs: 0\n"), 0o600))
	w.dcctl("up", "--restart").exits(0)
	for name, evicted := range stories("evicted", 0) {
		equal(w, name+" when evicted after every task", evicted, plain[name])
		equal(w, name+" when rolled over after every step", rolled[name], plain[name])
	}
}

func TestLongAndLargeRuns(t *testing.T) {
	w := newWorld(t)
	const heavy = "count(0) :- !.\ncount(N) :- M is N - 1, count(M).\n"

	w.run("results beyond Temporal's limit on a payload", func(w *world) {
		w.file("folder/big", strings.Repeat("0123456789", 300_000))
		w.model.Use(modeltest.Always(modeltest.Finish(`"R":"r"`)))
		w.dcctl("submit", "--workspace", "folder", "--allow", "bash", w.skill(heavy+`agent_main :- read_file("big", Big), count(2000000),
			exec(bash("cat big"), Out), log(Out.stdout), prompt("{Big} in R", string(R)), string_length(Big, N), answer("{R}{N}").`)).prints("r3000000")
	})

	w.run("a run that only computes is heard and can be cancelled", func(w *world) {
		id := w.start("spin :- spin.\nagent_main :- output(start), spin.", "--gas", "100000000000")
		w.until("its output", func() bool {
			events, _ := w.client().Run(id).Story(w.Context(), 0)
			return contents(events, event.Output) == "start"
		})
		w.dcctl("cancel", id).exits(0)
		w.dcctl("result", id).exits(3)
	})

	w.run("a run waits for a worker that has a key", func(w *world) {
		id := w.start(`agent_main :- input("Go?", _), prompt("In R", string(R)), answer(R).`)
		w.pending(id, "req-1")
		w.dcctl("down").exits(0)
		w.with("OPENAI_API_KEY=", "OPENAI_BASE_URL=").dcctl("reply", id, "go").exits(0)
		w.until("show to say why", func() bool { return strings.Contains(w.dcctl("show", id).stdout, "OPENAI_API_KEY") })
		w.dcctl("up", "--restart").exits(0)
		w.dcctl("result", id).prints("r")
	})

	w.run("a damaged journal is an error and never a value", func(w *world) {
		w.model.Use(modeltest.Always(modeltest.Finish(`"R":"precious"`)))
		id := w.start(heavy + `agent_main :- prompt("In R", string(R)), count(2000000), input("Go?", _), answer(R).`)
		w.pending(id, "req-1")
		w.dcctl("down").exits(0)
		for _, path := range w.blobFiles() {
			if data, err := os.ReadFile(path); err == nil && strings.HasPrefix(string(data), `{"format"`) {
				w.must(os.WriteFile(path, []byte(strings.ReplaceAll(string(data), "precious", "spurious")), 0o600))
			}
		}
		w.dcctl("reply", id, "go").exits(0)
		w.dcctl("result", id).exits(1, "damaged")
	})

	w.run("a run whose history has lost a blob says so, and waits for it", func(w *world) {
		w.model.Use(modeltest.Always(modeltest.Finish(`"R":"` + strings.Repeat("r", 5000) + `"`)))
		id := w.start(`agent_main :- prompt("In R", string(R)), input("Go?", _), string_length(R, N), answer(N).`)
		w.pending(id, "req-1")
		w.dcctl("down").exits(0)
		blobs := filepath.Join(w.home, "data", "blobs", "v1")
		w.must(os.Rename(blobs, blobs+".away"))
		w.dcctl("show", id).exits(1, "missing")
		w.must(os.Rename(blobs+".away", blobs))
		w.dcctl("reply", id, "go").exits(0)
		w.dcctl("result", id).prints("5000")
	})

	w.run("a worker that cannot follow a journal holds the run up, and does not fail it", func(w *world) {
		w.dcctl("submit", w.skill(`agent_main :- prompt("Before, in R", string(R)), answer(R).`), "--id", "before").exits(0)
		client := w.client()
		input, err := client.Run("before").Input(w.Context())
		w.must(err)
		w.must(client.Blobs().Share(w.Context(), "before", "after"))
		input.Skill.Files["skill.dml"] = `agent_main :- prompt("After, in R", string(R)), answer(R).`
		w.must(json.Unmarshal(fmt.Appendf(nil, `{"journal":%q,"steps":1}`, w.show("before").Journal), &input.Checkpoint))
		run, err := client.Submit(w.Context(), "after", input)
		w.must(err)
		w.until("the cause", func() bool {
			trouble, _ := run.Trouble(w.Context())
			return regexp.MustCompile(`skill.dml:1.*After.*Before`).MatchString(trouble)
		})
		equal(w, "it is open", strings.Contains(w.dcctl("list").stdout, "running"), true)
	})
}
