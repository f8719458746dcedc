// Package servers is the local stack's process: Temporal on SQLite, its web UI,
// NATS with JetStream and a worker, all on loopback and closed to callers without
// the secret. It is the only package that links those servers, which are slow to build.
package servers

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"

	"go.temporal.io/sdk/log"
	"go.temporal.io/server/common/headers"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/dispatch"
	"github.com/durableclause/durableclause/internal/stack/headroom"
	"github.com/durableclause/durableclause/internal/stack/operator"
	"github.com/durableclause/durableclause/internal/stack/service"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/worker"
)

// Serve runs the stack in dcctl's own process until ctx ends. It calls ready once runs can be submitted.
func Serve(ctx context.Context, s settings.Settings, ready func(stack.Addresses)) error {
	headroom.Keep(garbageHeadroom)
	own, err := service.StackSettings()
	if err != nil {
		return err
	}
	process, err := service.Open(ctx, own, os.Stderr)
	if err != nil {
		return err
	}
	folder := stack.FolderIn(s.Home)
	forced, stopHandling := handleStopSignals(folder)
	defer stopHandling()
	running, err := Start(ctx, s, process.WorkerOptions(folder.PrepareWorker(s)), stack.ModelDefaults(s), stack.InDcctl)
	if err != nil {
		process.Close()
		return err
	}
	defer running.Stop()
	// This comes first, since the stack counts as stopped once it has given up its folder, and the next may want the port.
	defer process.Close()
	ready(running.Entry.Addresses)

	serving, stopServing := context.WithCancel(context.Background())
	defer stopServing()
	drained, stopWorker := context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() {
		defer stopWorker()
		go running.reportStopping(serving)
		// The worker's own Stop may still wait for a call, so the limit outlives the drain.
		draining, stopDraining := context.WithTimeout(forced, own.Drain)
		context.AfterFunc(serving, stopDraining)
		running.drain(draining)
		running.Tidy(forced)
	})
	return process.Supervise(drained, running.Worker)
}

// Running is a stack in this process.
type Running struct {
	Entry  stack.Entry
	Client *durableclause.Client
	Worker *worker.Worker

	folder     stack.Folder
	workDir    string
	dispatcher *dispatch.Dispatcher
	events     *eventServer
	wiper      *wiper

	// stops are in the order that their parts were started.
	stops    []func()
	stopOnce sync.Once
}

// Start returns once runs can be submitted. Its client has these defaults.
func Start(ctx context.Context, s settings.Settings, options worker.Options, defaults durableclause.RunOptions, host stack.Host) (*Running, error) {
	limitCachedRuns(&options)
	r := &Running{folder: stack.FolderIn(s.Home)}
	ownership, err := r.startServers(ctx, s)
	if err == nil {
		err = r.startWorker(ctx, s, options, defaults)
	}
	if err == nil {
		err = ownership.Announce(r.Entry.Addresses, s, host)
	}
	if err != nil {
		r.Stop()
		return nil, err
	}
	r.stops = append(r.stops, ownership.Withdraw)
	return r, nil
}

// Stop stops all that was started, the last first.
func (r *Running) Stop() {
	r.stopOnce.Do(func() {
		if r.dispatcher != nil {
			r.dispatcher.Close()
		}
		for _, stop := range slices.Backward(r.stops) {
			stop()
		}
	})
}

func (r *Running) startServers(ctx context.Context, s settings.Settings) (*stack.Ownership, error) {
	folder := r.folder
	ownership, err := folder.Own(ctx)
	if err != nil {
		return nil, err
	}
	r.stops = append(r.stops, ownership.Release)
	if err := folder.ClaimFormat(headers.ServerVersion); err != nil {
		return nil, err
	}
	ports, err := choosePorts(ownership.LastAddresses())
	if err != nil {
		return nil, err
	}
	secret, err := ownership.Secret()
	if err != nil {
		return nil, err
	}
	r.Entry = stack.Entry{Addresses: ports.addresses(), Secret: secret}
	if err := ownership.RecordDump(s.DumpDir); err != nil {
		return nil, err
	}
	r.dispatcher = dispatch.New(folder)
	r.events = &eventServer{folder: folder, port: ports.nats, secret: secret}
	deletions := noteDeletions(folder, cmp.Or(s.TaskQueue, api.DefaultTaskQueue))
	var localConsole http.Handler
	for _, server := range []struct {
		name  string
		start func() (stop func(), err error)
	}{
		{"NATS", func() (func(), error) { return r.events.stop, r.events.start() }},
		{"Temporal", func() (func(), error) {
			return startTemporal(folder, ports, secret, r.dispatcher.Intercept, deletions, operator.Intercept)
		}},
		{"the console", func() (stop func(), err error) {
			localConsole, stop, err = openConsole(ctx, r.Entry, s)
			return stop, err
		}},
		{"the web UI", func() (func(), error) { return startUI(folder, ports, secret, s.EncryptionKeys, localConsole) }},
	} {
		stop, err := server.start()
		if err != nil {
			return nil, fmt.Errorf("starting %s: %w", server.name, err)
		}
		r.stops = append(r.stops, stop)
	}
	return ownership, nil
}

func (r *Running) startWorker(ctx context.Context, s settings.Settings, options worker.Options, defaults durableclause.RunOptions) (err error) {
	options.NotifyAnywhere = true
	options.HeartbeatTimeout = cmp.Or(options.HeartbeatTimeout, worker.LocalHeartbeatTimeout)
	options.Log = cmp.Or(options.Log, slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	connection := r.Entry.ClientOptions(s)
	connection.Defaults = defaults
	connection.Temporal.Logger = log.NewStructuredLogger(options.Log)
	r.Client, err = durableclause.Dial(ctx, connection)
	if err != nil {
		return err
	}
	r.stops = append(r.stops, r.Client.Close)
	if err := r.keepEncryptionOn(ctx); err != nil {
		return err
	}
	r.Worker, err = worker.Start(ctx, r.Client, options)
	if err != nil {
		return err
	}
	r.wiper = &wiper{folder: r.folder, events: r.events, log: options.Log}
	r.workDir = options.WorkDir
	r.stops = append(r.stops, r.Worker.Stop, r.wiper.start())
	return nil
}
