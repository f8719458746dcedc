package main

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/event"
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
	w := newWorld(t)
	calls := func() int { return len(w.model.Requests("")) }

	w.run("retry goes on with a larger budget and another model", func(w *world) {
		w.model.Use(letters)
		w.dcctl("submit", w.skill(threePrompts), "--id", "short", "--budget-calls", "2").exits(1, "--budget-calls", "skill.dml:3")
		w.dcctl("retry", "short").exits(1, "--budget-calls")
		w.dcctl("retry", "short", "--id", "longer", "--budget-calls", "3", "--model", "other").prints("abc")
		equal(w, "calls", calls(), 3)
		equal(w, "calls of the other model", strings.Count(string(w.model.Requests("THREE")[0].Body), `"model":"other"`), 1)
		shown := strings.Join(strings.Fields(w.dcctl("show", "longer").stdout), " ")
		for _, want := range []string{"scripted 2 calls, 60 tokens", "other 1 call,", "skill.dml:2 1 call,"} {
			equal(w, "show has "+want, strings.Contains(shown, want), true)
		}
		w.dcctl("retry", "longer").exits(2, "completed")
		w.dcctl("retry", "short").exits(0, "retried already, as longer").prints("abc")
		equal(w, "calls after a second retry", calls(), 3)
		first := w.dcctl("show", "short", "--json").exits(0).stdout
		var named struct{ Retry string }
		w.must(json.Unmarshal([]byte(first), &named))
		equal(w, "show has the origin", strings.Contains(shown, "From: "+named.Retry+" "), true)
		equal(w, "show names the retry's retry", strings.Contains(w.dcctl("show", named.Retry).stdout, "\nRetry:   longer\n"), true)
		w.dcctl("retry", "short", "--id", "other").exits(2, "exists, as longer")
	})

	w.run("retry asks again for the answer that made the skill fail, and brings its files back", func(w *world) {
		w.model.Use(modeltest.InTurn(modeltest.Finish(`"N":1`), modeltest.Finish(`"N":2`)))
		w.file("folder/log", "")
		skill := w.skill(`agent_main :- exec(bash("echo once >> log"), _), prompt("In N", integer(N)), format(string(Line), "~d~n", [N]), append_file("log", Line), N > 1, answer(N).`)
		w.dcctl("submit", skill, "--id", "picky", "--allow", "bash", "--workspace", "folder").exits(1)
		w.dcctl("retry", "picky").prints("2")
		equal(w, "the log", w.read("folder/log"), "once\n2\n")
		w.dcctl("submit", w.skill("agent_main :- fail."), "--id", "hopeless").exits(1)
		w.dcctl("retry", "hopeless").exits(2, "would fail the same way")
		w.dcctl("retry", "hopeless", "--skill", w.skill("agent_main :- answer(mended).")).prints("mended")
	})

	w.run("a retry with a mended script runs only that again, and leaves the scripts out of the folder", func(w *world) {
		w.file("scripted/log", "")
		w.file("note.sh", "#!/bin/sh\nhead -c 8 /dev/urandom | od -An -x >> log\ncat log\n")
		w.file("check.sh", "#!/bin/sh\nexit 1\n")
		skill := w.skill(`script_file(note, "note.sh"). script_file(check, "check.sh").
			agent_main :- run_script(note, [], Noted), output(Noted), run_script(check, [], _), answer(checked).`)
		w.dcctl("submit", skill, "--id", "unchecked", "--allow", "bash", "--workspace", "scripted").exits(1)
		w.file("check.sh", "#!/bin/sh\nexit 0\n")
		w.dcctl("retry", "unchecked", "--skill", skill, "--id", "checked").exits(0, "Kept the result of step 1 of run unchecked").prints("checked")
		equal(w, "what was noted", contents(w.events("checked"), event.Output), contents(w.events("unchecked"), event.Output))
		equal(w, "lines in the log", strings.Count(w.read("scripted/log"), "\n"), 1)
		files, err := os.ReadDir(filepath.Join(w.dir, "scripted"))
		w.must(err)
		equal(w, "files in the folder", len(files), 1)
	})

	w.run("a fork has the files of its step, and no approval", func(w *world) {
		id := w.start(`agent_main :- exec(bash("echo 1 >> f"), _), exec(bash("echo 2 >> f; cat f"), R), answer(R.stdout).`)
		for _, request := range []string{"req-1", "req-2"} {
			w.pending(id, request)
			w.dcctl("approve", id).exits(0)
		}
		w.dcctl("result", id).prints("1\n2\n")
		equal(w, "lines of steps", strings.Count(w.dcctl("steps", id).exits(0).stdout, "exec bash"), 2)
		w.dcctl("fork", id, "--at", "3").exits(2, "no step 3")
		w.dcctl("fork", id, "--at", "2", "--id", "second", "--detach").prints("second")
		equal(w, "asks for the second command", strings.Contains(w.pending("second", "req-1").Command, "echo 2"), true)
		w.dcctl("approve", "second").exits(0)
		w.dcctl("result", "second").prints("1\n2\n")
	})

	w.run("an edited skill pays only from its first difference, and keeps its random numbers", func(w *world) {
		w.model.Use(letters)
		source := strings.Replace(threePrompts, `prompt("ONE`, `random(X), prompt("{X} ONE`, 1)
		w.dcctl("submit", w.skill(source), "--id", "plain").prints("abc")
		w.model.Use(letters)
		w.dcctl("fork", "plain", "--skill", w.file("edited.dml", "\n"+strings.Replace(source, "THREE", "LAST", 1))).prints("abc")
		equal(w, "calls", calls(), 1)
	})

	w.run("a recording replays however it was saved, and can be edited", func(w *world) {
		w.model.Use(letters)
		w.dcctl("submit", w.skill(threePrompts), "--id", "recorded").prints("abc")
		lines := w.dcctl("export", "recorded").exits(0).stdout
		replay := func(text string) result { return w.dcctl("eval", "skill.dml", "--replay", w.file("run.jsonl", text)) }
		replay("\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n\r\n")).prints("abc")
		replay(strings.Replace(lines, `"C":"c"`, `"C":"z"`, 1)).prints("abz")
		replay(lines[:len(lines)-20]).exits(2, "run.jsonl:4")
		replay(lines+`{"kind":"clock","step":4,"value":1}`).exits(1, "the skill ended")
		replay("").exits(2, "empty")
		w.skill(strings.Replace(threePrompts, "TWO", "CHANGED", 1))
		replay(lines).exits(1, "skill.dml:2", "CHANGED", "run.jsonl:3")
		equal(w, "calls", calls(), 3)
	})

	w.run("budgets of cost and time cannot be caught", func(w *world) {
		w.model.Use(letters)
		skill := w.skill(`agent_main :- catch((repeat, prompt("ONE in A", string(_A)), fail), _, true).`)
		w.dcctl("submit", skill, "--budget-cost", "1").exits(2, "price")
		w.must(os.WriteFile(filepath.Join(w.home, "config.yaml"), []byte("prices:\n  scripted: {input: 10000, output: 20000}\n"), 0o600))
		w.dcctl("submit", skill, "--budget-cost", "1").exits(1, "--budget-cost")
		equal(w, "calls of 0.4 each", calls(), 3)
		w.dcctl("submit", w.skill(`agent_main :- catch(input("Well?", _), _, true).`), "--timeout", "1s").exits(1, "--timeout")
	})
}

