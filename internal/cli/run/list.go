package run

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

type listOptions struct {
	durableclause.Filter
	since, olderThan cmdline.Duration
	limit            int
	json             bool
}

// NewListCommand returns 'dcctl list'.
func NewListCommand(f *factory.Factory) *cobra.Command {
	var options listOptions
	command := &cobra.Command{
		Use:     "list",
		Short:   "List runs and batches: the open ones, then the newest",
		Example: "  dcctl list\n  dcctl list --batch q1 --status failed --limit 0\n  dcctl list --schedule briefing --since 7d --json",
		Args:    cmdline.Takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return f.WithClient(command.Context(), func(client *durableclause.Client) error { return options.execute(command.Context(), f, client) })
		},
	}
	flags := command.Flags()
	flags.StringVar((*string)(&options.Status), "status", "", "only those that are running, waiting, completed, failed or cancelled")
	flags.StringVar(&options.Skill, "skill", "", "only those of the skill whose file has this `NAME`")
	flags.StringVar(&options.Batch, "batch", "", "list the rows of the batch `ID`, which are otherwise left out")
	flags.StringVar(&options.Schedule, "schedule", "", "only those of the schedule `NAME`")
	flags.StringArrayVar(&options.Labels, "label", nil, "only those with the label `TEXT`; may be repeated")
	flags.Var(&options.since, "since", "only those that started within this long")
	flags.Var(&options.olderThan, "older-than", "only those that started longer ago than this")
	flags.IntVar(&options.limit, "limit", 50, "the most runs to list; 0 lists all")
	flags.BoolVar(&options.json, "json", false, "print each run as a line of JSON")
	return command
}

func (o listOptions) filter(now time.Time) durableclause.Filter {
	if o.since > 0 {
		o.StartedAfter = now.Add(-time.Duration(o.since))
	}
	if o.olderThan > 0 {
		o.StartedBefore = now.Add(-time.Duration(o.olderThan))
	}
	if o.Skill != "" {
		o.Skill = filepath.Base(o.Skill)
	}
	return o.Filter
}

func (o *listOptions) execute(ctx context.Context, f *factory.Factory, client *durableclause.Client) error {
	table := tabwriter.NewWriter(f.Out, 0, 0, 2, ' ', 0)
	count := 0
	more := false
	for run, err := range client.List(ctx, o.filter(time.Now())) {
		if err != nil {
			return err
		}
		more = count == o.limit && count > 0
		if more {
			break
		}
		count++
		if o.json {
			if err := f.PrintJSON(run, ""); err != nil {
				return err
			}
			continue
		}
		if count == 1 {
			fmt.Fprintln(table, "ID\tKIND\tSTATUS\tSKILL\tMODEL\tSTARTED")
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n",
			terminal.OneLine(run.ID), run.Kind, run.Status, terminal.OneLine(run.Skill), cmp.Or(terminal.OneLine(run.Model), "-"), format.LocalTime(run.Started))
	}
	err := table.Flush()
	if count == 0 {
		f.Screen.Line(terminal.Plain, "There are no runs to list.")
	} else if more {
		f.Screen.Line(terminal.Dim, "There are more; --limit 0 lists all.")
	}
	return err
}
