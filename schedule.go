package durableclause

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	schedulepb "go.temporal.io/api/schedule/v1"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/schedules"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// ErrNoSchedule is an ErrRefused for a name that no schedule has.
var ErrNoSchedule = schedules.ErrNoSchedule

// ErrScheduleChanged is an ErrRefused for an update that would undo what someone else has changed since the settings were read.
var ErrScheduleChanged = schedules.ErrChanged

// Schedule is a handle on a schedule.
type Schedule struct {
	Name   string
	client *Client
}

// Schedule returns a handle on the schedule of this name, without asking whether there is one.
func (c *Client) Schedule(name string) *Schedule { return &Schedule{Name: name, client: c} }

// Schedules returns the names of the schedules, in order. Temporal's index of them may lag by a moment.
func (c *Client) Schedules(ctx context.Context) (names []string, err error) {
	return c.service.Schedules(ctx)
}

func (s *Schedule) remote() schedules.Schedule {
	return schedules.Named(s.client.service, s.client.options.Temporal, s.Name)
}

func (s *Schedule) owner() string { return api.ScheduleOwner(s.Name) }

// Timing says when a schedule fires. The zero values of its policies are Temporal's defaults.
type Timing struct {
	// Cron has five fields, or is a word such as @daily. Either it or Every is set, unless Custom is.
	Cron  string
	Every time.Duration
	// Custom says that the times were edited in Temporal to what neither can express. An update that sets neither keeps them.
	Custom bool
	// TimeZone is a name such as Europe/Oslo.
	TimeZone       string
	Jitter         time.Duration
	Overlap        enums.ScheduleOverlapPolicy
	CatchupWindow  time.Duration
	PauseOnFailure bool
}

// ScheduleSettings say what a schedule starts, and when.
type ScheduleSettings struct {
	Timing
	// Without Rows, each firing is one run of Job.Run, and of the rest of Job only the Output counts.
	Job  BatchSettings
	Rows *Rows
	// RowsFile is the file that Rows were read from. A worker on this machine reads it anew at each firing, and any other uses Rows.
	// Settings leaves it nil on another machine. An update that gives other Rows, and no new RowsFile, ends that reading.
	RowsFile *RowsFile
	// Reuse makes each firing a fork of the last, which calls every tool again, and the model only where its request has changed.
	// The notice of its end then says what has changed.
	Reuse bool
	// From is the id of a batch, or of a run if there are no Rows. With Reuse, it counts as the firing before the first.
	From string

	// notes are those on the rows, as Check has found them.
	notes []string
	// base lets Update tell the caller's changes from those of others.
	base scheduleVersion
}

// scheduleVersion is what settings were when they were read.
type scheduleVersion struct {
	schedules.Version
	schedule string
	// content is the hash of what was read from the stored job. Storing that again need not give the same bytes.
	content string
	rows    storedRows
	// readsNoColumn says that the stored job has rows, and its skill reads none of their columns.
	readsNoColumn bool
}

// Check returns the error, which is ErrRefused, that Create and Update would give before they ask the server.
// It completes the settings as they would, and returns the notes of Bind.
func (s *ScheduleSettings) Check(name string) (notes []string, err error) {
	if err := schedules.CheckName(name); err != nil {
		return nil, err
	}
	if err := schedules.Timing(s.Timing).Check(); err != nil {
		return nil, refuse.Wrap(err)
	}
	// Each firing starts afresh, whatever version the schedule was stored with.
	s.Job = s.Job.WithEngine(version.Current)
	s.Job.Run.Job.Schedule = name
	s.Job.Run.Params = jobs.WithScheduleParams(s.Job.Run.Params)
	if s.Rows != nil {
		notes, err = rebind(&s.Job, *s.Rows, s.base.readsNoColumn && s.base.schedule == name)
		s.notes = slices.Concat(s.Rows.Notes, notes)
		return notes, err
	}
	if err := Validate("", s.Job.Run); err != nil {
		return nil, err
	}
	if err := jobs.CheckParams(s.Job.Run); err != nil {
		return nil, refuse.Wrap(err)
	}
	return nil, nil
}

