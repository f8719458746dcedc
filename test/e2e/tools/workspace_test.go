package tools

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/internal/testkit/s3test"
)

const shell = `sh(Line, Out) :- exec(bash(Line), R), Out = R.stdout.` + "\n"

func TestWorkspace(t *testing.T) {
	w := e2e.NewWorld(t)
	w.NeedsSandbox()

	w.Subtest("DML and the shell share files, and changes come back", func(w *e2e.World) {
		for name, content := range map[string]string{
			"in.txt": "\ufeffhéllo", "mine.txt": "old", "gone.txt": "", ".gitignore": ".env\n", ".env": "secret", "rules.pl": "rule(kept).",
		} {
			w.WriteFile("ws/"+name, content)
		}
		id := w.Start(shell+`:- consult(rules).
			agent_main :- rule(R), read_file("/workspace/in.txt", In), open("mid.txt", write, S), format(S, "~w ~w", [In, R]),
				sh("cat /workspace/mid.txt .env > out.txt; rm gone.txt; echo run > mine.txt", _),
				write_file("/tmp/note", scratch), input("Go on?", _), read_file("/tmp/note", Note), format(S, " ~w", [Note]), answer(done).`,
			"--workspace", "ws", "--allow", "bash")
		w.Pending(id, "req-1")
		w.Dcctl("files", id).Prints(".gitignore\nin.txt\nmid.txt\nmine.txt\nout.txt\nrules.pl")
		e2e.Equal(w, "a file midway", w.Dcctl("files", id, "out.txt").Exits(0).Stdout, "héllo kept")
		w.Dcctl("files", id, "../x").Exits(2)
		w.WriteFile("ws/mine.txt", "edited meanwhile")
		w.Dcctl("reply", id, "yes").Exits(0)

		w.Until("the run to end", func() bool { return w.Show(id).Status.Final() })
		for name, want := range map[string]string{"out.txt": "héllo kept", "mid.txt": "héllo kept scratch", "mine.txt": "edited meanwhile", "gone.txt": "(none)", "note": "(none)"} {
			e2e.Equal(w, name, w.ReadFileOrNone("ws/"+name), want)
		}
		w.Dcctl("result", id).Exits(5, "Written to", "Left as you have them in", "mine.txt")
		w.Dcctl("files", id, "mine.txt", "--to", "copy").Exits(0)
		e2e.Equal(w, "the run's version", w.ReadFileOrNone("copy/mine.txt"), "run\n")
	})

	w.Subtest("the file predicates behave as in SWI-Prolog", func(w *e2e.World) {
		w.WriteFile("odd/latin1.txt", "caf\xe9")
		w.WriteFile("odd/utf16.txt", "\xff\xfeh\x00i\x00")
		w.Dcctl("submit", w.Skill(`
			error_of(Goal, Formal) :- catch((Goal, Formal = none), error(Formal, _), true).
			agent_main :-
				make_directory_path("a/b"), write_file("a/z", 1), append_file("a/z", "2\n3"), copy_file("a/z", "a/b"), rename_file("a/z", "a/y"),
				directory_files(a, Names), size_file("a/y", Size), exists_directory(a), \+ exists_file(a), \+ exists_file("/etc/passwd"),
				open("a/b/z", read, S), read_line_to_string(S, Line), close(S), expand_file_name("a/y*", Found),
				read_file("utf16.txt", Wide), write_file("made.pl", "made(1)."), Spec = made, consult(Spec), made(Made),
				forall(between(1, 250, I), append_file(log, I)), size_file(log, Logged),
				maplist(error_of, [read_file(nope, _), write_file("no/dir", x), delete_directory(a), read_file("latin1.txt", _)], Errors),
				format(string(Out), "~q", [[Names, Size, Line, Found, Wide, Made, Logged, Errors]]), answer(Out).`), "--workspace", "odd").
			Prints(`[['.',..,b,y],4,"12",['a/y'],"hi",1,642,[existence_error(source_sink,nope),existence_error(source_sink,"no/dir"),` +
				`permission_error(delete,directory,a),domain_error(text_file,"latin1.txt")]]`)
	})

	w.Subtest("an open file is saved however the run ends", func(w *e2e.World) {
		w.Must(os.Mkdir(filepath.Join(w.Dir, "failing"), 0o700))
		w.Dcctl("submit", w.Skill("agent_main :- open(log, write, S), write(S, kept),\n throw(oops)."), "--workspace", "failing", "--id", "throws").
			Exits(1, "oops", "skill.dml:2", "dcctl files throws --to DIR")
		e2e.Equal(w, "the run's file", w.Dcctl("files", "throws", "log").Exits(0).Stdout, "kept")
		e2e.Equal(w, "the folder's file", w.ReadFileOrNone("failing/log"), "(none)")
	})

	w.Subtest("no link leads out", func(w *e2e.World) {
		private := filepath.Join(w.Dir, w.WriteFile("private.txt", "private"))
		w.Must(os.Mkdir(filepath.Join(w.Dir, "links"), 0o700))
		w.Dcctl("submit", w.Skill(`agent_main(Path) :- exec(pi_bash(ln, ["-s", Path, link]), _),
			catch(read_file(link, _), error(permission_error(_, _, _), _), true), catch(write_file(link, x), _, true),
			\+ exec(write_file("../x", y), _), exec(pi_bash(cat, [link]), R), answer("[{R}]").`), private, "--workspace", "links", "--allow", "bash").Exits(5, "not written")
		e2e.Equal(w, "the private file", w.ReadFileOrNone("private.txt"), "private")
		e2e.Equal(w, "the link", w.ReadFileOrNone("links/link"), "(none)")
	})

	w.Subtest("scripts are linked and run", func(w *e2e.World) {
		w.WriteFile("bin/echo.sh", "\ufeffif [ \"$1\" = bad ]; then echo no >&2; exit 1; fi\r\necho \"$1\"\r\n")
		w.Dcctl("submit", w.Skill(`script_file(echo, "bin/echo.sh").
			agent_main :- run_script(echo, [_{n: [1]}], V), run_script(echo, [plain], T),
				catch(run_script(echo, [bad], _), error(script_failed(echo, Why), _), true), answer(_{v: V, t: T, why: Why}).`), "--allow", "bash:bash").
			Prints(`{"t":"plain\n","v":{"n":[1]},"why":"no\n"}`)
	})

	w.Subtest("an image reaches a task as it was when attached, and no prompt", func(w *e2e.World) {
		const png = "\x89PNG\r\n\x1a\n\xff"
		w.WriteFile("art/a.png", png)
		w.Model.Use(modeltest.Always(modeltest.Finish(`"R":"seen"`)))
		id := w.Start(`agent_main :- read_media("a.png", M), attach_media(M), save_image(M, "b.png"), write_file("a.png", changed),
			task("Look.", R), prompt("Blind."), output(media("b.png")), get_memory([First|_]), answer(R-First.media).`, "--workspace", "art")
		w.Dcctl("result", id).Prints("seen-[media{mime:image/png,path:a.png}]")
		url := "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte(png))
		e2e.Equal(w, "the task has it", strings.Contains(string(w.Model.Requests("Look")[0].Body), `"image_url":{"url":"`+url+`"}`), true)
		e2e.Equal(w, "the prompt has it", strings.Contains(string(w.Model.Requests("Blind")[0].Body), "image"), false)
		e2e.Equal(w, "the copy", w.ReadFileOrNone("art/b.png"), png)
		e2e.Equal(w, "a media event", strings.Contains(w.Dcctl("watch", id, "--json").Stdout, `"type":"`+string(event.Media)+`"`), true)
	})
}

