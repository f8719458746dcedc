package workflowtest

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/workflow"
)

// The names of the commands that have none of their own.
const (
	// Rollover has the input of the new history.
	Rollover = "rollover"
	// Cancel asks another workflow to stop.
	Cancel = "cancel"
)

// mostCommands ends a workflow that would go on for ever.
const mostCommands = 20_000

// Command is an activity or child workflow that the workflow has started, or a signal that it has sent.
type Command struct {
	Name string
	// At is the time since Start.
	At time.Duration
	// Target is the id of the other workflow, if there is one.
	Target   string
	Activity workflow.ActivityOptions
	Child    workflow.ChildWorkflowOptions

	args []json.RawMessage
}

// Arg returns a command's argument as it was when the command was made. One that it lacks is zero.
func Arg[T any](command Command, index int) (value T) {
	if index < len(command.args) {
		if err := json.Unmarshal(command.args[index], &value); err != nil {
			panic(fmt.Errorf("argument %d of %s: %w", index, command.Name, err))
		}
	}
	return value
}

// Commands returns those of a name so far, in order.
func (e *Env) Commands(name string) []Command {
	return slices.DeleteFunc(slices.Clone(e.commands), func(command Command) bool { return command.Name != name })
}

// Inputs returns the first argument of each command of a name.
func Inputs[T any](e *Env, name string) (inputs []T) {
	for _, command := range e.Commands(name) {
		inputs = append(inputs, Arg[T](command, 0))
	}
	return inputs
}

type handler func(workflow.Context, Command) (any, error)

type commandKey struct{}

// On sets the handler of the commands of a name. It gets their first argument.
func On[In, Out any](e *Env, name string, handle func(workflow.Context, In) (Out, error)) {
	e.handlers[name] = func(ctx workflow.Context, command Command) (any, error) {
		return handle(workflow.WithValue(ctx, commandKey{}, command), Arg[In](command, 0))
	}
}

// Current returns the command that a handler has been given.
func Current(ctx workflow.Context) Command { return ctx.Value(commandKey{}).(Command) }

// Accept has the commands of these names succeed at once, with no result.
func (e *Env) Accept(names ...string) {
	for _, name := range names {
		e.handlers[name] = func(workflow.Context, Command) (any, error) { return nil, nil }
	}
}

// Step is one answer of a script.
type Step[Out any] struct {
	Out Out
	Err error
}

// Script answers the commands of a name with one step each, after a second. The last step also answers all later ones.
func Script[Out any](e *Env, name string, steps ...Step[Out]) {
	e.handlers[name] = func(ctx workflow.Context, _ Command) (any, error) {
		step := steps[min(len(e.Commands(name)), len(steps))-1]
		if err := workflow.Sleep(ctx, time.Second); err != nil {
			return nil, err
		}
		return step.Out, step.Err
	}
}

func (e *Env) note(command Command, args ...any) Command {
	if len(e.commands) == mostCommands {
		panic("the workflow does not end")
	}
	command.At = e.Elapsed()
	for _, arg := range args {
		encoded, err := json.Marshal(arg)
		if err != nil {
			panic(err)
		}
		command.args = append(command.args, encoded)
	}
	e.commands = append(e.commands, command)
	return command
}

// start has a command's handler run, and gives its result the way through JSON that Temporal would.
func (e *Env) start(ctx workflow.Context, command Command, args ...any) workflow.Future {
	command = e.note(command, args...)
	handle := e.handlers[command.Name]
	if handle == nil {
		panic("the test has no handler for " + command.Name)
	}
	ended, settable := workflow.NewFuture(ctx)
	workflow.Go(ctx, func(ctx workflow.Context) {
		result, err := handle(ctx, command)
		if err != nil {
			settable.SetError(err)
			return
		}
		settable.Set(converter.GetDefaultDataConverter().ToPayloads(result))
	})
	return ended
}

type workerInterceptor struct {
	interceptor.WorkerInterceptorBase
	env *Env
}

func (w *workerInterceptor) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	in := &inbound{env: w.env}
	in.Next = next
	return in
}

type inbound struct {
	interceptor.WorkflowInboundInterceptorBase
	env *Env
}

func (in *inbound) Init(next interceptor.WorkflowOutboundInterceptor) error {
	out := &outbound{env: in.env}
	out.Next = next
	return in.Next.Init(out)
}

type outbound struct {
	interceptor.WorkflowOutboundInterceptorBase
	env *Env
}

func (o *outbound) ExecuteActivity(ctx workflow.Context, name string, args ...any) workflow.Future {
	// An ordinary activity ends the workflow task.
	o.env.SetCurrentHistoryLength(workflow.GetInfo(ctx).GetCurrentHistoryLength() + 1)
	return o.env.start(ctx, Command{Name: name, Activity: workflow.GetActivityOptions(ctx)}, args...)
}

func (o *outbound) ExecuteLocalActivity(ctx workflow.Context, name string, args ...any) workflow.Future {
	return o.env.start(ctx, Command{Name: name}, args...)
}

func (o *outbound) SignalExternalWorkflow(ctx workflow.Context, id, _, name string, arg any) workflow.Future {
	return o.env.start(ctx, Command{Name: name, Target: id}, arg)
}

func (o *outbound) RequestCancelExternalWorkflow(ctx workflow.Context, id, _ string) workflow.Future {
	return o.env.start(ctx, Command{Name: Cancel, Target: id})
}

func (o *outbound) ExecuteChildWorkflow(ctx workflow.Context, name string, args ...any) workflow.ChildWorkflowFuture {
	options := workflow.GetChildWorkflowOptions(ctx)
	started, settable := workflow.NewFuture(ctx)
	settable.SetValue(nil)
	ended := o.env.start(ctx, Command{Name: name, Target: options.WorkflowID, Child: options}, args...)
	return child{Future: ended, started: started}
}

func (o *outbound) GetVersion(_ workflow.Context, change string, oldest, newest workflow.Version) workflow.Version {
	if slices.Contains(o.env.Predates, change) {
		return oldest
	}
	return newest
}

type child struct {
	workflow.Future
	started workflow.Future
}

func (c child) GetChildWorkflowExecution() workflow.Future { return c.started }

func (child) SignalChildWorkflow(workflow.Context, string, any) workflow.Future {
	panic("our workflows signal their children by id")
}
