package history

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const threePrompts = `agent_main :- prompt("ONE in A", string(A)),
	prompt("TWO in B", string(B)),
	prompt("THREE in C", string(C)), answer("{A}{B}{C}").`

func letters(r modeltest.Request) http.HandlerFunc {
	switch {
	case strings.Contains(r.Task, "ONE"):
		return modeltest.Finish(`"A":"a"`)
	case strings.Contains(r.Task, "TWO"):
		return modeltest.Finish(`"B":"b"`)
	}
	return modeltest.Finish(`"C":"c"`)
}

func TestGoingBack(t *testing.T) {
	w := e2e.NewWorld(t)
	calls := func() int { return len(w.Model.Requests("")) }

	w.Subtest("retry goes on with a larger budget and another model", func(w *e2e.World) {
		w.Model.Use(letters)
		w.Dcctl("submit", w.Skill(threePrompts), "--id", "short", "--budget-calls", "2").Exits(1, "--budget-calls", "skill.dml:3")
		w.Dcctl("retry", "short").Exits(1, "--budget-calls")
		w.Dcctl("retry", "short", "--id", "longer", "--budget-calls", "3", "--model", "other").Prints("abc")
		e2e.Equal(w, "calls", calls(), 3)
		e2e.Equal(w, "calls of the other model", strings.Count(string(w.Model.Requests("THREE")[0].Body), `"model":"other"`), 1)
		shown := strings.Join(strings.Fields(w.Dcctl("show", "longer").Stdout), " ")
		for _, want := range []string{"scripted 2 calls, 60 tokens", "other 1 call,", "skill.dml:2 1 call,"} {
			e2e.Equal(w, "show has "+want, strings.Contains(shown, want), true)
		}
		w.Dcctl("retry", "longer").Exits(2, "completed")
		w.Dcctl("retry", "short").Exits(0, "retried already, as longer").Prints("abc")
		e2e.Equal(w, "calls after a second retry", calls(), 3)
		first := w.Dcctl("show", "short", "--json").Exits(0).Stdout
		var named struct{ Retry string }
		w.Must(json.Unmarshal([]byte(first), &named))
		e2e.Equal(w, "show has the origin", strings.Contains(shown, "From: "+named.Retry+" "), true)
		e2e.Equal(w, "show names the retry's retry", strings.Contains(w.Dcctl("show", named.Retry).Stdout, "\nRetry:   longer\n"), true)
		w.Dcctl("retry", "short", "--id", "other").Exits(2, "exists, as longer")
	})

	w.Subtest("retry asks again for the answer that made the skill fail, and brings its files back", func(w *e2e.World) {
		w.Model.Use(modeltest.InTurn(modeltest.Finish(`"N":1`), modeltest.Finish(`"N":2`)))
		w.WriteFile("folder/log", "")
		skill := w.Skill(`agent_main :- exec(bash("echo once >> log"), _), prompt("In N", integer(N)), format(string(Line), "~d~n", [N]), append_file("log", Line), N > 1, answer(N).`)
		w.Dcctl("submit", skill, "--id", "picky", "--allow", "bash", "--workspace", "folder").Exits(1)
		w.Dcctl("retry", "picky").Prints("2")
		e2e.Equal(w, "the log", w.ReadFileOrNone("folder/log"), "once\n2\n")
		w.Dcctl("submit", w.Skill("agent_main :- fail."), "--id", "hopeless").Exits(1)
		w.Dcctl("retry", "hopeless").Exits(2, "would fail the same way")
		w.Dcctl("retry", "hopeless", "--skill", w.Skill("agent_main :- answer(mended).")).Prints("mended")
	})

	w.Subtest("a retry with a mended script runs only that again, and leaves the scripts out of the folder", func(w *e2e.World) {
		w.WriteFile("scripted/log", "")
		w.WriteFile("note.sh", "#!/bin/sh\nhead -c 8 /dev/urandom | od -An -x >> log\ncat log\n")
		w.WriteFile("check.sh", "#!/bin/sh\nexit 1\n")
		skill := w.Skill(`script_file(note, "note.sh"). script_file(check, "check.sh").
			agent_main :- run_script(note, [], Noted), output(Noted), run_script(check, [], _), answer(checked).`)
		w.Dcctl("submit", skill, "--id", "unchecked", "--allow", "bash", "--workspace", "scripted").Exits(1)
		w.WriteFile("check.sh", "#!/bin/sh\nexit 0\n")
		w.Dcctl("retry", "unchecked", "--skill", skill, "--id", "checked").Exits(0, "Kept the result of step 1 of run unchecked").Prints("checked")
		e2e.Equal(w, "what was noted", e2e.Contents(w.Events("checked"), event.Output), e2e.Contents(w.Events("unchecked"), event.Output))
		e2e.Equal(w, "lines in the log", strings.Count(w.ReadFileOrNone("scripted/log"), "\n"), 1)
		files, err := os.ReadDir(filepath.Join(w.Dir, "scripted"))
		w.Must(err)
		e2e.Equal(w, "files in the folder", len(files), 1)
	})

	w.Subtest("a fork has the files of its step, and no approval", func(w *e2e.World) {
		id := w.Start(`agent_main :- exec(bash("echo 1 >> f"), _), exec(bash("echo 2 >> f; cat f"), R), answer(R.stdout).`)
		for _, request := range []string{"req-1", "req-2"} {
			w.Pending(id, request)
			w.Dcctl("approve", id).Exits(0)
		}
		w.Dcctl("result", id).Prints("1\n2\n")
		e2e.Equal(w, "lines of steps", strings.Count(w.Dcctl("steps", id).Exits(0).Stdout, "exec bash"), 2)
		w.Dcctl("fork", id, "--at", "3").Exits(2, "no step 3")
		w.Dcctl("fork", id, "--at", "2", "--id", "second", "--detach").Prints("second")
		e2e.Equal(w, "asks for the second command", strings.Contains(w.Pending("second", "req-1").Command, "echo 2"), true)
		w.Dcctl("approve", "second").Exits(0)
		w.Dcctl("result", "second").Prints("1\n2\n")
	})

	w.Subtest("an edited skill pays only from its first difference, and keeps its random numbers", func(w *e2e.World) {
		w.Model.Use(letters)
		source := strings.Replace(threePrompts, `prompt("ONE`, `random(X), prompt("{X} ONE`, 1)
		w.Dcctl("submit", w.Skill(source), "--id", "plain").Prints("abc")
		w.Model.Use(letters)
		w.Dcctl("fork", "plain", "--skill", w.WriteFile("edited.dml", "\n"+strings.Replace(source, "THREE", "LAST", 1))).Prints("abc")
		e2e.Equal(w, "calls", calls(), 1)
	})

	w.Subtest("a recording replays however it was saved, and can be edited", func(w *e2e.World) {
		w.Model.Use(letters)
		w.Dcctl("submit", w.Skill(threePrompts), "--id", "recorded").Prints("abc")
		lines := w.Dcctl("export", "recorded").Exits(0).Stdout
		replay := func(text string) e2e.Result {
			return w.Dcctl("eval", "skill.dml", "--replay", w.WriteFile("run.jsonl", text))
		}
		replay("\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n\r\n")).Prints("abc")
		replay(strings.Replace(lines, `"C":"c"`, `"C":"z"`, 1)).Prints("abz")
		replay(lines[:len(lines)-20]).Exits(2, "run.jsonl:4")
		replay(lines+`{"kind":"clock","step":4,"value":1}`).Exits(1, "the skill ended")
		replay("").Exits(2, "empty")
		w.Skill(strings.Replace(threePrompts, "TWO", "CHANGED", 1))
		replay(lines).Exits(1, "skill.dml:2", "CHANGED", "run.jsonl:3")
		e2e.Equal(w, "calls", calls(), 3)
	})

	w.Subtest("budgets of cost and time cannot be caught", func(w *e2e.World) {
		w.Model.Use(letters)
		skill := w.Skill(`agent_main :- catch((repeat, prompt("ONE in A", string(_A)), fail), _, true).`)
		w.Dcctl("submit", skill, "--budget-cost", "1").Exits(2, "price")
		w.Configure("prices:\n  scripted: {input: 10000, output: 20000}\n")
		w.Dcctl("submit", skill, "--budget-cost", "1").Exits(1, "--budget-cost")
		e2e.Equal(w, "calls of 0.4 each", calls(), 3)
		w.Dcctl("submit", w.Skill(`agent_main :- catch(input("Well?", _), _, true).`), "--timeout", "1s").Exits(1, "--timeout")
	})
}

