package durableclause_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	schedulepb "go.temporal.io/api/schedule/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/schedules"
	"github.com/durableclause/durableclause/worker"
)

// scheduled is a schedule on a task queue that has no worker yet.
type scheduled struct {
	*program
	*durableclause.Schedule
}

func newSchedule(t *testing.T, timing durableclause.Timing, paused bool) scheduled {
	p := newProgram(t, true)
	if timing.TimeZone == "" {
		timing.TimeZone = "UTC"
	}
	input := must(p.client.NewInput(durableclause.Source(`agent_main :- answer("{scheduled_time}").`), durableclause.RunOptions{}))
	schedule := p.client.Schedule(strings.ReplaceAll(t.Name(), "/", "."))
	p.must(schedule.Create(p.ctx, durableclause.ScheduleSettings{Timing: timing, Job: durableclause.BatchSettings{Run: input}}, paused))
	// A test may have deleted it.
	t.Cleanup(func() { _ = schedule.Delete(context.WithoutCancel(p.ctx)) })
	return scheduled{p, schedule}
}

func (s scheduled) startWorker() {
	s.Cleanup(must(worker.Start(s.ctx, s.client, s.config.Worker)).Stop)
}

func (s scheduled) inTemporal() *workflowservice.DescribeScheduleResponse {
	request := &workflowservice.DescribeScheduleRequest{Namespace: s.client.Options().Temporal.Namespace, ScheduleId: s.Name}
	return must(s.client.Temporal().WorkflowService().DescribeSchedule(s.ctx, request))
}

// editInTemporal does as the Temporal UI does.
func (s scheduled) editInTemporal(change func(*schedulepb.Schedule)) {
	schedule := s.inTemporal().GetSchedule()
	change(schedule)
	request := &workflowservice.UpdateScheduleRequest{Namespace: s.client.Options().Temporal.Namespace, ScheduleId: s.Name, Schedule: schedule}
	must(s.client.Temporal().WorkflowService().UpdateSchedule(s.ctx, request))
}

// fired returns the times that have a run, in order.
func (s scheduled) fired() (times []time.Time) {
	for _, id := range s.idsFor(durableclause.Filter{Schedule: s.Name}) {
		_, text, _ := strings.Cut(id, "@")
		times = append(times, must(time.Parse(time.RFC3339, text)))
	}
	return times
}

// missTimes lets a paused schedule of every second fire three times, and returns the first and the last.
func (s scheduled) missTimes() (first, last time.Time) {
	first = time.Now().Truncate(time.Second).Add(3 * time.Second).UTC()
	last = first.Add(2 * time.Second)
	s.editInTemporal(func(schedule *schedulepb.Schedule) {
		schedule.Spec.StartTime = timestamppb.New(first)
		schedule.Spec.EndTime = timestamppb.New(last)
		schedule.State.Paused = false
	})
	// On a busy machine the edit may come after the first.
	if edited := s.inTemporal().GetInfo().GetUpdateTime().AsTime(); edited.After(first) {
		first = edited.Truncate(time.Second).Add(time.Second)
	}
	time.Sleep(time.Until(last))
	s.eventually("Temporal to pass the last time", func() bool { return len(s.inTemporal().GetInfo().GetFutureActionTimes()) == 0 })
	return first, last
}

// settled returns the times that have a run, once the last has one and no firing is left.
func (s scheduled) settled(last time.Time) []time.Time {
	s.eventually("the firings to end", func() bool {
		info := s.inTemporal().GetInfo()
		open := &workflowservice.CountWorkflowExecutionsRequest{Query: fmt.Sprintf("TemporalScheduledById = '%s' AND ExecutionStatus = 'Running'", s.Name)}
		return slices.ContainsFunc(s.fired(), last.Equal) && info.GetBufferSize() == 0 && must(s.client.Temporal().CountWorkflow(s.ctx, open)).GetCount() == 0
	})
	return s.fired()
}

func TestAfterAnOutage(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"Skip", "BufferOne", "CancelOther", "TerminateOther", "BufferAll", "AllowAll"} {
		t.Run(name, func(t *testing.T) {
			s := newSchedule(t, durableclause.Timing{Every: time.Second, Overlap: must(enums.ScheduleOverlapPolicyFromString(name))}, true)
			first, last := s.missTimes()
			s.startWorker()
			want := 1
			if strings.HasSuffix(name, "All") {
				want += int(last.Sub(first) / time.Second)
			}
			equal(s.program, "runs", len(s.settled(last)), want)
			equal(s.program, "the last outcome", must(s.State(s.ctx)).Recent[0].ID, s.Name+"@"+last.Format(time.RFC3339))

			s.must(s.Delete(s.ctx))
			firings := &workflowservice.CountWorkflowExecutionsRequest{Query: fmt.Sprintf("TemporalScheduledById = '%s'", s.Name)}
			s.eventually("the firings without a run to go", func() bool {
				return must(s.client.Temporal().CountWorkflow(s.ctx, firings)).GetCount() == int64(want)
			})
		})
	}
}

