package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/fact"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/clip"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/rowflags"
	"github.com/durableclause/durableclause/internal/schedules"
	"github.com/durableclause/durableclause/internal/sheet"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Schedules has the activities of the workflow Fire.
type Schedules struct{ Client *durableclause.Client }

// isPermanent reports whether another try would meet the same error.
func isPermanent(err error) bool {
	// Another worker may have the key.
	return !errors.Is(err, durableclause.ErrMissingKey) && (errors.Is(err, blob.ErrLost) || errors.Is(err, durableclause.ErrRefused))
}

// giveUpIfPermanent keeps a firing that cannot work from holding up those after it.
func giveUpIfPermanent(err error) error {
	if isPermanent(err) {
		return temporal.NewNonRetryableApplicationError(err.Error(), "", nil)
	}
	return err
}

func (s Schedules) remote(schedule string) schedules.Remote {
	return schedules.In(s.Client.Temporal(), s.Client.Options().Temporal, schedule)
}

// ConfirmFiring decides whether the firing gets a run, by the server's clock.
func (s Schedules) ConfirmFiring(ctx context.Context, in api.Occasion) (api.Confirmation, error) {
	return s.remote(in.Schedule).Confirm(ctx, in, activity.GetInfo(ctx).StartedTime)
}

// longestRefusal keeps a firing's error out of the blob store, since Temporal hands it to the next firing.
const longestRefusal = 400

// PrepareFiring gives the firing's run or batch a copy of all that it needs. It returns nil if that run or batch exists.
func (s Schedules) PrepareFiring(ctx context.Context, in api.Occasion) (*api.PreparedFiring, error) {
	if s.Client.Temporal().GetWorkflow(ctx, in.ID, "").GetRunID() != "" {
		return nil, nil
	}
	job, err := jobs.Get[jobs.Scheduled](ctx, s.Client.Blobs().For(api.ScheduleOwner(in.Schedule)), in.Job)
	if err != nil {
		return nil, giveUpIfPermanent(err)
	}
	input, err := s.prepare(ctx, in, job)
	if !isPermanent(err) {
		return &api.PreparedFiring{BatchInput: input}, err
	}
	refused := &api.PreparedFiring{Refusal: clip.Text(err.Error(), longestRefusal)}
	refused.Rows = job.Rows
	refused.Run.Skill.Name = job.Run.Skill.Name
	refused.Run.Job = job.Run.Job
	return refused, errors.Join(s.Client.Blobs().Delete(ctx, in.ID), s.Client.Blobs().Delete(ctx, jobs.FilesOf(in.ID)))
}

// firing is one that is being prepared.
type firing struct {
	Schedules
	api.Occasion
	job jobs.Scheduled
	// at is the time in whole seconds, as the id has it.
	at     time.Time
	memory *jobs.Memory
	// earlier are the schedule's recent runs or batches, oldest first.
	earlier []schedules.Fired
}

func (s Schedules) prepare(ctx context.Context, in api.Occasion, job jobs.Scheduled) (_ api.BatchInput, err error) {
	// The schedule may be months old.
	job.BatchSettings = job.WithEngine(version.Current)
	job.Run = job.Run.WithLatestTable()
	f := &firing{Schedules: s, Occasion: in, job: job, at: in.Time.Truncate(time.Second)}
	zone, err := time.LoadLocation(in.TimeZone)
	if err != nil {
		return api.BatchInput{}, err
	}
	f.job.Run.Params[api.ScheduledTimeParam] = jsonterm.Quote(in.Time.In(zone).Format(time.RFC3339))
	recent, err := s.remote(in.Schedule).Recent(ctx)
	if err != nil {
		return api.BatchInput{}, err
	}
	f.earlier = slices.DeleteFunc(recent, func(fired schedules.Fired) bool { return fired.ID == in.ID })
	f.memory, err = s.catchUp(ctx, in, f.earlier)
	if err != nil {
		return api.BatchInput{}, err
	}
	if job.Table == "" {
		return f.prepareRun(ctx)
	}
	return f.prepareBatch(ctx)
}

