package main

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/internal/testkit/s3test"
)

const shell = `sh(Line, Out) :- exec(bash(Line), R), Out = R.stdout.` + "\n"

func (w *world) read(name string) string {
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		return "(none)"
	}
	return string(data)
}

func TestWorkspace(t *testing.T) {
	w := newWorld(t)
	w.needsSandbox()

	w.run("DML and the shell share files, and changes come back", func(w *world) {
		for name, content := range map[string]string{
			"in.txt": "\ufeffhéllo", "mine.txt": "old", "gone.txt": "", ".gitignore": ".env\n", ".env": "secret", "rules.pl": "rule(kept).",
		} {
			w.file("ws/"+name, content)
		}
		id := w.start(shell+`:- consult(rules).
			agent_main :- rule(R), read_file("/workspace/in.txt", In), open("mid.txt", write, S), format(S, "~w ~w", [In, R]),
				sh("cat /workspace/mid.txt .env > out.txt; rm gone.txt; echo run > mine.txt", _),
				write_file("/tmp/note", scratch), input("Go on?", _), read_file("/tmp/note", Note), format(S, " ~w", [Note]), answer(done).`,
			"--workspace", "ws", "--allow", "bash")
		w.pending(id, "req-1")
		w.dcctl("files", id).prints(".gitignore\nin.txt\nmid.txt\nmine.txt\nout.txt\nrules.pl")
		equal(w, "a file midway", w.dcctl("files", id, "out.txt").exits(0).stdout, "héllo kept")
		w.dcctl("files", id, "../x").exits(2)
		w.file("ws/mine.txt", "edited meanwhile")
		w.dcctl("reply", id, "yes").exits(0)

		w.until("the run to end", func() bool { return w.show(id).Status.Final() })
		for name, want := range map[string]string{"out.txt": "héllo kept", "mid.txt": "héllo kept scratch", "mine.txt": "edited meanwhile", "gone.txt": "(none)", "note": "(none)"} {
			equal(w, name, w.read("ws/"+name), want)
		}
		w.dcctl("result", id).exits(5, "Written to", "Left as you have them in", "mine.txt")
		w.dcctl("files", id, "mine.txt", "--to", "copy").exits(0)
		equal(w, "the run's version", w.read("copy/mine.txt"), "run\n")
	})

	w.run("the file predicates behave as in SWI-Prolog", func(w *world) {
		w.file("odd/latin1.txt", "caf\xe9")
		w.file("odd/utf16.txt", "\xff\xfeh\x00i\x00")
		w.dcctl("submit", w.skill(`
			error_of(Goal, Formal) :- catch((Goal, Formal = none), error(Formal, _), true).
			agent_main :-
				make_directory_path("a/b"), write_file("a/z", 1), append_file("a/z", "2\n3"), copy_file("a/z", "a/b"), rename_file("a/z", "a/y"),
				directory_files(a, Names), size_file("a/y", Size), exists_directory(a), \+ exists_file(a), \+ exists_file("/etc/passwd"),
				open("a/b/z", read, S), read_line_to_string(S, Line), close(S), expand_file_name("a/y*", Found),
				read_file("utf16.txt", Wide), write_file("made.pl", "made(1)."), Spec = made, consult(Spec), made(Made),
				forall(between(1, 250, I), append_file(log, I)), size_file(log, Logged),
				maplist(error_of, [read_file(nope, _), write_file("no/dir", x), delete_directory(a), read_file("latin1.txt", _)], Errors),
				format(string(Out), "~q", [[Names, Size, Line, Found, Wide, Made, Logged, Errors]]), answer(Out).`), "--workspace", "odd").
			prints(`[['.',..,b,y],4,"12",['a/y'],"hi",1,642,[existence_error(source_sink,nope),existence_error(source_sink,"no/dir"),` +
				`permission_error(delete,directory,a),domain_error(text_file,"latin1.txt")]]`)
	})

	w.run("an open file is saved however the run ends", func(w *world) {
		w.must(os.Mkdir(filepath.Join(w.dir, "failing"), 0o700))
		w.dcctl("submit", w.skill("agent_main :- open(log, write, S), write(S, kept),\n throw(oops)."), "--workspace", "failing", "--id", "throws").
			exits(1, "oops", "skill.dml:2", "dcctl files throws --to DIR")
		equal(w, "the run's file", w.dcctl("files", "throws", "log").exits(0).stdout, "kept")
		equal(w, "the folder's file", w.read("failing/log"), "(none)")
	})

	w.run("no link leads out", func(w *world) {
		private := filepath.Join(w.dir, w.file("private.txt", "private"))
		w.must(os.Mkdir(filepath.Join(w.dir, "links"), 0o700))
		w.dcctl("submit", w.skill(`agent_main(Path) :- exec(pi_bash(ln, ["-s", Path, link]), _),
			catch(read_file(link, _), error(permission_error(_, _, _), _), true), catch(write_file(link, x), _, true),
			\+ exec(write_file("../x", y), _), exec(pi_bash(cat, [link]), R), answer("[{R}]").`), private, "--workspace", "links", "--allow", "bash").exits(5, "not written")
		equal(w, "the private file", w.read("private.txt"), "private")
		equal(w, "the link", w.read("links/link"), "(none)")
	})

	w.run("scripts are linked and run", func(w *world) {
		w.file("bin/echo.sh", "\ufeffif [ \"$1\" = bad ]; then echo no >&2; exit 1; fi\r\necho \"$1\"\r\n")
		w.dcctl("submit", w.skill(`script_file(echo, "bin/echo.sh").
			agent_main :- run_script(echo, [_{n: [1]}], V), run_script(echo, [plain], T),
				catch(run_script(echo, [bad], _), error(script_failed(echo, Why), _), true), answer(_{v: V, t: T, why: Why}).`), "--allow", "bash:bash").
			prints(`{"t":"plain\n","v":{"n":[1]},"why":"no\n"}`)
	})

	w.run("an image reaches a task as it was when attached, and no prompt", func(w *world) {
		const png = "\x89PNG\r\n\x1a\n\xff"
		w.file("art/a.png", png)
		w.model.Use(modeltest.Always(modeltest.Finish(`"R":"seen"`)))
		id := w.start(`agent_main :- read_media("a.png", M), attach_media(M), save_image(M, "b.png"), write_file("a.png", changed),
			task("Look.", R), prompt("Blind."), output(media("b.png")), get_memory([First|_]), answer(R-First.media).`, "--workspace", "art")
		w.dcctl("result", id).prints("seen-[media{mime:image/png,path:a.png}]")
		url := "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte(png))
		equal(w, "the task has it", strings.Contains(string(w.model.Requests("Look")[0].Body), `"image_url":{"url":"`+url+`"}`), true)
		equal(w, "the prompt has it", strings.Contains(string(w.model.Requests("Blind")[0].Body), "image"), false)
		equal(w, "the copy", w.read("art/b.png"), png)
		equal(w, "a media event", strings.Contains(w.dcctl("watch", id, "--json").stdout, `"type":"`+string(event.Media)+`"`), true)
	})
}

