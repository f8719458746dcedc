package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

const (
	lookAtBatchEvery = 500 * time.Millisecond
	// logBatchEvery spaces the lines of progress where there is no terminal to redraw.
	logBatchEvery = 10 * time.Second
)

func addBatchJSONFlag(command *cobra.Command, asJSON *bool) {
	command.Flags().BoolVar(asJSON, "json", false, "print the batch's state as a line of JSON whenever it has changed")
}

func (a *app) batchWatchCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "watch ID",
		Short:   "Show a batch's progress until it ends",
		Long:    "Show a batch's progress until it ends. The exit code is 0 only if every row completed, and no change was left out of its --workspace folder.",
		Example: "  dcctl batch watch q1",
	}
	addBatchJSONFlag(command, &asJSON)
	return a.onBatch(command, func(ctx context.Context, batch *durableclause.Batch) error { return a.followBatch(ctx, batch, asJSON) })
}

func (a *app) followBatch(ctx context.Context, batch *durableclause.Batch, asJSON bool) error {
	if err := a.resumeFor(ctx, batch); err != nil {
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
	view := &batchView{app: a, id: batch.ID, asJSON: asJSON}
	lookout := a.newLookout("batch", "watch", batch.ID)
	defer a.screen.SetStatus("")
	for {
		if lookout.look() {
			if state, err := batch.State(waiting); errors.Is(err, durableclause.ErrNotFound) {
				return err
			} else if err == nil && !state.Status.Final() {
				view.show(state, time.Now())
			}
		}
		select {
		case <-time.After(lookAtBatchEvery):
			continue
		case err := <-ended:
			if err != nil {
				return leftGoing(ctx, "batch", []string{"batch"}, batch.ID, err)
			}
		}
		a.screen.SetStatus("")
		files, err := batch.ReturnFiles(ctx)
		if err == nil {
			final.Conflicts = len(files.LeftOut) + len(files.Pending)
		}
		view.show(final, time.Now())
		a.screen.Line(terminal.Plain, "For the results: "+dcctlLine("batch", "results", batch.ID))
		if err == nil {
			err = a.showBatchFiles(files)
		}
		if final.Status == event.Completed {
			return err
		}
		return batchFailure(ctx, batch, final, err)
	}
}

// batchFailure returns the error for a batch that did not complete, with that about its files, if there is one.
func batchFailure(ctx context.Context, batch *durableclause.Batch, final durableclause.BatchState, filesErr error) error {
	lines, code := []string{final.Error}, exitFailed
	if final.Status == event.Cancelled {
		code = exitCancelled
	}
	const mostShown = 5
	_, results, _ := batch.Results(ctx) // They only add examples.
	for _, result := range results {
		if result.Status == event.Failed && len(lines) <= mostShown {
			lines = append(lines, fmt.Sprintf("  row %d (run %s): %s", result.Row, result.Run, effect.Headline(terminal.OneLine(result.Error))))
		}
	}
	advice := "To go on: " + dcctlLine("batch", "retry", batch.ID)
	if flag := budgetFlag.FindString(final.Error); flag != "" {
		advice += " " + flag + " MORE"
	}
	return exitError{code, errors.Join(errors.New(strings.Join(append(lines, advice), "\n")), filesErr)}
}

var budgetFlag = regexp.MustCompile(`--budget-\w+`)

// showBatchFiles says which rows have changes that are not in the folder. Its error has exitLeftOut.
func (a *app) showBatchFiles(files durableclause.BatchDelivery) error {
	fetch := func(runs []string) string { return dcctlLine("files", runs[0], "--to", "DIR") }
	if len(files.Incomplete) > 0 {
		a.screen.Line(terminal.Plain, "Rows that did not complete changed nothing in the folder. To fetch the files of the first: "+fetch(files.Incomplete))
	}
	if len(files.Pending) > 0 {
		a.screen.Line(terminal.Plain, "The rows' changes reach the folder once 'dcctl batch watch' is run on the machine that submitted the batch.")
	}
	if len(files.LeftOut) == 0 {
		return nil
	}
	return exitError{exitLeftOut, fmt.Errorf("changes of %s were left out of the folder: %s\n  see which:  %s\n  fetch them: %s",
		plural(len(files.LeftOut), "row"), nameSome(files.LeftOut), dcctlLine("show", files.LeftOut[0]), fetch(files.LeftOut))}
}

// batchView shows a batch's states to a person.
type batchView struct {
	*app
	id     string
	asJSON bool

	last                  durableclause.BatchState
	logged                string
	loggedAt, toldWaiting time.Time
	// The rate is measured from since, when so many rows had ended.
	since      time.Time
	endedSince int
}

func (v *batchView) show(state durableclause.BatchState, now time.Time) {
	if v.asJSON && state != v.last {
		_ = printJSON(v.app, state, "") // A reader that has gone ends the process.
	}
	if state.Paused != "" && state.Paused != v.last.Paused {
		v.screen.Line(terminal.Bold, "The batch is paused: "+terminal.OneLine(state.Paused))
		advice := "To go on: " + dcctlLine("batch", "resume", v.id)
		if state.Paused != api.PausedByRequest {
			advice += fmt.Sprintf("  or  %s --skill FILE\nTo change the local worker's key first: dcctl up --restart", dcctlLine("batch", "retry", v.id))
		}
		v.screen.Line(terminal.Plain, advice)
	}
	if state.Rows.Waiting > 0 && v.last.Rows.Waiting == 0 && now.Sub(v.toldWaiting) > time.Minute {
		v.toldWaiting = now
		v.screen.Line(terminal.Plain, "A row waits for a person: "+dcctlLine("inbox", "--batch", v.id))
	}
	v.last = state
	switch counts, left := describeCounts(state), v.timeLeft(state, now); {
	case v.asJSON:
	case state.Status.Final():
		v.screen.Line(terminal.Plain, counts)
	case v.screen.Live():
		v.screen.SetStatus(statusLine(state, left, terminal.SizeOf(v.Stderr).Columns))
	case counts != v.logged && now.Sub(v.loggedAt) >= logBatchEvery:
		v.logged = counts
		v.loggedAt = now
		v.screen.Line(terminal.Plain, counts+left)
	}
}

func (v *batchView) timeLeft(state durableclause.BatchState, now time.Time) string {
	ended := state.Rows.Completed + state.Rows.Failed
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
	case ended == v.endedSince:
		return ""
	}
	estimate := now.Sub(v.since) / time.Duration(ended-v.endedSince) * time.Duration(left)
	if estimate > 10*time.Minute {
		return " · " + strings.TrimSuffix(estimate.Round(time.Minute).String(), "0s") + " left"
	}
	return fmt.Sprintf(" · %s left", estimate.Round(time.Second))
}

// statusLine leaves out the bar, and then the tokens and the cost, until it fits.
func statusLine(state durableclause.BatchState, left string, columns int) string {
	counts := describeCounts(state)
	parts := strings.Split(counts, " · ")
	for _, line := range []string{progressBar(state) + " " + counts, counts, strings.Join(slices.Concat(parts[:3], parts[4:]), " · ")} {
		if terminal.Width(line+left) < columns {
			return line + left
		}
	}
	return strings.Join(parts[:3], " · ") + left
}

func describeCounts(state durableclause.BatchState) string {
	rows := state.Rows
	text := fmt.Sprintf("%d/%d done · %d failed · %d waiting · %s tokens", rows.Completed, rows.Total, rows.Failed, rows.Waiting, roughly(state.Usage.Tokens))
	if state.Usage.Cost > 0 {
		text += fmt.Sprintf(" · cost %.2f", state.Usage.Cost)
	}
	return text
}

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
	filled := width * (state.Rows.Completed + state.Rows.Failed) / max(state.Rows.Total, 1)
	return strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
}
