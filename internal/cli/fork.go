package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

var errEmptyID = errors.New("the run's id is empty")

// branchOptions are the flags of retry and fork.
type branchOptions struct {
	runFlags
	inputFlags
	followOptions
	id, skill string
	detach    bool
}

func (o *branchOptions) add(command *cobra.Command) {
	o.runFlags.add(command)
	o.inputFlags.add(command)
	o.followOptions.add(command)
	command.Flags().StringVar(&o.id, "id", "", "name the new run")
	command.Flags().StringVar(&o.skill, "skill", "", "run `FILE` in place of the run's skill")
	command.Flags().BoolVar(&o.detach, "detach", false, "print the new run's id, and do not follow it")
	command.Args = takes(1, 1)
	command.ValidArgsFunction = completeRuns(allRuns)
}

func (a *app) retryCommand() *cobra.Command {
	var options branchOptions
	command := &cobra.Command{
		Use:   "retry ID",
		Short: "Go on, as a new run, from where a run failed or was cancelled",
		Long: `Go on, as a new run, from where a run failed or was cancelled. Its steps are not paid for or done again.
Where the skill itself failed, the last model call is made again. A command or tool call that succeeded keeps its result
while its request is unchanged. Flags that are not given stay as they were.
If the run has a retry already, this follows that one, or if that has failed too, goes on from it.`,
		Example: "  dcctl retry research-4fq2w7k3ab --budget-calls 2000\n  dcctl retry research-4fq2w7k3ab --skill mended.dml",
		RunE: func(command *cobra.Command, args []string) error {
			return a.retry(command.Context(), &options, args[0])
		},
	}
	options.add(command)
	return command
}

func (a *app) retry(ctx context.Context, options *branchOptions, id string) error {
	if id == "" {
		return usageError(errEmptyID)
	}
	// The flags change the settings of the run that the retry goes on from.
	var failedID string
	if err := a.withClient(ctx, func(client *durableclause.Client) error {
		failed, _, err := client.Run(id).LastFailure(ctx)
		if err == nil {
			failedID = failed.ID
		}
		return err
	}); err != nil {
		return err
	}
	if failedID != id {
		a.screen.Line(terminal.Plain, fmt.Sprintf("Run %s was retried as %s, which did not complete either.", id, failedID))
	}
	return a.branch(ctx, options, failedID, func(failed *durableclause.Run, input durableclause.Input) (*durableclause.Run, error) {
		earlier, err := failed.RetriedAs(ctx)
		if err != nil {
			return nil, err
		}
		if earlier == nil {
			return failed.Retry(ctx, options.id, input)
		}
		a.screen.Line(terminal.Plain, fmt.Sprintf("Run %s has been retried already, as %s.", failed.ID, earlier.ID))
		// One that has failed since the first look was started by a command that raced this one, and is not to be paid for again.
		_, current, err := failed.LastFailure(ctx)
		if err != nil || current == nil {
			return earlier, err
		}
		return failed.Retry(ctx, options.id, input)
	})
}

func (a *app) forkCommand() *cobra.Command {
	var (
		options branchOptions
		at      int
	)
	command := &cobra.Command{
		Use:   "fork ID",
		Short: "Start a new run that reuses a run's steps, up to a step or to the first change",
		Long: `Start a new run that reuses a run's steps and their files, up to --at or to the first request that differs.
Flags that are not given stay as they were. A fork's files go back to no folder; 'dcctl files' fetches them.`,
		Example: "  dcctl fork research-4fq2w7k3ab --skill edited.dml\n  dcctl fork research-4fq2w7k3ab --at 7 --model gpt-4o",
		RunE: func(command *cobra.Command, args []string) error {
			return a.branch(command.Context(), &options, args[0], func(run *durableclause.Run, input durableclause.Input) (*durableclause.Run, error) {
				if !command.Flags().Changed("at") {
					return run.Fork(command.Context(), options.id, input, api.MaxSteps)
				}
				if err := checkStep(command.Context(), run, at); err != nil {
					return nil, err
				}
				return run.Fork(command.Context(), options.id, input, at-1)
			})
		},
	}
	options.add(command)
	command.Flags().IntVar(&at, "at", 0, "do `STEP` and all after it anew; 'dcctl steps' has the numbers")
	return command
}

func checkStep(ctx context.Context, run *durableclause.Run, step int) error {
	count := 0
	for entry, err := range run.Steps(ctx) {
		count++
		if err != nil || entry.Step == step {
			return err
		}
	}
	return usageError(fmt.Errorf("there is no step %d: run %s has %d, counted from 1", step, run.ID, count))
}

func (a *app) branch(ctx context.Context, options *branchOptions, origin string, start func(*durableclause.Run, durableclause.Input) (*durableclause.Run, error)) error {
	if origin == "" {
		return usageError(errEmptyID)
	}
	s, err := loadSettings()
	if err != nil {
		return err
	}
	var input durableclause.Input
	if err := a.withClient(ctx, func(client *durableclause.Client) (err error) {
		input, err = client.Run(origin).Input(ctx)
		return err
	}); err != nil {
		return err
	}
	options.context.hasEarlier = true
	program, err := a.changeSkill(options, &input)
	if err != nil {
		return err
	}
	input, err = options.complete(s, program, input)
	if err != nil {
		return usageError(err)
	}
	a.note(options.context.notes...)
	return a.launch(ctx, s, needsOf(program, input), options.detach, options.followOptions,
		func(client *durableclause.Client) (*durableclause.Run, error) {
			return start(client.Run(origin), input)
		})
}

func (a *app) changeSkill(options *branchOptions, input *durableclause.Input) (program *engine.Program, err error) {
	options.earlier = input.Inputs
	if options.skill != "" {
		program, input.Inputs, err = a.loadSkill(&options.inputFlags, skillPlace{path: options.skill}, nil)
		return program, err
	}
	input.Inputs, err = options.parse(nil)
	if err != nil {
		return nil, usageError(err)
	}
	return engine.Load(input.Skill)
}
