package console

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/internal/sheet"
)

// mostFiles bounds those that a run's page lists.
const mostFiles = 500

type runView struct {
	access
	ID, Skill, Model string
	// Batch is set for a row, if the visitor may open it. Row is 0 for a last step.
	Batch string
	Row   int
	// Summary is zero for a row that was copied without a workflow.
	Summary durableclause.Summary
	State   durableclause.State
	Inputs  []valueView

	Answer   *answerView
	Requests []groupView
	// Trouble is what keeps an open run from going on, and RetriedAs the run that goes on from a failed one.
	Trouble, RetriedAs string
	MayRetry           bool
	Budget             *budgetField

	Timeline     timelineView
	Files        []durableclause.FileInfo
	HasMoreFiles bool
	TemporalUI   string
}

func serveRun(v *visit) error {
	ctx, cancel := v.pageContext()
	defer cancel()
	run, err := v.run(ctx)
	if err != nil {
		return err
	}
	view := runView{access: v.access(), ID: run.ID, TemporalUI: v.inTemporalUI(run.ID)}
	view.State, view.Timeline, err = v.stateAndTimeline(ctx, run)
	if errors.Is(err, durableclause.ErrIsBatch) {
		return v.redirect(batchPage(run.ID))
	}
	if err != nil {
		return v.explainSilence(run, err)
	}

	var reading errgroup.Group
	reading.Go(func() error { return view.readInput(ctx, run) })
	reading.Go(func() error { return view.readFiles(ctx, run) })
	reading.Go(func() error { return view.readFate(ctx, run) })
	if err := reading.Wait(); err != nil {
		return err
	}
	if batch, row, _ := api.SplitRowRunID(run.ID); row != 0 && (v.link == nil || v.link.IsBatch) {
		view.Batch = batch
		view.Row = max(row, 0)
	}
	view.Requests = v.requestsOfRun(run.ID, view.Skill, view.State.Pending)
	view.Answer = answerViewOf(run.ID, view.State.Answer)
	p := page{Template: "run", Title: run.ID, Section: "runs"}
	if !view.State.Status.Final() {
		p.Live = "live?run=" + url.QueryEscape(run.ID)
	}
	return v.render(p, view)
}

// explainSilence says why a run does not answer, if Temporal knows.
func (v *visit) explainSilence(run *durableclause.Run, err error) error {
	ctx, cancel := v.pageContext()
	defer cancel()
	if trouble, _ := run.Trouble(ctx); trouble != "" && v.link == nil {
		return &failure{Status: http.StatusServiceUnavailable, Title: "The run does not answer", Text: sentence(trouble)}
	}
	return err
}

func (view *runView) readInput(ctx context.Context, run *durableclause.Run) error {
	input, err := run.Input(ctx)
	if err != nil {
		return err
	}
	view.Skill = input.Skill.Name
	view.Model = input.Model.Name
	given := map[string]bool{}
	for _, name := range ordered.Keys(input.Params) {
		if text := sheet.ValueOf(input.Params[name]).Text; text != "" {
			view.Inputs = append(view.Inputs, valueView{Key: name, Text: text})
			given[text] = true
		}
	}
	for i, arg := range input.Args {
		// A row's arguments are among its parameters.
		if text := sheet.ValueOf(arg).Text; !given[text] {
			view.Inputs = append(view.Inputs, valueView{Key: "argument " + count(i+1), Text: text})
		}
	}
	return nil
}

func (view *runView) readFiles(ctx context.Context, run *durableclause.Run) error {
	if view.State.Workspace.Root == "" {
		return nil
	}
	for file, err := range run.Files(ctx) {
		if err != nil {
			return err
		}
		if file.IsDir {
			continue
		}
		if len(view.Files) == mostFiles {
			view.HasMoreFiles = true
			break
		}
		view.Files = append(view.Files, file)
	}
	return nil
}

// readFate finds when the run began, and what holds it up or has followed it.
func (view *runView) readFate(ctx context.Context, run *durableclause.Run) (err error) {
	view.Summary, err = run.Summary(ctx)
	if err != nil && !errors.Is(err, durableclause.ErrNotFound) {
		return err
	}
	switch status := view.State.Status; {
	case !view.IsSignedIn || status == event.Completed:
		return nil
	case !status.Final():
		view.Trouble, err = run.Trouble(ctx)
		return err
	}
	retry, err := run.RetriedAs(ctx)
	if retry != nil {
		view.RetriedAs = retry.ID
	}
	// A row is retried with its batch, which then has the result.
	view.MayRetry = retry == nil && view.Summary.Batch == ""
	view.Budget = budgetFieldOf(view.State.SpentBudget)
	return err
}