func blobFiles(w *e2e.World) (paths []string) {
	w.Must(filepath.WalkDir(filepath.Join(w.Home, "data", "blobs"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestDeleting(t *testing.T) {
	w := e2e.NewWorld(t)
	const source = `agent_main :- prompt("In R", string(R)), input("Go?", _), string_length(R, N), answer(N).`
	w.Model.Use(modeltest.Always(modeltest.Finish(`"R":"` + strings.Repeat("x", 100_000) + `"`)))
	w.Start(source, "--id", "first")
	w.Pending("first", "req-1")
	w.Dcctl("delete", "first").Exits(2, "cancel it first")
	w.Dcctl("fork", "first", "--id", "fork", "--detach").Exits(0)
	w.Dcctl("cancel", "first").Exits(0)
	w.Dcctl("delete", "first").Exits(0)
	w.Dcctl("show", "first").Exits(2, "no such run")

	w.Crash()
	w.Pending("fork", "req-1")
	w.Dcctl("reply", "fork", "go").Exits(0)
	w.Dcctl("result", "fork").Prints("100000")
	w.Dcctl("submit", w.Skill(`agent_main :- output(anew).`), "--id", "first").Exits(0)
	e2e.Equal(w, "output under the same id", e2e.Contents(w.Events("first"), "output"), "anew")

	w.Configure("retention_days: 0.00001\n")
	w.Dcctl("up", "--restart").Exits(0)
	w.Until("retention to delete all", func() bool { return w.Dcctl("show", "fork").Code == 2 && w.Dcctl("show", "first").Code == 2 })
	e2e.Equal(w, "blobs left", len(blobFiles(w)), 0)
}
