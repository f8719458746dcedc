package factory

import (
	"cmp"
	"context"
	"errors"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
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
	start func(*durableclause.Client) (id string, err error), present func(client *durableclause.Client, id, ui string) error,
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
			return present(client, id, "")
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
		return present(client, id, info.UI)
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