func (s *ScheduleSettings) jobContent() (hash string, err error) {
	data, err := json.Marshal(ScheduleSettings{Job: s.Job.WithoutEngine(), Rows: s.Rows, RowsFile: s.RowsFile, Reuse: s.Reuse, From: s.From})
	return blob.Hash(data), err
}

// ScheduleParams returns the parameters that a schedule gives to each of its runs, with empty values.
func ScheduleParams() map[string]json.RawMessage { return jobs.WithScheduleParams(nil) }

// CaptureWorkspace is Client.CaptureWorkspace for the schedule. A worker on this machine reads the folder anew at each firing.
func (s *Schedule) CaptureWorkspace(ctx context.Context, dir string) (_ api.Workspace, notes []string, err error) {
	return s.client.CaptureWorkspace(ctx, jobs.FilesOf(s.owner()), dir)
}

// storeJob returns the hash of the job.
func (s *Schedule) storeJob(ctx context.Context, settings ScheduleSettings) (hash string, err error) {
	if err := s.client.service.CheckDeferral(ctx, settings.Job.Run); err != nil {
		return "", err
	}
	blobs := s.client.service.Vault.For(s.owner())
	job := jobs.Scheduled{BatchInput: api.BatchInput{BatchSettings: settings.Job}, Reuse: settings.Reuse, From: settings.From}
	job.Sheet, err = s.recordRowsFile(settings)
	if err != nil {
		return "", err
	}
	if settings.Rows != nil {
		job.Rows = len(settings.Rows.Rows)
		job.Table, err = jobs.PutTable(ctx, blobs, *settings.Rows, nil)
		if err != nil {
			return "", err
		}
	}
	return jobs.Put(ctx, blobs, job)
}

// Create makes the schedule.
func (s *Schedule) Create(ctx context.Context, settings ScheduleSettings, paused bool) error {
	// A new schedule has no times to keep.
	settings.Custom = false
	if _, err := settings.Check(s.Name); err != nil {
		return err
	}
	if err := s.checkFrom(ctx, settings); err != nil {
		return err
	}
	if err := s.expectOutput(&settings); err != nil {
		return err
	}
	storeJob := func() (string, error) { return s.storeJob(ctx, settings) }
	return s.remote().Create(ctx, schedules.Timing(settings.Timing), settings.Job.Run.Summary(), paused, storeJob)
}

// checkFrom refuses what a firing would pass over in silence, and then pay for in full.
func (s *Schedule) checkFrom(ctx context.Context, settings ScheduleSettings) error {
	if settings.From == "" {
		return nil
	}
	if !settings.Reuse {
		return refuse.Errorf("a schedule that reuses nothing cannot start from %s", settings.From)
	}
	origin, err := s.client.Run(settings.From).Summary(ctx)
	if err != nil {
		return err
	}
	wanted := RunKind
	if settings.Rows != nil {
		wanted = BatchKind
	}
	if origin.Kind != wanted {
		return refuse.Errorf("%s is a %s, and each firing of this schedule is a %s", settings.From, origin.Kind, wanted)
	}
	return nil
}

func (s *Schedule) read(ctx context.Context) (stored *schedules.Stored, job jobs.Scheduled, err error) {
	stored, err = s.remote().Read(ctx)
	if err != nil {
		return nil, job, err
	}
	job, err = jobs.Get[jobs.Scheduled](ctx, s.client.service.Vault.For(s.owner()), stored.Job())
	return stored, job, err
}

