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

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay/recording"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/workflows"
)

func (a *app) evalCommand() *cobra.Command {
	var (
		flags  inputFlags
		replay string
	)
	command := &cobra.Command{
		Use:               "eval FILE [ARG...]",
		Short:             "Run a skill's logic in this process, with no model or tool, or against a recording",
		Example:           "  dcctl eval examples/river_crossing.dml\n  dcctl eval rules.dml 42 --param region=eu --trace\n  dcctl eval research.dml --replay run.jsonl",
		Args:              takes(1, -1),
		ValidArgsFunction: completeSkill,
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("replay") {
				return a.replay(command.Context(), &flags, replay, args[0], args[1:])
			}
			flags.earlier.Seed = rand.Uint32()
			return a.eval(command.Context(), &flags, &thisProcess{alarms: map[string]time.Time{}}, args[0], args[1:])
		},
	}
	flags.add(command)
	command.Flags().StringVar(&replay, "replay", "", "answer the skill's requests from `FILE`, which 'dcctl export' wrote")
	return command
}

// performer is the world of a skill that runs in this process.
type performer interface {
	// resume gives a run that waits the result of one request, or else starts one of its branches.
	resume(ctx context.Context, run *engine.Run) error
	// end is told that the skill has succeeded.
	end() error
}

func (a *app) eval(ctx context.Context, flags *inputFlags, world performer, path string, args []string) error {
	program, inputs, err := a.loadSkill(flags, skillPlace{path: path}, args)
	if err != nil {
		return err
	}
	run, err := program.Start(inputs)
	if err != nil {
		return usageError(err)
	}
	const sliceGas = 200_000
	view := &progress{screen: a.screen, verbose: true}
	for ctx.Err() == nil {
		step := run.Advance(sliceGas)
		for _, e := range step.Events {
			view.show(workflows.Translate(e))
		}
		switch {
		case step.Outcome != nil && step.Outcome.Error != "":
			return errors.New(step.Outcome.Error)
		case step.Outcome != nil:
			if err := world.end(); err != nil {
				return err
			}
			return a.printAnswer(step.Outcome.Answer)
		case run.Waits():
			if err := world.resume(ctx, run); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// thisProcess does the effects that cost nothing and change nothing.
type thisProcess struct {
	// alarms says when each sleeping branch wakes.
	alarms map[string]time.Time
}

func (p *thisProcess) resume(ctx context.Context, run *engine.Run) error {
	requests := run.Requests()
	first := requests[0].Branch
	for _, request := range requests {
		switch _, isAsleep := p.alarms[request.Branch]; {
		case request.Kind == effect.ClockKind:
			run.Resume(request.Branch, effect.ClockReading(time.Now()))
			return nil
		case request.Kind != effect.SleepKind:
			return fmt.Errorf("%s: eval has no %ss, so it cannot answer %q; run the skill with 'dcctl submit', or give --replay", request.Place, request.Kind, request.Summary())
		case !isAsleep:
			p.alarms[request.Branch] = time.Now().Add(request.Sleep)
		}
		if p.alarms[request.Branch].Before(p.alarms[first]) {
			first = request.Branch
		}
	}
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(p.alarms[first])):
	}
	delete(p.alarms, first)
	run.Resume(first, effect.Result{})
	return ctx.Err()
}

func (*thisProcess) end() error { return nil }

func (a *app) replay(ctx context.Context, flags *inputFlags, recorded, path string, args []string) error {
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
	return a.eval(ctx, flags, &playback{steps: steps, file: recorded}, path, args)
}

// playback answers requests from a recording, in the order of its steps.
type playback struct {
	steps *recording.Reader
	file  string
	// next is the step that has been read and not used yet, or nil.
	next *journal.Entry
}

// read fills next, unless the recording has ended.
func (p *playback) read() error {
	if p.next != nil {
		return nil
	}
	entry, err := p.steps.Next()
	if err == nil {
		p.next = &entry
	} else if !errors.Is(err, io.EOF) {
		return usageError(fmt.Errorf("%s:%d: %w", p.file, p.steps.Line, err))
	}
	return nil
}

func (p *playback) resume(_ context.Context, run *engine.Run) error {
	if err := p.read(); err != nil {
		return err
	}
	oldest := run.Requests()[0]
	if p.next == nil {
		return fmt.Errorf("%s: the skill asks for %q, and %s has no more steps", oldest.Place, oldest.Summary(), p.file)
	}
	if run.StartEarly(p.next.Branch) {
		return nil
	}
	request := run.RequestOf(p.next.Branch)
	if request == nil {
		return p.atLine(fmt.Errorf("%s: the skill asks for %q in %s, where step %d has %q in %s",
			oldest.Place, oldest.Summary(), describeBranch(oldest.Branch), p.next.Step, p.next.Summary, describeBranch(p.next.Branch)))
	}
	if err := p.next.Answers(request); err != nil {
		return p.atLine(err)
	}
	run.Resume(request.Branch, p.next.Result)
	p.next = nil
	return nil
}

func (p *playback) end() error {
	if err := p.read(); err != nil || p.next == nil {
		return err
	}
	return p.atLine(p.next.Answers(nil))
}

func (p *playback) atLine(err error) error {
	return fmt.Errorf("%w (%s:%d)", err, p.file, p.steps.Line)
}

func describeBranch(branch string) string {
	if branch == "" {
		return "the main line"
	}
	return "branch " + branch
}
