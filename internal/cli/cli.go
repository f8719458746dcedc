// Package cli is the dcctl command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel/propagation"
	"golang.org/x/term"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/version"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitCancelled   = 3
	exitUnreachable = 4
	exitLeftOut     = 5
	exitInterrupted = 130
)

// Environment is what dcctl is given by its process.
type Environment struct {
	Stdin, Stdout, Stderr *os.File
	// Serve runs the local stack in this process. It is nil in a build without the servers.
	Serve func(ctx context.Context, s settings.Settings, ready func(stack.Addresses)) error
}

// app is what the commands share.
type app struct {
	Environment
	// out carries results, unchanged unless it is a terminal.
	out    io.Writer
	screen *terminal.Screen
	// started says that the arguments were accepted, so an error is no longer one of usage.
	started bool

	toldOfFullDisk sync.Once
}

// Main runs one command, and returns its exit code.
func Main(args []string, env Environment) int {
	// The solver makes much short-lived garbage, and with a small heap collecting it would take half the
	// time. These bytes are never touched, so they take no memory; they only space the collections out.
	ballast := make([]byte, 24<<20)
	defer runtime.KeepAlive(ballast)

	a := &app{Environment: env, out: env.Stdout}
	a.screen = terminal.NewScreen(env.Stderr, isTerminal(env.Stderr) && os.Getenv("TERM") != "dumb", os.Getenv("NO_COLOR") == "")
	if isTerminal(env.Stdout) {
		a.out = terminal.SafeWriter{To: env.Stdout}
	}
	traced := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": os.Getenv("TRACEPARENT")})
	ctx, stop := signal.NotifyContext(traced, os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)

	root := a.rootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	code, message := exitCodeOf(err), "dcctl: "+err.Error()
	if problems, ok := errors.AsType[engine.Problems](err); ok {
		message = problems.Error()
	}
	switch exit, isExit := errors.AsType[exitError](err); {
	case !a.started:
		code = exitUsage
		message = fmt.Sprintf("%s\nRun '%s --help' for usage.", message, command.CommandPath())
	case isExit && exit.error == nil:
		return code
	case ctx.Err() != nil && code != exitInterrupted:
		code = exitInterrupted
		message = "Interrupted."
	}
	a.screen.Line(terminal.Plain, message)
	return code
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// exitError is an error with its own exit code. With a nil error, all has been said already.
type exitError struct {
	code int
	error
}

func (e exitError) Error() string { return fmt.Sprint(e.error) }

func (e exitError) Unwrap() error { return e.error }

func usageError(err error) error { return exitError{exitUsage, err} }

func exitCodeOf(err error) int {
	exit, isExit := errors.AsType[exitError](err)
	switch {
	case isExit:
		return exit.code
	case errors.Is(err, durableclause.ErrRefused), errors.Is(err, durableclause.ErrNotFound), errors.Is(err, durableclause.ErrMissingKey):
		return exitUsage
	case errors.Is(err, durableclause.ErrUnreachable):
		return exitUnreachable
	}
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "dcctl",
		Short: "Run LLM agents, written in DML, that must finish",
		Long: `dcctl runs DML skills as Temporal workflows, so that a crash costs at most the call in flight.

Unless TEMPORAL_ADDRESS or a Temporal profile names a server, the first command that needs it starts a local stack in the
background: Temporal, its web UI, NATS and a worker, with their data under DCCTL_HOME.

Exit codes: 0 completed, 1 failed, 2 bad usage, input or skill, 3 cancelled, 4 cannot connect,
5 completed with changes left out of the --workspace folder, 130 Ctrl-C.`,
		Example: `  dcctl submit examples/river_crossing.dml
  OPENAI_API_KEY=... DCCTL_MODEL=gpt-4o dcctl submit examples/research.dml "Is tidal power viable?"
  dcctl inbox`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			// Cobra would check these only after this hook.
			err := command.ValidateFlagGroups()
			a.started = err == nil
			return err
		},
	}
	// Cobra's own flag would take -v too.
	root.Flags().Bool("version", false, "print the version, the commit and the Go version")
	root.SetOut(a.out)
	root.SetErr(terminal.SafeWriter{To: a.Stderr})
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Runs:", []*cobra.Command{a.submitCommand(), a.watchCommand(), a.resultCommand(), a.listCommand(), a.showCommand(), a.filesCommand(), a.cancelCommand(), a.deleteCommand()}},
		{"Jobs:", []*cobra.Command{a.batchCommand(), a.scheduleCommand()}},
		{"Going back:", []*cobra.Command{a.stepsCommand(), a.transcriptCommand(), a.retryCommand(), a.forkCommand(), a.exportCommand()}},
		{"Requests:", []*cobra.Command{a.inboxCommand(), a.approveCommand(), a.denyCommand(), a.replyCommand()}},
		{"Writing and serving skills:", []*cobra.Command{a.newCommand(), a.compileCommand(), a.planCommand(), a.skillsCommand(), a.mcpCommand()}},
		{"Without a server:", []*cobra.Command{a.checkCommand(), a.evalCommand()}},
		{"Servers:", []*cobra.Command{a.upCommand(), a.downCommand(), a.statusCommand(), a.uiCommand(), a.workerCommand(), a.toolsCommand(), a.keysCommand(), a.codecCommand(), a.doctorCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}

// takes checks the number of arguments, and names them in its error. A most of -1 is no bound.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		problem := "too few"
		if most >= 0 && len(args) > most {
			problem = "too many"
		} else if len(args) >= least {
			return nil
		}
		return fmt.Errorf("%s arguments; the form is: %s", problem, command.UseLine())
	}
}
