package terminal

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// burstGap is longer than the pauses within a paste, and shorter than those between a person's keys.
const burstGap = 25 * time.Millisecond

// Keyboard reads a terminal key by key, without echo. Ctrl-C still interrupts.
type Keyboard struct {
	// Bursts carries the bytes that arrived together. It is closed when the terminal hangs up.
	Bursts <-chan []byte

	fd     int
	before *unix.Termios
	stop   chan struct{}
}

// OpenKeyboard takes the terminal over until Close. It discards all that was typed before, even half a line.
func OpenKeyboard(file *os.File) (*Keyboard, error) {
	fd := int(file.Fd())
	before, err := unix.IoctlGetTermios(fd, getMode)
	if err != nil {
		return nil, err
	}
	mode := *before
	mode.Lflag &^= unix.ICANON | unix.ECHO | unix.IEXTEN
	mode.Iflag &^= unix.ICRNL
	mode.Cc[unix.VMIN] = 0
	mode.Cc[unix.VTIME] = 0
	// These two would hand the terminal back to the shell in this mode.
	mode.Cc[unix.VSUSP] = noKey
	mode.Cc[unix.VQUIT] = noKey
	if err := unix.IoctlSetTermios(fd, setModeAndFlush, &mode); err != nil {
		return nil, err
	}
	bursts := make(chan []byte)
	k := &Keyboard{Bursts: bursts, fd: fd, before: before, stop: make(chan struct{})}
	go k.read(bursts)
	return k, nil
}

// Close stops reading, and restores the terminal.
func (k *Keyboard) Close() {
	close(k.stop)
	for range k.Bursts {
	}
	_ = unix.IoctlSetTermios(k.fd, setModeAndFlush, k.before) // It fails only if the terminal is gone.
}

func (k *Keyboard) read(bursts chan<- []byte) {
	defer close(bursts)
	var burst []byte
	buffer := make([]byte, 4096)
	for {
		select {
		case <-k.stop:
			return
		default:
		}
		// On macOS, poll does not work on terminals.
		var readable unix.FdSet
		readable.Set(k.fd)
		timeout := unix.NsecToTimeval(burstGap.Nanoseconds())
		ready, err := unix.Select(k.fd+1, &readable, nil, nil, &timeout)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return
		case ready > 0:
			n, _ := unix.Read(k.fd, buffer)
			if n <= 0 {
				return
			}
			burst = append(burst, buffer[:n]...)
		case burst != nil:
			bursts <- burst
			burst = nil
		}
	}
}
