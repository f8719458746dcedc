package author

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/follow"
	"github.com/durableclause/durableclause/internal/cli/runflags"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/replay/recording"
	"github.com/durableclause/durableclause/internal/skillfile"
	"github.com/durableclause/durableclause/internal/sleep"
	"github.com/durableclause/durableclause/journal"
)

type evalOptions struct {
	run    runflags.Flags
	replay string
}

// NewEvalCommand returns 'dcctl eval'.
func NewEvalCommand(f *factory.Factory) *cobra.Command {
	var options evalOptions
	command := &cobra.Command{
		Use:               "eval FILE [ARG...]",
		Short:             "Run a skill's logic in this process, with no model or tool, or against a recording",
		Example:           "  dcctl eval examples/river_crossing.dml\n  dcctl eval rules.dml 42 --param region=eu --trace\n  dcctl eval research.dml --replay run.jsonl",
		Args:              cmdline.Takes(1, -1),
		ValidArgsFunction: cmdline.CompleteSkill,
		RunE: func(command *cobra.Command, args []string) error {
			return options.execute(command.Context(), f, args[0], args[1:])
		},
	}
	options.run.AddForLogic(command)
	command.Flags().StringVar(&options.replay, "replay", "", "answer the skill's requests from `FILE`, which 'dcctl export' wrote")
	return command
}

func (o *evalOptions) execute(ctx context.Context, f *factory.Factory, path string, args []string) error {
	skill := skillfile.Location{Path: path}
	if !o.run.Changed("replay") {
		return evaluate(ctx, f, &o.run, engine.Inputs{Seed: rand.Uint32()}, localEffects{sleeps: replay.Sleeps{}}, skill, args)
	}
	file, err := os.Open(o.replay)
	if err != nil {
		return exit.Usage(err)
	}
	defer file.Close()
	steps, err := recording.NewReader(file)
	if err != nil {
		return exit.Usage(fmt.Errorf("%s: %w", o.replay, err))
	}
	skill.Engine = steps.Engine
	if steps.Engine != 0 && steps.Engine < version.Current {
		f.Note(fmt.Sprintf(`the skill runs under version %d of the engine, as the recording did; for today's meaning, remove "engine" from its first line`,
			steps.Engine))
	}
	return evaluate(ctx, f, &o.run, steps.Inputs, playback{steps: steps, file: o.replay}, skill, args)
}

// responder answers the requests of a skill that runs in this process.
type responder interface {
	// next returns the result of one of the requests of a machine that waits.
	next(ctx context.Context, m *replay.Machine) (journal.Entry, error)
	// end is told how the machine has stopped, and returns the command's error.
	end(m *replay.Machine, err error) error
}

func evaluate(ctx context.Context, f *factory.Factory, flags *runflags.Flags, earlier engine.Inputs, answers responder,
	skill skillfile.Location, args []string,
) error {
	draft, err := flags.Draft(durableclause.Input{Inputs: earlier}, args)
	if err != nil {
		return err
	}
	program, err := draft.LoadSkill(f, skill)
	if err != nil {
		return err
	}
	draft.WarnOfUnreadParams(f, program)
	m, err := replay.New(program, draft.Inputs)
	if err != nil {
		return exit.Usage(err)
	}
	view := &follow.Progress{Screen: f.Screen, Verbose: true}
	m.OnEvent = func(e engine.Event) {
		// What eval prints does not name branches.
		e.Branch = ""
		view.Show(api.EventOf(e))
	}
	err = m.Play(ctx, func() (journal.Entry, error) { return answers.next(ctx, m) })
	if m.Outcome != nil && m.Outcome.Error != "" {
		return errors.New(m.Outcome.Error)
	}
	if err := answers.end(m, err); err != nil {
		return err
	}
	return f.PrintAnswer(m.Outcome.Answer)
}

// localEffects does the effects that cost nothing and change nothing.
type localEffects struct{ sleeps replay.Sleeps }

func (l localEffects) next(ctx context.Context, m *replay.Machine) (journal.Entry, error) {
	request, due := l.sleeps.Next(m.Requests(), time.Now())
	return answerLocally(ctx, request, due)
}

var errUnknownEffect = errors.New("eval does not know this kind of effect")

func answerLocally(ctx context.Context, request *effect.Request, due time.Time) (journal.Entry, error) {
	entry := journal.Entry{Branch: request.Branch, Kind: request.Kind}
	switch request.Kind {
	case effect.ClockKind:
		entry.Result = effect.ClockReading(time.Now())
		return entry, nil
	case effect.SleepKind:
		sleep.For(ctx, time.Until(due))
		return entry, ctx.Err()
	case effect.ModelKind, effect.ToolKind, effect.FileKind:
		return entry, fmt.Errorf("%s: eval has no %ss, so it cannot answer %q; run the skill with 'dcctl submit', or give --replay",
			request.Place, request.Kind, request.Summary())
	default:
		return entry, fmt.Errorf("%s: %w: %s", request.Place, errUnknownEffect, request.Kind)
	}
}

func (localEffects) end(_ *replay.Machine, err error) error { return err }

// playback answers requests from a recording, in the order of its steps.
type playback struct {
	steps *recording.Reader
	file  string
}

// read returns io.EOF at the end of the recording.
func (p playback) read() (journal.Entry, error) {
	entry, err := p.steps.Next()
	if err != nil && !errors.Is(err, io.EOF) {
		return entry, exit.Usage(fmt.Errorf("%s:%d: %w", p.file, p.steps.Line, err))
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
