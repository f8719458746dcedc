package server

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/log"

	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/service"
)

// NewWorkerCommand returns 'dcctl worker'.
func NewWorkerCommand(f *factory.Factory) *cobra.Command {
	command := &cobra.Command{
		Use:   "worker",
		Short: "Run a worker in this process, until interrupted",
		Long: `Run a worker in this process, until interrupted. The local stack has one already; this is for a Temporal of your own.
Workers and dcctl must see the same blob store, which DCCTL_BLOBS names.

Runs need a worker of each role: workflows runs the Prolog, model calls providers, and tools runs commands and
other tools. Only model needs the providers' keys. The OTEL_* variables turn on traces and metrics.`,
		Example: `  TEMPORAL_ADDRESS=localhost:7233 NATS_URL=nats://localhost:4222 OPENAI_API_KEY=... dcctl worker
  dcctl worker --roles tools --listen :8080 --log-format json`,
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
	options, err := f.ClientOptions(ctx, s)
	if err != nil {
		return err
	}
	folder := stack.FolderIn(s.Home)
	if err := folder.Create(); err != nil {
		return err
	}
	process, err := service.Open(ctx, own, f.Stderr)
	if err != nil {
		return exit.Usage(err)
	}
	defer process.Close()
	options.Temporal.Logger = log.NewStructuredLogger(process.Log)
	client, running, err := process.StartWorker(ctx, options, folder.PrepareWorker(s))
	if err != nil && ctx.Err() != nil {
		// It was told to stop before it had any work.
		return nil
	}
	if err != nil {
		return factory.ExplainNamespace(cmp.Or(options.Temporal.Namespace, "default"), err)
	}
	defer client.Close()
	switch callsModels, hasKey := slices.Contains(running.Roles(), api.ModelRole), !s.Provider().Reach().IsEmpty(); {
	case callsModels && !hasKey:
		process.Log.Warn(provider.ErrNoAccess.Error() + ". Model calls will wait for a worker that has one.")
	case hasKey && !callsModels:
		process.Log.Warn("this worker calls no model, so it need not hold a provider's key or address")
	}
	process.Log.Info("working", "queue", client.Options().TaskQueue, "temporal", options.Temporal.HostPort, "roles", running.Roles())
	return process.Supervise(ctx, running)
}
