// Package cli is the root of the dcctl command. The commands are in a package for each noun: run, batch, schedule,
// author and server. Each has its options, a constructor that only parses, and a run function that takes a factory.Factory.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel/propagation"

	"github.com/durableclause/durableclause/internal/cli/author"
	"github.com/durableclause/durableclause/internal/cli/batch"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/run"
	"github.com/durableclause/durableclause/internal/cli/schedule"
	"github.com/durableclause/durableclause/internal/cli/server"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/version"
)

// Environment is what dcctl is given by its process.
type Environment = factory.Environment

// Main runs one command, and returns its exit code.
func Main(args []string, env Environment) int {
	// The solver makes much short-lived garbage, and with a small heap collecting it would take half the
	// time. These bytes are never touched, so they take no memory; they only space the collections out.
	ballast := make([]byte, 24<<20)
	defer runtime.KeepAlive(ballast)

	traced := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": os.Getenv("TRACEPARENT")})
	ctx, stop := signal.NotifyContext(traced, os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)

	f := factory.New(env)
	root := newRootCommand(f)
	root.SetArgs(args)
	parsed := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		// Cobra would check these only after this hook.
		err := command.ValidateFlagGroups()
		parsed = err == nil
		return err
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !parsed {
		f.Screen.Line(terminal.Plain, fmt.Sprintf("dcctl: %s\nRun '%s --help' for usage.", err, command.CommandPath()))
		return exit.BadUsage
	}
	code, message := exit.Report(ctx, err)
	if message != "" {
		f.Screen.Line(terminal.Plain, message)
	}
	return code
}

func newRootCommand(f *factory.Factory) *cobra.Command {
	root := &cobra.Command{
		Use:   "dcctl",
		Short: "Run LLM agents, written in DML, that must finish",
		Long: `dcctl runs DML skills as Temporal workflows, so that a crash costs at most the call in flight.

Unless TEMPORAL_ADDRESS or a Temporal profile names a server, the first command that needs it starts a local stack in the
background: Temporal, its web UI, NATS and a worker, with their data under DCCTL_HOME.

Exit codes: 0 completed, 1 failed, 2 bad usage, input or skill, 3 cancelled, 4 cannot connect,
5 completed with changes left out of the --workspace folder, 130 Ctrl-C.`,
		Example: `  dcctl submit examples/river_crossing.dml
  OPENAI_API_KEY=... DCCTL_MODEL=gpt-6-luna dcctl submit examples/research.dml "Is tidal power viable?"
  dcctl inbox`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	// Cobra's own flag would take -v too.
	root.Flags().Bool("version", false, "print the version, the commit and the Go version")
	root.SetOut(f.Out)
	root.SetErr(terminal.SafeWriter{To: f.Stderr})
	group := func(title string, constructors ...func(*factory.Factory) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, newCommand := range constructors {
			command := newCommand(f)
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Runs:", run.NewSubmitCommand, run.NewWatchCommand, run.NewResultCommand, run.NewListCommand,
		run.NewShowCommand, run.NewFilesCommand, run.NewCancelCommand, run.NewDeleteCommand)
	group("Jobs:", batch.NewCommand, schedule.NewCommand)
	group("Going back:", run.NewStepsCommand, run.NewTranscriptCommand, run.NewSourcesCommand, run.NewRetryCommand, run.NewForkCommand, run.NewExportCommand)
	group("Requests:", run.NewInboxCommand, run.NewApproveCommand, run.NewDenyCommand, run.NewReplyCommand, server.NewConsoleCommand)
	group("Writing and serving skills:", author.NewNewCommand, author.NewCompileCommand, author.NewPlanCommand,
		author.NewSkillsCommand, author.NewMCPCommand)
	group("Without a server:", author.NewCheckCommand, author.NewEvalCommand)
	group("Servers:", server.NewUpCommand, server.NewDownCommand, server.NewStatusCommand, server.NewUICommand, server.NewWorkerCommand,
		server.NewToolsCommand, server.NewKeysCommand, server.NewCodecCommand, server.NewDoctorCommand)
	return root
}
