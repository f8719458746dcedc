package factory

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/dispatch"
)

// Stop says what the stack waits for, at first and then now and again.
func (l *LocalStack) Stop(ctx context.Context, folder stack.Folder, info stack.Info, now bool) error {
	const quietFor = 5 * time.Second
	var (
		told   string
		toldAt time.Time
	)
	began := time.Now()
	err := folder.Stop(ctx, info, stack.StopOptions{Now: now, OnWait: func(calls dispatch.Calls) {
		text := DescribeCalls(calls)
		if text == "" && told == "" && time.Since(began) > quietFor {
			// That is a wipe, or a call that Temporal has lost sight of in a stall.
			text = "the stack's last work"
		}
		if text == "" || text == told || time.Since(toldAt) < quietFor {
			return
		}
		l.streams.Screen.Line(terminal.Plain, "Waiting for "+text+" to finish.")
		if told == "" {
			l.streams.Screen.Line(terminal.Dim, "'dcctl down --now' does not wait; calls that it cuts off are made again.")
		}
		told = text
		toldAt = time.Now()
	}})
	if ctx.Err() != nil {
		return exit.With(exit.Interrupted, errors.New("interrupted; the local stack stops once its calls have finished, or with 'dcctl down --now'"))
	}
	return err
}

// DescribeCalls counts the calls in flight, and names their runs.
func DescribeCalls(calls dispatch.Calls) string {
	var kinds []string
	add := func(count int, noun string) {
		if count > 0 {
			kinds = append(kinds, format.Plural(count, noun))
		}
	}
	add(calls.Webhooks, "webhook")
	add(calls.Model, "model call")
	add(calls.Tool, "tool call")
	text := strings.Join(kinds, " and ")
	const mostNamed = 3
	if len(calls.Runs) > mostNamed {
		return fmt.Sprintf("%s of %s and %s", text, strings.Join(calls.Runs[:mostNamed], ", "), format.Plural(len(calls.Runs)-mostNamed, "more run"))
	}
	if len(calls.Runs) > 0 {
		return text + " of " + strings.Join(calls.Runs, ", ")
	}
	return text
}

// NotePause explains why the open runs that a command has shown do not get on.
func (l *LocalStack) NotePause(folder stack.Folder) {
	if folder.IsPaused() {
		l.streams.Screen.Line(terminal.Dim, "The local stack is paused: since 'dcctl down', open runs and schedules wait for 'dcctl up'.")
	}
}

// openable is a run or a batch.
type openable interface {
	IsOpen(ctx context.Context) (bool, error)
}

// ResumeFor ends the local stack's pause for a command that waits for a run or batch. If that has ended, the command only reads.
func (f *Factory) ResumeFor(ctx context.Context, job openable) error {
	s, err := f.Settings()
	if err != nil || !s.UsesLocalStack() || !stack.FolderIn(s.Home).IsPaused() {
		return err
	}
	if open, err := job.IsOpen(ctx); err != nil || !open {
		return err
	}
	turn, err := f.Stack.TakeTurn(ctx, s, Requirements{})
	if err != nil {
		return err
	}
	defer turn.End()
	if _, err := f.Stack.startInTurn(ctx, turn, s); err != nil {
		return err
	}
	return turn.Resume()
}

// wipeWait is how long a deletion waits to see the local stack's files wiped.
const wipeWait = 20 * time.Second

// DeleteAndWipe deletes the run, batch or schedule of this id, and waits until the local stack's files hold no more of it.
func (f *Factory) DeleteAndWipe(ctx context.Context, id string, remove func(context.Context) error) error {
	s, err := f.Settings()
	if err != nil {
		return err
	}
	if err := remove(ctx); err != nil || !s.UsesLocalStack() {
		return err
	}
	folder := stack.FolderIn(s.Home)
	if info, running := folder.Running(); running && !info.Wipes {
		if err := folder.NoteDeletion(stack.Deletion{ID: id, Time: time.Now()}); err != nil {
			return err
		}
		info, err = f.Stack.Refresh(ctx, s, Requirements{})
		if err != nil || !info.Wipes {
			f.Note("the local stack is an earlier build, and wipes its files of what was deleted once it is restarted.")
			return nil //nolint:nilerr // The deletion is done.
		}
	}
	for began := time.Now(); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if _, pending := folder.LastDeletion(); !pending {
			return nil
		}
		if time.Since(began) > wipeWait {
			f.Screen.Line(terminal.Plain, "The local stack goes on wiping its files of what was deleted; 'dcctl status' shows that until it is done.")
			return nil
		}
	}
	return ctx.Err()
}
