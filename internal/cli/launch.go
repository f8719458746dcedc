package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

type launchedRun struct {
	ID string `json:"id"`
}

// launch starts a run, and prints its id or follows it.
func (a *app) launch(ctx context.Context, s settings.Settings, needed needs, detach bool, follow followOptions, start func(*durableclause.Client) (*durableclause.Run, error)) error {
	return a.withWorker(ctx, s, needed, func(client *durableclause.Client) (string, error) {
		run, err := start(client)
		if err != nil {
			return "", err
		}
		return run.ID, nil
	}, func(client *durableclause.Client, id, ui string) error {
		if detach {
			return a.printID(id, follow.json)
		}
		a.announce("Run", id, ui)
		return a.follow(ctx, client.Run(id), follow)
	})
}

func (a *app) printID(id string, asJSON bool) error {
	if asJSON {
		return printJSON(a, launchedRun{id}, "")
	}
	_, err := fmt.Fprintln(a.out, id)
	return err
}

func (a *app) announce(kind, id, ui string) {
	a.screen.Line(terminal.Dim, kind+" "+id)
	if ui != "" {
		a.screen.Line(terminal.Dim, runPage(ui, id))
	}
}

// withWorker starts something on a worker that has this shell's settings, and then presents it.
// Other commands wait while start runs, so it must use the client that it is given, not withClient.
func (a *app) withWorker(ctx context.Context, s settings.Settings, needed needs,
	start func(*durableclause.Client) (id string, err error), present func(client *durableclause.Client, id, ui string) error,
) error {
	if !s.UsesLocalStack() {
		options, err := remoteOptions(s)
		if err != nil {
			return err
		}
		return dial(ctx, options, func(client *durableclause.Client) error {
			notes, err := surveyWorkers(ctx, s, client, needed)
			if err != nil {
				return err
			}
			id, err := start(client)
			if err != nil {
				return err
			}
			a.note(notes...)
			return present(client, id, "")
		})
	}
	turn, err := a.takeTurn(ctx, s, needed)
	if err != nil {
		return err
	}
	defer turn.End()
	info, err := a.refreshInTurn(ctx, turn, s, needed)
	if err != nil {
		return err
	}
	return dial(ctx, info.ClientOptions(s), func(client *durableclause.Client) error {
		id, err := start(client)
		if err != nil {
			return err
		}
		if err := errors.Join(turn.RecordRun(id), turn.Resume()); err != nil {
			a.note("it has started, but " + err.Error())
		}
		turn.End()
		return present(client, id, info.UI)
	})
}
