package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// fleet is who listens on a task queue, for the roles that were asked about.
type fleet struct {
	queue   string
	missing []api.Role
	hosts   []string
}

func findFleet(ctx context.Context, client *durableclause.Client, roles []api.Role) (fleet, error) {
	listeners := make([][]durableclause.Listener, len(roles))
	var asking errgroup.Group
	for i, role := range roles {
		asking.Go(func() (err error) {
			listeners[i], err = client.Listeners(ctx, role)
			return err
		})
	}
	found := fleet{queue: client.Options().TaskQueue}
	if err := asking.Wait(); err != nil {
		return found, err
	}
	for i, role := range roles {
		if len(listeners[i]) == 0 {
			found.missing = append(found.missing, role)
		}
		for _, listener := range listeners[i] {
			if listener.Host != "" && !slices.Contains(found.hosts, listener.Host) {
				found.hosts = append(found.hosts, listener.Host)
			}
		}
	}
	return found, nil
}

func joinRoles(roles []api.Role, separator string) string {
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = string(role)
	}
	return strings.Join(names, separator)
}

// checkBlobs finds out a Temporal that only seems to be on this machine, such as one behind a forwarded port.
func (f fleet) checkBlobs(s settings.Settings) error {
	here, err := os.Hostname()
	if err != nil || s.UsesLocalStack() || !stack.KeepsBlobsToItself(s) {
		return nil // Without a name for this machine, there is no evidence.
	}
	if at := slices.IndexFunc(f.hosts, func(host string) bool { return host != here }); at >= 0 {
		return stack.UnsharedBlobsError{Evidence: fmt.Sprintf("a worker of the task queue %s is on another machine, %s", f.queue, f.hosts[at]), Folder: stack.BlobsOf(s)}
	}
	return nil
}

// roles returns those that a run cannot do without.
func (n needs) roles() []api.Role {
	roles := []api.Role{api.WorkflowsRole}
	if n.model != "" {
		roles = append(roles, api.ModelRole)
	}
	if n.tools {
		roles = append(roles, api.ToolsRole)
	}
	return roles
}

// explainSilence tells a person whose command is slow if no worker is there to answer it.
func (a *app) explainSilence(ctx context.Context, s settings.Settings, client *durableclause.Client) (stop func()) {
	const silence = 2 * time.Second
	ctx, cancel := context.WithCancel(ctx)
	var looking sync.WaitGroup
	looking.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(silence):
			if listeners, err := client.Listeners(ctx, api.WorkflowsRole); err == nil && len(listeners) == 0 {
				a.noteAside(fmt.Sprintf("no worker with the role workflows is listening on the task queue %s at %s; 'dcctl worker' starts one.", client.Options().TaskQueue, s.DescribeTemporal()))
			}
		}
	})
	return func() {
		cancel()
		looking.Wait()
	}
}

// noteAside is for a goroutine that does not own the screen. It takes the place of the status line, which its owner draws again.
func (a *app) noteAside(note string) {
	line := "Note: " + terminal.Safe(note) + "\n"
	if a.screen.Live() {
		line = "\r\x1b[2K" + line
	}
	fmt.Fprint(a.Stderr, line)
}

// surveyWorkers refuses work that the workers could not read, and returns a note if some that it needs are not there.
func surveyWorkers(ctx context.Context, s settings.Settings, client *durableclause.Client, needed needs) (notes []string, err error) {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, err := findFleet(ctx, client, needed.roles())
	if err != nil {
		return nil, nil // Whoever may not ask this may still submit.
	}
	if err := found.checkBlobs(s); err != nil {
		return nil, usageError(err)
	}
	switch {
	case len(found.missing) == len(needed.roles()):
		notes = append(notes, fmt.Sprintf("no worker is listening on the task queue %s at %s. The work is accepted, and waits for a 'dcctl worker'.", found.queue, s.DescribeTemporal()))
	case len(found.missing) > 0:
		notes = append(notes, fmt.Sprintf("no worker with the role %s is listening on the task queue %s. The work is accepted, and waits for a 'dcctl worker --roles %s'.",
			joinRoles(found.missing, " or "), found.queue, joinRoles(found.missing, ",")))
	}
	return notes, nil
}
