package workflows

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/internal/replay/machines"
)

// In a run's first history, its machine works inside the workflow and replays with it.
// A run that grows long or heavy rolls over, and from then on its machine works in a
// local activity, so that no workflow task, live or replayed, grows with the run.

// heavyGas is about a second of computing, which any worker can replay within a task's timeout.
const heavyGas = 3_000_000

// Lease is a machine's share of a worker's memory.
type Lease interface {
	Park(machine *machines.Machine)
	Take(wait time.Duration) *machines.Machine
	Release()
}

// A panic fails only the workflow task. Temporal then forgets the run's state and replays it for a later task.
var errNoRoom = errors.New("the worker needed this run's memory for others; the run will be replayed, and nothing is lost")

// stopTask is for a worker that cannot follow a run. The run waits unharmed for one that can.
func stopTask(why string) {
	panic(fmt.Errorf("this worker cannot continue the run, which waits for the build that ran it before: %s", why))
}

// errHeavy asks for a rollover. What the machine did since the last entry will be done again.
var errHeavy = errors.New("the run is heavy")

func (r *run) advance(ctx workflow.Context) (progress activities.Progress, err error) {
	if r.input.Checkpoint == nil {
		return r.advanceInside(ctx)
	}
	in := activities.AdvanceInput{
		Run: workflow.GetInfo(ctx).FirstRunID, Skill: r.input.Skill, Inputs: r.input.ForEngine(),
		Journal: r.Journal, Recent: r.recent, Steps: r.Steps, Told: r.Told, Busy: r.busyBranches(),
		Reusable: r.reusable(),
	}
	err = workflow.ExecuteLocalActivity(local(ctx, "run the Prolog"), activities.AdvanceName, in).Get(ctx, &progress)
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == activities.DivergedType {
		stopTask(failure.Message())
	}
	return progress, plainError(err)
}

func (r *run) advanceInside(ctx workflow.Context) (progress activities.Progress, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err, _ = cause.(error)
			if !errors.Is(err, errHeavy) {
				panic(cause)
			}
		}
	}()
	m := r.lease.Take(time.Second)
	if m == nil {
		panic(errNoRoom)
	}
	if m.Steps < r.Steps {
		entry := r.recent[len(r.recent)-1]
		if call := m.RequestOf(entry.Branch).Model; call != nil {
			r.lastKept.Note(call, m.Stored)
		}
		m.Answer(entry)
	}
	stopIfHeavy := func() {
		// A history without this marker replays without rolling over here, so a change in what costs gas breaks no run.
		if workflow.GetVersion(ctx, fmt.Sprint("heavy-after-step-", r.Steps), workflow.DefaultVersion, 1) == 1 {
			panic(errHeavy)
		}
	}
	m.OnLarge(stopIfHeavy)
	for !m.Waits() {
		step := m.Work()
		progress.Events = append(progress.Events, step.Events...)
		if step.Outcome != nil {
			progress.Outcome = step.Outcome
			return progress, nil
		}
		if m.GasUsed() >= heavyGas {
			stopIfHeavy()
		}
	}
	progress.AddAsks(m, r.busyBranches())
	r.lease.Park(m)
	return progress, nil
}

// expect stops the task if the outcome in the history is that of another request than the skill makes now.
func (s *openStep) expect(echo activities.Echo) {
	if echo.Fingerprint != s.ask.Fingerprint {
		stopTask(fmt.Sprintf("%s: at step %d the skill asks for %q, which is not what its history answers", s.ask.Place, s.Number, s.ask.Summary))
	}
}
