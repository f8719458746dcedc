package durableclause

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	commonpb "go.temporal.io/api/common/v1"
	taskqueuepb "go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/sdk/converter"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/calendar"
	"github.com/durableclause/durableclause/internal/schedules"
)

// ErrScheduleChanged is an ErrRefused for an update that would undo what someone else has changed since the settings were read.
var ErrScheduleChanged = errors.New("the schedule was changed by someone else meanwhile")

// Update changes the schedule, from its next firing on. Of settings that Settings returned, it stores what differs from then,
// and keeps what others have changed since; if both have changed the job, or one field of the timing, it returns ErrScheduleChanged.
// So call Settings anew for each update. What ScheduleSettings has no field for stays, such as dates that were excluded in the Temporal UI.
func (s *Schedule) Update(ctx context.Context, settings ScheduleSettings) error {
	if _, err := settings.Check(s.Name); err != nil {
		return err
	}
	stored, err := s.describe(ctx)
	if err != nil {
		return err
	}
	base := settings.base
	if base.schedule != s.Name {
		base = stored.version()
	}
	content, err := settings.jobContent()
	if err != nil {
		return err
	}
	job := base.job
	if content != base.content {
		job, err = s.storeJob(ctx, settings)
		if err != nil {
			return err
		}
	}
	// Settings that are given back unchanged may be meant to undo what came since, which a merge would silently keep.
	isUnchanged := job == base.job && settings.Timing == base.timing
	err = s.edit(ctx, func(stored *storedSchedule) error {
		isOutdated := stored.args.Job != base.job || stored.timing() != base.timing
		timing, timingFits := stored.timing().merge(base.timing, settings.Timing)
		jobFits := mergeField(&stored.args.Job, base.job, job)
		if !timingFits || !jobFits || isUnchanged && isOutdated {
			return refusal{fmt.Errorf("%w, so this update of %s was not made; try it again", ErrScheduleChanged, s.Name)}
		}
		stored.setTiming(timing)
		stored.setQueue(s.client.options.TaskQueue)
		if stored.args.Job != job {
			return nil
		}
		return stored.setSummary(settings.Job.Run.Summary())
	})
	if err != nil {
		return err
	}
	return s.mendAfterSaving(ctx)
}

// mergeField gives a field the wanted value if that differs from the base. It returns false if the field has a third value.
func mergeField[T comparable](current *T, base, wanted T) bool {
	if wanted == base {
		return true
	}
	fits := *current == base || *current == wanted
	*current = wanted
	return fits
}

// setQueue moves the schedule only for a client with another task queue than the last had, so that one set in Temporal stays.
func (s *storedSchedule) setQueue(queue string) {
	if queue != cmp.Or(s.args.TaskQueue, api.DefaultTaskQueue) {
		s.action().TaskQueue = &taskqueuepb.TaskQueue{Name: queue}
	}
	s.args.TaskQueue = queue
}

func (s *storedSchedule) setSummary(summary string) (err error) {
	if metadata := s.action().GetUserMetadata(); metadata != nil {
		metadata.Summary, err = converter.GetDefaultDataConverter().ToPayload(summary)
	}
	return err
}

// errNoChange ends an edit that has nothing to store.
var errNoChange = errors.New("there is nothing to change")

// edit applies a change to the schedule as it is at that moment. If another gets in first, the change is applied anew to the result.
func (s *Schedule) edit(ctx context.Context, change func(*storedSchedule) error) error {
	const idLength, idsKept = 8, 16
	id := rand.Text()[:idLength]
	for attempt := range schedules.MostAttempts {
		stored, err := s.describe(ctx)
		if err != nil {
			return err
		}
		err = change(stored)
		if errors.Is(err, errNoChange) {
			return nil
		}
		if err != nil {
			return err
		}
		stored.args.Edits = appendAndKeep(stored.args.Edits, id, idsKept)
		if err := s.offer(ctx, stored); err != nil {
			return err
		}
		after, err := s.describe(ctx)
		if err != nil || slices.Contains(after.args.Edits, id) {
			return err
		}
		if err := schedules.Backoff(ctx, attempt); err != nil {
			return err
		}
	}
	return refusal{schedules.ErrBusy}
}

func (s *Schedule) offer(ctx context.Context, stored *storedSchedule) error {
	input, err := converter.GetDefaultDataConverter().ToPayload(stored.args)
	if err != nil {
		return err
	}
	stored.action().Input = &commonpb.Payloads{Payloads: []*commonpb.Payload{input}}
	return s.explain(s.remote().Offer(ctx, stored.Description))
}

// appendAndKeep drops all but the last few items.
func appendAndKeep[T string | api.Period](items []T, item T, most int) []T {
	items = append(items, item)
	return items[max(len(items)-most, 0):]
}

// mend has Temporal fire on the days when the clocks go forward.
func (s *Schedule) mend(ctx context.Context) error {
	return s.edit(ctx, func(stored *storedSchedule) error {
		changed, err := calendar.AddDaylightEntries(stored.Schedule.GetSpec())
		if err == nil && !changed {
			return errNoChange
		}
		return err
	})
}

// mendAfterSaving is a second step, since it is Temporal that turns a cron expression into a calendar.
// If it does not get through, the schedule is saved all the same, and a worker mends it.
func (s *Schedule) mendAfterSaving(ctx context.Context) error {
	err := s.mend(ctx)
	if errors.Is(err, ErrUnreachable) || errors.Is(err, schedules.ErrBusy) {
		return nil
	}
	return err
}

// MendSchedules makes the schedules of the client's task queue fire on the days when the clocks go forward. Workers call it,
// for those whose times were edited in Temporal or stored by an earlier version, and for zones whose rules have changed.
func (c *Client) MendSchedules(ctx context.Context) error {
	names, failures := c.Schedules(ctx)
	for _, name := range names {
		schedule := c.Schedule(name)
		stored, err := schedule.describe(ctx)
		if err == nil && stored.action().GetTaskQueue().GetName() == c.options.TaskQueue {
			err = schedule.mend(ctx)
		}
		// One under a key that this client lacks is for other workers.
		if err != nil && !errors.Is(err, ErrNoSchedule) && !errors.Is(err, ErrMissingKey) {
			failures = errors.Join(failures, fmt.Errorf("schedule %s: %w", name, err))
		}
	}
	return failures
}

// rewrite stores the schedule again as it is, and so under the client's first key.
func (s *Schedule) rewrite(ctx context.Context) error {
	return s.edit(ctx, func(*storedSchedule) error { return nil })
}
