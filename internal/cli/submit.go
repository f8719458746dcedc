package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

type submitOptions struct {
	inputFlags
	followOptions
	runFlags
	id, workspace string
	detach        bool
}

func (a *app) submitCommand() *cobra.Command {
	var options submitOptions
	command := &cobra.Command{
		Use:   "submit FILE [ARG...]",
		Short: "Check a skill, start a run of it, and follow the run",
		Long: `Check a skill, start a run of it, and follow the run. Each ARG is a string for agent_main.

The answer goes to standard output, and progress to standard error. Ctrl-C leaves the run going.
A RULE is a tool's name, with * for any text, or bash:PROGRAM, which matches only a program
with a list of arguments. Commands and MCP tools wait for approval unless allowed; deny beats allow.`,
		Example: `  dcctl submit examples/river_crossing.dml
  dcctl submit examples/research.dml "Is tidal power viable?" --allow bash:curl
  id=$(dcctl submit report.dml --param city=Oslo --detach); dcctl result "$id"`,
		Args:              takes(1, -1),
		ValidArgsFunction: completeSkill,
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("workspace") && options.workspace == "" {
				return usageError(errors.New("--workspace is empty"))
			}
			return a.submit(command.Context(), &options, args[0], args[1:])
		},
	}
	options.inputFlags.add(command)
	options.followOptions.add(command)
	options.runFlags.add(command)
	flags := command.Flags()
	flags.StringVar(&options.id, "id", "", "name the run; submitting the same again joins it")
	flags.BoolVar(&options.detach, "detach", false, "print the run's id, and do not follow it")
	flags.StringVar(&options.workspace, "workspace", "", "start with the files of `DIR`, and bring the changes back when it completes")
	return command
}

func (a *app) submit(ctx context.Context, options *submitOptions, path string, args []string) error {
	s, err := loadSettings()
	if err != nil {
		return err
	}
	program, inputs, err := a.loadSkill(&options.inputFlags, skillPlace{path, options.workspace}, args)
	if err != nil {
		return err
	}
	input, err := options.complete(s, program, inputs)
	if err != nil {
		return usageError(err)
	}
	a.note(options.context.notes...)
	needed := needsOf(program, input)
	return a.launch(ctx, s, needed, options.detach, options.followOptions, func(client *durableclause.Client) (*durableclause.Run, error) {
		return a.start(ctx, client, options, input)
	})
}

func (o *submitOptions) complete(s settings.Settings, program *engine.Program, inputs engine.Inputs) (durableclause.Input, error) {
	input, err := o.runFlags.complete(s, program, durableclause.Input{Inputs: inputs})
	if err != nil {
		return input, err
	}
	return input, durableclause.Validate(o.id, input)
}

func (a *app) start(ctx context.Context, client *durableclause.Client, options *submitOptions, input durableclause.Input) (*durableclause.Run, error) {
	id := cmp.Or(options.id, durableclause.NewID(input.Skill.Name))
	if options.workspace != "" {
		workspace, notes, err := client.CaptureWorkspace(ctx, id, options.workspace)
		if err != nil {
			return nil, err
		}
		input.Workspace = workspace
		a.note(notes...)
	}
	return client.Submit(ctx, id, input)
}
