package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/dispatch"
)

func (a *app) downCommand() *cobra.Command {
	var now bool
	command := &cobra.Command{
		Use:   "down",
		Short: "Stop the local stack, once the calls in flight have finished",
		Long: `Stop the local stack, once the calls in flight have finished. No new call starts.
Open runs and schedules then wait for 'dcctl up', or for another command that asks for work. Commands that only read leave them waiting.`,
		Example: "  dcctl down\n  dcctl down --now",
		Args:    takes(0, 0),
		RunE: withFolder(func(ctx context.Context, folder stack.Folder) error {
			return a.down(ctx, folder, now)
		}),
	}
	command.Flags().BoolVar(&now, "now", false, "cut the calls in flight off; they are made, and paid for, again")
	return command
}

func (a *app) down(ctx context.Context, folder stack.Folder, now bool) error {
	info, running := folder.Running()
	if !running {
		a.screen.Line(terminal.Plain, "The local stack is not running.")
		// It may have crashed with runs open.
		return folder.Pause()
	}
	if err := info.CheckStoppable(); err != nil {
		return err
	}
	unpaused := folder.Pause()
	if err := a.stopStack(ctx, folder, info, now); err != nil {
		return errors.Join(err, unpaused)
	}
	a.screen.Line(terminal.Plain, "The local stack has stopped.")
	return unpaused
}

// stopStack says what the stack waits for, at first and then now and again.
func (a *app) stopStack(ctx context.Context, folder stack.Folder, info stack.Info, now bool) error {
	const quietFor = 5 * time.Second
	var (
		told   string
		toldAt time.Time
	)
	began := time.Now()
	err := folder.Stop(ctx, info, stack.StopOptions{Now: now, OnWait: func(calls dispatch.Calls) {
		text := describeCalls(calls)
		if text == "" && told == "" && time.Since(began) > quietFor {
			// That is a wipe, or a call that Temporal has lost sight of in a stall.
			text = "the stack's last work"
		}
		if text == "" || text == told || time.Since(toldAt) < quietFor {
			return
		}
		a.screen.Line(terminal.Plain, "Waiting for "+text+" to finish.")
		if told == "" {
			a.screen.Line(terminal.Dim, "'dcctl down --now' does not wait; calls that it cuts off are made again.")
		}
		told = text
		toldAt = time.Now()
	}})
	if ctx.Err() != nil {
		return exitError{exitInterrupted, errors.New("interrupted; the local stack stops once its calls have finished, or with 'dcctl down --now'")}
	}
	return err
}

func describeCalls(calls dispatch.Calls) string {
	var kinds []string
	add := func(count int, noun string) {
		if count > 0 {
			kinds = append(kinds, plural(count, noun))
		}
	}
	add(calls.Webhooks, "webhook")
	add(calls.Model, "model call")
	add(calls.Tool, "tool call")
	text := strings.Join(kinds, " and ")
	const mostNamed = 3
	if len(calls.Runs) > mostNamed {
		return fmt.Sprintf("%s of %s and %s", text, strings.Join(calls.Runs[:mostNamed], ", "), plural(len(calls.Runs)-mostNamed, "more run"))
	}
	if len(calls.Runs) > 0 {
		return text + " of " + strings.Join(calls.Runs, ", ")
	}
	return text
}

// notePause explains why the open runs that a command has shown do not get on.
func (a *app) notePause(folder stack.Folder) {
	if folder.IsPaused() {
		a.screen.Line(terminal.Dim, "The local stack is paused: since 'dcctl down', open runs and schedules wait for 'dcctl up'.")
	}
}

// openable is a run or a batch.
type openable interface {
	IsOpen(ctx context.Context) (bool, error)
}

// resumeFor ends the local stack's pause for a command that waits for a run or batch. If that has ended, the command only reads.
func (a *app) resumeFor(ctx context.Context, job openable) error {
	s, err := loadSettings()
	if err != nil || !s.UsesLocalStack() || !stack.FolderIn(s.Home).IsPaused() {
		return err
	}
	if open, err := job.IsOpen(ctx); err != nil || !open {
		return err
	}
	turn, err := a.takeTurn(ctx, s, needs{})
	if err != nil {
		return err
	}
	defer turn.End()
	if _, err := a.startInTurn(ctx, turn, s); err != nil {
		return err
	}
	return turn.Resume()
}
