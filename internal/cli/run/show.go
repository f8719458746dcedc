package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/follow"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

type shownRun struct {
	ID string `json:"id"`
	durableclause.State
	// Problems is a list even if there are none.
	Problems durableclause.Problems `json:"problems"`
	// Retry is the id of the run that goes on from this one.
	Retry   string `json:"retry,omitempty"`
	Trouble string `json:"trouble,omitempty"`
}

type showOptions struct{ json bool }

// NewShowCommand returns 'dcctl show'.
func NewShowCommand(f *factory.Factory) *cobra.Command {
	var options showOptions
	command := &cobra.Command{
		Use:               "show ID",
		Short:             "Show where a run stands, and what it waits for",
		Example:           "  dcctl show research-4fq2w7k3ab\n  dcctl show research-4fq2w7k3ab --json | jq .usage",
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteRuns(cmdline.AllRuns),
		RunE:              onRun(f, options.execute),
	}
	command.Flags().BoolVar(&options.json, "json", false, "print the state as JSON")
	return command
}

func (o *showOptions) execute(ctx context.Context, f *factory.Factory, run *durableclause.Run, _ []string) error {
	trouble, _ := run.Trouble(ctx) // State has the same errors, and says them better.
	state, err := run.State(ctx)
	if err != nil && trouble != "" && !errors.Is(err, durableclause.ErrMissingKey) {
		return exit.With(exit.Unreachable, errors.New(trouble))
	} else if err != nil {
		return err
	}
	shown := shownRun{ID: run.ID, State: state, Retry: retryOf(ctx, f, run, state), Trouble: trouble}
	shown.Problems = append(durableclause.Problems{}, state.Problems...)
	if o.json {
		return f.PrintJSON(shown, "  ")
	}
	_, err = fmt.Fprintln(f.Out, terminal.Safe(describeRun(f, shown)))
	return err
}

// retryOf returns the id of the run's retry, or "". The rest of the state is worth showing if that cannot be read.
func retryOf(ctx context.Context, f *factory.Factory, run *durableclause.Run, state durableclause.State) string {
	if state.Status != event.Failed && state.Status != event.Cancelled {
		return ""
	}
	retry, err := run.RetriedAs(ctx)
	if err != nil {
		f.Note("cannot tell whether the run has been retried: " + err.Error())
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
	if used.CacheWriteTokens > 0 {
		text += fmt.Sprintf(", %d written to the cache", used.CacheWriteTokens)
	}
	if used.HourCacheTokens > 0 {
		text += fmt.Sprintf(", %d of them for an hour", used.HourCacheTokens)
	}
	if used.ReasoningTokens > 0 {
		text += fmt.Sprintf(", %d reasoning", used.ReasoningTokens)
	}
	return text
}

func describeSpending(spent api.Spending) string {
	text := fmt.Sprintf("%s, %d tokens (%s)", format.Plural(spent.Calls, "call"), spent.TotalTokens, describeTokens(spent.Usage))
	text += format.Cost(", ", spent.Tally())
	if spent.Unanswered > 0 {
		text += fmt.Sprintf("; %s gave no reply", format.Plural(spent.Unanswered, "call"))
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

func describeProblems(problems durableclause.Problems) string {
	lines := []string{"Problems: " + problems.Summary()}
	for _, problem := range problems {
		lines = append(lines, "  "+terminal.OneLine(problem.String()))
	}
	return strings.Join(lines, "\n")
}

func describeRun(f *factory.Factory, shown shownRun) string {
	id := shown.ID
	state := shown.State
	parts := []string{fmt.Sprintf("Run:     %s\nStatus:  %s\nSteps:   %d\nModel:   %s", id, state.Status, state.Steps, describeUsage(state.Usage))}
	if reused := state.Usage.Reused; reused.Calls > 0 {
		parts[0] += "\nReused:  " + describeSpending(reused) + "; not paid again"
	}
	if state.Origin != "" {
		parts[0] += "\nFrom:    " + state.Origin
	}
	if shown.Retry != "" {
		parts[0] += "\nRetry:   " + shown.Retry
	}
	if state.Phase != "" {
		parts[0] += "\nProfile: " + terminal.OneLine(state.Phase)
	}
	if awaited := state.Deferred.Describe(); awaited != "" {
		parts[0] += "\nAwaits:  " + terminal.OneLine(awaited)
	}
	if shown.Trouble != "" {
		parts = append(parts, shown.Trouble)
	}
	for _, settled := range state.Settled {
		if settled.Command != "" {
			parts = append(parts, fmt.Sprintf("%s, at %s, was %s\n  $ %s", settled.ID, format.LocalTime(settled.At), terminal.OneLine(settled.String()), terminal.SpellBlanks(settled.Command)))
		}
	}
	for _, request := range state.Pending {
		parts = append(parts, follow.DescribeRequest(request, terminal.SizeOf(f.Stdout))+"\n"+follow.HowToSettle(id, request))
	}
	if len(state.Problems) > 0 {
		parts = append(parts, describeProblems(state.Problems))
	}
	if leftOut := follow.DescribeLeftOut(id, state); leftOut != "" {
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
