package console

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
)

const (
	// runsOfAStatus is how many a status shows among the others, and runsPerPage how many on its own page.
	runsOfAStatus = 8
	runsPerPage   = 100
)

type runsView struct {
	Status, Skill, Schedule string
	Sections                []*runSection
	IsEmpty                 bool
}

type runSection struct {
	Status event.Status
	Title  string
	Runs   []durableclause.Summary
	// More is the address of the page that goes on from here, if there are more.
	More string
}

func serveRuns(v *visit) error {
	ctx, cancel := v.pageContext()
	defer cancel()
	view := runsView{Status: v.param("status"), Skill: v.param("skill"), Schedule: v.param("schedule"), IsEmpty: true}
	var listing errgroup.Group
	for _, section := range []*runSection{
		{Status: event.Waiting, Title: "Waiting"},
		{Status: event.Running, Title: "Running"},
		{Status: event.Failed, Title: "Failed"},
		{Status: event.Completed, Title: "Completed"},
		{Status: event.Cancelled, Title: "Cancelled"},
	} {
		if view.Status == "" || view.Status == string(section.Status) {
			view.Sections = append(view.Sections, section)
			listing.Go(func() error { return v.listRuns(ctx, section, view) })
		}
	}
	if err := listing.Wait(); err != nil {
		return err
	}
	for _, section := range view.Sections {
		view.IsEmpty = view.IsEmpty && len(section.Runs) == 0
	}
	return v.render(page{Template: "runs", Title: "Runs", Section: "runs", Live: "live"}, view)
}

func (v *visit) listRuns(ctx context.Context, section *runSection, view runsView) error {
	most := runsOfAStatus
	skipped := 0
	next := v.pageWith("status", string(section.Status))
	if view.Status != "" {
		number := max(v.number("page"), 1)
		most = runsPerPage
		skipped = (number - 1) * runsPerPage
		next = v.pagerFor(number, 1, number+1).Next
	}
	for summary, err := range v.Client.List(ctx, durableclause.Filter{Status: section.Status, Skill: view.Skill, Schedule: view.Schedule}) {
		switch {
		case err != nil:
			return err
		case skipped > 0:
			skipped--
		case len(section.Runs) == most:
			section.More = next
			return nil
		default:
			section.Runs = append(section.Runs, summary)
		}
	}
	return nil
}
