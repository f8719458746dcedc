package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

const redrawEvery = 100 * time.Millisecond

type followOptions struct {
	json, verbose bool
	// leavesOutcome says that the caller presents how the run ended.
	leavesOutcome bool
}

func (o *followOptions) add(command *cobra.Command) {
	command.Flags().BoolVar(&o.json, "json", false, "print each event as a line of JSON, in place of progress and answer")
	command.Flags().BoolVarP(&o.verbose, "verbose", "v", false, "also show log/1 and each model call")
}

func (a *app) watchCommand() *cobra.Command {
	var options followOptions
	command := &cobra.Command{
		Use:   "watch ID",
		Short: "Show a run's events from the first, then follow it",
		Example: `  dcctl watch research-4fq2w7k3ab
  dcctl watch research-4fq2w7k3ab --json | jq 'select(.type == "usage")'`,
		Args:              takes(1, 1),
		ValidArgsFunction: completeRuns(allRuns),
		RunE: a.onRun(func(ctx context.Context, run *durableclause.Run, _ []string) error {
			return a.follow(ctx, run, options)
		}),
	}
	options.add(command)
	return command
}

func (a *app) resultCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "result ID",
		Short:             "Wait for a run to end, and print its answer",
		Example:           "  dcctl result research-4fq2w7k3ab > report.md",
		Args:              takes(1, 1),
		ValidArgsFunction: completeRuns(allRuns),
		RunE: a.onRun(func(ctx context.Context, run *durableclause.Run, _ []string) error {
			if err := a.awaitEnd(ctx, run); err != nil {
				return leftRunning(ctx, run, err)
			}
			return a.conclude(ctx, run, true)
		}),
	}
}

// awaitEnd waits for a run to end. A person who waits here should learn whenever the run waits for them.
func (a *app) awaitEnd(ctx context.Context, run *durableclause.Run) error {
	if err := a.resumeFor(ctx, run); err != nil {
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
	lookout := a.newLookout("watch", run.ID)
	told := map[string]bool{}
	for {
		if lookout.look() {
			lookout.lookForPrograms(waiting, run)
			state, err := run.State(waiting)
			if errors.Is(err, durableclause.ErrNotFound) {
				return err
			}
			for _, request := range state.Pending {
				if !told[request.ID] {
					told[request.ID] = true
					a.screen.Line(terminal.Plain, describeToFit(request, terminal.SizeOf(a.Stderr))+"\n"+howToSettle(run.ID, request))
				}
			}
		}
		select {
		case err := <-ended:
			return err
		case <-time.After(lookEvery):
		}
	}
}

// onRun makes a command of work on the run that its first argument names.
func (a *app) onRun(work func(ctx context.Context, run *durableclause.Run, rest []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if args[0] == "" {
			return usageError(errors.New("the run's id is empty"))
		}
		return a.withClient(command.Context(), func(client *durableclause.Client) error {
			return work(command.Context(), client.Run(args[0]), args[1:])
		})
	}
}

// follow shows a run until it ends, and puts its requests to the person at the terminal, if there is one.
func (a *app) follow(ctx context.Context, run *durableclause.Run, options followOptions) error {
	if err := a.resumeFor(ctx, run); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	events := make(chan event.Event)
	failure := make(chan error, 1)
	go func() {
		defer close(failure)
		for e, err := range run.Events(ctx) {
			if err != nil {
				failure <- err
				return
			}
			select {
			case events <- e:
			case <-ctx.Done():
			}
		}
	}()
	view := &progress{screen: a.screen, verbose: options.verbose}
	dialogue := &dialogue{app: a, run: run, interactive: !options.json && a.screen.Live() && isTerminal(a.Stdin), unsettled: map[string]api.RequestKind{}}
	if !options.json {
		dialogue.view = view
	}
	defer dialogue.stopAsking()
	lookout := a.newLookout("watch", run.ID)
	redraw, look := time.Tick(redrawEvery), time.Tick(lookEvery)
	for {
		select {
		case e := <-events:
			if options.json {
				if err := printJSON(a, e, ""); err != nil {
					return err
				}
			}
			dialogue.notice(ctx, e)
		case burst, ok := <-dialogue.keys():
			dialogue.hear(ctx, burst, ok)
		case <-look:
			if lookout.look() {
				lookout.lookForPrograms(ctx, run)
			}
		case <-redraw:
			dialogue.keepPrompt()
			if !options.json {
				a.screen.SetStatus(view.status(time.Now()))
			}
		case err := <-failure:
			dialogue.stopAsking()
			dialogue.showHeld()
			a.screen.SetStatus("")
			a.screen.EndLine()
			if err != nil {
				return leftRunning(ctx, run, err)
			} else if options.leavesOutcome {
				return nil
			}
			return a.conclude(ctx, run, !options.json)
		}
	}
}

// conclude waits for the run's end, and turns it into output and an exit code.
func (a *app) conclude(ctx context.Context, run *durableclause.Run, printAnswer bool) error {
	state, err := run.Wait(ctx)
	if err != nil {
		return leftRunning(ctx, run, err)
	}
	err = a.returnFiles(ctx, run, state)
	switch {
	case state.Status == event.Cancelled:
		return exitError{exitCancelled, errors.Join(errors.New(state.Error), err)}
	case state.Status == event.Failed:
		return exitError{exitFailed, errors.Join(errors.New(state.Error), err)}
	case !printAnswer:
		return err
	}
	if printErr := a.printAnswer(state.Answer); printErr != nil {
		return printErr
	}
	return err
}

func (a *app) printAnswer(answer *string) error {
	if answer == nil {
		a.screen.Line(terminal.Plain, "The skill succeeded without an answer.")
		return nil
	}
	_, err := fmt.Fprintln(a.out, *answer)
	return err
}

// leftRunning says how to come back to a run that this command can follow no longer.
func leftRunning(ctx context.Context, run *durableclause.Run, err error) error {
	return leftGoing(ctx, "run", nil, run.ID, err)
}

// leftGoing is for a run or a batch, whose commands are in a group.
func leftGoing(ctx context.Context, kind string, group []string, id string, err error) error {
	line := func(verb string) string { return dcctlLine(append(group, verb, id)...) }
	switch {
	case ctx.Err() != nil:
		return exitError{exitInterrupted, fmt.Errorf("detached; the %s goes on\n  follow it: %s\n  stop it:   %s", kind, line("watch"), line("cancel"))}
	case errors.Is(err, durableclause.ErrUnreachable):
		return fmt.Errorf("%w\nThe %s is safe. To go on: %s", err, kind, line("watch"))
	case errors.Is(err, durableclause.ErrMissingKey):
		return fmt.Errorf("%w\nThis has not stopped the %s. With the key: %s", err, kind, line("watch"))
	}
	return err
}

// dcctlLine returns a command that can be pasted into a shell.
func dcctlLine(words ...string) string {
	return hosttool.Command{Argv: append([]string{"dcctl"}, words...)}.String()
}

func printJSON[T jsonOutput](a *app, value T, indent string) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder.Encode(value)
}

// jsonOutput lists all that dcctl prints as JSON.
type jsonOutput interface {
	event.Event | launchedRun | shownRun | durableclause.Summary | inboxItem | stackStatus | []finding | checkedFile | durableclause.Catalogue |
		durableclause.BatchState | rowInputs | shownSchedule | shownTurn | writtenSkill | listedSkill | []keyReport
}
