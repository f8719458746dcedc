package activities

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/activities/tools/sandbox"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/process"
	"github.com/durableclause/durableclause/internal/storage/disk"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

type commandOutput struct {
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exitCode"`
}

type piBashResult struct {
	commandOutput
	Killed  bool     `json:"killed"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

type bashResult struct {
	commandOutput
	Success      bool   `json:"success"`
	Summary      string `json:"summary"`
	TimeMs       int64  `json:"timeMs"`
	Pid          int    `json:"pid"`
	Backend      string `json:"backend"`
	BackendLabel string `json:"backendLabel"`
}

// runShell starts from the files as they were before the step, whatever an earlier attempt left behind.
func (r *toolRun) runShell(ctx context.Context) (json.RawMessage, error) {
	folder, err := workspace.OpenCopy(ctx, r.WorkDir, runID(ctx), r.Copy)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if err := folder.Checkout(ctx, r.files); err != nil {
		return nil, err
	}
	// The files may have taken long.
	if err := confirmHeld(ctx); err != nil {
		return nil, err
	}
	command, box := r.in.Command(), r.Tools.sandbox()
	argv := command.Argv
	if argv == nil {
		argv = []string{"bash", "-c", command.Line}
	}
	ended, err := box.Run(ctx, sandbox.Spec{
		Argv: argv, Workspace: folder.Path(), NoNetwork: r.cutsNetwork(), Timeout: command.Timeout, Silence: command.Silence,
		Hide: append([]string{r.WorkDir}, r.Tools.settings.Hide...), Show: r.Tools.settings.Show,
		Env: []string{"DCCTL_IDEMPOTENCY_KEY=" + r.IdempotencyKey},
		OnStart: func(pid int) {
			r.report(ctx, r.Step, event.Event{Type: event.ToolCall, ToolName: r.in.Name, ToolState: event.ToolRunning, ToolPid: pid})
		},
	})
	if err != nil {
		return nil, err
	}
	// With less free space than this, a full disk may be why the command failed.
	const leastRoom = 1 << 20
	if ended.ExitCode != 0 && !disk.HasRoom(folder.Path(), leastRoom) {
		return nil, fmt.Errorf("the command exited with %d while the worker's disk was full", ended.ExitCode)
	}
	// What a finished command did is kept even if the run is being cancelled.
	before := r.files
	err = untilStored(ctx, func() error {
		saved, err := folder.Save(context.WithoutCancel(ctx), before.Blobs)
		if err == nil {
			r.files, err = saved.NoteAppends(context.WithoutCancel(ctx), before, strings.Join(argv, " "))
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the command ran, but its changes were not kept: %w", err)
	}
	r.exitCode = &ended.ExitCode
	return shellResult(r.in, ended, box)
}

func shellResult(in hosttool.Invocation, ended process.Result, box sandbox.Sandbox) (json.RawMessage, error) {
	output := commandOutput{ended.Stdout, ended.Stderr, ended.ExitCode}
	if in.Name == hosttool.PiBash {
		return json.Marshal(piBashResult{output, ended.TimedOut, in.Args.Command, append([]string{}, in.Args.Args...)})
	}
	summary := fmt.Sprintf("exited with %d", ended.ExitCode)
	if ended.TimedOut {
		summary = "timed out"
	}
	return json.Marshal(bashResult{output, ended.ExitCode == 0, summary, ended.Took.Milliseconds(), ended.Pid, cmp.Or(box.Name, "host"), cmp.Or(box.Name, "no sandbox")})
}
