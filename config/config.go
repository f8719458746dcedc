// Package config connects a program as dcctl would: by the environment and config.yaml, to the
// Temporal that those name, or else to the local stack that is running. It starts no server.
package config

import (
	"context"
	"fmt"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/worker"
)

// Config holds the options that dcctl's settings come to. Change what you need before using them.
type Config struct {
	// Client has the settings' model, prices, compactors and profiles as its Defaults.
	Client durableclause.Options
	// Worker has the providers' keys from this process's environment, and the settings for tools and limits.
	Worker worker.Options
}

// Load reads the settings. If they name no Temporal and the local stack is not running, the error is durableclause.ErrUnreachable.
func Load() (Config, error) {
	s, err := stack.LoadSettings()
	if err != nil {
		return Config{}, err
	}
	client, err := clientOptions(s)
	if err != nil {
		return Config{}, err
	}
	client.Defaults, err = stack.RunDefaults(s, stack.CheckOptions(s))
	if err != nil {
		return Config{}, fmt.Errorf("in the compactors or profiles of %s: %w", settings.FileName, err)
	}
	return Config{Client: client, Worker: stack.FolderIn(s.Home).WorkerOptions(s)}, nil
}

func clientOptions(s settings.Settings) (durableclause.Options, error) {
	if !s.UsesLocalStack() {
		return stack.RemoteOptions(s)
	}
	info, running := stack.FolderIn(s.Home).Running()
	if !running {
		return durableclause.Options{}, fmt.Errorf("%w: the local stack of %s is not running; start it with 'dcctl up', or set TEMPORAL_ADDRESS", durableclause.ErrUnreachable, s.Home)
	}
	if info.Settings.Against(s).UnreadableByWorker {
		return durableclause.Options{}, fmt.Errorf("%w: the local stack %s; 'dcctl up --restart' restarts it", durableclause.ErrRefused, info.Settings.CompareKeys(s))
	}
	return info.ClientOptions(s), nil
}

// Dial connects with the Client options of Load.
func Dial(ctx context.Context) (*durableclause.Client, error) {
	config, err := Load()
	if err != nil {
		return nil, err
	}
	return durableclause.Dial(ctx, config.Client)
}
