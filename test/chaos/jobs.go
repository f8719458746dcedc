package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/sleep"
	"github.com/durableclause/durableclause/test/chaos/verdict"
)

// jobTimeout is how long a job may take before its runs count as lost.
const jobTimeout = 10 * time.Minute

// runJob submits a job and follows its runs. What goes wrong with those is evidence; an error is the suite's own.
func (s *suite) runJob(ctx context.Context, j job) error {
	ctx, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	sk, err := readSkill(j.skill)
	if err != nil {
		return err
	}
	options := durableclause.RunOptions{Params: map[string]any{"recorder": s.recorder.commands.URL}, Allow: []string{"bash:sh"}, Deny: []string{"bash:env"}}
	if j.rows == 0 {
		options.Params["run"] = j.id
	}
	input, err := s.client.NewInput(sk.Skill, options)
	if err != nil {
		return err
	}
	input.StepsPerHistory = sk.count("steps per history")
	if j.rows > 0 {
		return s.runBatch(ctx, j, sk, input)
	}
	if err := s.submit(ctx, j.id, sk.note("given"), input); err != nil {
		return fmt.Errorf("submitting %s: %w", j.id, err)
	}
	s.recordRun(ctx, s.followRun(ctx, j.id, sk))
	return nil
}

// recordRun reads a run's records, and adds it to the evidence. A violation is logged at once, since a long suite may not be worth finishing.
func (s *suite) recordRun(ctx context.Context, run verdict.Run) {
	if run.Lost == "" {
		if err := retry(ctx, func() error { return s.readRecords(ctx, &run) }); err != nil {
			run.Lost = "reading its records: " + err.Error()
		}
	}
	s.note(func(e *verdict.Evidence) {
		e.Runs = append(e.Runs, run)
		for _, violations := range verdict.JudgeRun(run) {
			if !errors.Is(ctx.Err(), context.Canceled) {
				fmt.Fprintln(s.progress, time.Now().Format(time.TimeOnly), "VIOLATION:", violations[0])
			}
		}
	})
}

// submit starts a run, with a workspace if it is given a file.
func (s *suite) submit(ctx context.Context, id, given string, input durableclause.Input) error {
	dir := filepath.Join(s.dir, "workspaces", id)
	if given != "" {
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, given), []byte("given\n"), 0o600)); err != nil {
			return err
		}
		if err := retry(ctx, func() (err error) {
			input.Workspace, _, err = s.client.CaptureWorkspace(ctx, id, dir)
			return err
		}); err != nil {
			return err
		}
	}
	return retry(ctx, func() error {
		_, err := s.client.Submit(ctx, id, input)
		return err
	})
}

// retry repeats what a person would: a command that has failed, and is safe to repeat. Once a run is accepted, it is never submitted again.
func retry(ctx context.Context, try func() error) error {
	for {
		if err := try(); err == nil || ctx.Err() != nil || errors.Is(err, durableclause.ErrRefused) {
			return err
		}
		sleep.For(ctx, 500*time.Millisecond)
	}
}

// runBatch also requires the batch's own table of results to agree with its rows' runs.
func (s *suite) runBatch(ctx context.Context, j job, sk skill, input durableclause.Input) error {
	ids, cells := make([]string, j.rows), make([][]any, j.rows)
	for i := range ids {
		ids[i] = api.RowRunID(j.id, i+1, 1)
		cells[i] = []any{ids[i]}
	}
	rows, err := durableclause.NewRows([]string{"run"}, cells...)
	if err != nil {
		return err
	}
	if err := retry(ctx, func() error {
		_, err := s.client.SubmitBatch(ctx, j.id, durableclause.BatchSettings{Run: input, Concurrency: 3}, rows)
		return err
	}); err != nil {
		return fmt.Errorf("submitting %s: %w", j.id, err)
	}
	runs := make([]verdict.Run, j.rows)
	var attending sync.WaitGroup
	for i, id := range ids {
		attending.Go(func() { runs[i] = s.followRun(ctx, id, sk) })
	}
	attending.Wait()

	var results []durableclause.RowResult
	err = retry(ctx, func() (err error) {
		_, err = s.client.Batch(j.id).Wait(ctx)
		if err == nil {
			_, results, err = s.client.Batch(j.id).Results(ctx)
		}
		return err
	})
	for i := range runs {
		switch run := &runs[i]; {
		case run.Lost != "" || run.Error != "":
		case err != nil:
			run.Error = "its batch has no results: " + err.Error()
		case results[i].Status != event.Completed || results[i].Run != run.ID || results[i].Answer == nil || *results[i].Answer != run.Answer:
			run.Error = fmt.Sprintf("its batch has the result %+v", results[i])
		}
		s.recordRun(ctx, runs[i])
	}
	return nil
}
