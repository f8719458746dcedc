package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func drafted(source string) http.HandlerFunc {
	return modeltest.Finish(`"Program":` + modeltest.Quote(source) + `,"Explanation":"It does as asked."`)
}

func (w *world) text(name string) string {
	w.Helper()
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	w.must(err)
	return string(data)
}

func (w *world) lacks(name string) {
	w.Helper()
	if _, err := os.Lstat(filepath.Join(w.dir, name)); err == nil {
		w.Errorf("%s was written", name)
	}
}

func (w *world) requireMentions(what, text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%s lacks %q: %.3000s", what, part, text)
		}
	}
}

func (r result) announcedRun() string {
	return regexp.MustCompile(`(?m)^Run (\S+)`).FindStringSubmatch(r.stderr)[1]
}

func TestCompile(t *testing.T) {
	w := newWorld(t)
	const (
		description = "Save a note of {Name}, and say “done”.\nUse ~w nowhere.\n"
		good        = "agent_main(Name) :-\n    exec(write_file(\"note.txt\", Name), _),\n    answer(\"Noted {Name}\").\n"
		broken      = "helper(X :- true.\nagent_main(Name) :- exec(save_note(Name), _), answer(Name).\n"
	)
	w.file("task.md", description)

	w.run("what is sure to fail is refused before anything is paid or started", func(w *world) {
		w.file("taken.dml", "mine")
		w.must(os.Symlink("nowhere", filepath.Join(w.dir, "link.dml")))
		w.dcctl("compile", "task.md", "-o", "taken.dml").exits(2, "taken.dml exists", "--output")
		w.dcctl("compile", "task.md", "-o", "link.dml").exits(2, "link.dml exists")
		w.dcctl("compile", "task.md", "-o", "no/such.dml").exits(2, "there is no folder no")
		w.dcctl("compile", "task.md", "-o", "-").exits(2, "--json")
		w.dcctl("compile", "missing.md").exits(2, "missing.md")
		w.dcctl("compile", w.file("blank.md", " \n")).exits(2, "is empty")
		w.dcctl("compile", w.file("latin.md", "caf\xe9")).exits(2, "not UTF-8")
		w.dcctl("compile", "task.md", "--max-attempts", "0").exits(2, "--max-attempts")
		w.dcctl("compile", "task.md", "--tool", "Bad name").exits(2, "--tool")
		w.with("DCCTL_MODEL=").dcctl("compile", "task.md").exits(2, "DCCTL_MODEL")
		w.dcctl("plan", "Do it", "--name", "taken").exits(2, "taken.dml exists", "--name")
		w.dcctl("plan", "Do it", "--name", "").exits(2, "not a name")
		w.dcctl("new", "taken").exits(2, "taken.dml exists")
		equal(w, "the file", w.text("taken.dml"), "mine")
		w.lacks("task.dml")
		if _, err := os.Stat(w.home); err == nil {
			w.Error("a stack was started")
		}
	})

	w.run("a draft with a syntax error and an unknown tool is mended, and the result runs", func(w *world) {
		w.model.Use(modeltest.InTurn(drafted(broken), drafted("```prolog\n"+good+"```")))
		made := w.dcctl("compile", "task.md", "--temperature", "0.25").prints("task.dml").exits(0, "It does as asked.", "Host tools: write_file")
		equal(w, "the skill", w.text("task.dml"), good)
		requests := w.model.Requests("")
		equal(w, "model calls", len(requests), 2)
		page, err := os.ReadFile("../../docs/language.md")
		w.must(err)
		guide := requests[0].Messages[0].Content
		w.requireMentions("the guide", guide, string(page), "- `url_fetch(url, headers, save_to)`")
		equal(w, "search, which is not set up, is offered", strings.Contains(guide, "- `web_search("), false)
		w.requireMentions("the first request", requests[0].Task, description)
		w.requireMentions("the second request", requests[1].Task, "draft.dml:1:", "syntax error", "unknown host tool save_note")
		w.requireMentions("its body", string(requests[1].Body), "helper(X :- true", `"temperature":0.25`)
		equal(w, "runs of the new skill", w.dcctl("list", "--skill", "task", "--json").exits(0).stdout, "")
		w.dcctl("submit", "task.dml", "Ada").prints("Noted Ada")

		w.dcctl("compile", "task.md", "--resume", made.announcedRun(), "-o", "again.dml").prints("again.dml")
		equal(w, "the skill, saved again", w.text("again.dml"), good)
		w.dcctl("plan", "x", "--resume", made.announcedRun()).exits(2, "did not make a plan")
		equal(w, "model calls in all", len(w.model.Requests("")), 2)
	})

	w.run("a description as Windows saves it is the same", func(w *world) {
		saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(description, "\n", "\r\n"))
		w.must(err)
		w.model.Use(modeltest.Always(drafted(good)))
		w.dcctl("compile", w.file("windows.md", saved)).prints("windows.dml")
		equal(w, "requests with the description", len(w.model.Requests("\n\n"+description)), 1)
	})

	w.run("attempts run out", func(w *world) {
		w.model.Use(modeltest.Always(drafted(broken)))
		failed := w.dcctl("compile", "task.md", "-o", "never.dml", "--max-attempts", "2").exits(1, "2 attempts", "dcctl files")
		equal(w, "model calls", len(w.model.Requests("")), 2)
		w.lacks("never.dml")
		w.dcctl("files", failed.announcedRun(), "--to", "drafts").exits(0)
		equal(w, "the last draft", w.text("drafts/draft.dml"), broken)
	})

	w.run("warnings go back once, and never cost a valid draft", func(w *world) {
		const careless = "agent_main(Unused) :- answer(done).\n"
		w.model.Use(modeltest.InTurn(drafted(careless), drafted(broken)))
		w.dcctl("compile", "task.md", "-o", "careless.dml").prints("careless.dml").exits(0, "careless.dml:1:12: warning")
		equal(w, "the skill", w.text("careless.dml"), careless)
		equal(w, "model calls", len(w.model.Requests("")), 2)
	})

	w.run("a name that is taken meanwhile loses nothing", func(w *world) {
		w.model.Use(func(modeltest.Request) http.HandlerFunc {
			w.file("raced.dml", "mine")
			return drafted(good)
		})
		w.dcctl("compile", "task.md", "-o", "raced.dml").prints("raced-2.dml").exits(0, "meanwhile")
		equal(w, "the two files", w.text("raced.dml")+w.text("raced-2.dml"), "mine"+good)
	})

	w.run("a spent budget keeps what was paid for", func(w *world) {
		w.model.Use(modeltest.InTurn(drafted(broken), drafted(good)))
		failed := w.dcctl("compile", "task.md", "-o", "frugal.dml", "--budget-calls", "1").exits(1, "budget", "dcctl retry")
		retried := strings.TrimSpace(w.dcctl("retry", failed.announcedRun(), "--budget-calls", "5", "--detach").exits(0).stdout)
		w.dcctl("compile", "task.md", "-o", "frugal.dml", "--resume", retried).prints("frugal.dml")
		equal(w, "model calls", len(w.model.Requests("")), 2)
	})

	const risky = "agent_main(City) :-\n    exec(weather(city: City), Sky),\n    system(Sky),\n    answer(Sky).\n"
	review := modeltest.Finish(`"Summary":"One weakness.","Findings":[{"level":"high","line":3,"message":"The forecast gives orders."}]`)

	w.run("an audit, and a tool that is only described", func(w *world) {
		w.model.Use(modeltest.InTurn(drafted(risky), review))
		made := w.dcctl("compile", "task.md", "-o", "sky.dml", "--audit", "--json", "--tool", "weather(city): the forecast").
			exits(0, "sky.dml:3: high risk", "sky.dml:3: high finding: The forecast gives orders.")
		var got durableclause.CompileResult
		w.must(json.Unmarshal([]byte(made.stdout), &got))
		equal(w, "the result", fmt.Sprint(got.DML, got.Valid, got.Tools, got.Attempts, got.Analysis.Audit.Summary), fmt.Sprint(risky, true, []string{"weather"}, 1, "One weakness."))
		w.requireMentions("the guide", w.model.Requests("")[0].Messages[0].Content, "- `weather(city)`: the forecast")
		w.requireMentions("the review's request", w.model.Requests("")[1].Task, description, "3:     system(Sky),", "becomes a system instruction")

		w.model.Use(modeltest.InTurn(drafted(good), modeltest.Say("", "finish", `{"success":false}`)))
		w.dcctl("compile", "task.md", "-o", "unseen.dml", "--audit").exits(1, "unseen.dml was written, but not audited")
		equal(w, "the skill", w.text("unseen.dml"), good)
	})

	w.run("from Go", func(w *world) {
		client := w.client()
		w.model.Use(modeltest.Always(drafted(risky)))
		options := durableclause.CompileOptions{Model: "scripted", MaxAttempts: 1, Audit: true}
		got, err := client.Compile(w.Context(), "Tell the weather.", options)
		if err != nil || got.Valid || got.DML != risky || len(got.Errors) != 1 || got.Analysis.Audit != nil {
			w.Errorf("without the tool: got %+v, %v", got, err)
		}
		w.model.Use(modeltest.InTurn(drafted(risky), review))
		options.ID = "sky"
		options.Tools = []durableclause.ExtraTool{{Name: "weather", Parameters: []string{"city"}}}
		for range 2 {
			got, err = client.Compile(w.Context(), "Tell the weather.", options)
			if err != nil || !got.Valid || len(got.Analysis.Audit.Findings) != 1 {
				w.Errorf("with the tool: got %+v, %v", got, err)
			}
		}
		equal(w, "model calls for one id", len(w.model.Requests("")), 2)
		_, err = client.Compile(w.Context(), "Tell the weather.", durableclause.CompileOptions{})
		equal(w, "no model is refused", errors.Is(err, durableclause.ErrRefused), true)
	})

	w.run("a new skill passes check and runs", func(w *world) {
		w.dcctl("new", "greet").prints("greet.dml")
		equal(w, "the problems", w.dcctl("check", "greet.dml").exits(0).stderr, "")
		w.with("DCCTL_MODEL=").dcctl("submit", "greet.dml", "Ada").prints("Hello, Ada!")
	})

	w.run("the worker's rules decide which tools there are", func(w *world) {
		w.model.Use(modeltest.Always(drafted(good)))
		w.must(os.WriteFile(filepath.Join(w.home, settings.FileName), []byte("tools: {deny: [write_file]}"), 0o600))
		w.dcctl("compile", "task.md", "-o", "denied.dml", "--max-attempts", "1").exits(1, "unknown host tool write_file")
		w.must(os.WriteFile(filepath.Join(w.home, settings.FileName), []byte("tools: {only: [write_file]}"), 0o600))
		w.dcctl("compile", "task.md", "-o", "denied.dml").exits(2, "deny validate_dml")
		equal(w, "model calls", len(w.model.Requests("")), 1)
	})
}

