package run

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/follow"
	"github.com/durableclause/durableclause/internal/cli/runflags"
	"github.com/durableclause/durableclause/internal/skillfile"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// startRun starts a run, and prints its id or follows it.
func startRun(ctx context.Context, f *factory.Factory, s settings.Settings, required factory.Requirements, detach bool, following follow.Options,
	start func(*durableclause.Client) (*durableclause.Run, error),
) error {
	return f.StartWork(ctx, s, required, func(client *durableclause.Client) (string, error) {
		run, err := start(client)
		if err != nil {
			return "", err
		}
		return run.ID, nil
	}, func(client *durableclause.Client, id string) error {
		if detach {
			return f.PrintID(id, following.JSON)
		}
		f.Announce("Run", id, client.Options().Console.Run(id))
		return follow.Run(ctx, f, client.Run(id), following)
	})
}

type submitOptions struct {
	run           runflags.Flags
	follow        follow.Options
	id, workspace string
	detach        bool
}

// NewSubmitCommand returns 'dcctl submit'.
func NewSubmitCommand(f *factory.Factory) *cobra.Command {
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
		Args:              cmdline.Takes(1, -1),
		ValidArgsFunction: cmdline.CompleteSkill,
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("workspace") && options.workspace == "" {
				return exit.Usage(errors.New("--workspace is empty"))
			}
			return options.execute(command.Context(), f, args[0], args[1:])
		},
	}
	options.run.Add(command)
	options.follow.Add(command)
	flags := command.Flags()
	flags.StringVar(&options.id, "id", "", "name the run; submitting the same again joins it")
	flags.BoolVar(&options.detach, "detach", false, "print the run's id, and do not follow it")
	flags.StringVar(&options.workspace, "workspace", "", "start with the files of `DIR`, and bring the changes back when it completes")
	return command
}

func (o *submitOptions) execute(ctx context.Context, f *factory.Factory, path string, args []string) error {
	s, err := f.Settings()
	if err != nil {
		return err
	}
	draft, err := o.run.Draft(durableclause.Input{}, args)
	if err != nil {
		return err
	}
	program, err := draft.LoadSkill(f, skillfile.Location{Path: path, Workspace: o.workspace})
	if err != nil {
		return err
	}
	draft.WarnOfKeys(f, program)
	draft.WarnOfUnreadParams(f, program)
	input, notes, err := o.run.Input(s, program, draft)
	if err != nil {
		return err
	}
	if err := durableclause.Validate(o.id, input); err != nil {
		return err
	}
	f.Note(notes...)
	return startRun(ctx, f, s, factory.RequirementsOf(program, input), o.detach, o.follow, func(client *durableclause.Client) (*durableclause.Run, error) {
		return f.Submit(ctx, client, o.id, o.workspace, input)
	})
}
