package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/follow"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/clip"
)

const (
	pollInterval = 500 * time.Millisecond
	// logBatchEvery spaces the lines of progress where there is no terminal to redraw.
	logInterval = 10 * time.Second
)

func addBatchJSONFlag(command *cobra.Command, asJSON *bool) {
	command.Flags().BoolVar(asJSON, "json", false, "print the batch's state as a line of JSON whenever it has changed")
}

func newWatchCommand(f *factory.Factory) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "watch ID",
		Short: "Show a batch's progress until it ends",
		Long: `Show a batch's progress until it ends, and print the answer of its last step. The exit code is 0 only if every row
and the last step completed, its --output was written, and no change was left out of its --workspace folder.`,
		Example: "  dcctl batch watch q1",
	}
	addBatchJSONFlag(command, &asJSON)
	return onBatch(f, command, func(ctx context.Context, f *factory.Factory, batch *durableclause.Batch) error {
		return watch(ctx, f, batch, asJSON)
	})
}

func watch(ctx context.Context, f *factory.Factory, batch *durableclause.Batch, asJSON bool) error {
	if err := f.ResumeFor(ctx, batch); err != nil {
		return err
	}
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error, 1)
	var final durableclause.BatchState
	go func() {
		defer stop()
		var err error
		final, err = batch.Wait(waiting)
		ended <- err
	}()
	shown := &view{Factory: f, id: batch.ID, asJSON: asJSON}
	monitor := follow.NewMonitor(f, "batch", "watch", batch.ID)
	defer f.Screen.SetStatus("")
	for {
		if monitor.StackIsUp() {
			if state, err := batch.State(waiting); errors.Is(err, durableclause.ErrNotFound) {
				return err
			} else if err == nil && !state.Status.Final() {
				shown.show(state, time.Now())
			}
		}
		select {
		case <-time.After(pollInterval):
			continue
		case err := <-ended:
			if err != nil {
				return exit.StoppedFollowing(ctx, "batch", []string{"batch"}, batch.ID, err)
			}
		}
		f.Screen.SetStatus("")
		return showEnd(ctx, shown, batch, final)
	}
}

// showEnd does on this machine what no worker could, and says how the batch has ended.
func showEnd(ctx context.Context, shown *view, batch *durableclause.Batch, final durableclause.BatchState) error {
	f := shown.Factory
	files, err := batch.ReturnFiles(ctx)
	if err == nil {
		final.Conflicts = len(files.LeftOut) + len(files.Pending)
	}
	written, unwritten := batch.WriteOutput(ctx, final)
	final.Output = written
	shown.show(final, time.Now())
	noteProblems(ctx, f, batch, final)
	noteLastStep(f, final)
	if written.File == "" {
		f.Screen.Line(terminal.Plain, "For the results: "+format.Command("batch", "results", batch.ID))
	}
	if err == nil {
		err = showBatchFiles(f, files)
	}
	err = errors.Join(err, follow.ShowOutput(f, written, unwritten, format.Command("batch", "watch", batch.ID)))
	if final.Answer != nil && !shown.asJSON {
		err = errors.Join(err, f.PrintAnswer(final.Answer))
	}
	if final.Status == event.Completed {
		return err
	}
	return batchFailure(ctx, batch, final, err)
}

// noteLastStep says where the batch's answer may rest on less than it seems to.
func noteLastStep(f *factory.Factory, final durableclause.BatchState) {
	last := final.LastStep
	if last.Status != event.Completed {
		return
	}
	if last.Rows < final.Rows.Total {
		f.Screen.Line(terminal.Bold, fmt.Sprintf("The last step had only the %d of %d rows that completed.", last.Rows, final.Rows.Total))
	}
	if last.Problems > 0 {
		f.Screen.Line(terminal.Plain, fmt.Sprintf("In the last step, %s failed or met a refusal: %s",
			format.Plural(last.Problems, "tool call"), format.Command("show", last.Run)))
	}
}

// noteProblems says how many answers may rest on less than they seem to, and shows the first.
func noteProblems(ctx context.Context, f *factory.Factory, batch *durableclause.Batch, final durableclause.BatchState) {
	if final.RowsWithProblems == 0 {
		return
	}
	line := fmt.Sprintf("Tool calls failed or were refused in %d of %s; the results list them as problems.",
		final.RowsWithProblems, format.Plural(final.Rows.Completed, "completed row"))
	_, results, _ := batch.Results(ctx) // They only add an example.
	for _, result := range results {
		if result.Status == event.Completed && len(result.Problems) > 0 {
			line += fmt.Sprintf("\n  row %d, %s", result.Row, terminal.OneLine(result.Problems[0].String()))
			break
		}
	}
	f.Screen.Line(terminal.Plain, line)
}

