package process

import (
	"fmt"
	"os/exec"
	"strconv"
	"syscall"
)

// KillOnExit kills a process group when this process dies, even by SIGKILL, or when release is called, once.
// The kernel's own signal for that reaches only the direct child, and only on Linux.
func KillOnExit(group int) (release func(), err error) {
	// The watcher's input ends when its one writer, this process, closes it or is gone.
	watcher := exec.Command("/bin/sh", "-c", `read -r line; kill -s KILL -- "-$1"`, "tether", strconv.Itoa(group))
	watcher.Env = []string{}
	watcher.Dir = "/"
	watcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := watcher.StdinPipe()
	if err == nil {
		err = watcher.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("watching over a command: %w", err)
	}
	return func() {
		_ = lifeline.Close()
		_ = watcher.Wait() // It fails if the group is gone already.
	}, nil
}