func TestWorkersThatShareNoFolderShareARunsFiles(t *testing.T) {
	location, s3 := s3test.Start(t)
	w := newWorld(t)
	w.needsSandbox()
	w.dcctl("up").exits(0)
	team := w.with(w.stack().Variables()...).with(s3...).with("DCCTL_TASK_QUEUE=team", "DCCTL_BLOBS="+location)
	machine := func() *world { return team.with("DCCTL_HOME=" + t.TempDir()) }
	startWorker := func() *exec.Cmd {
		worker := machine().command("worker")
		w.must(worker.Start())
		t.Cleanup(func() {
			_ = worker.Process.Signal(syscall.SIGKILL)
			_ = worker.Wait()
		})
		return worker
	}

	first, desk := startWorker(), machine()
	w.file("ws/start.txt", "given ")
	id := desk.start(shell+`agent_main :- sh("cat start.txt > a; echo -n first >> a", _), input("Go on?", _), sh("cat a > b; cat b", Out), answer(Out).`,
		"--workspace", "ws", "--allow", "bash")
	desk.pending(id, "req-1")
	w.must(first.Process.Signal(syscall.SIGKILL))

	startWorker()
	w.until("the second worker to take the reply", func() bool { return desk.dcctl("reply", id, "yes").code == 0 })
	desk.dcctl("result", id).prints("given first")
	equal(w, "the file that came back", w.read("ws/b"), "given first")
	equal(w, "nothing is shown as left out", desk.show(id).LeftOut == nil, true)

	desk.batch("rows", `agent_main(City) :- append_file("rows.txt", City).`, cities(3), "--workspace", "ws").exits(0)
	desk.dcctl("batch", "watch", "rows").exits(0)
	equal(w, "what the rows appended", w.read("ws/rows.txt"), "123")
}
