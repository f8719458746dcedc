package durableclause

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/internal/ordered"
)

// RunOptions are what a run is given besides its skill. A field that is zero has its default.
// Keys and providers' addresses are not among them: those belong to the worker.
type RunOptions struct {
	// ID names the run. Submitting the same under it again joins that run.
	ID string
	// Args are those of agent_main, and Params those of param/2. Each reaches the skill as its JSON does.
	Args   []any
	Params map[string]any
	// Messages are in memory when agent_main starts. Their Role is system, user or assistant.
	Messages []Message
	// Workspace is a folder whose files the run starts with, and to which its changes come back.
	Workspace string

	// Model may start with its provider, as in anthropic:claude-sonnet-4-5.
	Model       string
	Temperature *float64
	MaxTokens   int
	// Reasoning is an effort from none to max.
	Reasoning string
	// ProviderOptions is a JSON object of further fields for each request.
	ProviderOptions json.RawMessage

	// ContextWindow is the model's, in tokens. Compaction is summary, rollover or off.
	ContextWindow int64
	Compaction    dml.Strategy
	// Compactors run in the scope loop, before each model call, unless their bindings say otherwise.
	Compactors []Compactor
	Profiles   []Profile

	// Gas bounds the Prolog's work, and MaxTurns the model turns of one task.
	Gas      int64
	MaxTurns int
	Budget   Budget
	// Allow spares tools their approval, Deny refuses them, and Only refuses all others.
	Allow, Deny, Only []string
	// NoNetwork cuts commands and the web tools off from the network.
	NoNetwork bool
	// ApprovalTimeout denies an approval that has waited so long.
	ApprovalTimeout time.Duration

	// Trace makes an event of each call that the skill's clauses make.
	Trace bool
	// Seed decides the run's random numbers.
	Seed   uint32
	Labels []string
	// Notify is the address of a webhook.
	Notify string
}

// over fills in what is not set. Denials and prices add up, and what was meant for another model is left out.
func (o RunOptions) over(defaults RunOptions) RunOptions {
	defaults.ID = ""
	if o.Model != "" && o.Model != defaults.Model {
		defaults.Reasoning = ""
		defaults.ProviderOptions = nil
		defaults.ContextWindow = 0
	}
	prices := map[string]Price{}
	maps.Copy(prices, defaults.Budget.Prices)
	maps.Copy(prices, o.Budget.Prices)
	o.Deny = slices.Concat(defaults.Deny, o.Deny)
	o.Budget.Prices = prices
	fillZeroFields(&o.Budget, defaults.Budget)
	fillZeroFields(&o, defaults)
	return o
}

func fillZeroFields[T RunOptions | Budget](value *T, defaults T) {
	fields := reflect.ValueOf(value).Elem()
	for i := range fields.NumField() {
		if fields.Field(i).IsZero() {
			fields.Field(i).Set(reflect.ValueOf(defaults).Field(i))
		}
	}
}

// Input returns what Submit, a batch or a schedule takes, without the ID and the Workspace. A workflow may call it. Its error is ErrRefused.
func (o RunOptions) Input(skill Skill) (Input, error) {
	input := Input{
		Skill: skill,
		Inputs: engine.Inputs{
			Gas: o.Gas, MaxTurns: o.MaxTurns, Trace: o.Trace, Seed: o.Seed,
			Context: engine.Context{Messages: o.Messages, Window: o.ContextWindow, Strategy: o.Compaction, Profiles: o.Profiles},
		},
		Model:  api.Model{Name: o.Model, Temperature: o.Temperature, MaxTokens: o.MaxTokens, Reasoning: o.Reasoning, Options: o.ProviderOptions},
		Policy: hosttool.Policy{Allow: o.Allow, Limits: hosttool.Limits{Deny: o.Deny, Only: o.Only}},
		Budget: o.Budget, ApprovalTimeoutSeconds: o.ApprovalTimeout.Seconds(), Job: api.Job{Labels: o.Labels, Notify: o.Notify},
	}
	if o.NoNetwork {
		input.Policy.Network = hosttool.NoNetwork
	}
	for _, c := range o.Compactors {
		c.Name = cmp.Or(c.Name, strings.TrimSuffix(c.Skill.Name, ".dml"))
		c.Scope = cmp.Or(c.Scope, dml.LoopScope)
		c.Trigger = cmp.Or(c.Trigger, dml.BeforeModelCall)
		input.Compactors = append(input.Compactors, c)
	}
	var argsErr, paramsErr error
	input.Args, argsErr = encodeValues(o.Args)
	input.Params, paramsErr = encodeParams(o.Params)
	if err := errors.Join(argsErr, paramsErr, input.Check()); err != nil {
		return Input{}, refusal{err}
	}
	return input, nil
}

func encodeValues(values []any) (encoded []json.RawMessage, err error) {
	for i, value := range values {
		data, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("value %d: %w", i+1, err)
		}
		encoded = append(encoded, data)
	}
	return encoded, nil
}

func encodeParams(params map[string]any) (encoded map[string]json.RawMessage, err error) {
	encoded = map[string]json.RawMessage{}
	for _, name := range ordered.Keys(params) {
		key := strings.ToLower(name)
		if encoded[key] != nil {
			return nil, fmt.Errorf("the parameter %s is given twice, since case does not count", key)
		}
		encoded[key], err = json.Marshal(params[name])
		if err != nil {
			return nil, fmt.Errorf("the parameter %s: %w", name, err)
		}
	}
	return encoded, nil
}
