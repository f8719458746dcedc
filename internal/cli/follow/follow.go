// Package follow shows a run to a person as it goes, and puts its requests to them.
package follow

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/streams"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

const redrawInterval = 100 * time.Millisecond

// Options say how a run is shown.
type Options struct {
	JSON, Verbose bool
	// SkipOutcome says that the caller presents how the run ended.
	SkipOutcome bool
}

// Add adds their flags.
func (o *Options) Add(command *cobra.Command) {
	command.Flags().BoolVar(&o.JSON, "json", false, "print each event as a line of JSON, in place of progress and answer")
	command.Flags().BoolVarP(&o.Verbose, "verbose", "v", false, "also show log/1 and each model call")
}

// AwaitEnd waits for a run to end. A person who waits here should learn whenever the run waits for them.
func AwaitEnd(ctx context.Context, f *factory.Factory, run *durableclause.Run) error {
	if err := f.ResumeFor(ctx, run); err != nil {
		return err
	}
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error, 1)
	go func() {
		defer stop()
		_, err := run.Wait(waiting)
		ended <- err
	}()
	monitor := NewMonitor(f, "watch", run.ID)
	shown := map[string]bool{}
	for {
		if monitor.StackIsUp() {
			monitor.noteAwaitedPrograms(waiting, run)
			state, err := run.State(waiting)
			if errors.Is(err, durableclause.ErrNotFound) {
				return err
			}
			for _, request := range state.Pending {
				if !shown[request.ID] {
					shown[request.ID] = true
					f.Screen.Line(terminal.Plain, DescribeRequest(request, terminal.SizeOf(f.Stderr))+"\n"+HowToSettle(run.ID, request))
				}
			}
		}
		select {
		case err := <-ended:
			return err
		case <-time.After(pollInterval):
		}
	}
}

// Run shows a run until it ends, and puts its requests to the person at the terminal, if there is one.
func Run(ctx context.Context, f *factory.Factory, run *durableclause.Run, options Options) error {
	if err := f.ResumeFor(ctx, run); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// The buffer spares a burst of events a switch of goroutines for each.
	events := make(chan event.Event, 256)
	var failure error
	go func() {
		defer close(events)
		for e, err := range run.Events(ctx) {
			if err != nil {
				failure = err
				return
			}
			select {
			case events <- e:
			case <-ctx.Done():
			}
		}
	}()
	view := &Progress{Screen: f.Screen, Verbose: options.Verbose}
	prompts := &prompter{
		Factory:     f,
		run:         run,
		interactive: !options.JSON && f.Screen.Live() && streams.IsTerminal(f.Stdin),
		unsettled:   map[string]api.RequestKind{},
	}
	if !options.JSON {
		prompts.view = view
	}
	defer prompts.stopAsking()
	monitor := NewMonitor(f, "watch", run.ID)
	redraw := time.Tick(redrawInterval)
	poll := time.Tick(pollInterval)
	for isOpen := true; isOpen; {
		var e event.Event
		select {
		case e, isOpen = <-events:
			if !isOpen {
				break
			}
			if options.JSON {
				if err := f.PrintJSON(e, ""); err != nil {
					return err
				}
			}
			prompts.handleEvent(ctx, e)
		case burst, ok := <-prompts.keys():
			prompts.handleKeys(ctx, burst, ok)
		case <-poll:
			if monitor.StackIsUp() {
				monitor.noteAwaitedPrograms(ctx, run)
			}
		case <-redraw:
			prompts.keepPrompt()
			if !options.JSON {
				f.Screen.SetStatus(view.status(time.Now()))
			}
		}
	}
	prompts.stopAsking()
	prompts.showHeld()
	f.Screen.SetStatus("")
	f.Screen.EndLine()
	if failure != nil {
		return Stopped(ctx, run, failure)
	}
	if options.SkipOutcome {
		return nil
	}
	return Finish(ctx, f, run, !options.JSON)
}

// Finish waits for the run's end, and turns it into output and an exit code.
func Finish(ctx context.Context, f *factory.Factory, run *durableclause.Run, printAnswer bool) error {
	state, err := run.Wait(ctx)
	if err != nil {
		return Stopped(ctx, run, err)
	}
	if state.Status == event.Completed {
		noteProblems(f, run.ID, state.Problems)
	}
	if state.Usage.Reused.Calls > 0 {
		f.Screen.Line(terminal.Plain, format.PaidAndReused(state.Usage))
	}
	err = errors.Join(returnFiles(ctx, f, run, state), writeAnswer(ctx, f, run, state))
	switch {
	case state.Status == event.Cancelled:
		return exit.With(exit.Cancelled, errors.Join(errors.New(state.Error), err))
	case state.Status == event.Failed:
		return exit.With(exit.Failed, errors.Join(errors.New(state.Error), err))
	case !printAnswer:
		return err
	}
	if printErr := f.PrintAnswer(state.Answer); printErr != nil {
		return printErr
	}
	return err
}

// Stopped says how to come back to a run that this command can follow no longer.
func Stopped(ctx context.Context, run *durableclause.Run, err error) error {
	return exit.StoppedFollowing(ctx, "run", nil, run.ID, err)
}

// CancelWait is how long a command waits to see a cancelled run or batch stop.
const CancelWait = 15 * time.Second
