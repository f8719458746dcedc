// Package cpuload keeps cores busy, for the fault suite and the benchmarks.
package cpuload

import (
	"errors"
	"os/exec"
	"syscall"

	"github.com/durableclause/durableclause/internal/process"
)

// Start runs so many processes that each use all the CPU that they get. They end with stop, or with this process.
func Start(processes int) (stop func(), err error) {
	var stops []func()
	stopAll := func() {
		for _, stopOne := range stops {
			stopOne()
		}
	}
	for range processes {
		stopOne, err := spin()
		if err != nil {
			stopAll()
			return nil, err
		}
		stops = append(stops, stopOne)
	}
	return stopAll, nil
}

func spin() (stop func(), err error) {
	loop := exec.Command("/bin/sh", "-c", "while :; do :; done")
	// Linux may share the CPU out by session first. In this process's session, a loop would take little from a daemon.
	loop.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := loop.Start(); err != nil {
		return nil, err
	}
	kill, err := process.KillOnExit(loop.Process.Pid)
	if err != nil {
		return nil, errors.Join(err, loop.Process.Kill(), loop.Wait())
	}
	return func() {
		kill()
		_ = loop.Wait() // It ends by being killed.
	}, nil
}
