// Package tools runs the tools that skills call with exec/2: the built-in ones, Go functions, and those of MCP servers.
//
// A built-in tool is a row of hosttool.Specs, and a file here that calls implement. Like a Go tool, it marks
// its errors with tool.Fail, tool.Throw or tool.RetryAfter, and any other error is retried.
//
// A Call has the rules for admitting a call and for settling its errors, and needs no Temporal.
// Activities adds heartbeats and the records of calls.
package tools

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/durableclause/durableclause/api/hosttool"
)

// Tool is a tool of any kind, with its implementation.
type Tool struct {
	Spec hosttool.Spec

	run func(context.Context, *Call) (json.RawMessage, error)
	// argsType is that of a built-in tool's arguments.
	argsType reflect.Type
	// accepts, unless nil, checks the arguments further than the Spec can.
	accepts func(args json.RawMessage) error
	// mostAttempts is the tool's own bound on its starts, or zero.
	mostAttempts int
	runsCommands bool
}

// builtIns has the implementations of hosttool.Specs, by name.
var builtIns = map[string]Tool{}

// implement gives a row of hosttool.Specs its function. Args has a field for each parameter, and Result reaches the skill as JSON.
func implement[Args, Result any](name string, function func(context.Context, *Call, Args) (Result, error)) {
	spec, _ := hosttool.Find(name) // A test names a function that has no row.
	builtIns[name] = Tool{
		Spec:         spec,
		argsType:     reflect.TypeFor[Args](),
		runsCommands: spec.IsShell(),
		run: func(ctx context.Context, call *Call) (json.RawMessage, error) {
			var args Args
			if err := json.Unmarshal(call.invocation.ArgsJSON(), &args); err != nil {
				return nil, err
			}
			result, err := function(ctx, call, args)
			if err != nil {
				return nil, err
			}
			return encode(result)
		},
	}
}

// encode leaves a result that is JSON already exactly as it is.
func encode(result any) (json.RawMessage, error) {
	if encoded, ok := result.(json.RawMessage); ok {
		return encoded, nil
	}
	return json.Marshal(result)
}
