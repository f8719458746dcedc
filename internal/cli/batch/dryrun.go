package batch

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/runflags"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

const (
	// largeSheet is the number of rows from which a pilot is worth its trouble.
	largeSheet = 50
	// mostGroups and mostRanges keep the text short. The JSON has all.
	mostGroups = 10
	mostRanges = 8
)

// adviseOnEstimate goes after the most that a new batch can spend.
func adviseOnEstimate(j runflags.Job) string {
	if len(j.Rows.Rows) < largeSheet || j.Required.Model == "" {
		return ""
	}
	return " For an estimate, run a pilot with --limit 20, then 'dcctl batch fork PILOT --input ROWS --dry-run'."
}

func (o *forkOptions) printEstimate(ctx context.Context, f *factory.Factory, origin string, j runflags.Job, options durableclause.ForkOptions) error {
	if o.workspace != "" {
		if info, err := os.Stat(o.workspace); err != nil || !info.IsDir() {
			return exit.Usage(fmt.Errorf("the workspace %s is not a folder", o.workspace))
		}
		j.Run.Workspace.Ticket = "not captured"
	}
	return f.WithClient(ctx, func(client *durableclause.Client) error {
		estimate, err := client.Batch(origin).EstimateFork(ctx, j.BatchSettings, *j.Rows, options)
		if err != nil {
			return err
		}
		if o.json {
			f.Note(estimateNotes(estimate, origin)...)
			return f.PrintJSON(estimate, "  ")
		}
		_, err = fmt.Fprint(f.Out, terminal.Safe(describeEstimate(estimate, origin)))
		return err
	})
}

func describeEstimate(e durableclause.ForkEstimate, origin string) string {
	var out strings.Builder
	rows := e.Rows
	fmt.Fprintf(&out, "%s: %d unchanged, %d changed, %d new.\n", format.Plural(rows.Unchanged+rows.Changed+rows.New, "row"), rows.Unchanged, rows.Changed, rows.New)
	if len(e.Lines) > 0 {
		out.WriteString("\nWhere the changed rows first differ:\n")
	}
	for _, line := range e.Lines[:min(len(e.Lines), mostGroups)] {
		fmt.Fprintf(&out, "  %s (%s) %s\n", format.Plural(line.Count, "row"), rowRanges(line.Rows), describeChange(line))
	}
	writeOmitted(&out, len(e.Lines))
	if len(e.Failures) > 0 {
		out.WriteString("\nThese would fail before any new step:\n")
	}
	for _, failure := range e.Failures[:min(len(e.Failures), mostGroups)] {
		fmt.Fprintf(&out, "  %s (%s): %s\n", format.Plural(failure.Count, "row"), rowRanges(failure.Rows), terminal.OneLine(failure.Error))
	}
	writeOmitted(&out, len(e.Failures))

	const columns = "%-12s %10s %10s %10s\n"
	fmt.Fprintf(&out, "\n"+columns, "", "expected", "low", "high")
	for _, amount := range []struct {
		name  string
		of    durableclause.EstimatedRange
		write func(float64) string
	}{
		{name: "Model calls", of: e.Calls, write: func(count float64) string { return strconv.FormatFloat(count, 'f', 0, 64) }},
		{name: "Tokens", of: e.Tokens, write: func(count float64) string { return roughly(int64(count)) }},
		{name: "Cost", of: e.Cost, write: api.FormatCost},
		{name: "Time", of: e.Time, write: roughTime},
	} {
		if amount.of.IsKnown {
			fmt.Fprintf(&out, columns, amount.name, amount.write(amount.of.Expected), amount.write(amount.of.Low), amount.write(amount.of.High))
		} else {
			fmt.Fprintf(&out, "%-12s %10s\n", amount.name, "unknown")
		}
	}
	out.WriteString("\n")
	if e.Sample > 0 && e.Calls.High > 0 {
		fmt.Fprintf(&out, "The figures come from %s of %s. ", format.Plural(e.Sample, "row"), origin)
	}
	out.WriteString("Nothing has been started.\n")
	for _, note := range estimateNotes(e, origin) {
		out.WriteString(note + "\n")
	}
	return out.String()
}

func writeOmitted(out *strings.Builder, groups int) {
	if groups > mostGroups {
		fmt.Fprintf(out, "  and %d more groups, which --json lists\n", groups-mostGroups)
	}
}

