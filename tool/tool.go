// Package tool makes a Go function into a tool that skills call with exec/2.
// Give the tools to a worker, or to a test of package dmltest.
package tool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/check"
)

// DefaultTimeout is how long one attempt may take.
const DefaultTimeout = time.Minute

// Options say how a tool is run. The zero value is fit for a function that is quick and safe to repeat.
type Options struct {
	// Timeout bounds one attempt, at 24 hours at most. The function's context then ends, and the attempt counts as one that may pass.
	Timeout time.Duration
	Retry   RetryPolicy
	// NeedsApproval makes each call wait for a person, unless the run allows the tool. One approval covers one attempt.
	NeedsApproval bool
}

// Tool is a function with its name, its schema and its Options.
type Tool struct {
	spec    hosttool.Spec
	options Options
	schema  *jsonschema.Resolved
	// bind decodes the arguments, and returns the function's call on them.
	bind func(args json.RawMessage) (func(context.Context) (json.RawMessage, error), error)
	err  error
}

// New makes a tool. Args is a struct whose fields are the parameters, under their JSON names and in the order of positional
// arguments. Those marked omitempty or omitzero are optional, and a jsonschema tag describes one. Result reaches the skill as JSON does.
// What is wrong with the definition is in Err, and keeps a worker from starting.
func New[Args, Result any](name, description string, function func(context.Context, Args) (Result, error), options Options) Tool {
	spec := hosttool.Spec{
		HostTool: check.HostTool{Name: name, Capability: hosttool.Function},
		Doc:      description,
		Asks:     options.NeedsApproval,
	}
	t := Tool{spec: spec, options: options}
	t.schema, t.err = schemaOf[Args]()
	if t.err == nil {
		t.spec.Parameters = t.schema.Schema().PropertyOrder
		t.spec.Required = t.schema.Schema().Required
	}
	if function == nil {
		t.err = errors.New("its function is nil")
	}
	t.bind = func(encoded json.RawMessage) (func(context.Context) (json.RawMessage, error), error) {
		var args Args
		err := decode(encoded, &args)
		return func(ctx context.Context) (json.RawMessage, error) {
			result, err := function(ctx, args)
			if err != nil {
				return nil, err
			}
			return encode(result)
		}, err
	}
	return t
}

func schemaOf[Args any]() (*jsonschema.Resolved, error) {
	schema, err := jsonschema.For[Args](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]byte]():          {Types: []string{"null", "string"}, ContentEncoding: "base64"},
		reflect.TypeFor[json.RawMessage](): {},
	}})
	if err != nil {
		return nil, err
	}
	if kind := reflect.TypeFor[Args](); kind.Kind() != reflect.Struct || schema.Type != "object" {
		return nil, fmt.Errorf("its arguments must be a struct with a field for each, not %s", kind)
	}
	return schema.Resolve(nil)
}

// MaxResultBytes bounds a result as JSON.
const MaxResultBytes = 8 << 20

func encode[Result any](result Result) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return nil, Throw(fmt.Errorf("its result cannot be written as JSON: %w", err))
	}
	if out.Len() > MaxResultBytes {
		return nil, Throw(fmt.Errorf("its result is larger than %d MiB", MaxResultBytes>>20))
	}
	return bytes.TrimSpace(out.Bytes()), nil
}

// Name returns what a skill calls the tool.
func (t Tool) Name() string { return t.spec.Name }

// Spec describes the tool as rules and the checker take it.
func (t Tool) Spec() hosttool.Spec { return t.spec }

// MostAttempts returns how often the function may be started for one call.
func (t Tool) MostAttempts() int { return t.options.Retry.attempts() }

// Schema returns the JSON schema of its arguments, or nil if it has an Err.
func (t Tool) Schema() json.RawMessage {
	if t.schema == nil {
		return nil
	}
	encoded, _ := json.Marshal(t.schema.Schema()) // It has been resolved, so it is well formed.
	return encoded
}

// Err returns what is wrong with the tool's definition.
func (t Tool) Err() error {
	err := errors.Join(t.err, t.options.Retry.check())
	switch {
	case !hosttool.IsName(t.Name()):
		err = errors.New("a name is a lower-case letter and then up to 63 letters, digits or _")
	case t.options.Timeout < 0 || t.options.Timeout > hosttool.LongestCommand:
		err = errors.New("its Timeout must be from zero to 24 hours")
	}
	if err != nil {
		return fmt.Errorf("tool %q: %w", t.Name(), err)
	}
	return nil
}

// CheckAll returns an error if a tool has one, or two have one name.
func CheckAll(tools []Tool) (err error) {
	for i, t := range tools {
		err = errors.Join(err, t.Err())
		if slices.ContainsFunc(tools[:i], func(earlier Tool) bool { return earlier.Name() == t.Name() }) {
			err = errors.Join(err, fmt.Errorf("two tools are named %s", t.Name()))
		}
	}
	return err
}

// Accepts returns an error unless a JSON object of arguments fits the schema.
func (t Tool) Accepts(args json.RawMessage) error {
	var instance map[string]any
	err := json.Unmarshal(args, &instance)
	if err == nil {
		err = t.schema.Validate(instance)
	}
	if err == nil {
		_, err = t.bind(args)
	}
	if err != nil {
		return fmt.Errorf("the arguments do not fit %s: %w", t.spec.Usage(), err)
	}
	return nil
}
