package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/fact"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// The limits of a run whose Inputs name none.
const (
	DefaultGas      = 400_000_000
	DefaultMemory   = 512 << 20
	DefaultMaxTurns = 50
)

// Inputs are all that a run is given at its start.
type Inputs struct {
	// Args are the arguments of agent_main.
	Args   []json.RawMessage          `json:"args,omitempty"`
	Params map[string]json.RawMessage `json:"params,omitempty"`
	// Remembered are the facts that a schedule's earlier runs have kept, oldest first, each as the text of a term.
	Remembered []string `json:"remembered,omitempty"`
	// MaxFactBytes is set for the rows of a batch that is too large for each to keep fact.MaxBytes.
	MaxFactBytes int `json:"maxFactBytes,omitempty"`
	// Gas is about the number of calls that the run may make, and Memory the bytes it may hold.
	Gas    int64 `json:"gas,omitempty"`
	Memory int64 `json:"memory,omitempty"`
	// MaxTurns is the most model turns of one task.
	MaxTurns int `json:"maxTurns,omitempty"`
	// Trace makes the run report what happens to each goal of its own clauses.
	Trace bool `json:"trace,omitempty"`
	// Seed decides every random number of the run.
	Seed       uint32      `json:"seed,omitempty"`
	Context    Context     `json:"context,omitzero"`
	Compactors []Compactor `json:"compactors,omitempty"`
	Rows       Rows        `json:"rows,omitzero"`
	// Sheet is set for a row of a batch. It changes nothing that the run computes.
	Sheet *Sheet `json:"sheet,omitempty"`
	// KeepsSources is for a replay that is to show what the run has read. It changes nothing that the run computes.
	KeepsSources bool `json:"-"`
	// ReusedSettings are the settings under which a retry's or fork's reused steps were made, if they differ from its
	// own. A replay needs them to make the same requests again.
	ReusedSettings []StepSettings `json:"earlier,omitempty"`
}

// Sheet says what sets a row of a batch apart from the others.
type Sheet = dml.Sheet

// Event is something that a run reports while it works.
type Event = dml.Event

// Step is what a run did in one Advance. Without an Outcome, the run either Waits or only paused.
type Step struct {
	Events []Event
	// FailedBranches names the items of fan-outs that failed or threw.
	FailedBranches []string
	Outcome        *Outcome
	// Err says that the rows could not be read. The run cannot go on, though a new one may.
	Err error
}

// Run is one run of a Program.
type Run struct {
	// machine and session are those of the main line.
	machine *machine.Machine
	session *dml.Session
	main    *branch
	// lastActive is the machine that worked last, and so has the run's meters.
	lastActive *machine.Machine
	// ready is a stack of the branches that can work, and requests is what others wait for.
	ready    []*branch
	requests []*effect.Request
}

// Start returns a run that has done nothing yet, or says what is wrong with the inputs.
func (p *Program) Start(inputs Inputs) (*Run, error) {
	if err := p.Accepts(len(inputs.Args)); err != nil {
		return nil, err
	}
	if err := p.CheckParams(inputs.Params); err != nil {
		return nil, err
	}
	if inputs.Gas < 0 || inputs.Memory < 0 || inputs.MaxTurns < 0 {
		return nil, errors.New("the limits on gas, memory and turns must be positive")
	}
	timeline, err := p.loadSettings(inputs)
	if err != nil {
		return nil, err
	}
	return p.start(inputs, entryName, timeline), nil
}

func (p *Program) start(inputs Inputs, entry term.Atom, timeline []dml.StepSettings) *Run {
	gas := min(cmp.Or(inputs.Gas, DefaultGas), term.Unlimited.Gas) + int64(inputs.Rows.Count)*GasPerRow
	m := machine.New(p.unit.Program, term.Limits{Gas: gas, Memory: cmp.Or(inputs.Memory, DefaultMemory)})
	m.Seed(uint64(inputs.Seed))
	session := dml.Attach(m, p.unit, dml.Settings{
		Entry:        entry,
		Args:         inputs.Args,
		Params:       inputs.Params,
		Remembered:   inputs.Remembered,
		MaxFactBytes: min(max(inputs.MaxFactBytes, 0), fact.MaxBytes),
		Gas:          inputs.Gas,
		MaxTurns:     cmp.Or(inputs.MaxTurns, DefaultMaxTurns),
		Trace:        inputs.Trace,
		Messages:     inputs.Context.Messages,
		Rows:         inputs.Rows.reader(),
		Timeline:     timeline,
		KeepsSources: inputs.KeepsSources,
		Survey:       p.survey,
		Sheet:        inputs.Sheet,
	})
	main := &branch{Session: session, hasSlot: true}
	return &Run{machine: m, session: session, main: main, lastActive: m, ready: []*branch{main}}
}

// Advance runs until the skill Waits for a result, ends, or has spent about this much gas.
func (r *Run) Advance(gas int64) (step Step) {
	defer func() {
		// A fault in the engine ends this run, and not the process with all the others.
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			step = Step{Outcome: &Outcome{Error: withStack(fmt.Sprint("internal error of the engine: ", cause), r.lastActive.Stack())}}
		case *dml.UnreadableRowsError:
			step = Step{Err: cause}
		default:
			panic(cause)
		}
	}()
	for until := r.GasUsed() + min(gas, term.Unlimited.Gas); step.Outcome == nil && !r.Waits() && r.GasUsed() < until; {
		r.work(until-r.GasUsed(), &step)
	}
	step.Events = r.session.TakeEvents()
	return step
}

// work runs the branch on top of the stack. One that only pauses stays there, so that pauses change nothing.
func (r *Run) work(gas int64, step *Step) {
	b := r.ready[len(r.ready)-1]
	if b.FanOut() != nil {
		r.fillSlot(b)
		return
	}
	b.SwitchFrom(r.lastActive)
	r.lastActive = b.Machine
	status, err := b.Run(b.CapGas(gas))
	if err == nil && status == machine.Paused && !b.IsOutOfGas() {
		return
	}
	b.FlushPrinted()
	r.popReady()
	exception, threw := errors.AsType[*machine.Uncaught](err)
	switch {
	case err == nil && b.Request() != nil:
		r.listRequests(b)
	case err == nil && b.FanOut() != nil:
		b.started = map[int]*branch{}
		b.next = 0
		r.ready = append(r.ready, b)
	case b == r.main || err != nil && !threw:
		step.Outcome = r.outcome(status, err)
	case !r.endItem(b, exception):
		step.FailedBranches = append(step.FailedBranches, b.Name())
	}
}

// Memory returns the messages that the main line has in memory now, as get_memory/1 would.
func (r *Run) Memory() []effect.Message {
	messages := r.session.Remembered().Messages()
	for i := range messages {
		messages[i].Note = ""
	}
	return messages
}

// Reading returns what the run has read and cited. It is nil if the skill cites nothing, unless the inputs keep the sources.
func (r *Run) Reading() *dml.Reading { return r.session.Reading() }

// Footprint returns a bound on the bytes that the run holds.
func (r *Run) Footprint() int64 { return r.lastActive.Footprint() }

// OnLarge has the run call notify, once, before it next works with much memory. Nothing that the run computes depends on it.
func (r *Run) OnLarge(notify func()) { r.lastActive.OnLarge = notify }

// FailedTasks returns those that have ended without a result.
func (r *Run) FailedTasks() []dml.FailedTask { return r.session.FailedTasks() }

// GasUsed returns the gas spent so far.
func (r *Run) GasUsed() int64 { return r.lastActive.GasUsed() }
