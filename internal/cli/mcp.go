package cli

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
	"github.com/durableclause/durableclause/internal/cli/mcpserver"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/skilldir"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

const defaultMaxRuns = 100

type mcpOptions struct {
	inputFlags
	runFlags
	workspace string
	maxRuns   int
}

func (a *app) mcpCommand() *cobra.Command {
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
		Args:              takes(1, 1),
		ValidArgsFunction: completeFolder,
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("workspace") {
				if info, err := os.Stat(options.workspace); err != nil || !info.IsDir() {
					return usageError(fmt.Errorf("the workspace %q is not a folder", options.workspace))
				}
			}
			return a.serveSkills(command.Context(), &options, args[0])
		},
	}
	options.inputFlags.add(command)
	options.runFlags.add(command)
	command.Flags().StringVar(&options.workspace, "workspace", "", "start each run with the files of `DIR`, and bring the changes back when it completes")
	command.Flags().IntVar(&options.maxRuns, "max-runs", defaultMaxRuns, "the most runs that this server starts")
	return command
}

func (a *app) serveSkills(ctx context.Context, options *mcpOptions, dir string) error {
	s, err := loadSettings()
	if err != nil {
		return err
	}
	fixed, err := options.parse(nil)
	if options.maxRuns < 1 {
		err = errors.New("--max-runs must be positive")
	}
	if err != nil {
		return usageError(err)
	}
	skills, err := a.readSkills(dir, fixed)
	if err != nil {
		return err
	} else if len(skills) == 0 {
		return usageError(fmt.Errorf("%s has no skill to serve; 'dcctl new' writes one", dir))
	}
	ledger, err := mcpserver.LedgerOf(s.Home, dir)
	if err != nil {
		return err
	}
	prepared, err := a.prepare(s, options, skills, fixed)
	if err != nil {
		return err
	}
	runs := &servedRuns{environment: a.Environment, settings: s, workspace: options.workspace, prepared: prepared}
	server, err := mcpserver.New(mcpserver.Options{Skills: skills, Fixed: fixed.Params, MaxRuns: options.maxRuns, Ledger: ledger, Runs: runs})
	if err != nil {
		return usageError(err)
	}
	a.screen.Line(terminal.Dim, fmt.Sprintf("Serving %s over standard input and output.", plural(len(skills), "skill")))
	// A signal is the usual way for a client to end its server.
	if err := server.Serve(ctx, a.Stdin, a.Stdout); ctx.Err() == nil {
		return err
	}
	return nil
}

// prepare fails only if no skill can run. Otherwise one that cannot is still offered, since a client shows a call's error and hides this process's.
func (a *app) prepare(s settings.Settings, options *mcpOptions, skills []skilldir.Skill, fixed engine.Inputs) (map[string]preparedRun, error) {
	prepared := map[string]preparedRun{}
	var refusals []string
	for _, skill := range skills {
		input, err := options.complete(s, skill.Program, durableclause.Input{Inputs: fixed})
		prepared[skill.Name] = (preparedRun{input, err})
		if err != nil {
			refusals = append(refusals, err.Error())
		}
	}
	if len(refusals) == len(skills) {
		return nil, usageError(errors.New(refusals[0]))
	}
	a.note(slices.Concat(options.context.notes, refusals)...)
	return prepared, nil
}

// preparedRun is a skill's input but for what the client gives, or else why it cannot run.
type preparedRun struct {
	input   durableclause.Input
	refusal error
}

// servedRuns connects for each call, so that the server starts at once and outlasts a restart of the local stack.
type servedRuns struct {
	environment Environment
	settings    settings.Settings
	workspace   string
	prepared    map[string]preparedRun
}

// app is new for each call, since calls overlap and a screen has one writer.
func (r *servedRuns) app() *app {
	return &app{Environment: r.environment, screen: terminal.NewScreen(r.environment.Stderr, false, false)}
}

func (r *servedRuns) Start(ctx context.Context, id string, skill skilldir.Skill, given engine.Inputs) error {
	prepared := r.prepared[skill.Name]
	if prepared.refusal != nil {
		return fmt.Errorf("%w: %w", durableclause.ErrRefused, prepared.refusal)
	}
	a, input := r.app(), prepared.input
	maps.Copy(given.Params, input.Params)
	input.Args = given.Args
	input.Params = given.Params
	return a.withWorker(ctx, r.settings, needsOf(skill.Program, input), func(client *durableclause.Client) (string, error) {
		_, err := a.start(ctx, client, &submitOptions{id: id, workspace: r.workspace}, input)
		return id, err
	}, func(*durableclause.Client, string, string) error { return nil })
}

func (r *servedRuns) Visit(ctx context.Context, id string, work func(*durableclause.Run) error) error {
	return r.app().withClient(ctx, func(client *durableclause.Client) error { return work(client.Run(id)) })
}
