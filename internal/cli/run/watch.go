package run

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/follow"
)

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
		RunE: onRun(f, func(ctx context.Context, run *durableclause.Run, _ []string) error {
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
		RunE: onRun(f, func(ctx context.Context, run *durableclause.Run, _ []string) error {
			return runResult(ctx, f, run)
		}),
	}
}

func runResult(ctx context.Context, f *factory.Factory, run *durableclause.Run) error {
	if err := follow.AwaitEnd(ctx, f, run); err != nil {
		return follow.Stopped(ctx, run, err)
	}
	return follow.Finish(ctx, f, run, true)
}
