package stack

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

const (
	startTimeout = 2 * time.Minute
	// mostStarts allows for losing the folder, or a port, to another process that starts at the same moment.
	mostStarts = 8
	// longestLog is the size at which the log is put aside at a start.
	longestLog   = 10 << 20
	oldLogSuffix = ".old"
)

// KeepPauseFlag keeps 'dcctl up --foreground' from ending a pause, for a stack that another command has started.
const KeepPauseFlag = "keep-pause"

// Start returns the folder's stack, starting one in the background if there is none. Any number of processes may call it at once.
func (f Folder) Start(ctx context.Context) (Info, error) {
	if err := f.Create(); err != nil {
		return Info{}, err
	}
	var (
		exited <-chan string
		starts int
	)
	for deadline := time.After(startTimeout); ; {
		if info, ok := f.Running(); ok {
			return info, nil
		}
		if exited == nil && !f.isHeld(ownerLock) {
			var err error
			exited, err = f.spawn()
			if err != nil {
				return Info{}, err
			}
			starts++
		}
		select {
		case lastLine := <-exited:
			exited = nil
			if starts >= mostStarts && !f.isHeld(ownerLock) {
				return Info{}, fmt.Errorf("the local stack did not start: %s\nIts log is %s", lastLine, f.Log())
			}
		case <-deadline:
			return Info{}, fmt.Errorf("the local stack is not ready after %s; its log is %s", startTimeout, f.Log())
		case <-ctx.Done():
			return Info{}, ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}

// spawn starts this program as the stack. If that exits, the channel gets the last line that it logged.
func (f Folder) spawn() (<-chan string, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if stat, err := os.Stat(f.Log()); err == nil && stat.Size() > longestLog {
		_ = os.Rename(f.Log(), f.Log()+oldLogSuffix) // At worst it goes on growing.
	}
	log, err := os.OpenFile(f.Log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	logged, _ := log.Seek(0, io.SeekEnd)
	command := exec.Command(program, "up", "--foreground", "--"+KeepPauseFlag)
	command.Dir = string(f)
	command.Stdout = log
	command.Stderr = log
	command.Env = append(os.Environ(), "DCCTL_HOME="+filepath.Dir(string(f)))
	// The stack has another working folder than this shell.
	for _, name := range []string{encryption.FileVariable, "TEMPORAL_CONFIG_FILE"} {
		if file := strings.TrimSpace(os.Getenv(name)); file != "" {
			file, err = filepath.Abs(file)
			if err != nil {
				return nil, err
			}
			command.Env = append(command.Env, name+"="+file)
		}
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	exited := make(chan string, 1)
	go func() {
		err := command.Wait()
		text, _ := os.ReadFile(f.Log())
		lines := strings.Split(strings.TrimSpace(string(text[min(int(logged), len(text)):])), "\n")
		exited <- fmt.Sprintf("%.500s (%v)", strings.TrimPrefix(lines[len(lines)-1], "dcctl: "), err)
	}()
	return exited, nil
}
