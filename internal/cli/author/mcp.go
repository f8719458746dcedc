package author

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/cli/author/mcpserver"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/runflags"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/skilldir"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

const defaultMaxRuns = 100

type mcpOptions struct {
	run       runflags.Flags
	workspace string
	maxRuns   int
}

// NewMCPCommand returns 'dcctl mcp'.
func NewMCPCommand(f *factory.Factory) *cobra.Command {
	var options mcpOptions
	command := &cobra.Command{
		Use:   "mcp DIR",
		Short: "Serve a folder's skills to an MCP client, such as a coding agent",
		Long: `Serve a folder's skills to an MCP client, such as a coding agent, over standard input and output.

The client can start a skill, and follow or cancel the runs that this folder's server started. The flags hold for
every run, and the client can change none of them, nor a parameter that --param gives. Commands wait for a person,
in 'dcctl inbox', unless allowed. The skills are read once, when the server starts, and only from inside DIR.`,
		Example: `  dcctl mcp skills
  dcctl mcp skills --allow bash:git --network none --budget-tokens 200000 --workspace .`,
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteFolder,
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("workspace") {
				if info, err := os.Stat(options.workspace); err != nil || !info.IsDir() {
					return exit.Usage(fmt.Errorf("the workspace %q is not a folder", options.workspace))
				}
			}
			return options.execute(command.Context(), f, args[0])
		},
	}
	options.run.Add(command)
	command.Flags().StringVar(&options.workspace, "workspace", "", "start each run with the files of `DIR`, and bring the changes back when it completes")
	command.Flags().IntVar(&options.maxRuns, "max-runs", defaultMaxRuns, "the most runs that this server starts")
	return command
}

func (o *mcpOptions) execute(ctx context.Context, f *factory.Factory, dir string) error {
	s, err := f.Settings()
	if err != nil {
		return err
	}
	if o.maxRuns < 1 {
		return exit.Usage(errors.New("--max-runs must be positive"))
	}
	draft, err := o.run.Draft(durableclause.Input{}, nil)
	if err != nil {
		return err
	}
	skills, err := readSkills(f, dir, draft.Inputs)
	if err != nil {
		return err
	} else if len(skills) == 0 {
		return exit.Usage(fmt.Errorf("%s has no skill to serve; 'dcctl new' writes one", dir))
	}
	ledger, err := mcpserver.LedgerOf(s.Home, dir)
	if err != nil {
		return err
	}
	prepared, err := prepare(f, s, o, skills, draft)
	if err != nil {
		return err
	}
	runs := &servedRuns{factory: f, settings: s, workspace: o.workspace, prepared: prepared}
	server, err := mcpserver.New(mcpserver.Options{Skills: skills, Fixed: draft.Inputs.Params, MaxRuns: o.maxRuns, Ledger: ledger, Runs: runs})
	if err != nil {
		return exit.Usage(err)
	}
	f.Screen.Line(terminal.Dim, fmt.Sprintf("Serving %s over standard input and output.", format.Plural(len(skills), "skill")))
	// A signal is the usual way for a client to end its server.
	if err := server.Serve(ctx, f.Stdin, f.Stdout); ctx.Err() == nil {
		return err
	}
	return nil
}

// prepare fails only if no skill can run. Otherwise one that cannot is still offered, since a client shows a call's error and hides this process's.
func prepare(f *factory.Factory, s settings.Settings, options *mcpOptions, skills []skilldir.Skill, draft runflags.Draft) (map[string]preparedRun, error) {
	prepared := map[string]preparedRun{}
	var notes, refusals []string
	var programs []*engine.Program
	for _, skill := range skills {
		programs = append(programs, skill.Program)
		input, inputNotes, err := options.run.Input(s, skill.Program, draft)
		prepared[skill.Name] = preparedRun{input: input, refusal: err}
		if err != nil {
			refusals = append(refusals, err.Error())
		} else {
			notes = inputNotes // They are the same for every skill.
		}
	}
	if len(refusals) == len(skills) {
		return nil, exit.Usage(errors.New(refusals[0]))
	}
	f.Note(slices.Concat(notes, refusals, engine.UnreadParams(draft.Inputs.Params, programs...))...)
	return prepared, nil
}

// preparedRun is a skill's input but for what the client gives, or else why it cannot run.
type preparedRun struct {
	input   durableclause.Input
	refusal error
}

// servedRuns connects for each call, so that the server starts at once and outlasts a restart of the local stack.
type servedRuns struct {
	// Calls overlap, so each takes a Detached one.
	factory   *factory.Factory
	settings  settings.Settings
	workspace string
	prepared  map[string]preparedRun
}

func (r *servedRuns) Start(ctx context.Context, id string, skill skilldir.Skill, given engine.Inputs) error {
	prepared := r.prepared[skill.Name]
	if prepared.refusal != nil {
		return fmt.Errorf("%w: %w", durableclause.ErrRefused, prepared.refusal)
	}
	f := r.factory.Detached()
	input := prepared.input
	maps.Copy(given.Params, input.Params)
	input.Args = given.Args
	input.Params = given.Params
	return f.StartWork(ctx, r.settings, factory.RequirementsOf(skill.Program, input), func(client *durableclause.Client) (string, error) {
		_, err := f.Submit(ctx, client, id, r.workspace, input)
		return id, exit.Reworded(err)
	}, func(*durableclause.Client, string) error { return nil })
}

func (r *servedRuns) Visit(ctx context.Context, id string, work func(*durableclause.Run) error) error {
	return r.factory.Detached().WithClient(ctx, func(client *durableclause.Client) error { return work(client.Run(id)) })
}
