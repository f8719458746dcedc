package batch

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/clip"
)

// listing says how much of a long list a person is shown.
type listing struct{ all, json bool }

const (
	usualListed = 10
	// usualRanges is in bytes.
	usualRanges = 1000
)

func (l *listing) addFlags(command *cobra.Command) {
	command.Flags().BoolVar(&l.all, "all", false, "cut no list short")
	command.Flags().BoolVar(&l.json, "json", false, "print all of it as JSON")
}

// of returns how many of so many entries to show.
func (l listing) of(count int) int {
	if l.all {
		return count
	}
	return min(count, usualListed)
}

// ranges cuts between two of them, so that what is shown can still be pasted.
func (l listing) ranges(rows string) string {
	if l.all || len(rows) <= usualRanges {
		return rows
	}
	return rows[:strings.LastIndex(rows[:usualRanges], ",")] + " and more, which --all lists"
}

type showOptions struct{ listing }

func newShowCommand(f *factory.Factory) *cobra.Command {
	var options showOptions
	command := &cobra.Command{
		Use:     "show ID",
		Short:   "Show a batch's counts and cost, and its failures and problems by cause",
		Long:    "Show a batch's counts and cost, and its failures and problems by cause, at any time. The rows of a cause can be given to 'batch fork --redo'.",
		Example: "  dcctl batch show q1\n  dcctl batch show q1 --json | jq -r '.problems[0].rows'",
	}
	options.addFlags(command)
	return onBatch(f, command, options.execute)
}

func (o *showOptions) execute(ctx context.Context, f *factory.Factory, batch *durableclause.Batch) error {
	report, err := batch.Report(ctx)
	if err != nil {
		return err
	}
	if o.json {
		return f.PrintJSON(report, "  ")
	}
	_, err = fmt.Fprintln(f.Out, terminal.Safe(o.describe(report)))
	return err
}

func (o *showOptions) describe(report durableclause.BatchReport) string {
	lines := []string{"Batch:   " + report.ID, "Status:  " + describeStatus(report.BatchState)}
	if report.Origin != "" {
		lines = append(lines, "From:    "+report.Origin)
	}
	rows := report.Rows.Describe()
	if report.Unchanged > 0 {
		rows += fmt.Sprintf("; %d needed no new step", report.Unchanged)
	}
	lines = append(lines, "Rows:    "+rows, "Paid:    "+format.Tally(report.Usage))
	if awaited := report.Deferred.Describe(); awaited != "" {
		lines = append(lines, "Awaits:  "+terminal.OneLine(awaited))
	}
	if report.Origin != "" || report.Reused.Calls > 0 {
		lines = append(lines, "Reused:  "+format.Tally(report.Reused))
	}
	if last := report.LastStep; last.Run != "" || last.Usage.Calls > 0 {
		lines = append(lines, "Then:    "+describeLastStep(last))
	}
	if report.Output.File != "" && !report.Output.IsPending && report.Output.Error == "" {
		lines = append(lines, "Output:  "+format.Path(report.Output.File))
	}
	lines = append(lines, o.describeCauses("Failures", report.Failures)...)
	lines = append(lines, o.describeCauses("Cancelled", report.Cancelled)...)
	lines = append(lines, o.describeCauses("Problems (tool calls that failed or were refused)", report.Problems)...)
	if report.LastStep.Error != "" {
		lines = append(lines, "", "The last step's error:", report.LastStep.Error)
	}
	if report.Answer != nil {
		lines = append(lines, "", *report.Answer)
	}
	return strings.Join(lines, "\n")
}

func describeLastStep(last api.LastStepState) string {
	text := "it is to run again"
	if last.Run != "" {
		text = fmt.Sprintf("%s, over %s, is %s", last.Run, format.Plural(last.Rows, "row"), last.Status)
	}
	text += "; paid " + format.Tally(last.Usage)
	if last.Reused.Calls > 0 {
		text += "; reused " + format.Tally(last.Reused)
	}
	if last.Problems > 0 {
		text += "; " + format.Plural(last.Problems, "problem")
	}
	return text
}

func describeStatus(state durableclause.BatchState) string {
	switch {
	case state.Cancelling:
		return "being cancelled"
	case state.Paused != "":
		return "paused: " + terminal.OneLine(state.Paused)
	case state.Error != "":
		return fmt.Sprintf("%s: %s", state.Status, terminal.OneLine(state.Error))
	}
	return string(state.Status)
}

func (o *showOptions) describeCauses(title string, causes []durableclause.Cause) []string {
	const longestExample = 400
	if len(causes) == 0 {
		return nil
	}
	lines := []string{"", title}
	shown := o.of(len(causes))
	for _, cause := range causes[:shown] {
		lines = append(lines,
			fmt.Sprintf("  %s: %s", format.Plural(cause.Count, "row"), terminal.OneLine(cause.Cause)),
			"    rows:    "+o.ranges(cause.Rows),
			fmt.Sprintf("    example: %s, %s", cause.Example.Run, terminal.OneLine(clip.Text(cause.Example.Text, longestExample))))
	}
	if more := len(causes) - shown; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %s, which --all lists", format.Plural(more, "more cause")))
	}
	return lines
}