// batchFailure returns the error for a batch that did not complete, with that about its files, if there is one.
func batchFailure(ctx context.Context, batch *durableclause.Batch, final durableclause.BatchState, filesErr error) error {
	lines := []string{final.Error}
	code := exit.Failed
	if final.Status == event.Cancelled {
		code = exit.Cancelled
	}
	const mostShown = 5
	_, results, _ := batch.Results(ctx) // They only add examples.
	for _, result := range results {
		if result.Status == event.Failed && len(lines) <= mostShown {
			lines = append(lines, fmt.Sprintf("  row %d (run %s): %s", result.Row, result.Run, describeRowError(result.Error)))
		}
	}
	if final.Rows.Failed > 0 {
		lines = append(lines, "  for all causes, and any tool calls that failed: "+format.Command("batch", "show", batch.ID))
	}
	if last := final.LastStep; last.Status == event.Failed {
		lines = append(lines, "  for the last step: "+format.Command("show", last.Run))
	}
	settings, _, _ := batch.Settings(ctx) // They only add the flag of a spent budget.
	advice := "To go on: " + retryLine(batch.ID, settings, final)
	return exit.With(code, errors.Join(errors.New(strings.Join(append(lines, advice), "\n")), filesErr))
}

// describeRowError fits a row's error on a line. It cuts the goal short, so that the reason for its failure fits too.
func describeRowError(failure string) string {
	const longestGoal, longestReason = 40, 200
	before, reason, hasReason := strings.Cut(failure, "\nbecause ")
	if !hasReason {
		return effect.Headline(terminal.OneLine(failure))
	}
	place, goal, _ := strings.Cut(before, "\n")
	goal = clip.Text(strings.TrimSpace(goal), longestGoal)
	return terminal.OneLine(fmt.Sprintf("%s %s, because %s", effect.Headline(place), goal, clip.Text(reason, longestReason)))
}

func retryLine(id string, settings durableclause.BatchSettings, final durableclause.BatchState) string {
	line := format.Command("batch", "retry", id)
	if spent := settings.SpentBy(final.TotalUsage()); spent != nil && final.Status == event.Failed {
		line += " --budget-" + string(spent.Kind) + " MORE"
	} else if final.LastStep.Status == event.Failed {
		line += "\n  with a mended last step: " + line + " --then FILE"
	}
	return line
}

// showBatchFiles says which rows have changes that are not in the folder. Its error has exitLeftOut.
func showBatchFiles(f *factory.Factory, files durableclause.BatchDelivery) error {
	fetch := func(runs []string) string { return format.Command("files", runs[0], "--to", "DIR") }
	if len(files.Incomplete) > 0 {
		f.Screen.Line(terminal.Plain, "Rows that did not complete changed nothing in the folder. To fetch the files of the first: "+fetch(files.Incomplete))
	}
	if len(files.Pending) > 0 {
		f.Screen.Line(terminal.Plain, "The rows' changes reach the folder once 'dcctl batch watch' is run on the machine that submitted the batch.")
	}
	if len(files.LeftOut) == 0 {
		return nil
	}
	return exit.With(exit.LeftOut, fmt.Errorf("changes of %s were left out of the folder: %s\n  see which:  %s\n  fetch them: %s",
		format.Plural(len(files.LeftOut), "row"), format.SomeNames(files.LeftOut), format.Command("show", files.LeftOut[0]), fetch(files.LeftOut)))
}

// view shows a batch's states to a person.
type view struct {
	*factory.Factory
	id     string
	asJSON bool

	last                     durableclause.BatchState
	logged                   string
	loggedAt, notedWaitingAt time.Time
	hasNotedSmallWaves       bool
	// The rate is measured from since, when so many rows had ended.
	since      time.Time
	endedSince int
}

func (v *view) show(state durableclause.BatchState, now time.Time) {
	if v.asJSON && !reflect.DeepEqual(state, v.last) {
		_ = v.PrintJSON(state, "") // A reader that has gone ends the process.
	}
	if state.Paused != "" && state.Paused != v.last.Paused {
		v.Screen.Line(terminal.Bold, "The batch is paused: "+terminal.OneLine(state.Paused))
		advice := "To go on: " + format.Command("batch", "resume", v.id)
		if state.Paused != api.PausedByRequest {
			advice += fmt.Sprintf("  or  %s --skill FILE\nTo change the local worker's key first: dcctl up --restart", format.Command("batch", "retry", v.id))
		}
		v.Screen.Line(terminal.Plain, advice)
	}
	if state.Rows.Waiting > 0 && v.last.Rows.Waiting == 0 && now.Sub(v.notedWaitingAt) > time.Minute {
		v.notedWaitingAt = now
		v.Screen.Line(terminal.Plain, "A row waits for a person: "+format.Command("inbox", "--batch", v.id))
	}
	if last := state.LastStep; last.Status == event.Waiting && v.last.LastStep.Status != event.Waiting {
		v.Screen.Line(terminal.Plain, "The last step waits for a person: "+format.Command("watch", last.Run))
	}
	v.showWaves(state.Deferred)
	v.last = state
	switch counts, left := describeCounts(state), v.timeLeft(state, now); {
	case v.asJSON:
	case state.Status.Final():
		v.Screen.Line(terminal.Plain, counts)
	case v.Screen.Live():
		v.Screen.SetStatus(statusLine(state, left, terminal.SizeOf(v.Stderr).Columns))
	case counts != v.logged && now.Sub(v.loggedAt) >= logInterval:
		v.logged = counts
		v.loggedAt = now
		v.Screen.Line(terminal.Plain, counts+left)
	}
}