// Settings returns the schedule's settings as they are now. Change them, and give them to Update.
func (s *Schedule) Settings(ctx context.Context) (ScheduleSettings, error) {
	stored, job, err := s.read(ctx)
	if err != nil {
		return ScheduleSettings{}, err
	}
	base := scheduleVersion{Version: stored.Version(), schedule: s.Name}
	settings := ScheduleSettings{Timing: Timing(base.Timing), Job: job.BatchSettings, Reuse: job.Reuse, From: job.From, base: base}
	if job.Table != "" {
		rows, err := jobs.GetTable(ctx, s.client.service.Vault.For(s.owner()), job.Table)
		if err != nil {
			return settings, err
		}
		settings.Rows = &rows
		settings.RowsFile, err = s.sheetRecords().Find(s.Name, job.Sheet)
		if err != nil {
			return settings, err
		}
		settings.base.rows = storedRows{ticket: job.Sheet, file: settings.RowsFile, hash: hashOfRows(&rows)}
		settings.base.readsNoColumn = readsNoColumn(settings.Job, rows)
	}
	settings.base.content, err = settings.jobContent()
	return settings, err
}

// Update changes the schedule, from its next firing on. Of settings that Settings returned, it stores what differs from then,
// and keeps what others have changed since; if both have changed the job, or one field of the timing, it returns ErrScheduleChanged.
// So call Settings anew for each update. What ScheduleSettings has no field for stays, such as dates that were excluded in the Temporal UI.
func (s *Schedule) Update(ctx context.Context, settings ScheduleSettings) error {
	if _, err := settings.Check(s.Name); err != nil {
		return err
	}
	stored, err := s.remote().ReadForUpdate(ctx)
	if err != nil {
		return err
	}
	if err := s.expectOutput(&settings); err != nil {
		return err
	}
	base := settings.base
	if base.schedule != s.Name {
		base = scheduleVersion{Version: stored.Version()}
	}
	content, err := settings.jobContent()
	if err != nil {
		return err
	}
	wanted := schedules.Version{Timing: schedules.Timing(settings.Timing), Job: base.Job}
	if content != base.content {
		wanted.Job, err = s.storeJob(ctx, settings)
		if err != nil {
			return err
		}
	}
	return s.remote().Update(ctx, base.Version, wanted, settings.Job.Run.Summary())
}

// Pause keeps the schedule from firing.
func (s *Schedule) Pause(ctx context.Context, note string) error {
	return s.remote().Patch(ctx, &schedulepb.SchedulePatch{Pause: cmp.Or(note, "paused")})
}

// Resume ends a pause. The times within it are not made up for.
func (s *Schedule) Resume(ctx context.Context, note string) error {
	return s.remote().Patch(ctx, &schedulepb.SchedulePatch{Unpause: cmp.Or(note, "resumed")})
}

// Trigger fires the schedule now, and returns the id of what it starts, or "" if that has not started within
// a few seconds. An unspecified overlap policy is the schedule's own. A firing that it skips, or that cannot start, is ErrRefused.
func (s *Schedule) Trigger(ctx context.Context, overlap enums.ScheduleOverlapPolicy) (id string, err error) {
	return s.remote().Trigger(ctx, overlap)
}

// Backfill fires the schedule for each of its past times from start to end that has had no run. It returns how many times there are.
func (s *Schedule) Backfill(ctx context.Context, start, end time.Time, overlap enums.ScheduleOverlapPolicy) (count int, err error) {
	return s.remote().Backfill(ctx, start, end, overlap)
}

// Delete removes the schedule, its history, and the answers and facts that it keeps. Its runs stay, and an open one goes on.
func (s *Schedule) Delete(ctx context.Context) error {
	settings, err := s.Settings(ctx)
	if err == nil {
		err = s.client.forgetFolder(settings.Job.Run.Workspace)
	}
	// A schedule whose blobs or key are lost can still be deleted.
	if errors.Is(err, ErrRefused) || errors.Is(err, ErrUnreachable) {
		return err
	}
	if err := s.remote().Delete(ctx); err != nil {
		return err
	}
	return errors.Join(s.sheetRecords().Forget(s.recordsFolder()), s.client.outputs().Forget(s.owner()))
}

