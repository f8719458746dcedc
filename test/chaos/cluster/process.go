package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/durableclause/durableclause/internal/process"
)

const (
	// usualGrace is that of Kubernetes.
	usualGrace   = 30 * time.Second
	restartDelay = 500 * time.Millisecond
	startTimeout = 3 * time.Minute
	probeTimeout = 5 * time.Second
	probeEvery   = 200 * time.Millisecond
)

// Process is a server or a worker. Like a pod, it is started again if it exits by itself. One goroutine at a time may control it.
type Process struct {
	Name    string
	log     string
	command func() *exec.Cmd
	probe   func(context.Context) error
	// grace is the time from SIGTERM to SIGKILL, usualGrace if zero.
	grace time.Duration
	// includesChildren says that its children are part of it, as PostgreSQL's are. A worker's are commands, which it must look after itself.
	includesChildren bool

	// mutex guards the start of the program against a change of pid or isWanted.
	mutex    sync.Mutex
	ownExits []Exit
	pid      int
	isWanted bool
	keeper   sync.WaitGroup
}

// Start returns once the process is ready.
func (p *Process) Start(ctx context.Context) error {
	p.launch()
	return p.await(ctx)
}

func (p *Process) launch() {
	p.isWanted = true
	p.keeper.Go(func() {
		for p.runOnce() {
			time.Sleep(restartDelay)
		}
	})
}

func (p *Process) await(ctx context.Context) error {
	if err := retryUntilSuccess(ctx, p.probe); err != nil {
		return fmt.Errorf("%s is not ready: %w; its log is %s", p.Name, err, p.log)
	}
	return nil
}

func retryUntilSuccess(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		attempt, cancel := context.WithTimeout(ctx, probeTimeout)
		err := try(attempt)
		cancel()
		if err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(probeEvery)
	}
}

// runOnce runs the program to its end, and reports whether it is still wanted.
func (p *Process) runOnce() bool {
	log, err := os.OpenFile(p.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return false
	}
	defer log.Close()
	command := p.command()
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{}
	}
	command.Stdout = log
	command.Stderr = log
	command.SysProcAttr.Setpgid = true

	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !p.isWanted {
		return false
	}
	err = command.Start()
	if err == nil {
		p.pid = command.Process.Pid
		p.mutex.Unlock()
		err = waitOrDieWithParent(command)
		p.mutex.Lock()
		p.pid = 0
	}
	fmt.Fprintf(log, "--- %s ended at %s: %v (by itself: %t)\n", p.Name, time.Now().Format(time.TimeOnly), err, p.isWanted)
	if p.isWanted {
		p.ownExits = append(p.ownExits, Exit{At: time.Now(), Err: err})
	}
	return p.isWanted
}

// waitOrDieWithParent makes sure that the command does not outlive the suite, even if that is killed.
func waitOrDieWithParent(command *exec.Cmd) error {
	release, err := process.KillOnExit(command.Process.Pid)
	if err != nil {
		return errors.Join(err, command.Process.Kill(), command.Wait())
	}
	defer release()
	return command.Wait()
}

// Exit is an end of a process. Err is nil if its exit code was 0.
type Exit struct {
	At  time.Time
	Err error
}

// OwnExits returns the times that it has exited unasked.
func (p *Process) OwnExits() []Exit {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.ownExits)
}

// Kill ends it with SIGKILL.
func (p *Process) Kill() {
	p.stopWithoutRestart(func(pid int) { signalAll(p.freeze(pid), syscall.SIGKILL) })
	p.keeper.Wait()
}

// Terminate sends SIGTERM, and SIGKILL if it has not ended in time.
func (p *Process) Terminate(ctx context.Context) {
	p.stopWithoutRestart(func(pid int) { signalAll([]int{pid}, syscall.SIGTERM) })
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(p.grace, usualGrace))
	go func() {
		p.keeper.Wait()
		cancel()
	}()
	<-ctx.Done()
	p.Kill()
}

func (p *Process) stopWithoutRestart(stop func(pid int)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.isWanted = false
	if p.pid != 0 {
		stop(p.pid)
	}
}

// Pause stops it with SIGSTOP, until resume is called.
func (p *Process) Pause() (resume func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.pid == 0 {
		return func() {}
	}
	frozen := p.freeze(p.pid)
	return func() { signalAll(frozen, syscall.SIGCONT) }
}

// freeze stops all that the process consists of, and returns their ids. PostgreSQL's children are not in its process group.
func (p *Process) freeze(pid int) []int {
	family := []int{pid}
	signalAll(family, syscall.SIGSTOP)
	if !p.includesChildren {
		return family
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list) // A thread may have ended.
		for field := range strings.FieldsSeq(string(children)) {
			if child, err := strconv.Atoi(field); err == nil {
				family = append(family, child)
			}
		}
	}
	signalAll(family, syscall.SIGSTOP)
	return family
}

func signalAll(pids []int, signal syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // It may have just ended.
	}
}
