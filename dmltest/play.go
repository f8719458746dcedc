package dmltest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/replay/machines"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/tool"
	"github.com/durableclause/durableclause/workflows"
)

// play is one run in a World.
type play struct {
	Result
	world   World
	input   durableclause.Input
	machine *machines.Machine
	toolbox *activities.Toolbox
	blobs   *memoryStore
	// files are the main line's.
	files journal.Files
	now   time.Time
	// alarms says when each sleeping branch wakes.
	alarms map[string]time.Time
}

// Play is Run outside a test. Its error says that the skill cannot start, or what the World lacks.
func (w World) Play(ctx context.Context, skill durableclause.Skill) (Result, error) {
	p, err := w.start(ctx, skill)
	if err != nil {
		return Result{}, err
	}
	defer p.toolbox.Close()
	outcome, err := p.toEnd(ctx)
	if err != nil {
		return p.Result, err
	}
	p.Status = event.Completed
	p.Error = outcome.Error
	if p.Error != "" {
		p.Status = event.Failed
	} else if outcome.Answer != nil {
		p.Answer = *outcome.Answer
	}
	p.Memory = p.machine.Memory()
	p.Files, err = p.readFiles(ctx)
	return p.Result, err
}

func (w World) start(ctx context.Context, skill durableclause.Skill) (*play, error) {
	if w.Options.Workspace != "" {
		return nil, errors.New("a test's files go in World.Files, not in Options.Workspace")
	}
	input, err := w.Options.Input(skill)
	err = errors.Join(err, tool.CheckAll(w.Tools))
	if err != nil {
		return nil, err
	}
	program, err := engine.Load(skill)
	if err != nil {
		return nil, err
	}
	p := &play{
		world: w, input: input, blobs: &memoryStore{}, alarms: map[string]time.Time{},
		now: cmp.Or(w.Now, time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)),
	}
	p.machine, err = machines.New(program, input.ForEngine())
	if err != nil {
		return nil, err
	}
	if err := p.placeFiles(ctx, program); err != nil {
		return nil, err
	}
	p.toolbox = activities.NewToolbox(activities.ToolSettings{}, w.Tools...)
	return p, nil
}

func (p *play) toEnd(ctx context.Context) (*engine.Outcome, error) {
	for ctx.Err() == nil {
		step := p.machine.Work()
		p.hear(step.Events)
		if step.Outcome != nil {
			return step.Outcome, nil
		}
		if !p.machine.Waits() {
			continue
		}
		request := p.nextRequest()
		if err := p.checkLimits(request); err != nil {
			return &engine.Outcome{Error: err.Error()}, nil
		}
		entry := journal.Entry{Branch: request.Branch, Files: *cmp.Or(p.machine.FilesOf(request.Branch), &p.files)}
		var err error
		entry.Result, err = p.perform(ctx, request, &entry.Files)
		if err != nil {
			return nil, fmt.Errorf("%s: the skill asks for %q: %w", request.Place, request.Summary(), err)
		}
		p.machine.Answer(entry)
		if entry.Branch == "" {
			p.files = entry.Files
		}
	}
	return nil, ctx.Err()
}

func (p *play) hear(events []engine.Event) {
	for _, said := range events {
		e := workflows.Translate(said)
		e.Run = p.runID()
		e.Branch = said.Branch
		e.Time = p.now
		e.Seq = int64(len(p.Events) + 1)
		p.Events = append(p.Events, e)
		if e.Type == event.Output {
			p.Output = append(p.Output, e.Content)
		}
	}
}

func (p *play) runID() string { return cmp.Or(p.world.Options.ID, "test") }

// checkLimits ends a skill that loops, as a real run would be ended.
func (p *play) checkLimits(request *effect.Request) error {
	if p.machine.Steps >= workflows.MaxSteps {
		return fmt.Errorf("the run has reached the limit of %d steps", workflows.MaxSteps)
	}
	if request.Kind != effect.ModelKind {
		return nil
	}
	return workflows.Budget{Calls: p.input.Budget.Calls}.Spent(workflows.Usage{Spending: workflows.Spending{Calls: len(p.Prompts)}})
}

// nextRequest returns the oldest that takes no time, or else the sleep that ends first.
func (p *play) nextRequest() (next *effect.Request) {
	for _, request := range p.machine.Requests() {
		if request.Kind != effect.SleepKind {
			return request
		}
		if _, isAsleep := p.alarms[request.Branch]; !isAsleep {
			p.alarms[request.Branch] = p.now.Add(request.Sleep)
		}
		if next == nil || p.alarms[request.Branch].Before(p.alarms[next.Branch]) {
			next = request
		}
	}
	return next
}

func (p *play) perform(ctx context.Context, request *effect.Request, files *journal.Files) (effect.Result, error) {
	switch request.Kind {
	case effect.ModelKind:
		return p.askModel(request.Model)
	case effect.ToolKind:
		return p.callTool(ctx, request, files)
	case effect.FileKind:
		return p.useFile(ctx, request, files)
	case effect.SleepKind:
		if alarm := p.alarms[request.Branch]; alarm.After(p.now) {
			p.now = alarm
		}
		delete(p.alarms, request.Branch)
		return effect.Result{}, nil
	}
	return effect.ClockReading(p.now), nil
}
