// Package run has the commands that start, show, answer and repeat a run.
package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/follow"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

// onRun makes a command of work on the run that its first argument names.
func onRun(f *factory.Factory, work func(ctx context.Context, f *factory.Factory, run *durableclause.Run, rest []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if args[0] == "" {
			return exit.Usage(errEmptyID)
		}
		return f.WithClient(command.Context(), func(client *durableclause.Client) error {
			return work(command.Context(), f, client.Run(args[0]), args[1:])
		})
	}
}

var errEmptyID = errors.New("the run's id is empty")

// NewDeleteCommand returns 'dcctl delete'.
func NewDeleteCommand(f *factory.Factory) *cobra.Command {
	return &cobra.Command{
		Use:               "delete ID",
		Short:             "Delete a run that has ended, with all that is stored for it",
		Example:           "  dcctl delete research-4fq2w7k3ab",
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteRuns(cmdline.AllRuns),
		RunE:              onRun(f, runDelete),
	}
}

func runDelete(ctx context.Context, f *factory.Factory, run *durableclause.Run, _ []string) error {
	if err := f.DeleteAndWipe(ctx, run.ID, run.Delete); err != nil {
		return err
	}
	f.Screen.Line(terminal.Plain, fmt.Sprintf("Run %s is deleted.", run.ID))
	return nil
}

// NewCancelCommand returns 'dcctl cancel'.
func NewCancelCommand(f *factory.Factory) *cobra.Command {
	return &cobra.Command{
		Use:               "cancel ID",
		Short:             "Stop a run, and any command that it is running",
		Example:           "  dcctl cancel research-4fq2w7k3ab",
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteRuns(cmdline.OpenRuns),
		RunE:              onRun(f, runCancel),
	}
}

func runCancel(ctx context.Context, f *factory.Factory, run *durableclause.Run, _ []string) error {
	if err := run.Cancel(ctx); err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(ctx, follow.CancelWait)
	defer stop()
	if state, err := run.Wait(ctx); err != nil {
		f.Screen.Line(terminal.Plain, "The run has been told to stop, and will when a worker gets to it.")
	} else {
		f.Screen.Line(terminal.Plain, fmt.Sprintf("Run %s is %s.", run.ID, state.Status))
		if leftOut := follow.DescribeLeftOut(run.ID, state); leftOut != "" {
			f.Screen.Line(terminal.Plain, leftOut)
		}
	}
	return nil
}

// NewWatchCommand returns 'dcctl watch'.
func NewWatchCommand(f *factory.Factory) *cobra.Command {
	var options follow.Options
	command := &cobra.Command{
		Use:   "watch ID",
		Short: "Show a run's events from the first, then follow it",
		Example: `  dcctl watch research-4fq2w7k3ab
  dcctl watch research-4fq2w7k3ab --json | jq 'select(.type == "usage")'`,
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteRuns(cmdline.AllRuns),
		RunE: onRun(f, func(ctx context.Context, f *factory.Factory, run *durableclause.Run, _ []string) error {
			return follow.Run(ctx, f, run, options)
		}),
	}
	options.Add(command)
	return command
}

// NewResultCommand returns 'dcctl result'.
func NewResultCommand(f *factory.Factory) *cobra.Command {
	return &cobra.Command{
		Use:               "result ID",
		Short:             "Wait for a run to end, and print its answer",
		Example:           "  dcctl result research-4fq2w7k3ab > report.md",
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteRuns(cmdline.AllRuns),
		RunE:              onRun(f, runResult),
	}
}

func runResult(ctx context.Context, f *factory.Factory, run *durableclause.Run, _ []string) error {
	if err := follow.AwaitEnd(ctx, f, run); err != nil {
		return follow.Stopped(ctx, run, err)
	}
	return follow.Finish(ctx, f, run, true)
}