func describeChange(line durableclause.ChangedLine) string {
	at := "at " + format.Path(line.Place)
	step := terminal.OneLine(line.Step)
	switch line.Cause {
	case durableclause.RequestDiffers:
		return at + ", a new request: " + step
	case durableclause.RequestRepeated:
		return at + ", a request made again: " + step
	case durableclause.ModelDiffers:
		return at + ", the same request to another model: " + step
	case durableclause.SettingsDiffer:
		return at + ", the same request with other settings of the model: " + step
	case durableclause.RowUnfinished:
		return at + ", where the earlier run stopped: " + step
	case durableclause.RowRedone:
		return "from the start, for --redo"
	case durableclause.RowReturnsFiles:
		return "only in bringing files back to the folder"
	}
	return at
}

// estimateNotes say why a figure is missing, and what the figures leave out or come up against.
func estimateNotes(e durableclause.ForkEstimate, origin string) (notes []string) {
	switch {
	case !e.Calls.IsKnown:
		notes = append(notes, fmt.Sprintf("No row of %s shows what these calls cost. Run a few with --limit, and estimate from those.", origin))
	case !e.Tokens.IsKnown:
		notes = append(notes, "The provider has not said how many tokens the earlier calls used.")
	case !e.Cost.IsKnown:
		notes = append(notes, fmt.Sprintf("For the cost, add %s under prices in the settings file.", format.SomeNames(e.Unpriced)))
	}
	if e.IsDeferred {
		notes = append(notes, "The calls are deferred, at half the price, and the provider sets their pace. Those that the deadline has no room for cost twice as much.")
	} else if e.Calls.IsKnown && !e.Time.IsKnown {
		notes = append(notes, fmt.Sprintf("No row of %s shows how long these steps take.", origin))
	}
	// From a fifth of the rows on, those that are left may be unlike the rest.
	if e.CutShort > 0 && e.CutShort*4 >= e.Sample {
		notes = append(notes, fmt.Sprintf("%s of %s failed part of the way, which leaves %d to tell what a row costs. The figures are for rows that do not fail so.",
			format.Plural(e.CutShort, "row"), origin, e.Sample))
	}
	if e.HasGuesses {
		notes = append(notes, "Some steps are unlike any that has been run, so their part is a guess. A fork with --limit would measure them.")
	}
	if last := e.LastStep; last != nil {
		note := "The last step is extra."
		if last.EarlierRows > 0 {
			note += fmt.Sprintf(" That of %s took %s%s for %s.", origin,
				format.Plural(last.EarlierUsage.Calls, "model call"), describeLastCost(last.EarlierUsage), format.Plural(last.EarlierRows, "row"))
		}
		notes = append(notes, note)
	}
	if over := e.OverBudget; over != nil {
		verb := "may be"
		if over.IsExpected {
			verb = "is likely to be"
		}
		limit := strconv.FormatFloat(over.Limit, 'f', -1, 64) + " " + strings.NewReplacer("calls", "model calls", "cost", "in cost").Replace(string(over.Kind))
		notes = append(notes, fmt.Sprintf("The budget of %s %s spent before all rows are done; --budget-%s raises it.", limit, verb, over.Kind))
	}
	return notes
}

func describeLastCost(usage api.Tally) string {
	if usage.Pricing() != api.Priced {
		return ", at an unknown cost,"
	}
	return " and cost " + api.FormatCost(usage.Cost)
}

func roughTime(seconds float64) string {
	switch {
	case seconds < 2*time.Minute.Seconds():
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 2*time.Hour.Seconds():
		return fmt.Sprintf("%.0f min", seconds/time.Minute.Seconds())
	}
	return fmt.Sprintf("%.1f h", seconds/time.Hour.Seconds())
}

// rowRanges writes the first of some ascending rows as --redo takes them.
func rowRanges(rows []int) string {
	var ranges []string
	for len(rows) > 0 && len(ranges) < mostRanges {
		length := 1
		for length < len(rows) && rows[length] == rows[0]+length {
			length++
		}
		text := strconv.Itoa(rows[0])
		if length > 1 {
			text += fmt.Sprint("-", rows[length-1])
		}
		ranges = append(ranges, text)
		rows = rows[length:]
	}
	if len(rows) > 0 {
		ranges = append(ranges, "…")
	}
	return strings.Join(ranges, ",")
}
