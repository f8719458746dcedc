package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/internal/cli/chatlog"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// contextFlags say what a run's models see, and what is done when that grows too long.
type contextFlags struct {
	set                      *pflag.FlagSet
	window                   int64
	strategy, messages, part string
	mostMessages             int
	compactors, profiles     []string
	// hasEarlier says that the run was set up before, and so does not take the settings' defaults anew.
	hasEarlier bool
	// notes are for the user.
	notes []string
}

func (f *contextFlags) add(flags *pflag.FlagSet) {
	f.set = flags
	flags.Int64Var(&f.window, "context-window", 0, "compact a task before it outgrows so many `TOKENS` (default: when the provider refuses it)")
	flags.StringVar(&f.strategy, "compaction", string(dml.Summarise), "the `WAY` to make room in the window: summary, rollover or off")
	flags.StringArrayVar(&f.compactors, "compactor", nil, "also run the compactor in `FILE`, a skill or a binding in YAML; may be repeated")
	flags.StringArrayVar(&f.profiles, "profile", nil, "put tasks to some models as the profile in `FILE` says; may be repeated")
	flags.StringVar(&f.messages, "messages", "", "start with the conversation in `FILE` in memory")
	flags.StringVar(&f.part, "context", chatlog.Turn, "the `PART` of --messages to take: turn (the last two), branch or isolated (none)")
	flags.IntVar(&f.mostMessages, "max-messages", chatlog.DefaultBranchMessages, "how many messages --context branch takes")
}

// applyTo changes only what was given, so that a retry or fork keeps the rest.
func (f *contextFlags) applyTo(inputs *engine.Inputs, s settings.Settings) (err error) {
	if f.set.Changed("context-window") {
		inputs.Context.Window = f.window
	}
	if f.set.Changed("compaction") {
		inputs.Context.Strategy = dml.Strategy(f.strategy)
	}
	if f.compactors != nil || !f.hasEarlier {
		inputs.Compactors, err = readEach(slices.Concat(s.Compactors, f.compactors), readCompactor)
		if err != nil {
			return err
		}
	}
	// The first profile that matches counts, so those of the command line come first.
	if f.profiles != nil || !f.hasEarlier {
		inputs.Context.Profiles, err = readEach(slices.Concat(f.profiles, s.Profiles), readProfile)
		if err != nil {
			return err
		}
	}
	return f.seed(&inputs.Context)
}

func readEach[T engine.Compactor | engine.Profile](paths []string, read func(path string) (T, error)) (values []T, err error) {
	for _, path := range paths {
		value, err := read(path)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func (f *contextFlags) seed(context *engine.Context) error {
	if f.set.Changed("max-messages") && !f.set.Changed("context") {
		f.part = chatlog.Branch
	}
	count, isKnown := map[string]int{chatlog.Isolated: 0, chatlog.Turn: 2, chatlog.Branch: f.mostMessages}[f.part]
	switch {
	case !isKnown:
		return fmt.Errorf("--context is %s, %s or %s, not %q", chatlog.Turn, chatlog.Branch, chatlog.Isolated, f.part)
	case f.set.Changed("max-messages") && (f.mostMessages < 1 || f.part != chatlog.Branch):
		return errors.New("--max-messages is a positive number, for --context branch")
	case f.part == chatlog.Isolated:
		context.Messages = nil
		return nil
	case !f.set.Changed("messages") && (f.set.Changed("context") || f.part != chatlog.Turn):
		return errors.New("--context " + f.part + " needs --messages FILE")
	case !f.set.Changed("messages"):
		return nil
	}
	text, err := readText(f.messages)
	if err != nil {
		return err
	}
	log, err := chatlog.Read(text)
	if err != nil {
		return fmt.Errorf("%s: %w", f.messages, err)
	}
	context.Messages = log.Last(count)
	if len(log.Dialogue) > count {
		f.notes = []string{fmt.Sprintf("The run gets the last %d of the %d messages in %s; --context branch and --max-messages take more.", count, len(log.Dialogue), f.messages)}
	}
	return nil
}
