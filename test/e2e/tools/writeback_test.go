package tools

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestWriteBack(t *testing.T) {
	w := e2e.NewWorld(t)

	w.Subtest("a run that is cancelled or terminated changes nothing, and its files can be fetched", func(w *e2e.World) {
		w.WriteFile("stop/a.txt", "only copy")
		const source = `agent_main :- rename_file("a.txt", "b.txt"), input("Go on?", _).`
		cancelled := w.Start(source, "--workspace=stop")
		terminated := w.Start(source, "--workspace=stop")
		w.Pending(cancelled, "req-1")
		w.Pending(terminated, "req-1")
		w.Dcctl("cancel", cancelled).Exits(0)
		w.Must(w.Client().Temporal().TerminateWorkflow(w.Context(), terminated, "", "test"))
		for _, id := range []string{cancelled, terminated} {
			w.Dcctl("result", id).Exits(3, "dcctl files "+id+" --to DIR")
			w.Dcctl("files", id).Prints("b.txt")
		}
		e2e.Equal(w, "the folder", w.ReadFileOrNone("stop/a.txt")+w.ReadFileOrNone("stop/b.txt"), "only copy(none)")
	})

	w.Subtest("what is left out shows everywhere", func(w *e2e.World) {
		hook := w.StartWebhook()
		w.WriteFile("move/.gitignore", "*.bak")
		w.WriteFile("move/a.txt", "only copy")
		const source = `agent_main :- rename_file("a.txt", "a.bak"), answer(moved).`
		submitted := w.Dcctl("submit", w.Skill(source), "--workspace=move", "--id=move", "--notify", hook.URL).Exits(5, "a.txt", "a.bak")
		e2e.Equal(w, "the answer", submitted.Stdout, "moved\n")
		e2e.Equal(w, "the file", w.ReadFileOrNone("move/a.txt"), "only copy")
		w.Dcctl("watch", "move", "--json").Exits(5)
		e2e.Equal(w, "show names it", strings.Contains(w.Dcctl("show", "move").Stdout, "kept in the folder: a.txt"), true)
		e2e.Equal(w, "the state", strings.Join(w.Show("move").LeftOut.Preserved, " "), "a.txt")
		e2e.Equal(w, "the notice", w.Words(<-hook.Notices), "move is completed; 2 changes were left out of its folder; to fetch its files: dcctl files move --to DIR. Answer: moved")
		answer, err := w.Client().Run("move").Result(w.Context())
		_, isLeftOut := errors.AsType[*durableclause.LeftOutError](err)
		e2e.Equal(w, "the client's result", answer == "moved" && isLeftOut, true)

		w.WriteFile("skills/move.dml", source)
		e2e.Equal(w, "MCP is told", strings.Contains(startAgent(w, "skills", "--workspace=move").outcome("start_move", `{}`).text, `"withheld_files":["a.bak","a.txt"]`), true)
	})

	w.Subtest("rows that append all count, and rows that overwrite are reported", func(w *e2e.World) {
		hook := w.StartWebhook()
		w.WriteFile("rows/old.txt", "0\n")
		w.Batch("rows", shell+`agent_main(City) :- string_concat(City, "\n", Line), append_file("old.txt", Line), sh("echo row >> new.txt", _),
			open("own.txt", write, S), writeln(S, City), close(S).`, e2e.Cities(3), "--workspace=rows", "--allow=bash", "--notify", hook.URL).Exits(5, "changes of 2 rows")
		e2e.Equal(w, "the old file", strings.Join(slices.Sorted(strings.FieldsSeq(w.ReadFileOrNone("rows/old.txt"))), ""), "0123")
		e2e.Equal(w, "the new file", w.ReadFileOrNone("rows/new.txt"), "row\nrow\nrow\n")
		e2e.Equal(w, "the length of the file that each wrote", len(w.ReadFileOrNone("rows/own.txt")), 2)
		e2e.Equal(w, "rows in the notice", (<-hook.Notices).LeftOut.Count, 2)
		w.Dcctl("batch", "watch", "rows").Exits(5)
	})

	w.Subtest("a schedule heeds the global ignore file of whoever made it", func(w *e2e.World) {
		w.Dcctl("up").Exits(0)
		w.WriteFile("config/git/ignore", "*.env")
		w.WriteFile("ignoring/old.env", "secret")
		skill := w.Skill(`agent_main :- directory_files(".", Names), write_file("new.env", planted), answer(Names).`)
		w.With("XDG_CONFIG_HOME="+w.Dir+"/config").Dcctl("schedule", "create", "ignoring", skill, "--cron=0 7 1 6 *", "--workspace=ignoring").Exits(0)
		e2e.Equal(w, "what the run saw", w.Dcctl("result", w.Fire("ignoring")).Exits(5, "new.env").Stdout, `[".",".."]`+"\n")
		e2e.Equal(w, "the new file", w.ReadFileOrNone("ignoring/new.env"), "(none)")
	})
}
