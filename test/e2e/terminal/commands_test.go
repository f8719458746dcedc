package terminal

import (
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

// commands are those that a script has besides testscript's own. A TEXT may have Go's escapes, such as \r and \x03.
var commands = map[string]command{
	// dcctl ARG... runs dcctl without a terminal, and requires success.
	"dcctl": {least: 1, run: func(s *script, args []string) { s.dcctl(0, args) }},
	// dcctl-exits CODE ARG... requires another exit code.
	"dcctl-exits": {least: 2, run: func(s *script, args []string) { s.dcctl(s.number(args[0]), args[1:]) }},
	// prints TEXT requires the last such command to have printed exactly this line.
	"prints": {exactly: 1, run: func(s *script, args []string) { s.last.Prints(s.text(args[0])) }},

	// terminal ARG... starts dcctl on a new pseudo-terminal, which the commands below act on.
	"terminal": {least: 1, run: func(s *script, args []string) { s.terminal = s.OnTerminal(args...) }},
	// expect TEXT... waits for each text to appear after the one before it.
	"expect": {least: 1, run: (*script).expect},
	// [!] shown TEXT... requires each text to have appeared by now, or none.
	"shown": {least: 1, run: (*script).shown, negatable: true},
	// type TEXT presses keys.
	"type": {exactly: 1, run: func(s *script, args []string) { s.terminal.Type(s.text(args[0])) }},
	// exits CODE waits for dcctl to end.
	"exits": {exactly: 1, run: func(s *script, args []string) { s.terminal.Exits(s.number(args[0])) }},
	// await-mode-change waits for a prompt to take the terminal out of its first mode.
	"await-mode-change": {run: func(s *script, _ []string) { s.Until("the prompt to take the terminal", s.terminal.ModeHasChanged) }},
	// mode-restored requires the terminal to be in its first mode.
	"mode-restored": {run: func(s *script, _ []string) {
		e2e.Equal(s.World, "the terminal's mode has changed", s.terminal.ModeHasChanged(), false)
	}},

	// await-requests RUN COUNT waits until a run has so many open requests.
	"await-requests": {exactly: 2, run: func(s *script, args []string) { s.OpenRequests(s.Client().Run(args[0]), s.number(args[1])) }},
	// first-request RUN ID requires this to be the run's first open request.
	"first-request": {exactly: 2, run: func(s *script, args []string) {
		e2e.Equal(s.World, "the open request", s.Show(args[0]).Pending[0].ID, args[1])
	}},
	// model NAME gives the model one of the scripts of models_test.go.
	"model": {exactly: 1, run: (*script).model},
	// kill-stack kills the local stack without warning.
	"kill-stack": {run: (*script).killStack},
	// occupy-old-port listens where the killed stack's Temporal did.
	"occupy-old-port": {run: (*script).occupyOldPort},
	// repeat VARIABLE COUNT TEXT sets a variable to a long text.
	"repeat": {exactly: 3, run: func(s *script, args []string) {
		s.runner.Setenv(args[0], strings.Repeat(s.text(args[2]), s.number(args[1])))
	}},
}

type command struct {
	// A command takes either at least, or exactly, so many arguments.
	least, exactly int
	negatable      bool
	run            func(s *script, args []string)
}

// script is the state of one running script.
type script struct {
	*e2e.World
	runner *testscript.TestScript
	// negated says that the current line starts with "!".
	negated    bool
	last       e2e.Result
	terminal   *e2e.Terminal
	oldAddress string
}

type scriptKey struct{}

func scriptCommands() map[string]func(*testscript.TestScript, bool, []string) {
	adapted := map[string]func(*testscript.TestScript, bool, []string){}
	for name, c := range commands {
		adapted[name] = func(runner *testscript.TestScript, negated bool, args []string) {
			if negated && !c.negatable {
				runner.Fatalf("%s cannot be negated", name)
			}
			if len(args) < c.least || c.least == 0 && len(args) != c.exactly {
				runner.Fatalf("%s does not take %d arguments", name, len(args))
			}
			s := runner.Value(scriptKey{}).(*script)
			s.runner = runner
			s.negated = negated
			c.run(s, args)
			if s.Failed() {
				// This adds the script's line to what the harness has said.
				runner.Fatalf("%s failed", name)
			}
		}
	}
	return adapted
}

func (s *script) number(arg string) int {
	n, err := strconv.Atoi(arg)
	s.runner.Check(err)
	return n
}

func (s *script) text(arg string) string {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(arg, `"`, `\"`) + `"`)
	s.runner.Check(err)
	return text
}

func (s *script) dcctl(code int, args []string) {
	s.last = s.Dcctl(args...).Exits(code)
	fmt.Fprint(s.runner.Stdout(), s.last.Stdout)
	fmt.Fprint(s.runner.Stderr(), s.last.Stderr)
}

func (s *script) expect(texts []string) {
	for _, text := range texts {
		s.terminal.Expect(s.text(text))
	}
}

func (s *script) shown(texts []string) {
	for _, text := range texts {
		e2e.Equal(s.World, "the screen has "+text, strings.Contains(s.terminal.Screen(), s.text(text)), !s.negated)
	}
}

func (s *script) model(args []string) {
	newScript, ok := models[args[0]]
	if !ok {
		s.runner.Fatalf("there is no model %s", args[0])
	}
	s.Model.Use(newScript())
}

func (s *script) killStack([]string) {
	s.oldAddress = s.Stack().Temporal
	s.KillStack()
}

func (s *script) occupyOldPort([]string) {
	s.Until("the old port to be free", func() bool {
		listener, err := net.Listen("tcp", s.oldAddress)
		if err == nil {
			s.Cleanup(func() { listener.Close() })
		}
		return err == nil
	})
}