func TestTheCatchUpWindowHoldsWithoutAWorker(t *testing.T) {
	const window = 10 * time.Second
	s := newSchedule(t, durableclause.Timing{Every: time.Second, Overlap: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL, CatchupWindow: window}, true)
	_, last := s.missTimes()
	time.Sleep(time.Until(last.Add(window + time.Second)))
	asked := time.Now().Truncate(time.Second)
	s.startWorker()
	must(s.Trigger(s.ctx, enums.SCHEDULE_OVERLAP_POLICY_UNSPECIFIED))
	s.eventually("the trigger's run", func() bool { return slices.ContainsFunc(s.fired(), func(at time.Time) bool { return at.After(last) }) })
	equal(s.program, "a time beyond the window has a run", s.fired()[0].Before(asked), false)
}

func TestWhatWasAskedForIsNotOvertaken(t *testing.T) {
	t.Parallel()
	const inOrder = enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL
	for name, backfill := range map[string]func(s scheduled, start, end time.Time) error{
		"client": func(s scheduled, start, end time.Time) error {
			_, err := s.Backfill(s.ctx, start, end, inOrder)
			return err
		},
		"temporal": func(s scheduled, start, end time.Time) error {
			options := client.ScheduleBackfillOptions{Backfill: []client.ScheduleBackfill{{Start: start, End: end, Overlap: inOrder}}}
			return s.client.Temporal().ScheduleClient().GetHandle(s.ctx, s.Name).Backfill(s.ctx, options)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSchedule(t, durableclause.Timing{Every: time.Second}, true)
			start := time.Now().Truncate(time.Second).Add(time.Second)
			end := start.Add(time.Second)
			time.Sleep(time.Until(end.Add(time.Second)))
			s.must(backfill(s, start, end))
			s.inTemporal()
			s.must(s.Resume(s.ctx, ""))
			s.startWorker()
			s.eventually("the backfill", func() bool { return slices.ContainsFunc(s.fired(), func(at time.Time) bool { return !at.Before(end) }) })
			fired := s.fired()
			equal(s.program, "the first runs", fmt.Sprint(fired[:min(2, len(fired))]), fmt.Sprint([]time.Time{start.UTC(), end.UTC()}))
		})
	}
}

func TestABackfillOverChangesOfTheClocks(t *testing.T) {
	s := newSchedule(t, durableclause.Timing{Cron: "30 1,2 * * *", TimeZone: "America/New_York"}, true)
	s.startWorker()
	for _, day := range []string{"2025-03-09", "2025-11-02"} {
		start := must(time.Parse(time.DateOnly, day))
		equal(s.program, "times on "+day, must(s.Backfill(s.ctx, start, start.Add(12*time.Hour), enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL)), 2)
	}
	var got []string
	for _, at := range s.settled(time.Date(2025, time.November, 2, 7, 30, 0, 0, time.UTC)) {
		got = append(got, at.In(must(time.LoadLocation("America/New_York"))).Format("Jan 15:04 MST"))
	}
	equal(s.program, "runs", strings.Join(got, ", "), "Mar 01:30 EST, Mar 03:00 EDT, Nov 01:30 EDT, Nov 02:30 EST")
}

