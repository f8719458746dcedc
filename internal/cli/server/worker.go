package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/log"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/console/signin"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/service"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/worker"
)

// NewWorkerCommand returns 'dcctl worker'.
func NewWorkerCommand(f *factory.Factory) *cobra.Command {
	command := &cobra.Command{
		Use:   "worker",
		Short: "Run a worker in this process, until interrupted",
		Long: `Run a worker in this process, until interrupted. The local stack has one already; this is for a Temporal of your own.
Workers and dcctl must see the same blob store, which DCCTL_BLOBS names.

Runs need a worker of each role: workflows runs the Prolog, model calls providers, and tools runs commands and
other tools. Only model needs the providers' keys. The OTEL_* variables turn on traces and metrics.

The role console serves the console at DCCTL_CONSOLE_URL. People sign in with DCCTL_CONSOLE_ISSUER, as its client
DCCTL_CONSOLE_CLIENT_ID with DCCTL_CONSOLE_CLIENT_SECRET, and those in DCCTL_CONSOLE_USERS or DCCTL_CONSOLE_GROUPS are
admitted. DCCTL_CONSOLE_SESSION_SECRET signs their cookies. It does not start without sign-in.`,
		Example: `  TEMPORAL_ADDRESS=localhost:7233 NATS_URL=nats://localhost:4222 OPENAI_API_KEY=... dcctl worker
  dcctl worker --roles tools --listen :8080 --log-format json
  dcctl worker --roles console --console-listen :8082`,
		Args: cmdline.Takes(0, 0),
	}
	flags := service.WorkerFlags(command.Flags())
	command.RunE = func(command *cobra.Command, _ []string) error {
		own, err := flags.Read()
		if err != nil {
			return exit.Usage(err)
		}
		return runWorker(command.Context(), f, own)
	}
	return command
}

func runWorker(ctx context.Context, f *factory.Factory, own service.Settings) error {
	err := work(ctx, f, own)
	if err == nil || !own.JSONLogs || ctx.Err() != nil {
		return err
	}
	// The line that matters most must not be the one that a collector cannot parse.
	service.NewLog(own, f.Stderr).Error("the worker cannot go on", "error", err.Error())
	return exit.Silent(exit.CodeOf(err))
}

func work(ctx context.Context, f *factory.Factory, own service.Settings) error {
	s, err := f.Settings()
	if err != nil {
		return err
	}
	var guard *signin.Guard
	if own.Console {
		guard, err = newGuard(s, service.NewLog(own, f.Stderr))
		if err != nil {
			return exit.Usage(err)
		}
	}
	options, err := f.ClientOptions(ctx, s)
	if err != nil {
		return err
	}
	process, err := service.Open(ctx, own, f.Stderr)
	if err != nil {
		return exit.Usage(err)
	}
	defer process.Close()
	var console *service.Console
	if own.Console {
		console, err = process.OpenConsole(ctx)
		if err != nil {
			return exit.Usage(err)
		}
		defer console.Close()
	}
	options.Temporal.Logger = log.NewStructuredLogger(process.Log)
	client, running, err := connect(ctx, process, own, s, options)
	if err != nil && ctx.Err() != nil {
		// It was told to stop before it had any work.
		return nil
	}
	if err != nil {
		return factory.ExplainNamespace(cmp.Or(options.Temporal.Namespace, "default"), err)
	}
	defer client.Close()
	var parts []service.Part
	var roles []api.Role
	if running != nil {
		parts = append(parts, running)
		roles = running.Roles()
	}
	if console != nil {
		console.Start(ctx, client, guard, s.NamespacePage())
		parts = append(parts, console)
		roles = append(roles, service.ConsoleRole)
	}
	switch callsModels, hasKey := slices.Contains(roles, api.ModelRole), !s.Provider().Reach().IsEmpty(); {
	case callsModels && !hasKey:
		process.Log.Warn(provider.ErrNoAccess.Error() + ". Model calls will wait for a worker that has one.")
	case hasKey && !callsModels:
		process.Log.Warn("this worker calls no model, so it need not hold a provider's key or address")
	}
	process.Log.Info("working", "queue", client.Options().TaskQueue, "temporal", options.Temporal.HostPort, "roles", roles)
	return process.Supervise(ctx, parts...)
}

func newGuard(s settings.Settings, log *slog.Logger) (*signin.Guard, error) {
	if s.UsesLocalStack() {
		return nil, errors.New("the role console is for a Temporal of your own, which TEMPORAL_ADDRESS names; the local stack has a console, which 'dcctl console' opens")
	}
	signIn, err := signin.LoadSettings(s.ConsoleURL)
	if err != nil {
		return nil, err
	}
	return signin.New(signIn, log)
}

// connect returns a client, and its worker unless the process only serves the console.
func connect(ctx context.Context, process *service.Service, own service.Settings, s settings.Settings, options durableclause.Options) (*durableclause.Client, *worker.Worker, error) {
	if !own.TakesWork() {
		client, err := process.Dial(ctx, options)
		return client, nil, err
	}
	folder := stack.FolderIn(s.Home)
	if err := folder.Create(); err != nil {
		return nil, nil, err
	}
	return process.StartWorker(ctx, options, folder.PrepareWorker(s))
}
