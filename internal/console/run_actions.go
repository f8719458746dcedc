package console

import (
	"context"
	"fmt"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
)

// cancelWait is how long a cancellation may take before the page says that it has only been asked for.
const cancelWait = 3 * time.Second

func cancelRun(v *visit) error {
	return v.act(func(ctx context.Context) (outcome, error) {
		run, err := v.run(ctx)
		if err != nil {
			return outcome{}, err
		}
		if err := run.Cancel(ctx); err != nil {
			return outcome{}, err
		}
		ctx, cancel := context.WithTimeout(ctx, cancelWait)
		defer cancel()
		if final, err := run.Wait(ctx); err == nil {
			return outcome{Text: fmt.Sprintf("The run is %s.", final.Status)}, nil
		}
		return outcome{Text: "The run has been asked to stop."}, nil
	})
}

func retryRun(v *visit) error {
	return v.act(func(ctx context.Context) (outcome, error) {
		run, err := v.run(ctx)
		if err != nil {
			return outcome{}, err
		}
		// A second click must not pay for a second retry, though the first has failed too.
		earlier, err := run.RetriedAs(ctx)
		if err != nil {
			return outcome{}, err
		}
		if earlier != nil {
			return outcome{Text: "The run had been retried already. This is that retry.", Go: runPage(earlier.ID)}, nil
		}
		input, err := v.inputForRetry(ctx, run)
		if err != nil {
			return outcome{}, err
		}
		retry, err := run.Retry(ctx, "", input)
		if err != nil {
			return outcome{}, err
		}
		return outcome{Text: "This run goes on from where " + run.ID + " stopped.", Go: runPage(retry.ID)}, nil
	})
}

func (v *visit) inputForRetry(ctx context.Context, run *durableclause.Run) (durableclause.Input, error) {
	state, err := run.State(ctx)
	if err != nil {
		return durableclause.Input{}, err
	}
	input, err := run.Input(ctx)
	if err != nil || state.SpentBudget == nil {
		return input, err
	}
	limit, err := v.raisedBudget(state.SpentBudget)
	switch state.SpentBudget.Kind {
	case api.CallsBudget:
		input.Budget.Calls = int(limit)
	case api.TokensBudget:
		input.Budget.Tokens = int64(limit)
	case api.CostBudget:
		input.Budget.Cost = limit
	case api.TimeBudget:
		input.Budget.TimeoutSeconds = limit
	}
	return input, err
}

func forkRun(v *visit) error {
	return v.act(func(ctx context.Context) (outcome, error) {
		run, err := v.run(ctx)
		if err != nil {
			return outcome{}, err
		}
		step := v.number("step")
		steps, err := run.Timeline(ctx, max(step-1, 0), 1)
		if err != nil {
			return outcome{}, err
		}
		if step == 0 || len(steps.Steps) == 0 {
			return outcome{}, badInput("The run has no such step.")
		}
		input, err := run.Input(ctx)
		if err != nil {
			return outcome{}, err
		}
		input.Job = input.Job.ForForkOf(run.ID)
		fork, err := run.ForkWith(ctx, "", input, durableclause.ForkOptions{At: step})
		if err != nil {
			return outcome{}, err
		}
		return outcome{Text: fmt.Sprintf("This fork of %s does step %d and all after it anew.", run.ID, step), Go: runPage(fork.ID)}, nil
	})
}