func TestChangesAtOnceAllHold(t *testing.T) {
	s := newSchedule(t, durableclause.Timing{Cron: "0 7 1 6 *"}, false)
	var changes []func() error
	for _, change := range []func(*durableclause.ScheduleSettings){
		func(settings *durableclause.ScheduleSettings) { settings.Cron = "0 8 1 6 *" },
		func(settings *durableclause.ScheduleSettings) { settings.TimeZone = "Asia/Tokyo" },
		func(settings *durableclause.ScheduleSettings) { settings.Jitter = time.Minute },
		func(settings *durableclause.ScheduleSettings) { settings.Job.Run.Model.Name = "other" },
	} {
		settings := must(s.Settings(s.ctx))
		change(&settings)
		changes = append(changes, func() error { return s.Update(s.ctx, settings) })
	}
	stale := must(s.Settings(s.ctx))
	changes = append(changes, func() error { return s.Pause(s.ctx, "holiday") })
	const backfills = 6
	for year := 2010; year < 2010+backfills; year++ {
		start := time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
		changes = append(changes, func() error {
			_, err := s.Backfill(s.ctx, start, start.AddDate(1, 0, 0), enums.SCHEDULE_OVERLAP_POLICY_ALLOW_ALL)
			return err
		})
	}
	var all sync.WaitGroup
	for _, change := range changes {
		all.Go(func() {
			if err := change(); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	now := must(s.Settings(s.ctx))
	equal(s.program, "the settings", fmt.Sprintf("%s %s %s %s", now.Cron, now.TimeZone, now.Jitter, now.Job.Run.Model.Name), "0 8 1 6 * Asia/Tokyo 1m0s other")
	equal(s.program, "paused", s.inTemporal().GetSchedule().GetState().GetPaused(), true)
	equal(s.program, "firings", s.inTemporal().GetInfo().GetActionCount(), backfills)

	s.refuses(s.Update(s.ctx, stale), "changed by someone else")
	stale.Job.Run.Job.Labels = []string{"late"}
	stale.PauseOnFailure = true
	err := s.Update(s.ctx, stale)
	s.refuses(err, "changed by someone else")
	equal(s.program, "it is ErrScheduleChanged", errors.Is(err, durableclause.ErrScheduleChanged), true)
	equal(s.program, "the timing after a refusal", must(s.Settings(s.ctx)).Timing, now.Timing)
}

func TestPatchesAtOnceAllHold(t *testing.T) {
	s := newSchedule(t, durableclause.Timing{Cron: "0 7 1 6 *"}, true)
	remote := schedules.In(s.client.Temporal(), s.client.Options().Temporal, s.Name)
	const triggers = 8
	var all sync.WaitGroup
	for i := range triggers {
		all.Go(func() {
			if err := remote.Trigger(s.ctx, time.Now().Add(time.Duration(-i)*time.Hour), enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	info := s.inTemporal().GetInfo()
	equal(s.program, "firings", info.GetActionCount()+info.GetBufferSize(), triggers)
}

func TestAnEditInTemporalOutlastsAnUpdate(t *testing.T) {
	s := newSchedule(t, durableclause.Timing{Cron: "0 7 * * *", TimeZone: "Europe/Oslo"}, true)
	s.editInTemporal(func(schedule *schedulepb.Schedule) {
		schedule.Spec.StructuredCalendar[0].Hour = []*schedulepb.Range{{Start: 9}}
		schedule.Spec.TimezoneName = "Asia/Tokyo"
		schedule.Spec.ExcludeStructuredCalendar = []*schedulepb.StructuredCalendarSpec{{
			Second: []*schedulepb.Range{{End: 59}}, Minute: []*schedulepb.Range{{End: 59}}, Hour: []*schedulepb.Range{{End: 23}},
			DayOfMonth: []*schedulepb.Range{{Start: 24}}, Month: []*schedulepb.Range{{Start: 12}}, DayOfWeek: []*schedulepb.Range{{End: 6}},
		}}
		schedule.Action.GetStartWorkflow().WorkflowRunTimeout = durationpb.New(time.Hour)
		schedule.Action.GetStartWorkflow().TaskQueue.Name = "elsewhere"
	})
	update := func(change func(*durableclause.ScheduleSettings)) durableclause.Timing {
		settings := must(s.Settings(s.ctx))
		change(&settings)
		s.must(s.Update(s.ctx, settings))
		return must(s.State(s.ctx)).Timing
	}
	timing := update(func(settings *durableclause.ScheduleSettings) { settings.Job.Run.Model.Name = "other" })
	equal(s.program, "the times", timing.Cron+" "+timing.TimeZone, "0 9 * * * Asia/Tokyo")

	s.editInTemporal(func(schedule *schedulepb.Schedule) {
		schedule.Spec.Interval = []*schedulepb.IntervalSpec{{Interval: durationpb.New(100 * time.Hour)}}
	})
	timing = update(func(settings *durableclause.ScheduleSettings) { settings.Jitter = time.Minute })
	spec := s.inTemporal().GetSchedule().GetSpec()
	equal(s.program, "times that no flag can say", fmt.Sprint(timing.Custom, len(spec.GetInterval()), len(spec.GetStructuredCalendar())), "true 1 1")

	timing = update(func(settings *durableclause.ScheduleSettings) { settings.Cron = "0 7 * * *" })
	equal(s.program, "the times that were asked for", timing.Cron, "0 7 * * *")
	schedule := s.inTemporal().GetSchedule()
	action := schedule.GetAction().GetStartWorkflow()
	equal(s.program, "excluded dates", len(schedule.GetSpec().GetExcludeStructuredCalendar()), 1)
	equal(s.program, "the action", fmt.Sprint(action.GetWorkflowRunTimeout().AsDuration(), " ", action.GetTaskQueue().GetName()), "1h0m0s elsewhere")
}

func TestAWorkerMendsTimesThatWereEditedInTemporal(t *testing.T) {
	s := newSchedule(t, durableclause.Timing{Cron: "0 7 * * *", TimeZone: "Europe/Berlin"}, true)
	s.editInTemporal(func(schedule *schedulepb.Schedule) {
		schedule.Spec = &schedulepb.ScheduleSpec{CronString: []string{"30 2 25-31 3 *"}, TimezoneName: "Europe/Berlin"}
	})
	s.eventually("the index", func() bool { return slices.Contains(must(s.client.Schedules(s.ctx)), s.Name) })
	s.startWorker()
	s.eventually("Temporal to fire at 03:00", func() bool {
		for _, next := range s.inTemporal().GetInfo().GetFutureActionTimes() {
			if next.AsTime().In(must(time.LoadLocation("Europe/Berlin"))).Hour() == 3 {
				return true
			}
		}
		return false
	})
}
