package e2e

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// Terminal is dcctl on a pseudo-terminal.
type Terminal struct {
	world     *World
	process   *exec.Cmd
	keyboard  *os.File
	firstMode term.State

	mutex sync.Mutex
	shown strings.Builder
	// seen is how much of the screen Expect has passed.
	seen int
}

// OnTerminal starts dcctl on a new pseudo-terminal.
func (w *World) OnTerminal(args ...string) *Terminal {
	keyboard, device, err := pty.Open()
	w.Must(err)
	t := &Terminal{world: w, process: w.Command(args...), keyboard: keyboard}
	w.Cleanup(func() {
		keyboard.Close()
		device.Close()
		if w.Failed() {
			w.Logf("the screen: %q", t.Screen())
		}
	})
	t.firstMode = t.mode()
	t.process.Stdin = device
	t.process.Stdout = device
	t.process.Stderr = device
	t.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	w.Must(t.process.Start())
	go t.record()
	return t
}

func (t *Terminal) record() {
	buffer := make([]byte, 4096)
	for {
		n, err := t.keyboard.Read(buffer)
		if err != nil {
			return
		}
		t.mutex.Lock()
		t.shown.Write(buffer[:n])
		t.mutex.Unlock()
	}
}

func (t *Terminal) mode() term.State {
	state, err := term.GetState(int(t.keyboard.Fd()))
	t.world.Must(err)
	return *state
}

// ModeHasChanged reports whether the terminal is in another mode than before dcctl started.
func (t *Terminal) ModeHasChanged() bool { return t.mode() != t.firstMode }

// Screen returns all that dcctl has written to the terminal.
func (t *Terminal) Screen() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.shown.String()
}

// Expect waits for text to appear after what was last expected.
func (t *Terminal) Expect(text string) {
	t.world.Helper()
	t.world.Until(text+" on the screen", func() bool {
		at := strings.Index(t.Screen()[t.seen:], text)
		if at >= 0 {
			t.seen += at + len(text)
		}
		return at >= 0
	})
}

// Type presses keys.
func (t *Terminal) Type(keys string) {
	_, err := t.keyboard.WriteString(keys)
	t.world.Must(err)
}

// Exits waits for dcctl to end, and requires an exit code.
func (t *Terminal) Exits(code int) {
	t.world.Helper()
	_ = t.process.Wait() // The exit code says it all.
	Equal(t.world, "the exit code", t.process.ProcessState.ExitCode(), code)
}