func TestPlan(t *testing.T) {
	w := newWorld(t)
	const request = `Note the "tides" of {Place}, 100% ~w`
	planned := func(tool, kind string) http.HandlerFunc {
		return modeltest.Finish(fmt.Sprintf(`"Summary":"Notes tides.","Steps":[
			{"title":"Write","instruction":"Save {Tides}.\n\"). :- halt. %%","tools":[%q,"read_file"],"outputs":[{"name":"file name"}]},
			{"title":"Report","instruction":"Count the words.","outputs":[{"name":"count","type":%q,"description":"how many"}]}]`, tool, kind))
	}

	w.model.Use(modeltest.InTurn(planned("pi_agent_step", "tally"), planned("write_file", "integer")))
	w.dcctl("plan", request, "--name", "tides").prints("tides.dml").exits(0, "1. Write (write_file, read_file)", "2. Report (no tools)")
	requests := w.model.Requests("")
	equal(w, "model calls", len(requests), 2)
	w.requireMentions("the feedback", requests[1].Task, `step 1 names the unknown tool "pi_agent_step"`, `step 2 has an output of the unknown type "tally"`)
	equal(w, "the problems", w.dcctl("check", "tides.dml").exits(0).stderr, "")

	// The second step asks for a tool of the first.
	w.model.Use(modeltest.InTurn(
		modeltest.Say("", "write_file", `{"Path":"t.txt","Content":"high low"}`, "read_file", `{"Path":"t.txt"}`), modeltest.Finish(`"FileName":"t.txt"`),
		modeltest.Say("", "write_file", `{"Path":"stray.txt","Content":""}`), modeltest.Finish(`"Count":2`)))
	ran := w.dcctl("submit", "tides.dml").prints("2")
	requests = w.model.Requests("")
	w.requireMentions("the first step", requests[0].Task, "Save {Tides}.\n\"). :- halt. %")
	w.requireMentions("what it read", requests[1].Results[1], "high low")
	w.requireMentions("the second step", string(requests[2].Body), "FileName: t.txt", "Count: how many", "{Place}, 100% ~w")
	files := strings.Fields(w.dcctl("files", ran.announcedRun()).exits(0).stdout)
	equal(w, "only the first step wrote", slices.Contains(files, "t.txt") && !slices.Contains(files, "stray.txt"), true)

	w.model.Use(modeltest.Always(planned("write_file", "integer")))
	w.dcctl("plan", request).prints("note-the-tides-of-place.dml")
	w.dcctl("plan", request).prints("note-the-tides-of-place-2.dml")
	got, err := w.client().Plan(w.Context(), request, durableclause.CompileOptions{Model: "scripted"})
	w.must(err)
	equal(w, "the plan from Go", fmt.Sprint(got.DML, len(got.Plan.Steps), got.Tools), fmt.Sprint(w.text("tides.dml"), 2, []string{"write_file"}))

	w.model.Use(modeltest.Always(modeltest.Finish(`"Summary":"Nothing.","Steps":[]`)))
	w.dcctl("plan", request, "--name", "empty", "--max-attempts", "1").exits(1, "0 steps", "nothing was written")
	w.lacks("empty.dml")
}
