package jobs

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/activity"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/models"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Starts has the activity of runs and batches that were started by hand.
type Starts struct{ Client *durableclause.Client }

// CheckStart finds what would keep one from working, and gives it the worker's defaults.
func (s Starts) CheckStart(ctx context.Context, check api.StartCheck) (verdict api.StartVerdict, err error) {
	execution := activity.GetInfo(ctx).WorkflowExecution
	service := &remote.Service{Temporal: s.Client.Temporal()}
	verdict.IsDuplicate, err = service.IsDuplicate(ctx, execution.ID, execution.RunID)
	if err != nil || verdict.IsDuplicate {
		return verdict, err
	}
	if check.Run == nil {
		verdict.Refusal, err = s.refusalOfBatch(ctx, check.Table)
		return verdict, err
	}
	verdict.Defaults = s.defaults()
	verdict.Refusal, err = s.refusalOfRun(ctx, verdict.Defaults.Complete(*check.Run), check.Mistake)
	return verdict, err
}

func (s Starts) defaults() api.Defaults {
	options := s.Client.Options().Defaults
	model := api.Model{
		Name:        options.Model,
		Temperature: options.Temperature,
		MaxTokens:   options.MaxTokens,
		Reasoning:   options.Reasoning,
		Options:     options.ProviderOptions,
	}
	return api.Defaults{Model: model, Prices: options.Budget.Prices, ExchangeRate: options.Budget.ExchangeRate, Table: models.Latest()}
}

func (s Starts) refusalOfBatch(ctx context.Context, table string) (string, error) {
	isMissing, err := s.lacksBlob(ctx, table)
	if table != "" && !isMissing {
		return "", err
	}
	return "a batch's rows are stored under its id, so it cannot be started or copied here; use 'dcctl batch submit' or 'dcctl batch fork'", nil
}

func (s Starts) refusalOfRun(ctx context.Context, input api.Input, mistake string) (string, error) {
	if mistake == "" && input.Skill.Name == "" {
		mistake = "the input has no skill"
	}
	if mistake != "" {
		return fmt.Sprintf("%s. %s", mistake, api.InputExample), nil
	}
	for _, hash := range []string{input.Workspace.Root, input.Rows.Stored} {
		isMissing, err := s.lacksBlob(ctx, hash)
		if err != nil {
			return "", err
		}
		if isMissing {
			return `its "workspace" or "rows" are stored under another run's id; leave them out, or copy that run with 'dcctl fork'`, nil
		}
	}
	return whyInvalid(input.WithEngine(version.Current)), nil
}

// whyInvalid returns "" for an input that can run.
func whyInvalid(input api.Input) string {
	if err := durableclause.Validate("", input); err != nil {
		return err.Error()
	}
	program, _ := engine.Load(input.Skill) // Validate has loaded it.
	if input.Model.Name == "" && program.CallsModel() && !program.ChoosesModel() {
		return `the skill calls a model, and the worker has no default one; add "model": {"name": "MODEL"} to the input`
	}
	return ""
}

// lacksBlob is false for an empty hash.
func (s Starts) lacksBlob(ctx context.Context, hash string) (bool, error) {
	if hash == "" {
		return false, nil
	}
	_, err := s.Client.Blobs().For(attempt.WorkflowID(ctx)).Get(ctx, hash)
	if errors.Is(err, blob.ErrLost) {
		return true, nil
	}
	return false, err
}
