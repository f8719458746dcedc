// Package factory gives a command its streams, settings and clients. It reads, starts and dials only what is asked for.
package factory

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"go.temporal.io/api/serviceerror"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/internal/attributes"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/streams"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// Environment is what dcctl is given by its process.
type Environment struct {
	Stdin, Stdout, Stderr *os.File
	// Serve is nil in a build without the servers.
	Serve ServeFunc
}

// ServeFunc runs the local stack in this process.
type ServeFunc func(ctx context.Context, s settings.Settings, ready func(stack.Addresses)) error

// Factory is all that a command has of the world.
type Factory struct {
	*streams.Streams
	// Settings reads them at the first call. Its error is one of usage.
	Settings func() (settings.Settings, error)
	Stack    *LocalStack

	secrets func() (problems map[string]string, isKnown bool)
}

// New returns a factory that has read nothing and started nothing.
func New(env Environment) *Factory {
	f := &Factory{Streams: streams.New(env.Stdin, env.Stdout, env.Stderr), Settings: sync.OnceValues(loadSettings)}
	f.Stack = &LocalStack{Serve: env.Serve, streams: f.Streams}
	f.secrets = sync.OnceValues(f.findSecrets)
	return f
}

// Detached returns a factory for another goroutine, with a plain screen of its own. It reads the settings anew.
func (f *Factory) Detached() *Factory {
	other := New(Environment{Stdin: f.Stdin, Stdout: f.Stdout, Stderr: f.Stderr, Serve: f.Stack.Serve})
	other.Screen = terminal.NewScreen(f.Stderr, false, false)
	return other
}

func loadSettings() (settings.Settings, error) {
	s, err := stack.LoadSettings()
	if err != nil {
		return s, exit.Usage(err)
	}
	return s, nil
}

// CheckOptions tell the checker which tools and secrets the worker has.
func (f *Factory) CheckOptions() check.Options {
	s, _ := f.Settings() // The commands that use the settings report a mistake in them.
	options := stack.CheckOptions(s)
	options.Secrets = f.secrets
	return options
}

// DialIfRunning returns nil, and says nothing, if there is no server to reach. It starts none.
func DialIfRunning(ctx context.Context) *durableclause.Client {
	s, err := settings.Load()
	if err != nil {
		return nil
	}
	info, running := stack.FolderIn(s.Home).Running()
	options := info.ClientOptions(s)
	if !s.UsesLocalStack() {
		options, err = remoteOptions(s)
	} else if !running {
		return nil
	}
	if err != nil {
		return nil
	}
	client, _ := durableclause.Dial(ctx, options)
	return client
}

// WithClient runs work with a client, starting the local stack if that is where runs live.
func (f *Factory) WithClient(ctx context.Context, work func(*durableclause.Client) error) error {
	s, err := f.Settings()
	if err != nil {
		return err
	}
	options, err := f.ClientOptions(ctx, s)
	if err != nil {
		return err
	}
	return dial(ctx, options, func(client *durableclause.Client) error {
		if s.UsesLocalStack() {
			defer f.Stack.NotePause(stack.FolderIn(s.Home))
		} else {
			defer f.warnIfNoWorker(ctx, s, client)()
		}
		return work(client)
	})
}

func dial(ctx context.Context, options durableclause.Options, work func(*durableclause.Client) error) error {
	client, err := durableclause.Dial(ctx, options)
	if err != nil {
		return err
	}
	defer client.Close()
	err = work(client)
	// Being turned away says nothing of how a run went.
	if _, denied := errors.AsType[*serviceerror.PermissionDenied](err); denied || status.Code(err) == codes.Unauthenticated {
		return exit.With(exit.Unreachable, err)
	}
	return ExplainNamespace(client.Options().Temporal.Namespace, err)
}

// ExplainNamespace says what to do about a namespace that is not there, or that no worker has prepared.
func ExplainNamespace(namespace string, err error) error {
	if _, unknown := errors.AsType[*serviceerror.NamespaceNotFound](err); unknown {
		return exit.With(exit.Unreachable, fmt.Errorf("there is no namespace %s; correct TEMPORAL_NAMESPACE, or create it with 'temporal operator namespace create'", namespace))
	}
	if name := attributes.Lacking(err); name != "" {
		return exit.With(exit.Unreachable, fmt.Errorf("the namespace %s lacks the search attribute %s; start 'dcctl worker', which adds those that dcctl needs, and try again. "+
			"At Temporal Cloud, or if it may not, 'dcctl doctor' says how to add them", namespace, name))
	}
	if name := attributes.Mistyped(err); name != "" {
		return exit.With(exit.Unreachable, fmt.Errorf("the namespace %s has another type than is needed for the search attribute %s; 'dcctl doctor' says how to mend that", namespace, name))
	}
	return err
}

// ClientOptions returns how to reach the runs, starting the local stack if that is where they live.
func (f *Factory) ClientOptions(ctx context.Context, s settings.Settings) (durableclause.Options, error) {
	if s.UsesLocalStack() {
		info, err := f.Stack.Start(ctx, s)
		// Even a reply would hold its run up.
		if err == nil && info.Settings.Against(s).UnreadableByWorker {
			info, err = f.Stack.Refresh(ctx, s, Requirements{})
		}
		return info.ClientOptions(s), err
	}
	return remoteOptions(s)
}

func remoteOptions(s settings.Settings) (durableclause.Options, error) {
	options, err := stack.RemoteOptions(s)
	if err != nil {
		return options, exit.Usage(err)
	}
	return options, nil
}

// ConsolePage returns the link to the run or batch of an id. It is empty if there is no console.
func ConsolePage(ctx context.Context, client *durableclause.Client, id string) (string, error) {
	_, err := client.Run(id).IsOpen(ctx)
	if errors.Is(err, durableclause.ErrIsBatch) {
		return client.Options().Console.Batch(id), nil
	}
	if err != nil {
		return "", err
	}
	return client.Options().Console.Run(id), nil
}
