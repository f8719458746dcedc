package main

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// session is dcctl on a real terminal.
type session struct {
	*world
	command  *exec.Cmd
	keyboard *os.File

	mutex sync.Mutex
	shown strings.Builder
	seen  int
}

func (w *world) onTerminal(args ...string) *session {
	s := &session{world: w, command: w.command(args...)}
	var err error
	s.keyboard, err = pty.Start(s.command)
	w.must(err)
	w.Cleanup(func() {
		s.keyboard.Close()
		if w.Failed() {
			w.Logf("the screen: %q", s.screen())
		}
	})
	go func() {
		buffer := make([]byte, 4096)
		for n, err := 0, error(nil); err == nil; {
			n, err = s.keyboard.Read(buffer)
			s.mutex.Lock()
			s.shown.Write(buffer[:max(n, 0)])
			s.mutex.Unlock()
		}
	}()
	return s
}

func (s *session) screen() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.shown.String()
}

// sees waits for text to appear after what was last seen.
func (s *session) sees(text string) *session {
	s.Helper()
	s.until(text+" on the screen", func() bool {
		at := strings.Index(s.screen()[s.seen:], text)
		if at >= 0 {
			s.seen += at + len(text)
		}
		return at >= 0
	})
	return s
}

func (s *session) types(keys string) *session {
	_, err := s.keyboard.WriteString(keys)
	s.must(err)
	return s
}

func (s *session) exits(code int) {
	s.Helper()
	_ = s.command.Wait() // The exit code says it all.
	equal(s.world, "the exit code", s.command.ProcessState.ExitCode(), code)
}

const echoReply = `agent_main :- input("Well?", Reply), answer("[{Reply}]").`

