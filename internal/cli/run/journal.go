package run

import (
	"cmp"
	"context"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/replay/recording"
	"github.com/durableclause/durableclause/journal"
)

// NewStepsCommand returns 'dcctl steps'.
func NewStepsCommand(f *factory.Factory) *cobra.Command {
	return &cobra.Command{
		Use:               "steps ID",
		Short:             "List a run's journal: each model turn, tool call and file operation",
		Example:           "  dcctl steps research-4fq2w7k3ab",
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteRuns(cmdline.AllRuns),
		RunE:              onRun(f, runSteps),
	}
}

func runSteps(ctx context.Context, f *factory.Factory, run *durableclause.Run, _ []string) error {
	table := tabwriter.NewWriter(f.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "STEP\tBRANCH\tAT\tREQUEST\tRESULT")
	var usage api.Usage
	for entry, err := range run.Steps(ctx) {
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", entry.Step, cmp.Or(entry.Branch, "-"), terminal.OneLine(entry.Place), terminal.OneLine(entry.Summary), terminal.OneLine(effect.Headline(describeStep(entry))))
		usage.Count(entry)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if usage.Reused.Calls > 0 {
		f.Screen.Line(terminal.Plain, format.PaidAndReused(usage))
	}
	return nil
}

func describeStep(entry journal.Entry) string {
	if entry.ReusedFrom != "" {
		return "(reused) " + describeResult(entry.Result)
	}
	return describeResult(entry.Result)
}

func describeResult(result effect.Result) string {
	switch {
	case result.Fault != nil:
		return "error: " + result.Fault.Message
	case result.Refusal != "":
		return "failed: " + result.Refusal
	case result.Reply == nil:
		return string(result.Value)
	case len(result.Reply.Calls) > 0:
		return result.Reply.Calls[0].Name + " " + result.Reply.Calls[0].Arguments
	}
	return result.Reply.Content
}

// NewExportCommand returns 'dcctl export'.
func NewExportCommand(f *factory.Factory) *cobra.Command {
	return &cobra.Command{
		Use:               "export ID",
		Short:             "Print a run's journal as JSON Lines, for eval --replay",
		Example:           "  dcctl export research-4fq2w7k3ab > run.jsonl\n  dcctl eval research.dml --replay run.jsonl",
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteRuns(cmdline.AllRuns),
		RunE:              onRun(f, runExport),
	}
}

func runExport(ctx context.Context, f *factory.Factory, run *durableclause.Run, _ []string) error {
	skill, inputs, err := run.Replay(ctx)
	if err != nil {
		return err
	}
	writer, err := recording.NewWriter(f.Out, skill, inputs)
	if err != nil {
		return err
	}
	for entry, err := range run.Steps(ctx) {
		if err == nil {
			err = writer.Write(entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
