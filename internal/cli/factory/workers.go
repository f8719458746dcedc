package factory

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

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
