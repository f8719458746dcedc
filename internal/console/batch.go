package console

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

type batchView struct {
	access
	ID, Skill, Model string
	Summary          durableclause.Summary
	State            durableclause.BatchState
	Answer           *answerView

	Progress []progressPart
	Plot     *plot
	Grid     gridView

	// MayRetry says that some row, or the last step, could be run again.
	MayRetry   bool
	Budget     *budgetField
	TemporalUI string
}

func serveBatch(v *visit) error {
	ctx, cancel := v.pageContext()
	defer cancel()
	batch, err := v.batch(ctx)
	if err != nil {
		return err
	}
	query := v.gridQuery()
	read, err := batch.Page(ctx, query)
	if errors.Is(err, durableclause.ErrNotFound) {
		if _, notRun := v.Client.Run(batch.ID).IsOpen(ctx); notRun == nil {
			return v.redirect(runPage(batch.ID))
		}
	}
	if err != nil {
		return err
	}
	if len(read.Rows) == 0 && query.Offset > 0 {
		return v.redirect(v.pageWith("page", strconv.Itoa(lastPage(read.Matching, rowsPerPage))))
	}
	state := read.State
	view := batchView{
		access:     v.access(),
		ID:         batch.ID,
		Skill:      read.Settings.Run.Skill.Name,
		Model:      read.Settings.Run.Model.Name,
		State:      state,
		Answer:     answerViewOf(state.LastStep.Run, state.Answer),
		Progress:   v.progressOf(state.Rows),
		Plot:       plotOf(read.Spending, state.TotalUsage(), read.Settings.Budget),
		Grid:       v.gridViewOf(read.Grid, query),
		MayRetry:   !state.Cancelling && (state.Rows.Failed+state.Rows.Cancelled > 0 || state.Status.Final() && state.Status != event.Completed),
		Budget:     budgetFieldOf(read.Settings.SpentBy(state.TotalUsage())),
		TemporalUI: v.inTemporalUI(batch.ID),
	}
	view.Summary, err = batch.Summary(ctx)
	if err != nil {
		return err
	}
	p := page{Template: "batch", Title: batch.ID, Section: "runs", IsWide: true}
	if !state.Status.Final() {
		p.Live = "live?batch=" + url.QueryEscape(batch.ID)
	}
	// A search has read all that there is.
	if query.Search == "" {
		v.prepareSorting(batch, state.Rows.Total)
	}
	return v.render(p, view)
}

// prepareSorting has the client read all rows of a large batch while a person looks at the first, so that a sort or search need not wait for that.
func (v *visit) prepareSorting(batch *durableclause.Batch, rows int) {
	const (
		leastRows = 10_000
		// headStart lets the page itself go first.
		headStart = 200 * time.Millisecond
	)
	if rows < leastRows || v.isFromScript() {
		return
	}
	ctx := context.WithoutCancel(v.r.Context())
	time.AfterFunc(headStart, func() {
		ctx, cancel := context.WithTimeout(ctx, pageTimeout)
		defer cancel()
		// A sort meets any error again, and shows it.
		_, _ = batch.Page(ctx, durableclause.GridQuery{ReadAll: true})
	})
}

// progressPart is the rows of one status.
type progressPart struct {
	Status event.Status
	Count  int
	// Link is the address of the grid with only these rows.
	Link string
	// Left and Width place it in the bar, in percent.
	Left, Width string
}

func (v *visit) progressOf(rows api.RowCounts) (parts []progressPart) {
	before := 0
	for _, part := range []progressPart{
		{Status: event.Completed, Count: rows.Completed},
		{Status: event.Failed, Count: rows.Failed},
		{Status: event.Cancelled, Count: rows.Cancelled},
		{Status: event.Waiting, Count: rows.Waiting + rows.Deferred},
		{Status: event.Running, Count: rows.Running},
		{Status: durableclause.Pending, Count: rows.Pending},
	} {
		if part.Count == 0 {
			continue
		}
		part.Link = v.pageWith("show", string(part.Status), "page", "", "q", "")
		part.Left = decimal(100 * float64(before) / float64(rows.Total))
		part.Width = decimal(100 * float64(part.Count) / float64(rows.Total))
		parts = append(parts, part)
		before += part.Count
	}
	return parts
}

type causesView struct {
	access
	ID       string
	Sections []causeSection
}

type causeSection struct {
	Title  string
	Causes []durableclause.Cause
	// Others counts those that are left out.
	Others int
}

func serveCauses(v *visit) error {
	const mostCauses = 50
	ctx, cancel := v.pageContext()
	defer cancel()
	batch, err := v.batch(ctx)
	if err != nil {
		return err
	}
	report, err := batch.Report(ctx)
	if err != nil {
		return err
	}
	view := causesView{access: v.access(), ID: batch.ID}
	for _, section := range []causeSection{
		{Title: "Why rows failed", Causes: report.Failures},
		{Title: "Rows that were cancelled", Causes: report.Cancelled},
		{Title: "Tool calls that failed or were refused", Causes: report.Problems},
	} {
		section.Others = max(len(section.Causes)-mostCauses, 0)
		section.Causes = section.Causes[:len(section.Causes)-section.Others]
		if len(section.Causes) > 0 {
			view.Sections = append(view.Sections, section)
		}
	}
	return v.render(page{Template: "causes", Title: "What went wrong in " + batch.ID, Section: "runs"}, view)
}
