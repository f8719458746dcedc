package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

type shownRun struct {
	ID string `json:"id"`
	durableclause.State
	// Retry is the id of the run that goes on from this one.
	Retry   string `json:"retry,omitempty"`
	Trouble string `json:"trouble,omitempty"`
}

func (a *app) showCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:               "show ID",
		Short:             "Show where a run stands, and what it waits for",
		Example:           "  dcctl show research-4fq2w7k3ab\n  dcctl show research-4fq2w7k3ab --json | jq .usage",
		Args:              takes(1, 1),
		ValidArgsFunction: completeRuns(allRuns),
		RunE: a.onRun(func(ctx context.Context, run *durableclause.Run, _ []string) error {
			trouble, _ := run.Trouble(ctx) // State has the same errors, and says them better.
			state, err := run.State(ctx)
			if err != nil && trouble != "" && !errors.Is(err, durableclause.ErrMissingKey) {
				return exitError{exitUnreachable, errors.New(trouble)}
			} else if err != nil {
				return err
			}
			shown := shownRun{ID: run.ID, State: state, Retry: a.retryOf(ctx, run, state), Trouble: trouble}
			if asJSON {
				return printJSON(a, shown, "  ")
			}
			_, err = fmt.Fprintln(a.out, terminal.Safe(a.describeRun(shown)))
			return err
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the state as JSON")
	return command
}

// retryOf returns the id of the run's retry, or "". The rest of the state is worth showing if that cannot be read.
func (a *app) retryOf(ctx context.Context, run *durableclause.Run, state durableclause.State) string {
	if state.Status != event.Failed && state.Status != event.Cancelled {
		return ""
	}
	retry, err := run.RetriedAs(ctx)
	if err != nil {
		a.note("cannot tell whether the run has been retried: " + err.Error())
	}
	if retry == nil {
		return ""
	}
	return retry.ID
}

func describeTokens(used effect.Usage) string {
	text := fmt.Sprintf("%d in, %d out", used.InputTokens, used.OutputTokens)
	if used.CacheReadTokens > 0 {
		text += fmt.Sprintf(", %d cached", used.CacheReadTokens)
	}
	if used.ReasoningTokens > 0 {
		text += fmt.Sprintf(", %d reasoning", used.ReasoningTokens)
	}
	return text
}

func describeSpending(spent api.Spending) string {
	text := fmt.Sprintf("%s, %d tokens (%s)", plural(spent.Calls, "call"), spent.TotalTokens, describeTokens(spent.Usage))
	if spent.Cost > 0 {
		text += fmt.Sprintf(", cost %.4f", spent.Cost)
	}
	if spent.Unanswered > 0 {
		text += fmt.Sprintf("; %s gave no reply", plural(spent.Unanswered, "call"))
	}
	return text
}

func describeUsage(usage api.Usage) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, share := range slices.Concat(usage.ByModel, usage.ByLine) {
		fmt.Fprintf(table, "\n  %s\t%s", terminal.OneLine(share.Name), describeSpending(share.Spending))
	}
	_ = table.Flush() // A Builder does not fail.
	return describeSpending(usage.Spending) + text.String()
}

func (a *app) describeRun(shown shownRun) string {
	id, state := shown.ID, shown.State
	parts := []string{fmt.Sprintf("Run:     %s\nStatus:  %s\nSteps:   %d\nModel:   %s", id, state.Status, state.Steps, describeUsage(state.Usage))}
	if state.Origin != "" {
		parts[0] += "\nFrom:    " + state.Origin
	}
	if shown.Retry != "" {
		parts[0] += "\nRetry:   " + shown.Retry
	}
	if state.Phase != "" {
		parts[0] += "\nProfile: " + terminal.OneLine(state.Phase)
	}
	if shown.Trouble != "" {
		parts = append(parts, shown.Trouble)
	}
	for _, settled := range state.Settled {
		if settled.Command != "" {
			parts = append(parts, fmt.Sprintf("%s, at %s, was %s\n  $ %s", settled.ID, localTime(settled.At), terminal.OneLine(settled.String()), terminal.SpellBlanks(settled.Command)))
		}
	}
	for _, request := range state.Pending {
		parts = append(parts, describeToFit(request, terminal.SizeOf(a.Stdout))+"\n"+howToSettle(id, request))
	}
	if leftOut := describeLeftOut(id, state); leftOut != "" {
		parts = append(parts, leftOut)
	}
	switch {
	case state.Error != "":
		parts = append(parts, state.Error)
	case state.Answer != nil:
		parts = append(parts, *state.Answer)
	case state.Status == event.Completed:
		parts = append(parts, "The skill succeeded without an answer.")
	}
	return strings.Join(parts, "\n\n")
}

// cancelWait is how long cancel waits to see the run stop.
const cancelWait = 15 * time.Second

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "cancel ID",
		Short:             "Stop a run, and any command that it is running",
		Example:           "  dcctl cancel research-4fq2w7k3ab",
		Args:              takes(1, 1),
		ValidArgsFunction: completeRuns(openRuns),
		RunE: a.onRun(func(ctx context.Context, run *durableclause.Run, _ []string) error {
			if err := run.Cancel(ctx); err != nil {
				return err
			}
			ctx, stop := context.WithTimeout(ctx, cancelWait)
			defer stop()
			if state, err := run.Wait(ctx); err != nil {
				a.screen.Line(terminal.Plain, "The run has been told to stop, and will when a worker gets to it.")
			} else {
				a.screen.Line(terminal.Plain, fmt.Sprintf("Run %s is %s.", run.ID, state.Status))
				if leftOut := describeLeftOut(run.ID, state); leftOut != "" {
					a.screen.Line(terminal.Plain, leftOut)
				}
			}
			return nil
		}),
	}
}