// reportsChanges is false for a backfill, which has no previous answer.
func (f *firing) reportsChanges() bool {
	return f.job.Reuse && f.job.Run.Job.Notify != "" && !f.memory.IsBackfill(f.at)
}

func (f *firing) captureFiles(ctx context.Context, owner string) (api.Workspace, error) {
	return recaptureWorkspace(ctx, f.Client, f.job.Run.Workspace, jobs.FilesOf(api.ScheduleOwner(f.Schedule)), owner)
}

func (f *firing) prepareRun(ctx context.Context) (input api.BatchInput, err error) {
	input = f.job.BatchInput
	earlier := f.memory.RecallRun(f.at)
	input.Run.Remembered = earlier.Facts
	if earlier.Answer != nil {
		input.Run.Params[api.PreviousAnswerParam] = jsonterm.Quote(*earlier.Answer)
	}
	if f.reportsChanges() {
		input.Run.Job.Changes = &api.Changes{IsFirst: earlier.Answer == nil}
	}
	input.Run.Workspace, err = f.captureFiles(ctx, f.ID)
	if err != nil {
		return input, err
	}
	input.Run, err = forkOfBest(ctx, f, input.Run, func(origin string) (api.Input, error) {
		return f.Client.Run(origin).ForkInput(ctx, f.ID, input.Run, refresh)
	})
	return input, err
}

func (f *firing) prepareBatch(ctx context.Context) (input api.BatchInput, err error) {
	settings, rows, err := f.currentRows(ctx)
	if err != nil {
		return input, err
	}
	side := jobs.SideOf(settings, rows)
	recalled := f.memory.RecallRows(f.at, side)
	f.recallLastStep(&settings.Then)
	if bytes := jobs.MaxFactBytes(len(rows.Rows)); bytes < fact.MaxBytes {
		settings.Run.MaxFactBytes = bytes
	}
	if f.reportsChanges() {
		settings.Run.Job.Changes = sheetChanges(side, recalled)
	}
	settings.Run.Workspace, err = f.captureFiles(ctx, jobs.FilesOf(f.ID))
	if err != nil {
		return input, err
	}
	input = api.BatchInput{BatchSettings: settings, Rows: len(rows.Rows)}
	input.Table, err = jobs.PutTable(ctx, f.Client.Blobs().For(f.ID), rows, &recalled)
	if err != nil {
		return input, err
	}
	return forkOfBest(ctx, f, input, func(origin string) (api.BatchInput, error) {
		return f.Client.Batch(origin).ForkInput(ctx, f.ID, input, refresh)
	})
}

// currentRows returns those of the schedule's file if that is on this machine, and else the stored ones.
func (f *firing) currentRows(ctx context.Context) (settings api.BatchSettings, rows sheet.Table, err error) {
	settings = f.job.BatchSettings
	rows, err = jobs.GetTable(ctx, f.Client.Blobs().For(api.ScheduleOwner(f.Schedule)), f.job.Table)
	if err != nil {
		return settings, rows, err
	}
	file, err := jobs.SheetRecords(f.Client.Options().Home).Find(f.Schedule, f.job.Sheet)
	if file == nil && err == nil {
		return settings, rows, nil
	}
	if err == nil {
		rows, settings.Binding, err = file.Reread(ctx, settings, rows)
	}
	if ctx.Err() != nil {
		return settings, rows, ctx.Err()
	}
	if err != nil {
		return settings, rows, refuse.Errorf("%s", rowflags.ExplainReread(f.Schedule, err))
	}
	known := rowflags.Notes(f.job.Sheet.Notes)
	for _, note := range rowflags.Notes(rows.Notes) {
		if !slices.Contains(known, note) {
			settings.Run.Job.SheetNotes = append(settings.Run.Job.SheetNotes, clip.Text(note, longestRefusal))
		}
	}
	return settings, rows, nil
}
