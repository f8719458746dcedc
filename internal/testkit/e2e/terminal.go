package e2e

import (
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/creack/pty"
)

// Terminal is dcctl on a real terminal.
type Terminal struct {
	*World
	Process  *exec.Cmd
	Keyboard *os.File

	mutex sync.Mutex
	shown strings.Builder
	seen  int
}

func (w *World) OnTerminal(args ...string) *Terminal {
	s := &Terminal{World: w, Process: w.Command(args...)}
	var err error
	s.Keyboard, err = pty.Start(s.Process)
	w.Must(err)
	w.Cleanup(func() {
		s.Keyboard.Close()
		if w.Failed() {
			w.Logf("the screen: %q", s.Screen())
		}
	})
	go func() {
		buffer := make([]byte, 4096)
		for n, err := 0, error(nil); err == nil; {
			n, err = s.Keyboard.Read(buffer)
			s.mutex.Lock()
			s.shown.Write(buffer[:max(n, 0)])
			s.mutex.Unlock()
		}
	}()
	return s
}

func (s *Terminal) Screen() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.shown.String()
}

// Sees waits for text to appear after what was last seen.
func (s *Terminal) Sees(text string) *Terminal {
	s.Helper()
	s.Until(text+" on the screen", func() bool {
		at := strings.Index(s.Screen()[s.seen:], text)
		if at >= 0 {
			s.seen += at + len(text)
		}
		return at >= 0
	})
	return s
}

func (s *Terminal) Types(keys string) *Terminal {
	_, err := s.Keyboard.WriteString(keys)
	s.Must(err)
	return s
}

func (s *Terminal) Exits(code int) {
	s.Helper()
	_ = s.Process.Wait() // The exit code says it all.
	Equal(s.World, "the exit code", s.Process.ProcessState.ExitCode(), code)
}
