package durableclause

import (
	"context"
	"errors"
	"fmt"

	"github.com/durableclause/durableclause/internal/authoring"
)

type (
	// Plan is a request split into steps, which run in order.
	Plan = authoring.Plan
	// PlanStep is one task, which is offered only its own tools.
	PlanStep = authoring.Step
	// PlanOutput is a value that a step must give.
	PlanOutput = authoring.Output
)

// PlanResult is a plan and the skill that carries it out. If the plan is not Valid, there is no DML.
type PlanResult struct {
	CompileResult
	Plan Plan `json:"plan"`
}

// Plan has a model split a request into typed steps, and assembles a skill of them. The model writes no DML.
// It is a run like any other, which goes on if ctx ends: the result then has its id, for Run.Planned.
func (c *Client) Plan(ctx context.Context, request string, options CompileOptions) (PlanResult, error) {
	run, err := c.StartPlan(ctx, request, options)
	if err != nil {
		return PlanResult{}, err
	}
	return run.Planned(ctx)
}

// StartPlan is Plan without the wait.
func (c *Client) StartPlan(ctx context.Context, request string, options CompileOptions) (*Run, error) {
	if options.Audit {
		return nil, refusal{errors.New("only Compile takes Audit, since no model writes the DML of a plan")}
	}
	options = options.withDefaults(c.options.Defaults)
	brief, err := c.briefOf(ctx, request, options)
	if err != nil {
		return nil, err
	}
	input := options.authorInput()
	input.Skill, input.Args, input.Params = authoring.Planner(brief)
	return c.Submit(ctx, options.ID, input)
}

// Planned waits for a run that StartPlan started, or a retry of one, and returns its result.
func (r *Run) Planned(ctx context.Context) (PlanResult, error) {
	outline, err := authored[authoring.Outline](ctx, r)
	if err == nil && (outline.Request == "" || outline.Attempts == 0) {
		err = refusal{fmt.Errorf("%s did not make a plan", r)}
	}
	return PlanResult{CompileResult{r.ID, outline.Assemble()}, outline.Plan}, err
}
