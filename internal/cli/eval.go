package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/replay/recording"
	"github.com/durableclause/durableclause/internal/sleep"
	"github.com/durableclause/durableclause/journal"
)

func (a *app) evalCommand() *cobra.Command {
	var (
		flags    inputFlags
		recorded string
	)
	command := &cobra.Command{
		Use:               "eval FILE [ARG...]",
		Short:             "Run a skill's logic in this process, with no model or tool, or against a recording",
		Example:           "  dcctl eval examples/river_crossing.dml\n  dcctl eval rules.dml 42 --param region=eu --trace\n  dcctl eval research.dml --replay run.jsonl",
		Args:              takes(1, -1),
		ValidArgsFunction: completeSkill,
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("replay") {
				return a.evalRecording(command.Context(), &flags, recorded, args[0], args[1:])
			}
			flags.earlier.Seed = rand.Uint32()
			return a.eval(command.Context(), &flags, thisProcess{sleeps: replay.Sleeps{}}, args[0], args[1:])
		},
	}
	flags.add(command)
	command.Flags().StringVar(&recorded, "replay", "", "answer the skill's requests from `FILE`, which 'dcctl export' wrote")
	return command
}

// world answers a skill that runs in this process.
type world interface {
	// next returns the result of one of the requests of a machine that waits.
	next(ctx context.Context, m *replay.Machine) (journal.Entry, error)
	// end is told how the machine has stopped, and returns the command's error.
	end(m *replay.Machine, err error) error
}

func (a *app) eval(ctx context.Context, flags *inputFlags, world world, path string, args []string) error {
	program, inputs, err := a.loadSkill(flags, skillPlace{path: path}, args)
	if err != nil {
		return err
	}
	m, err := replay.New(program, inputs)
	if err != nil {
		return usageError(err)
	}
	view := &progress{screen: a.screen, verbose: true}
	m.OnEvent = func(e engine.Event) {
		// What eval prints does not name branches.
		e.Branch = ""
		view.show(api.EventOf(e))
	}
	err = m.Play(ctx, func() (journal.Entry, error) { return world.next(ctx, m) })
	if m.Outcome != nil && m.Outcome.Error != "" {
		return errors.New(m.Outcome.Error)
	}
	if err := world.end(m, err); err != nil {
		return err
	}
	return a.printAnswer(m.Outcome.Answer)
}

// thisProcess does the effects that cost nothing and change nothing.
type thisProcess struct{ sleeps replay.Sleeps }

func (p thisProcess) next(ctx context.Context, m *replay.Machine) (journal.Entry, error) {
	request, due := p.sleeps.Next(m.Requests(), time.Now())
	entry := journal.Entry{Branch: request.Branch, Kind: request.Kind}
	switch request.Kind {
	case effect.ClockKind:
		entry.Result = effect.ClockReading(time.Now())
		return entry, nil
	case effect.SleepKind:
		sleep.For(ctx, time.Until(due))
		return entry, ctx.Err()
	default:
		return entry, fmt.Errorf("%s: eval has no %ss, so it cannot answer %q; run the skill with 'dcctl submit', or give --replay",
			request.Place, request.Kind, request.Summary())
	}
}

func (thisProcess) end(_ *replay.Machine, err error) error { return err }

func (a *app) evalRecording(ctx context.Context, flags *inputFlags, recorded, path string, args []string) error {
	file, err := os.Open(recorded)
	if err != nil {
		return usageError(err)
	}
	defer file.Close()
	steps, err := recording.NewReader(file)
	if err != nil {
		return usageError(fmt.Errorf("%s: %w", recorded, err))
	}
	flags.earlier = steps.Inputs
	return a.eval(ctx, flags, playback{steps: steps, file: recorded}, path, args)
}

// playback answers requests from a recording, in the order of its steps.
type playback struct {
	steps *recording.Reader
	file  string
}

// read returns io.EOF at the end of the recording.
func (p playback) read() (journal.Entry, error) {
	entry, err := p.steps.Next()
	if err != nil && !errors.Is(err, io.EOF) {
		return entry, usageError(fmt.Errorf("%s:%d: %w", p.file, p.steps.Line, err))
	}
	return entry, err
}

func (p playback) next(_ context.Context, m *replay.Machine) (journal.Entry, error) {
	entry, err := p.read()
	if errors.Is(err, io.EOF) {
		oldest := m.Requests()[0]
		return entry, fmt.Errorf("%s: the skill asks for %q, and %s has no more steps", oldest.Place, oldest.Summary(), p.file)
	}
	return entry, err
}

// end requires a skill that has succeeded to have used the whole recording.
func (p playback) end(m *replay.Machine, err error) error {
	if _, isMismatch := errors.AsType[*replay.MismatchError](err); isMismatch {
		return p.atLine(err)
	}
	if err != nil {
		return err
	}
	for {
		entry, err := p.read()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !m.WasInFlight(entry):
			return p.atLine(entry.Answers(nil))
		}
	}
}

func (p playback) atLine(err error) error {
	return fmt.Errorf("%w (%s:%d)", err, p.file, p.steps.Line)
}
