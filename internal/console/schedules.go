package console

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/api/enums/v1"
	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/hint"
)

const (
	schedulesPerPage = 20
	nextTimesShown   = 3
	// longestLastAnswer is in bytes. A longer answer is read on its run's page.
	longestLastAnswer = 20_000
)

type schedulesView struct {
	Schedules []scheduleView
	Pager     pager
}

type scheduleView struct {
	Name string
	durableclause.ScheduleState
	// Error says why it cannot be read.
	Error string
	// Last is the latest firing that has answers, or nil. Answer is its own, and RowCount the number of its completed rows.
	Last     *durableclause.Outcome
	Answer   *answerView
	RowCount int
}

// When says when the schedule fires.
func (s scheduleView) When() string {
	switch {
	case s.Custom:
		return "as set in Temporal"
	case s.Cron == "":
		return "every " + duration(s.Every)
	}
	return fmt.Sprintf("%s (%s)", s.Cron, s.TimeZone)
}

func serveSchedules(v *visit) error {
	ctx, cancel := v.pageContext()
	defer cancel()
	names, err := v.Client.Schedules(ctx)
	if err != nil {
		return err
	}
	var view schedulesView
	names, view.Pager = pageOf(v, names, schedulesPerPage)
	view.Schedules = make([]scheduleView, len(names))
	var reading errgroup.Group
	for i, name := range names {
		reading.Go(func() error {
			shown := scheduleView{Name: name}
			err := v.readSchedule(ctx, &shown)
			// The list of names may lag behind a deletion.
			if errors.Is(err, durableclause.ErrNoSchedule) {
				return nil
			}
			if err != nil {
				shown.Error = sentence(err.Error())
			}
			view.Schedules[i] = shown
			return ctx.Err()
		})
	}
	if err := reading.Wait(); err != nil {
		return err
	}
	view.Schedules = slices.DeleteFunc(view.Schedules, func(shown scheduleView) bool { return shown.Name == "" })
	return v.render(page{Template: "schedules", Title: "Schedules", Section: "schedules", Live: "live"}, view)
}

func (v *visit) readSchedule(ctx context.Context, view *scheduleView) (err error) {
	view.ScheduleState, err = v.Client.Schedule(view.Name).State(ctx)
	if err != nil {
		return err
	}
	view.Next = view.Next[:min(len(view.Next), nextTimesShown)]
	at := slices.IndexFunc(view.Recent, func(firing durableclause.Outcome) bool {
		// A batch in which a row has failed still has the answers of the others.
		return firing.Status == event.Completed || firing.Status == event.Failed && firing.Kind == durableclause.BatchKind
	})
	if at < 0 {
		return nil
	}
	view.Last = &view.Recent[at]
	run := view.Last.ID
	var answer *string
	if view.Last.Kind == durableclause.BatchKind {
		final, err := v.Client.Batch(view.Last.ID).Wait(ctx)
		if err != nil {
			return err
		}
		view.RowCount = final.Rows.Completed
		run = final.LastStep.Run
		answer = final.Answer
	} else {
		final, err := v.Client.Run(run).Wait(ctx)
		if err != nil {
			return err
		}
		answer = final.Answer
	}
	if answer != nil && len(*answer) <= longestLastAnswer {
		view.Answer = answerViewOf(run, answer)
	}
	return nil
}

func (v *visit) schedule() *durableclause.Schedule { return v.Client.Schedule(v.param("name")) }

func pauseSchedule(v *visit) error {
	return v.act(func(ctx context.Context) (outcome, error) {
		return outcome{Text: v.schedule().Name + " is paused."}, v.schedule().Pause(ctx, "paused by "+v.visitor.Name)
	})
}

func resumeSchedule(v *visit) error {
	return v.act(func(ctx context.Context) (outcome, error) {
		return outcome{Text: v.schedule().Name + " fires again at its next time."}, v.schedule().Resume(ctx, "resumed by "+v.visitor.Name)
	})
}

func triggerSchedule(v *visit) error {
	return v.act(func(ctx context.Context) (outcome, error) {
		id, err := v.schedule().Trigger(ctx, enums.SCHEDULE_OVERLAP_POLICY_UNSPECIFIED)
		if remedy, ok := errors.AsType[*hint.Error](err); ok && remedy.Remedy == hint.AllowOverlap {
			return outcome{}, badInput("The schedule's last run is still open. Wait for it to end, or cancel it.")
		}
		if id == "" {
			return outcome{Text: v.schedule().Name + " has been triggered, and its run will start in its turn."}, err
		}
		// That page leads on to a batch's.
		return outcome{Text: v.schedule().Name + " has started this.", Go: runPage(id)}, err
	})
}
