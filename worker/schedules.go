package worker

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/schedules"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// scheduleActivities are those of workflows.Fire.
type scheduleActivities struct{ client *durableclause.Client }

// mendSchedules runs until the worker stops.
func mendSchedules(ctx context.Context, client *durableclause.Client, log *slog.Logger) {
	for ctx.Err() == nil {
		wait := time.Hour
		if err := client.MendSchedules(ctx); err != nil && ctx.Err() == nil {
			log.Warn("cannot check the schedules for daylight saving", "error", err)
			wait = 5 * time.Minute
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

// giveUpIfLasting keeps a firing that cannot work from holding up those after it.
func giveUpIfLasting(err error) error {
	if errors.Is(err, blob.ErrLost) || errors.Is(err, durableclause.ErrRefused) {
		return temporal.NewNonRetryableApplicationError(err.Error(), "", nil)
	}
	return err
}

// ConfirmFiring decides whether the firing gets a run, by the server's clock.
func (a scheduleActivities) ConfirmFiring(ctx context.Context, in api.Occasion) (api.Confirmation, error) {
	remote := schedules.In(a.client.Temporal(), a.client.Options().Temporal, in.Schedule)
	return remote.Confirm(ctx, in, activity.GetInfo(ctx).StartedTime)
}

// PrepareFiring gives the firing's run or batch a copy of all that it needs. It returns nil if that run or batch exists.
func (a scheduleActivities) PrepareFiring(ctx context.Context, in api.Occasion) (*api.BatchInput, error) {
	if a.client.Temporal().GetWorkflow(ctx, in.ID, "").GetRunID() != "" {
		return nil, nil
	}
	job, err := a.prepare(ctx, in)
	return &job, giveUpIfLasting(err)
}

func (a scheduleActivities) prepare(ctx context.Context, in api.Occasion) (api.BatchInput, error) {
	owner := api.ScheduleOwner(in.Schedule)
	vault := a.client.Blobs()
	job, err := jobs.Get[api.BatchInput](ctx, vault.For(owner), in.Job)
	if err != nil {
		return job, err
	}
	zone, err := time.LoadLocation(in.TimeZone)
	if err != nil {
		return job, err
	}
	previous, err := a.previousAnswers(ctx, in)
	if err != nil {
		return job, err
	}
	job.Run.Params[api.ScheduledTimeParam] = jsonterm.Quote(in.Time.In(zone).Format(time.RFC3339))
	if job.Table == "" {
		if answer, ok := previous[""]; ok {
			job.Run.Params[api.PreviousAnswerParam] = jsonterm.Quote(answer)
		}
		job.Run.Workspace, err = captureAnew(ctx, a.client, job.Run.Workspace, jobs.FilesOf(owner), in.ID)
		return job, err
	}
	rows, err := jobs.GetTable(ctx, vault.For(owner), job.Table)
	if err == nil {
		job.Table, err = jobs.PutTable(ctx, vault.For(in.ID), rows, previous)
	}
	if err == nil {
		job.Run.Workspace, err = captureAnew(ctx, a.client, job.Run.Workspace, jobs.FilesOf(owner), jobs.FilesOf(in.ID))
	}
	return job, err
}

// previousAnswers has none for a backfill of a time before the latest.
func (a scheduleActivities) previousAnswers(ctx context.Context, in api.Occasion) (map[string]string, error) {
	latest, err := jobs.LatestAnswers(ctx, a.client.Blobs(), in.Schedule)
	if errors.Is(err, blob.ErrLost) {
		// A firing that overlaps this one may have replaced them just now.
		latest, err = jobs.LatestAnswers(ctx, a.client.Blobs(), in.Schedule)
	}
	if in.Time.Before(latest.Time) {
		return nil, err
	}
	return latest.ByRow, err
}

// RememberAnswers keeps the firing's answers for the next.
func (a scheduleActivities) RememberAnswers(ctx context.Context, in api.Occasion) error {
	if _, err := a.client.Schedule(in.Schedule).Settings(ctx); errors.Is(err, durableclause.ErrNoSchedule) {
		return nil
	}
	previous, err := a.previousAnswers(ctx, in)
	if err != nil {
		return giveUpIfLasting(err)
	}
	answers, err := a.answersOf(ctx, in.ID, previous)
	if errors.Is(err, durableclause.ErrNotFound) || err == nil && len(answers) == 0 {
		return nil
	} else if err != nil {
		return giveUpIfLasting(err)
	}
	return jobs.KeepAnswers(ctx, a.client.Blobs(), in.Schedule, jobs.Answers{Time: in.Time, ByRow: answers})
}

// answersOf keeps the previous answer where a run gave none.
func (a scheduleActivities) answersOf(ctx context.Context, id string, previous map[string]string) (map[string]string, error) {
	answers := map[string]string{}
	add := func(key string, answer *string) {
		if answer != nil {
			answers[key] = *answer
		} else if earlier, ok := previous[key]; ok {
			answers[key] = earlier
		}
	}
	if state, err := a.client.Run(id).State(ctx); !errors.Is(err, durableclause.ErrIsBatch) {
		add("", state.Answer)
		return answers, err
	}
	rows, results, err := a.client.Batch(id).Results(ctx)
	for i, row := range rows.Rows {
		add(jobs.Row{Cells: row.Cells}.Key(), results[i].Answer)
	}
	return answers, err
}