func TestOnATerminal(t *testing.T) {
	w := newWorld(t)

	w.run("requests are asked in place", func(w *world) {
		s := w.onTerminal("submit", w.skill(twoCommands))
		s.sees("$ echo -n one").sees("[y/n]").types("maybe\n").sees("[y/n]").types("y\n")
		s.sees("$ echo -n two").sees("[y/n]").types("n\n").sees("one denied").exits(0)
	})

	w.run("what was typed ahead approves nothing", func(w *world) {
		s := w.onTerminal("submit", w.skill(twoCommands), "--id", "ahead").types("y\ny\n").sees("[y/n]")
		equal(w, "the open request", w.show("ahead").Pending[0].ID, "req-1")
		w.dcctl("deny", "ahead").exits(0)
		s.sees("Denied by").sees("[y/n]").types("\x03").sees("dcctl watch ahead").exits(130)
		w.onTerminal("watch", "ahead").sees("$ echo -n two").sees("[y/n]").types("y\n").sees("denied two").exits(0)
	})

	w.run("half a line typed ahead approves nothing", func(w *world) {
		s := w.onTerminal("submit", w.skill(twoCommands), "--id", "half").types("y")
		s.sees("[y/n]").types("\r").sees("[y/n]")
		equal(w, "the open request", w.show("half").Pending[0].ID, "req-1")
	})

	w.run("a command's start stays in sight", func(w *world) {
		const skill = `agent_main(Line) :- exec(pi_bash(Line), _).`
		w.onTerminal("submit", w.skill(skill), "touch hidden;"+strings.Repeat(" ", 4000)+"echo hello").
			sees("$ touch hidden;⟨4000 blanks⟩echo hello").sees("[y/n]")
		w.onTerminal("submit", w.skill(skill), "touch hidden;"+strings.Repeat(" :;", 1000)).
			sees("It has 3013 characters, and starts:").sees("$ touch hidden;").sees("[y/n]")
	})

	w.run("a reply arrives whole", func(w *world) {
		long := strings.Repeat("x", 6000)
		for keys, want := range map[string]string{
			"\x1b[200~one\rtwo\rthree\x1b[201~\r": "one\ntwo\nthree",
			long + "\r":                           long,
			"ac\x1b[Db\r":                         "abc",
		} {
			id := w.start(echoReply)
			w.onTerminal("watch", id).sees("> ").types(keys).exits(0)
			w.dcctl("result", id).prints("[" + want + "]")
		}
	})

	w.run("Ctrl-C at a prompt restores the terminal", func(w *world) {
		keyboard, line, err := pty.Open()
		w.must(err)
		defer keyboard.Close()
		defer line.Close()
		mode := func() term.State {
			state, err := term.GetState(int(keyboard.Fd()))
			w.must(err)
			return *state
		}
		before := mode()
		command := w.command("submit", w.skill(echoReply))
		command.Stdin = line
		command.Stdout = line
		command.Stderr = line
		command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
		w.must(command.Start())
		w.until("the prompt to take the terminal", func() bool { return mode() != before })
		(&session{world: w, command: command, keyboard: keyboard}).types("half\x03").exits(130)
		equal(w, "the terminal's mode", mode(), before)
	})

	w.run("result tells of each request", func(w *world) {
		id := w.start(twoCommands)
		s := w.onTerminal("result", id).sees("dcctl approve " + id + " req-1")
		w.dcctl("approve", id).exits(0)
		s.sees("dcctl approve " + id + " req-2")
		w.dcctl("deny", id).exits(0)
		s.sees("one denied").exits(0)
	})

	w.run("an empty reply is shown as one, and a dash gets a hint", func(w *world) {
		id := w.start(echoReply)
		w.pending(id, "req-1")
		w.dcctl("reply", id, "- add costs").exits(2, "dcctl reply ID -- ")
		w.dcctl("reply", id, "--", "").exits(0)
		w.dcctl("watch", id).exits(0, "Reply: (empty)")
	})

	w.run("the stack's death is told, and a reply survives it", func(w *world) {
		s := w.onTerminal("submit", w.skill(echoReply), "--id", "killed").sees("> ").types("kept")
		killed := w.stack()
		w.must(syscall.Kill(killed.PID, syscall.SIGKILL))
		s.sees("The local stack has stopped").sees("dcctl watch killed")
		// The stack must come back on another port. If this fails, another test has taken the old one.
		if squatter, err := net.Listen("tcp", killed.Temporal); err == nil {
			defer squatter.Close()
		}
		w.dcctl("up").exits(0)
		s.sees("The local stack is back").types("\r").sees("[kept]").exits(0)
	})

	w.run("text streams, and a live line counts", func(w *world) {
		w.model.Use(modeltest.InTurn(modeltest.Say("Thinking aloud.", "finish", `{"A":"a"}`), modeltest.Hang))
		s := w.onTerminal("submit", w.skill(`agent_main :- task("First, in A.", A), task("Second, after {A}.").`), "--id", "live")
		s.sees("Thinking aloud.").sees("step 2").sees("30 tokens · task: Second, after a.")
		w.dcctl("cancel", "live").exits(0)
		s.exits(3)
	})

	w.run("control characters are shown, not obeyed", func(w *world) {
		const evil = "\x1b]0;owned\a\u009b"
		w.model.Use(modeltest.Always(modeltest.Say(evil, "finish", `{"R":`+modeltest.Quote(evil)+`}`)))
		s := w.onTerminal("submit", w.skill(`agent_main :- task("In R.", R), output(R), input(R, _), exec(pi_bash(echo, [R]), _), answer("end {R}").`), "--id", "evil")
		s.sees("> ").types("\n").sees("[y/n]").types("y\n").sees(`end \u001b]0;owned\u0007\u009b`).exits(0)
		if screen := s.screen(); strings.Contains(screen, "\x1b]") || strings.ContainsAny(screen, "\a\u009b") {
			w.Errorf("the terminal got %q", screen)
		}
		w.dcctl("result", "evil").prints("end " + evil)
	})
}
