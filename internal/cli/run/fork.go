package run

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/follow"
	"github.com/durableclause/durableclause/internal/cli/runflags"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/skillfile"
)

// rerunOptions are the flags of retry and fork.
type rerunOptions struct {
	run       runflags.Flags
	follow    follow.Options
	id, skill string
	detach    bool
	isFork    bool
}

func (o *rerunOptions) add(command *cobra.Command) {
	o.run.Add(command)
	o.follow.Add(command)
	command.Flags().StringVar(&o.id, "id", "", "name the new run")
	command.Flags().StringVar(&o.skill, "skill", "", "run `FILE` in place of the run's skill")
	command.Flags().BoolVar(&o.detach, "detach", false, "print the new run's id, and do not follow it")
	command.Args = cmdline.Takes(1, 1)
	command.ValidArgsFunction = cmdline.CompleteRuns(cmdline.AllRuns)
}

type retryOptions struct{ rerunOptions }

// NewRetryCommand returns 'dcctl retry'.
func NewRetryCommand(f *factory.Factory) *cobra.Command {
	var options retryOptions
	command := &cobra.Command{
		Use:   "retry ID",
		Short: "Go on, as a new run, from where a run failed or was cancelled",
		Long: `Go on, as a new run, from where a run failed or was cancelled. Its steps are not paid for or done again.
Where the skill itself failed, the last model call is made again. A command or tool call that succeeded keeps its result
while its request is unchanged. Flags that are not given stay as they were.
If the run has a retry already, this follows that one, or if that has failed too, goes on from it.`,
		Example: "  dcctl retry research-4fq2w7k3ab --budget-calls 2000\n  dcctl retry research-4fq2w7k3ab --skill mended.dml",
		RunE: func(command *cobra.Command, args []string) error {
			return options.execute(command.Context(), f, args[0])
		},
	}
	options.add(command)
	return command
}

func (o *retryOptions) execute(ctx context.Context, f *factory.Factory, id string) error {
	if id == "" {
		return exit.Usage(errEmptyID)
	}
	// The flags change the settings of the run that the retry goes on from.
	var failedID string
	if err := f.WithClient(ctx, func(client *durableclause.Client) error {
		failed, _, err := client.Run(id).LastFailure(ctx)
		if err == nil {
			failedID = failed.ID
		}
		return err
	}); err != nil {
		return err
	}
	if failedID != id {
		f.Screen.Line(terminal.Plain, fmt.Sprintf("Run %s was retried as %s, which did not complete either.", id, failedID))
	}
	return startFrom(ctx, f, &o.rerunOptions, failedID, func(failed *durableclause.Run, input durableclause.Input) (*durableclause.Run, error) {
		earlier, err := failed.RetriedAs(ctx)
		if err != nil {
			return nil, err
		}
		if earlier == nil {
			return failed.Retry(ctx, o.id, input)
		}
		f.Screen.Line(terminal.Plain, fmt.Sprintf("Run %s has been retried already, as %s.", failed.ID, earlier.ID))
		// One that has failed since the first look was started by a command that raced this one, and is not to be paid for again.
		_, current, err := failed.LastFailure(ctx)
		if err != nil || current == nil {
			return earlier, err
		}
		return failed.Retry(ctx, o.id, input)
	})
}

type forkOptions struct {
	rerunOptions
	at      int
	refresh bool
}

// NewForkCommand returns 'dcctl fork'.
func NewForkCommand(f *factory.Factory) *cobra.Command {
	options := forkOptions{rerunOptions: rerunOptions{isFork: true}}
	command := &cobra.Command{
		Use:   "fork ID",
		Short: "Start a new run that pays only for what differs from an earlier one",
		Long: `Start a new run that pays only for what differs from an earlier one. A model call or web read whose request, model and
settings are unchanged keeps its result. Commands and other tools are reused, with their files, up to the first difference.
Flags that are not given stay as they were. A fork's files go back to no folder; 'dcctl files' fetches them.`,
		Example: "  dcctl fork research-4fq2w7k3ab --skill edited.dml\n  dcctl fork research-4fq2w7k3ab --at 7 --model MODEL",
		RunE: func(command *cobra.Command, args []string) error {
			return options.execute(command.Context(), f, args[0])
		},
	}
	options.add(command)
	command.Flags().IntVar(&options.at, "at", 0, "do `STEP` and all after it anew; 'dcctl steps' has the numbers")
	command.Flags().BoolVar(&options.refresh, "refresh", false, "read the web again, and pay for the model only where that changes a request")
	return command
}

func (o *forkOptions) execute(ctx context.Context, f *factory.Factory, id string) error {
	return startFrom(ctx, f, &o.rerunOptions, id, func(run *durableclause.Run, input durableclause.Input) (*durableclause.Run, error) {
		if o.run.Changed("at") {
			if err := checkStep(ctx, run, o.at); err != nil {
				return nil, err
			}
		}
		return run.ForkWith(ctx, o.id, input, durableclause.ForkOptions{At: o.at, Refresh: o.refresh})
	})
}

func checkStep(ctx context.Context, run *durableclause.Run, step int) error {
	count := 0
	for entry, err := range run.Steps(ctx) {
		count++
		if err != nil || entry.Step == step {
			return err
		}
	}
	return exit.Usage(fmt.Errorf("there is no step %d: run %s has %d, counted from 1", step, run.ID, count))
}

// startFrom applies the flags to the input of the run origin, and has start make a new run of that.
func startFrom(ctx context.Context, f *factory.Factory, options *rerunOptions, origin string,
	start func(*durableclause.Run, durableclause.Input) (*durableclause.Run, error),
) error {
	if origin == "" {
		return exit.Usage(errEmptyID)
	}
	s, err := f.Settings()
	if err != nil {
		return err
	}
	var earlier durableclause.Input
	if err := f.WithClient(ctx, func(client *durableclause.Client) (err error) {
		earlier, err = client.Run(origin).Input(ctx)
		return err
	}); err != nil {
		return err
	}
	if options.isFork {
		f.Note(options.run.DropScheduleWebhook(origin, &earlier.Job)...)
	}
	draft, err := options.run.Draft(earlier, nil)
	if err != nil {
		return err
	}
	var program *engine.Program
	if options.skill == "" {
		program, err = engine.Load(earlier.Skill)
	} else {
		program, err = draft.LoadSkill(f, skillfile.Location{Path: options.skill})
	}
	if err != nil {
		return err
	}
	runflags.NoteOlderEngine(f, program.Skill())
	draft.WarnOfKeys(f, program)
	draft.WarnOfUnreadParams(f, program)
	input, notes, err := options.run.Input(s, program, draft)
	if err != nil {
		return err
	}
	f.Note(notes...)
	return startRun(ctx, f, s, factory.RequirementsOf(program, input), options.detach, options.follow,
		func(client *durableclause.Client) (*durableclause.Run, error) {
			return start(client.Run(origin), input)
		})
}
