package console

import (
	"context"
	"fmt"
	"strings"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
)

// controlBatch is for an action that takes nothing but the batch.
func (v *visit) controlBatch(control func(*durableclause.Batch, context.Context) error, done string) error {
	return v.act(func(ctx context.Context) (outcome, error) {
		batch, err := v.batch(ctx)
		if err != nil {
			return outcome{}, err
		}
		return outcome{Text: done}, control(batch, ctx)
	})
}

func pauseBatch(v *visit) error {
	return v.controlBatch((*durableclause.Batch).Pause, "The batch starts no more rows. Those that run go on.")
}

func resumeBatch(v *visit) error {
	return v.controlBatch((*durableclause.Batch).Resume, "The batch goes on.")
}

func cancelBatch(v *visit) error {
	return v.controlBatch((*durableclause.Batch).Cancel, "The batch has been asked to stop. Completed rows keep their answers.")
}

func retryBatch(v *visit) error {
	return v.controlBatch(func(batch *durableclause.Batch, ctx context.Context) error {
		read, err := batch.Page(ctx, durableclause.GridQuery{})
		if err != nil {
			return err
		}
		settings := read.Settings
		if spent := settings.SpentBy(read.State.TotalUsage()); spent != nil {
			settings.Budget, err = v.raisedBatchBudget(settings.Budget, spent)
			if err != nil {
				return err
			}
		}
		return batch.Retry(ctx, settings)
	}, "What had not completed goes on from its last good step.")
}

func (v *visit) raisedBatchBudget(budget api.Tally, spent *api.BudgetError) (api.Tally, error) {
	limit, err := v.raisedBudget(spent)
	switch spent.Kind {
	case api.CallsBudget:
		budget.Calls = int(limit)
	case api.TokensBudget:
		budget.Tokens = int64(limit)
	case api.CostBudget:
		budget.Cost = limit
	case api.TimeBudget:
		// Only a run has one.
	}
	return budget, err
}

func redoRows(v *visit) error {
	return v.act(func(ctx context.Context) (outcome, error) {
		batch, err := v.batch(ctx)
		if err != nil {
			return outcome{}, err
		}
		if strings.TrimSpace(v.param("rows")) == "" {
			return outcome{}, badInput("Select the rows to redo, or enter their numbers.")
		}
		settings, rows, err := batch.Settings(ctx)
		if err != nil {
			return outcome{}, err
		}
		redo, err := durableclause.ParseRowNumbers(strings.Split(v.param("rows"), ","), len(rows.Rows))
		if err != nil {
			return outcome{}, badInput(sentence(err.Error()))
		}
		settings.Run.Job = settings.Run.Job.ForForkOf(batch.ID)
		fork, err := batch.Fork(ctx, "", settings, rows, durableclause.ForkOptions{Redo: redo})
		if err != nil {
			return outcome{}, err
		}
		text := fmt.Sprintf("This new batch does %s of %s anew, and reuses the rest.", plural(len(redo), "row"), batch.ID)
		return outcome{Text: text, Go: batchPage(fork.ID)}, nil
	})
}
