// Package localstack runs Temporal on SQLite, its web UI, NATS and a worker inside your program.
//
// It is the only package of the SDK that links those servers, which add minutes to a first build.
// A program that can leave them to 'dcctl up' should use package config instead.
package localstack

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/servers"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/tool"
	"github.com/durableclause/durableclause/worker"
)

// ErrRunning is the error of Start for a home that has a stack already.
var ErrRunning = stack.ErrOwned

// Options say how the stack differs from the one that dcctl would start.
type Options struct {
	// Home holds config.yaml and the data, so runs go on at the next Start. It is dcctl's home if empty.
	Home string
	// Tools are the worker's GoTools.
	Tools []tool.Tool
	// Worker, if set, may change the options that the settings and the environment have given the worker.
	Worker func(*worker.Options)
}

// Stack is a running stack. With the same home, dcctl uses it too, but never restarts or stops it.
type Stack struct {
	running  *servers.Running
	stopOnce sync.Once
}

// Start returns once runs can be submitted, and lets open ones go on, also after 'dcctl down'. The context bounds only the start.
func Start(ctx context.Context, options Options) (*Stack, error) {
	home, err := settings.Home()
	if options.Home != "" {
		home, err = filepath.Abs(options.Home)
	}
	if err != nil {
		return nil, err
	}
	s, err := settings.LoadFrom(home)
	if err != nil {
		return nil, err
	}
	workerOptions := stack.FolderIn(home).WorkerOptions(s)
	workerOptions.GoTools = options.Tools
	if options.Worker != nil {
		options.Worker(&workerOptions)
	}
	// A compactor may call this program's tools.
	checks := stack.CheckOptions(s)
	checks.MayHaveMoreTools = true
	defaults, err := stack.RunDefaults(s, checks)
	if err != nil {
		return nil, err
	}
	running, err := servers.Start(ctx, s, workerOptions, defaults, stack.InAnotherProgram)
	if err != nil {
		return nil, err
	}
	if err := stack.FolderIn(home).Resume(); err != nil {
		running.Stop()
		return nil, err
	}
	return &Stack{running: running}, nil
}

// Client returns a client of the stack, which Stop closes.
func (s *Stack) Client() *durableclause.Client { return s.running.Client }

// Worker returns the stack's worker, for its tool policy.
func (s *Stack) Worker() *worker.Worker { return s.running.Worker }

// UI returns a link that signs a browser in to the Temporal UI. It holds the stack's secret.
func (s *Stack) UI() string { return s.running.Entry.SignInLink(s.running.Entry.UI + "/") }

// Environment returns the variables, as NAME=VALUE, that connect the temporal and nats commands. They hold the secret.
func (s *Stack) Environment() []string { return s.running.Entry.Variables() }

// Stop stops the worker and the servers. Open runs go on when a stack next starts in the home.
func (s *Stack) Stop() {
	s.stopOnce.Do(func() {
		s.running.Tidy(context.Background())
		s.running.Stop()
	})
}
