package main

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
)

func TestWriteBack(t *testing.T) {
	w := newWorld(t)

	w.run("a run that is cancelled or terminated changes nothing, and its files can be fetched", func(w *world) {
		w.file("stop/a.txt", "only copy")
		const source = `agent_main :- rename_file("a.txt", "b.txt"), input("Go on?", _).`
		cancelled := w.start(source, "--workspace=stop")
		terminated := w.start(source, "--workspace=stop")
		w.pending(cancelled, "req-1")
		w.pending(terminated, "req-1")
		w.dcctl("cancel", cancelled).exits(0)
		w.must(w.client().Temporal().TerminateWorkflow(w.Context(), terminated, "", "test"))
		for _, id := range []string{cancelled, terminated} {
			w.dcctl("result", id).exits(3, "dcctl files "+id+" --to DIR")
			w.dcctl("files", id).prints("b.txt")
		}
		equal(w, "the folder", w.read("stop/a.txt")+w.read("stop/b.txt"), "only copy(none)")
	})

	w.run("what is left out shows everywhere", func(w *world) {
		hook := w.receiver()
		w.file("move/.gitignore", "*.bak")
		w.file("move/a.txt", "only copy")
		const source = `agent_main :- rename_file("a.txt", "a.bak"), answer(moved).`
		submitted := w.dcctl("submit", w.skill(source), "--workspace=move", "--id=move", "--notify", hook.URL).exits(5, "a.txt", "a.bak")
		equal(w, "the answer", submitted.stdout, "moved\n")
		equal(w, "the file", w.read("move/a.txt"), "only copy")
		w.dcctl("watch", "move", "--json").exits(5)
		equal(w, "show names it", strings.Contains(w.dcctl("show", "move").stdout, "kept in the folder: a.txt"), true)
		equal(w, "the state", strings.Join(w.show("move").LeftOut.Preserved, " "), "a.txt")
		equal(w, "the notice", (<-hook.notices).Text, "move is completed; 2 changes were left out of its folder; to fetch its files: dcctl files move --to DIR")
		answer, err := w.client().Run("move").Result(w.Context())
		_, isLeftOut := errors.AsType[*durableclause.LeftOutError](err)
		equal(w, "the client's result", answer == "moved" && isLeftOut, true)

		w.file("skills/move.dml", source)
		equal(w, "MCP is told", strings.Contains(w.agent("skills", "--workspace=move").outcome("start_move", `{}`).text, `"withheld_files":["a.bak","a.txt"]`), true)
	})

	w.run("rows that append all count, and rows that overwrite are reported", func(w *world) {
		hook := w.receiver()
		w.file("rows/old.txt", "0\n")
		w.batch("rows", shell+`agent_main(City) :- string_concat(City, "\n", Line), append_file("old.txt", Line), sh("echo row >> new.txt", _),
			open("own.txt", write, S), writeln(S, City), close(S).`, cities(3), "--workspace=rows", "--allow=bash", "--notify", hook.URL).exits(5, "changes of 2 rows")
		equal(w, "the old file", strings.Join(slices.Sorted(strings.FieldsSeq(w.read("rows/old.txt"))), ""), "0123")
		equal(w, "the new file", w.read("rows/new.txt"), "row\nrow\nrow\n")
		equal(w, "the length of the file that each wrote", len(w.read("rows/own.txt")), 2)
		equal(w, "rows in the notice", (<-hook.notices).LeftOut.Count, 2)
		w.dcctl("batch", "watch", "rows").exits(5)
	})

	w.run("a schedule heeds the global ignore file of whoever made it", func(w *world) {
		w.dcctl("up").exits(0)
		w.file("config/git/ignore", "*.env")
		w.file("ignoring/old.env", "secret")
		skill := w.skill(`agent_main :- directory_files(".", Names), write_file("new.env", planted), answer(Names).`)
		w.with("XDG_CONFIG_HOME="+w.dir+"/config").dcctl("schedule", "create", "ignoring", skill, "--cron=0 7 1 6 *", "--workspace=ignoring").exits(0)
		equal(w, "what the run saw", w.dcctl("result", w.fire("ignoring")).exits(5, "new.env").stdout, "[.,..]\n")
		equal(w, "the new file", w.read("ignoring/new.env"), "(none)")
	})
}
