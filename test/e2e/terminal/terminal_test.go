package terminal

import (
	"net"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func TestOnATerminal(t *testing.T) {
	w := e2e.NewWorld(t)

	w.Subtest("requests are asked in place", func(w *e2e.World) {
		s := w.OnTerminal("submit", w.Skill(e2e.TwoCommands))
		s.Sees("$ echo -n one").Sees("[y/n]").Types("maybe\n").Sees("[y/n]").Types("y\n")
		s.Sees("$ echo -n two").Sees("[y/n]").Types("n\n").Sees("one denied").Exits(0)
	})

	w.Subtest("what was typed ahead approves nothing", func(w *e2e.World) {
		s := w.OnTerminal("submit", w.Skill(e2e.TwoCommands), "--id", "ahead").Types("y\ny\n").Sees("[y/n]")
		e2e.Equal(w, "the open request", w.Show("ahead").Pending[0].ID, "req-1")
		w.Dcctl("deny", "ahead").Exits(0)
		s.Sees("Denied by").Sees("[y/n]").Types("\x03").Sees("dcctl watch ahead").Exits(130)
		w.OnTerminal("watch", "ahead").Sees("$ echo -n two").Sees("[y/n]").Types("y\n").Sees("denied two").Exits(0)
	})

	w.Subtest("half a line typed ahead approves nothing", func(w *e2e.World) {
		s := w.OnTerminal("submit", w.Skill(e2e.TwoCommands), "--id", "half").Types("y")
		s.Sees("[y/n]").Types("\r").Sees("[y/n]")
		e2e.Equal(w, "the open request", w.Show("half").Pending[0].ID, "req-1")
	})

	w.Subtest("a command's start stays in sight", func(w *e2e.World) {
		const skill = `agent_main(Line) :- exec(pi_bash(Line), _).`
		w.OnTerminal("submit", w.Skill(skill), "touch hidden;"+strings.Repeat(" ", 4000)+"echo hello").
			Sees("$ touch hidden;⟨4000 blanks⟩echo hello").Sees("[y/n]")
		w.OnTerminal("submit", w.Skill(skill), "touch hidden;"+strings.Repeat(" :;", 1000)).
			Sees("It has 3013 characters, and starts:").Sees("$ touch hidden;").Sees("[y/n]")
	})

	w.Subtest("a reply arrives whole", func(w *e2e.World) {
		long := strings.Repeat("x", 6000)
		for keys, want := range map[string]string{
			"\x1b[200~one\rtwo\rthree\x1b[201~\r": "one\ntwo\nthree",
			long + "\r":                           long,
			"ac\x1b[Db\r":                         "abc",
		} {
			id := w.Start(e2e.EchoReply)
			w.OnTerminal("watch", id).Sees("> ").Types(keys).Exits(0)
			w.Dcctl("result", id).Prints("[" + want + "]")
		}
	})

	w.Subtest("Ctrl-C at a prompt restores the terminal", func(w *e2e.World) {
		keyboard, line, err := pty.Open()
		w.Must(err)
		defer keyboard.Close()
		defer line.Close()
		mode := func() term.State {
			state, err := term.GetState(int(keyboard.Fd()))
			w.Must(err)
			return *state
		}
		before := mode()
		command := w.Command("submit", w.Skill(e2e.EchoReply))
		command.Stdin = line
		command.Stdout = line
		command.Stderr = line
		command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
		w.Must(command.Start())
		w.Until("the prompt to take the terminal", func() bool { return mode() != before })
		(&e2e.Terminal{World: w, Process: command, Keyboard: keyboard}).Types("half\x03").Exits(130)
		e2e.Equal(w, "the terminal's mode", mode(), before)
	})

	w.Subtest("result tells of each request", func(w *e2e.World) {
		id := w.Start(e2e.TwoCommands)
		s := w.OnTerminal("result", id).Sees("dcctl approve " + id + " req-1")
		w.Dcctl("approve", id).Exits(0)
		s.Sees("dcctl approve " + id + " req-2")
		w.Dcctl("deny", id).Exits(0)
		s.Sees("one denied").Exits(0)
	})

	w.Subtest("an empty reply is shown as one, and a dash gets a hint", func(w *e2e.World) {
		id := w.Start(e2e.EchoReply)
		w.Pending(id, "req-1")
		w.Dcctl("reply", id, "- add costs").Exits(2, "dcctl reply ID -- ")
		w.Dcctl("reply", id, "--", "").Exits(0)
		w.Dcctl("watch", id).Exits(0, "Reply: (empty)")
	})

	w.Subtest("the stack's death is told, and a reply survives it", func(w *e2e.World) {
		s := w.OnTerminal("submit", w.Skill(e2e.EchoReply), "--id", "killed").Sees("> ").Types("kept")
		killed := w.Stack()
		w.Must(syscall.Kill(killed.PID, syscall.SIGKILL))
		s.Sees("The local stack has stopped").Sees("dcctl watch killed")
		// The stack must come back on another port. If this fails, another test has taken the old one.
		if squatter, err := net.Listen("tcp", killed.Temporal); err == nil {
			defer squatter.Close()
		}
		w.Dcctl("up").Exits(0)
		s.Sees("The local stack is back").Types("\r").Sees("[kept]").Exits(0)
	})

	w.Subtest("text streams, and a live line counts", func(w *e2e.World) {
		w.Model.Use(modeltest.InTurn(modeltest.Say("Thinking aloud.", "finish", `{"A":"a"}`), modeltest.Hang))
		s := w.OnTerminal("submit", w.Skill(`agent_main :- task("First, in A.", A), task("Second, after {A}.").`), "--id", "live")
		s.Sees("Thinking aloud.").Sees("step 2").Sees("30 tokens · task: Second, after a.")
		w.Dcctl("cancel", "live").Exits(0)
		s.Exits(3)
	})

	w.Subtest("control characters are shown, not obeyed", func(w *e2e.World) {
		const evil = "\x1b]0;owned\a\u009b"
		w.Model.Use(modeltest.Always(modeltest.Say(evil, "finish", `{"R":`+modeltest.Quote(evil)+`}`)))
		s := w.OnTerminal("submit", w.Skill(`agent_main :- task("In R.", R), output(R), input(R, _), exec(pi_bash(echo, [R]), _), answer("end {R}").`), "--id", "evil")
		s.Sees("> ").Types("\n").Sees("[y/n]").Types("y\n").Sees(`end \u001b]0;owned\u0007\u009b`).Exits(0)
		if screen := s.Screen(); strings.Contains(screen, "\x1b]") || strings.ContainsAny(screen, "\a\u009b") {
			w.Errorf("the terminal got %q", screen)
		}
		w.Dcctl("result", "evil").Prints("end " + evil)
	})
}
