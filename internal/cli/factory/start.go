package factory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// roles returns those that a run cannot do without.
func (r Requirements) roles() []api.Role {
	roles := []api.Role{api.WorkflowsRole}
	if r.Model != "" {
		roles = append(roles, api.ModelRole)
	}
	if r.Tools {
		roles = append(roles, api.ToolsRole)
	}
	return roles
}

// StartWork starts something on a worker that has this shell's settings, and then presents it.
// Other commands wait while start runs, so it must use the client that it is given, not withClient.
func (f *Factory) StartWork(ctx context.Context, s settings.Settings, required Requirements,
	start func(*durableclause.Client) (id string, err error), present func(client *durableclause.Client, id string) error,
) error {
	if !s.UsesLocalStack() {
		options, err := remoteOptions(s)
		if err != nil {
			return err
		}
		return dial(ctx, options, func(client *durableclause.Client) error {
			notes, err := checkWorkers(ctx, s, client, required)
			if err != nil {
				return err
			}
			id, err := start(client)
			if err != nil {
				return err
			}
			f.Note(notes...)
			return present(client, id)
		})
	}
	turn, err := f.Stack.TakeTurn(ctx, s, required)
	if err != nil {
		return err
	}
	defer turn.End()
	info, err := f.Stack.RefreshInTurn(ctx, turn, s, required)
	if err != nil {
		return err
	}
	return dial(ctx, info.ClientOptions(s), func(client *durableclause.Client) error {
		id, err := start(client)
		if err != nil {
			return err
		}
		if err := errors.Join(turn.RecordRun(id), turn.Resume()); err != nil {
			f.Note("it has started, but " + err.Error())
		}
		turn.End()
		return present(client, id)
	})
}

// Requirements say which of a worker's settings matter to a skill.
type Requirements struct {
	// Model is empty for a skill that calls none.
	Model string
	Tools bool
}

// RequirementsOf takes an input that has been completed.
func RequirementsOf(program *engine.Program, input durableclause.Input) Requirements {
	required := Requirements{Tools: program.CallsTools()}
	if program.CallsModel() {
		required.Model = input.Model.Name
	}
	return required
}

// Submit starts a run with the files of dir, unless that is empty.
func (f *Factory) Submit(ctx context.Context, client *durableclause.Client, id, dir string, input durableclause.Input) (*durableclause.Run, error) {
	id = cmp.Or(id, durableclause.NewID(input.Skill.Name))
	if dir != "" {
		workspace, notes, err := client.CaptureWorkspace(ctx, id, dir)
		if err != nil {
			return nil, err
		}
		input.Workspace = workspace
		f.Note(notes...)
	}
	return client.Submit(ctx, id, input)
}

// Workers describes those that listen on a task queue, for the roles that were asked about.
type Workers struct {
	Queue   string
	Missing []api.Role
	hosts   []string
}

// FindWorkers asks Temporal who listens for each role.
func FindWorkers(ctx context.Context, client *durableclause.Client, roles []api.Role) (Workers, error) {
	listeners := make([][]durableclause.Listener, len(roles))
	var group errgroup.Group
	for i, role := range roles {
		group.Go(func() (err error) {
			listeners[i], err = client.Listeners(ctx, role)
			return err
		})
	}
	found := Workers{Queue: client.Options().TaskQueue}
	if err := group.Wait(); err != nil {
		return found, err
	}
	for i, role := range roles {
		if len(listeners[i]) == 0 {
			found.Missing = append(found.Missing, role)
		}
		for _, listener := range listeners[i] {
			if listener.Host != "" && !slices.Contains(found.hosts, listener.Host) {
				found.hosts = append(found.hosts, listener.Host)
			}
		}
	}
	return found, nil
}

// CheckBlobs finds out a Temporal that only seems to be on this machine, such as one behind a forwarded port.
func (w Workers) CheckBlobs(s settings.Settings) error {
	here, err := os.Hostname()
	if err != nil || s.UsesLocalStack() || !stack.KeepsBlobsToItself(s) {
		return nil // Without a name for this machine, there is no evidence.
	}
	if at := slices.IndexFunc(w.hosts, func(host string) bool { return host != here }); at >= 0 {
		return stack.UnsharedBlobsError{Evidence: fmt.Sprintf("a worker of the task queue %s is on another machine, %s", w.Queue, w.hosts[at]), Folder: stack.BlobsOf(s)}
	}
	return nil
}

// warnIfNoWorker tells a person whose command is slow if no worker is there to answer it.
func (f *Factory) warnIfNoWorker(ctx context.Context, s settings.Settings, client *durableclause.Client) (stop func()) {
	const delay = 2 * time.Second
	ctx, cancel := context.WithCancel(ctx)
	var pending sync.WaitGroup
	pending.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(delay):
			if listeners, err := client.Listeners(ctx, api.WorkflowsRole); err == nil && len(listeners) == 0 {
				f.NoteAside(fmt.Sprintf("no worker with the role workflows is listening on the task queue %s at %s; 'dcctl worker' starts one.", client.Options().TaskQueue, s.DescribeTemporal()))
			}
		}
	})
	return func() {
		cancel()
		pending.Wait()
	}
}

// checkWorkers refuses work that the workers could not read, and returns a note if some that it needs are not there.
func checkWorkers(ctx context.Context, s settings.Settings, client *durableclause.Client, required Requirements) (notes []string, err error) {
	const timeout = 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	found, err := FindWorkers(ctx, client, required.roles())
	if err != nil {
		return nil, nil // Whoever may not ask this may still submit.
	}
	if err := found.CheckBlobs(s); err != nil {
		return nil, exit.Usage(err)
	}
	switch {
	case len(found.Missing) == len(required.roles()):
		notes = append(notes, fmt.Sprintf("no worker is listening on the task queue %s at %s. The work is accepted, and waits for a 'dcctl worker'.", found.Queue, s.DescribeTemporal()))
	case len(found.Missing) > 0:
		notes = append(notes, fmt.Sprintf("no worker with the role %s is listening on the task queue %s. The work is accepted, and waits for a 'dcctl worker --roles %s'.",
			format.Roles(found.Missing, " or "), found.Queue, format.Roles(found.Missing, ",")))
	}
	return notes, nil
}
