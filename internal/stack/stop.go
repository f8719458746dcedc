package stack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/durableclause/durableclause/internal/stack/dispatch"
)

const (
	// StopNowSignal tells a stack that is stopping to cut its calls off.
	StopNowSignal = syscall.SIGUSR1

	stoppingFile = "stopping.json"
	// stopTimeout is how long a stopping stack may give no sign of life.
	stopTimeout = 20 * time.Second
)

// Stopping is what a stack that has been told to stop last said.
type Stopping struct {
	PID   int            `json:"pid"`
	Time  time.Time      `json:"time"`
	Calls dispatch.Calls `json:"calls"`
}

// ReportStopping tells other processes that this one is stopping, and which calls it waits for.
func (f Folder) ReportStopping(calls dispatch.Calls) error {
	data, err := json.Marshal(Stopping{PID: os.Getpid(), Time: time.Now(), Calls: calls})
	if err != nil {
		return err
	}
	// It means nothing after a crash, so it is not synced.
	draft := f.file(stoppingFile + ".new")
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, f.file(stoppingFile))
}

// Stopping returns the stack's report, if it has been told to stop.
func (f Folder) Stopping(info Info) (Stopping, bool) {
	report, err := readJSON[Stopping](f.file(stoppingFile))
	return report, err == nil && report.PID == info.PID
}

// StopOptions say how to stop a stack.
type StopOptions struct {
	// Now cuts the calls in flight off. The next stack makes them again.
	Now bool
	// OnWait, if set, hears again and again which calls the stack waits for.
	OnWait func(dispatch.Calls)
}

// CheckStoppable returns an error for a stack that cannot be stopped from outside.
func (i Info) CheckStoppable() error {
	if i.Host == InAnotherProgram {
		return fmt.Errorf("the local stack runs inside another program, process %d, and ends with that", i.PID)
	}
	return nil
}

// Stop ends this stack, unless it has ended already, and waits until it has let go of the folder.
func (f Folder) Stop(ctx context.Context, info Info, options StopOptions) error {
	if now, ok := f.Running(); !ok || now.PID != info.PID {
		return nil
	}
	if err := info.CheckStoppable(); err != nil {
		return err
	}
	process, err := os.FindProcess(info.PID)
	if err != nil {
		return err
	}
	signals := []os.Signal{syscall.SIGTERM}
	if options.Now {
		signals = append(signals, StopNowSignal)
	}
	for _, signal := range signals {
		if err := process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
			return fmt.Errorf("stopping process %d: %w", info.PID, err)
		}
	}
	return f.awaitExit(ctx, info, process, options)
}

// awaitExit kills a stack that has fallen silent. Runs survive that as they do any crash.
func (f Folder) awaitExit(ctx context.Context, info Info, process *os.Process, options StopOptions) error {
	silence := time.NewTimer(stopTimeout)
	defer silence.Stop()
	var lastReport time.Time
	for f.isHeld(ownerLock) {
		if now, anyReady := f.Running(); anyReady && now.PID != info.PID || process.Signal(syscall.Signal(0)) != nil {
			break
		}
		if report, ok := f.Stopping(info); ok && !options.Now && !report.Time.Equal(lastReport) {
			lastReport = report.Time
			silence.Reset(stopTimeout)
			if options.OnWait != nil {
				options.OnWait(report.Calls)
			}
		}
		select {
		case <-silence.C:
			_ = process.Kill()
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollEvery):
		}
	}
	return nil
}