func (w *world) blobFiles() (paths []string) {
	w.must(filepath.WalkDir(filepath.Join(w.home, "data", "blobs"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestDeleting(t *testing.T) {
	w := newWorld(t)
	const source = `agent_main :- prompt("In R", string(R)), input("Go?", _), string_length(R, N), answer(N).`
	w.model.Use(modeltest.Always(modeltest.Finish(`"R":"` + strings.Repeat("x", 100_000) + `"`)))
	w.start(source, "--id", "first")
	w.pending("first", "req-1")
	w.dcctl("delete", "first").exits(2, "cancel it first")
	w.dcctl("fork", "first", "--id", "fork", "--detach").exits(0)
	w.dcctl("cancel", "first").exits(0)
	w.dcctl("delete", "first").exits(0)
	w.dcctl("show", "first").exits(2, "no such run")

	w.crash()
	w.pending("fork", "req-1")
	w.dcctl("reply", "fork", "go").exits(0)
	w.dcctl("result", "fork").prints("100000")
	w.dcctl("submit", w.skill(`agent_main :- output(anew).`), "--id", "first").exits(0)
	equal(w, "output under the same id", contents(w.events("first"), "output"), "anew")

	w.must(os.WriteFile(filepath.Join(w.home, "config.yaml"), []byte("retention_days: 0.00001\n"), 0o600))
	w.dcctl("up", "--restart").exits(0)
	w.until("retention to delete all", func() bool { return w.dcctl("show", "fork").code == 2 && w.dcctl("show", "first").code == 2 })
	equal(w, "blobs left", len(w.blobFiles()), 0)
}