func TestWorkersThatShareNoFolderShareARunsFiles(t *testing.T) {
	location, s3 := s3test.Start(t)
	w := e2e.NewWorld(t)
	w.NeedsSandbox()
	w.Dcctl("up").Exits(0)
	team := w.With(w.Stack().Variables()...).With(s3...).With("DCCTL_TASK_QUEUE=team", "DCCTL_BLOBS="+location)
	machine := func() *e2e.World { return team.With("DCCTL_HOME=" + t.TempDir()) }
	startWorker := func() *exec.Cmd {
		worker := machine().Command("worker")
		w.Must(worker.Start())
		t.Cleanup(func() {
			_ = worker.Process.Signal(syscall.SIGKILL)
			_ = worker.Wait()
		})
		return worker
	}

	first, desk := startWorker(), machine()
	w.WriteFile("ws/start.txt", "given ")
	id := desk.Start(shell+`agent_main :- sh("cat start.txt > a; echo -n first >> a", _), input("Go on?", _), sh("cat a > b; cat b", Out), answer(Out).`,
		"--workspace", "ws", "--allow", "bash")
	desk.Pending(id, "req-1")
	w.Must(first.Process.Signal(syscall.SIGKILL))

	startWorker()
	w.Until("the second worker to take the reply", func() bool { return desk.Dcctl("reply", id, "yes").Code == 0 })
	desk.Dcctl("result", id).Prints("given first")
	e2e.Equal(w, "the file that came back", w.ReadFileOrNone("ws/b"), "given first")
	e2e.Equal(w, "nothing is shown as left out", desk.Show(id).LeftOut == nil, true)

	desk.Batch("rows", `agent_main(City) :- append_file("rows.txt", City).`, e2e.Cities(3), "--workspace", "ws").Exits(0)
	desk.Dcctl("batch", "watch", "rows").Exits(0)
	e2e.Equal(w, "what the rows appended", w.ReadFileOrNone("ws/rows.txt"), "123")
}