// showWaves gives each wave a line when the provider has it or it is held up, and says when the rest goes live.
func (v *view) showWaves(deferred *api.DeferredState) {
	if deferred == nil || v.asJSON {
		return
	}
	before := cmp.Or(v.last.Deferred, &api.DeferredState{})
	for _, wave := range deferred.Waves {
		isSame := func(old api.OpenWave) bool { return slices.Equal(old.Jobs, wave.Jobs) && old.Trouble == wave.Trouble }
		hasNews := len(wave.Jobs) > 0 || wave.Trouble != ""
		if hasNews && !slices.ContainsFunc(before.Waves, isSame) {
			v.Screen.Line(terminal.Plain, "Deferred: "+terminal.OneLine(wave.Describe())+".")
		}
	}
	if deferred.AwaitsBudget && !v.hasNotedSmallWaves {
		v.hasNotedSmallWaves = true
		v.Screen.Line(terminal.Plain, "Deferred: the budget has no room for all calls at once, so there will be more waves. A larger budget, or --max-tokens, makes for fewer.")
	}
	if deferred.IsLate && !before.IsLate {
		why := "there is no time for another wave"
		if deferred.Deadline.IsZero() {
			why = "no longer"
		}
		v.Screen.Line(terminal.Plain, "Deferred: "+why+", so further calls are made live.")
	}
}

func (v *view) timeLeft(state durableclause.BatchState, now time.Time) string {
	ended := state.Rows.Ended()
	left := state.Rows.Pending + state.Rows.Running
	if v.since.IsZero() || state.Paused != "" || left == 0 || ended < v.endedSince {
		v.since = now
		v.endedSince = ended
	}
	switch {
	case state.Cancelling:
		return " · cancelling"
	case state.Paused != "":
		return " · paused"
	case state.LastStep.Run != "" && !state.LastStep.Status.Final():
		return " · last step " + string(state.LastStep.Status)
	case state.Deferred != nil && !state.Deferred.IsLate:
		// Rows end in bursts, so their rate says nothing.
		return describeWaves(state.Deferred.Waves)
	case ended == v.endedSince:
		return ""
	}
	estimate := now.Sub(v.since) / time.Duration(ended-v.endedSince) * time.Duration(left)
	if estimate > 10*time.Minute {
		return " · " + strings.TrimSuffix(estimate.Round(time.Minute).String(), "0s") + " left"
	}
	return fmt.Sprintf(" · %s left", estimate.Round(time.Second))
}

// statusLine leaves out the bar, then the tokens and then the cost, until it fits.
func statusLine(state durableclause.BatchState, left string, columns int) string {
	counts := describeCounts(state)
	for _, line := range []string{progressBar(state) + " " + counts, counts, describeRows(state.Rows) + describeCost(state.TotalUsage())} {
		if terminal.Width(line+left) < columns {
			return line + left
		}
	}
	return describeRows(state.Rows) + left
}

func describeCounts(state durableclause.BatchState) string {
	counts := describeRows(state.Rows) + " · " + roughly(state.Usage.Tokens) + " tokens" + describeCost(state.Usage)
	if last := state.LastStep.Usage; last.Calls > 0 {
		counts += " · last step " + roughly(last.Tokens) + " tokens" + describeCost(last)
	}
	if reused := state.TotalReused(); reused.Calls > 0 {
		counts += " · reused: " + roughly(reused.Tokens) + " tokens" + describeCost(reused)
	}
	return counts
}

func describeRows(rows api.RowCounts) string {
	text := fmt.Sprintf("%d/%d done · %d failed · %d waiting", rows.Completed, rows.Total, rows.Failed, rows.Waiting)
	if rows.Cancelled > 0 {
		text += fmt.Sprintf(" · %d cancelled", rows.Cancelled)
	}
	if rows.Deferred > 0 {
		text += fmt.Sprintf(" · %d deferred", rows.Deferred)
	}
	return text
}

func describeWaves(waves []api.OpenWave) (text string) {
	for _, wave := range waves {
		text += fmt.Sprintf(" · wave %d: %d/%d", wave.Number, wave.Done, wave.Calls)
	}
	return text
}

func describeCost(usage api.Tally) string { return format.Cost(" · ", usage) }

func roughly(count int64) string {
	switch {
	case count >= 1e6:
		return fmt.Sprintf("%.1fM", float64(count)/1e6)
	case count >= 1e4:
		return fmt.Sprint(count/1e3, "k")
	}
	return fmt.Sprint(count)
}

func progressBar(state durableclause.BatchState) string {
	const width = 10
	filled := width * state.Rows.Ended() / max(state.Rows.Total, 1)
	return strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
}