// ScheduleState is where a schedule stands.
type ScheduleState struct {
	Timing
	Skill string
	// LastStep names the skill that follows the rows, if any.
	LastStep string
	// HasOutput says that each firing writes a file. Output is its path, if it is on this machine.
	HasOutput bool
	Output    string
	// Rows counts the stored ones, and is zero for a schedule of single runs.
	Rows int
	// RowsFile is the path of the file that they came from, if any, and IsRowsFileLocal says that it is on this machine.
	RowsFile        string
	IsRowsFileLocal bool
	Reuse           bool
	// Deferred is the time that each firing has, if its model calls are deferred.
	Deferred time.Duration
	Paused   bool
	Note     string
	// Next are the next times, in the schedule's time zone.
	Next []time.Time
	// Recent are the latest runs or batches, newest first.
	Recent []Outcome
	// Skipped counts the times left out for an open run or for a later time, and Missed those beyond the catch-up window.
	Skipped, Missed int
}

// Outcome is what came of one firing.
type Outcome struct {
	Summary
	Error string `json:"error,omitempty"`
}

// State returns where the schedule stands now. It needs no worker.
func (s *Schedule) State(ctx context.Context) (ScheduleState, error) {
	stored, job, err := s.read(ctx)
	if err != nil {
		return ScheduleState{}, err
	}
	info := stored.GetInfo()
	state := ScheduleState{
		Timing:    Timing(stored.Version().Timing),
		Skill:     job.Run.Skill.Name,
		LastStep:  job.Then.Skill.Name,
		HasOutput: job.Output.Ticket != "",
		Rows:      job.Rows,
		Reuse:     job.Reuse,
		Deferred:  api.Seconds(job.Run.DeferredSeconds),
		Paused:    stored.Schedule.GetState().GetPaused(),
		Note:      stored.Schedule.GetState().GetNotes(),
		Next:      stored.Next(time.Now()),
		Skipped:   int(info.GetOverlapSkipped()),
		Missed:    int(info.GetMissedCatchupWindow()),
	}
	state.Output, _ = s.client.outputs().PathOf(job.Output) // A firing reports a damaged record.
	if job.Sheet != nil {
		file, _ := s.sheetRecords().Find(s.Name, job.Sheet) // A firing reports a damaged record.
		state.RowsFile = job.Sheet.Path
		state.IsRowsFileLocal = file != nil
	}
	for _, action := range slices.Backward(info.GetRecentActions()) {
		firing := action.GetStartWorkflowResult().GetWorkflowId()
		if firing == "" {
			continue
		}
		outcome, err := s.outcomeOf(ctx, firing)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return state, err
		}
		wasLeftOut := outcome.ID == firing && outcome.Status == event.Completed
		if !wasLeftOut && !slices.ContainsFunc(state.Recent, func(seen Outcome) bool { return seen.ID == outcome.ID }) {
			state.Recent = append(state.Recent, outcome)
		}
	}
	return state, nil
}

// outcomeOf describes what a firing started, or else the firing, which has then failed to start it or is about to.
func (s *Schedule) outcomeOf(ctx context.Context, firing string) (Outcome, error) {
	summary, err := s.client.Run(api.FiredID(s.Name, firing)).Summary(ctx)
	if errors.Is(err, ErrNotFound) {
		summary, err = s.client.Run(firing).Summary(ctx)
	}
	outcome := Outcome{Summary: summary}
	if outcome.Status == event.Failed {
		if _, failure, _ := remote.AwaitEnd[State](ctx, s.client.service.Workflow("", outcome.ID)); failure != nil {
			outcome.Error = remote.MessageOf(failure)
		}
	}
	return outcome, err
}

// MendSchedules makes the schedules of the client's task queue fire on the days when the clocks go forward. Workers call it,
// for those whose times were edited in Temporal or stored by an earlier version, and for zones whose rules have changed.
func (c *Client) MendSchedules(ctx context.Context) error {
	names, failures := c.Schedules(ctx)
	for _, name := range names {
		err := c.Schedule(name).remote().MendIfOwn(ctx)
		// One under a key that this client lacks is for other workers.
		if err != nil && !errors.Is(err, ErrNoSchedule) && !errors.Is(err, ErrMissingKey) {
			failures = errors.Join(failures, fmt.Errorf("schedule %s: %w", name, err))
		}
	}
	return failures
}
