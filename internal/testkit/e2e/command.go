package e2e

import (
	"bytes"
	"context"
	"os/exec"
	"slices"
	"strings"
)

// Command returns a dcctl command that has not started. It is killed after the Timeout, or when the test ends.
func (w *World) Command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.Context()), Timeout)
	w.Cleanup(cancel)
	command := exec.CommandContext(ctx, w.Program, args...)
	command.Dir = w.Dir
	command.Env = w.Env
	return command
}

// Result is what a command printed, and its exit code.
type Result struct {
	*World
	args           []string
	Stdout, Stderr string
	Code           int
}

// Dcctl runs a dcctl command to its end.
func (w *World) Dcctl(args ...string) Result {
	return w.Capture(w.Command(args...), args)
}

// Capture runs a command to its end. Messages name it by args.
func (w *World) Capture(command *exec.Cmd, args []string) Result {
	var stdout, stderr bytes.Buffer
	command.Stdout = &stdout
	command.Stderr = &stderr
	_ = command.Run() // The exit code says it all.
	return Result{World: w, args: args, Stdout: stdout.String(), Stderr: stderr.String(), Code: command.ProcessState.ExitCode()}
}

// Exits requires an exit code, and some texts on standard error.
func (r Result) Exits(code int, mentions ...string) Result {
	r.Helper()
	if r.Code != code || slices.ContainsFunc(mentions, func(text string) bool { return !strings.Contains(r.Stderr, text) }) {
		r.Fatalf("dcctl %q exited with %d; want %d and the words %q\nstdout: %.2000s\nstderr: %.2000s", r.args, r.Code, code, mentions, r.Stdout, r.Stderr)
	}
	return r
}

// Prints requires success with exactly this line on standard output.
func (r Result) Prints(line string) Result {
	r.Helper()
	if r.Exits(0).Stdout != line+"\n" {
		r.Fatalf("dcctl %q printed %.2000q, want %.2000q", r.args, r.Stdout, line)
	}
	return r
}
