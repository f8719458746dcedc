package durableclause

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/internal/refuse"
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

	// Model may start with its provider, as in anthropic:MODEL.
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
	// Deferred lets model calls wait for the provider's Batch API, at half the price, so long as the run or batch can still end in this time.
	Deferred time.Duration
	// Allow spares tools their approval, Deny refuses them, and Only refuses all others.
	Allow, Deny, Only []string
	// NoNetwork cuts commands and the web tools off from the network. Otherwise Hosts, unless empty, are the only ones that they may reach.
	NoNetwork bool
	Hosts     []string
	// ApprovalTimeout denies an approval that has waited so long.
	ApprovalTimeout time.Duration

	// Trace makes an event of each call that the skill's clauses make.
	Trace bool
	// Seed decides the run's random numbers.
	Seed   uint32
	Labels []string
	// Notify is the address of a webhook.
	Notify string
	// NotifyLink says what the link in its notices allows: api.ViewLink, the default, api.SettleLink or api.NoLink.
	NotifyLink api.NoticeLink
}

// WithDefaults fills in what is not set. Denials and prices add up, and what was meant for another model is left out.
func (o RunOptions) WithDefaults(defaults RunOptions) RunOptions {
	defaults.ID = ""
	if o.Model != "" {
		defaults.SetModel(o.Model)
	}
	prices := map[string]Price{}
	maps.Copy(prices, defaults.Budget.Prices)
	maps.Copy(prices, o.Budget.Prices)
	o.Budget.Prices = prices
	o.Deny = slices.Concat(defaults.Deny, o.Deny)
	fillZeroFields(&o.Budget, defaults.Budget)
	fillZeroFields(&o, defaults)
	return o
}

// SetModel names the model. If that is another one, it clears what was meant for the earlier: Reasoning, ProviderOptions and ContextWindow.
func (o *RunOptions) SetModel(name string) {
	if name == o.Model {
		return
	}
	o.Model = name
	o.Reasoning = ""
	o.ProviderOptions = nil
	o.ContextWindow = 0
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
	input, err := o.ApplyTo(Input{Skill: skill})
	if err != nil {
		return Input{}, err
	}
	if err := input.Check(); err != nil {
		return Input{}, refuse.Wrap(err)
	}
	return input, nil
}

// OptionsOf returns the options that an input has, without the ID and the Workspace. Its Args and Params are json.RawMessage.
// To change a retry, a fork, a batch or a schedule, edit these and give them back with ApplyTo.
func OptionsOf(input Input) RunOptions {
	var o RunOptions
	for _, field := range plainFields(&o, &input) {
		field.toOptions()
	}
	o.Budget.Prices = maps.Clone(o.Budget.Prices)
	o.NoNetwork = input.Policy.Network == hosttool.NoNetwork
	o.Hosts = input.Policy.Network.Hosts()
	o.ApprovalTimeout = time.Duration(math.Round(input.ApprovalTimeoutSeconds * float64(time.Second)))
	o.Deferred = time.Duration(math.Round(input.DeferredSeconds * float64(time.Second)))
	o.Compactors = input.Compactors
	for _, arg := range input.Args {
		o.Args = append(o.Args, arg)
	}
	o.Params = map[string]any{}
	for _, name := range ordered.Keys(input.Params) {
		o.Params[name] = input.Params[name]
	}
	return o
}

// ApplyTo returns the input with these options in place of all its own. What is no option stays, such as its skill and
// its files. Whatever takes the input checks it; the error here, which is ErrRefused, is for Args or Params that are not JSON.
func (o RunOptions) ApplyTo(input Input) (Input, error) {
	args, argsErr := encodeValues(o.Args)
	params, paramsErr := encodeParams(o.Params, input.Params)
	if err := errors.Join(argsErr, paramsErr); err != nil {
		return Input{}, refuse.Wrap(err)
	}
	input.Args = args
	input.Params = params
	o.setSettings(&input)
	return input.WithLatestTable(), nil
}

// setSettings is ApplyTo without the arguments and parameters.
func (o RunOptions) setSettings(input *Input) {
	for _, field := range plainFields(&o, input) {
		field.toInput()
	}
	input.Policy.Network = hosttool.ReachOf(o.Hosts)
	if o.NoNetwork {
		input.Policy.Network = hosttool.NoNetwork
	}
	input.ApprovalTimeoutSeconds = o.ApprovalTimeout.Seconds()
	input.DeferredSeconds = o.Deferred.Seconds()
	input.Compactors = nil
	for _, c := range o.Compactors {
		c.Name = cmp.Or(c.Name, strings.TrimSuffix(c.Skill.Name, ".dml"))
		c.Binding = c.WithDefaults()
		input.Compactors = append(input.Compactors, c)
	}
}

// plainFields says where an input holds each option that needs no conversion.
func plainFields(o *RunOptions, input *Input) []fieldPair {
	return []fieldPair{
		pair(&o.Messages, &input.Context.Messages),
		pair(&o.Model, &input.Model.Name),
		pair(&o.Temperature, &input.Model.Temperature),
		pair(&o.MaxTokens, &input.Model.MaxTokens),
		pair(&o.Reasoning, &input.Model.Reasoning),
		pair(&o.ProviderOptions, &input.Model.Options),
		pair(&o.ContextWindow, &input.Context.Window),
		pair(&o.Compaction, &input.Context.Strategy),
		pair(&o.Profiles, &input.Context.Profiles),
		pair(&o.Gas, &input.Gas),
		pair(&o.MaxTurns, &input.MaxTurns),
		pair(&o.Budget, &input.Budget),
		pair(&o.Allow, &input.Policy.Allow),
		pair(&o.Deny, &input.Policy.Deny),
		pair(&o.Only, &input.Policy.Only),
		pair(&o.Trace, &input.Trace),
		pair(&o.Seed, &input.Seed),
		pair(&o.Labels, &input.Job.Labels),
		pair(&o.Notify, &input.Job.Notify),
		pair(&o.NotifyLink, &input.Job.NotifyLink),
	}
}

// fieldPair copies one option in either direction.
type fieldPair struct{ toInput, toOptions func() }

func pair[T any](option, field *T) fieldPair {
	return fieldPair{
		toInput:   func() { *field = *option },
		toOptions: func() { *option = *field },
	}
}

func encodeValues(values []any) (encoded []json.RawMessage, err error) {
	for i, value := range values {
		data, err := encodeValue(value)
		if err != nil {
			return nil, fmt.Errorf("value %d: %w", i+1, err)
		}
		encoded = append(encoded, data)
	}
	return encoded, nil
}

// encodeParams puts names in lower case, but for those of earlier, which another client may have written.
func encodeParams(params map[string]any, earlier map[string]json.RawMessage) (encoded map[string]json.RawMessage, err error) {
	encoded = map[string]json.RawMessage{}
	for _, name := range ordered.Keys(params) {
		key := name
		if _, isKept := earlier[name]; !isKept {
			key = strings.ToLower(name)
		}
		if encoded[key] != nil {
			return nil, fmt.Errorf("the parameter %s is given twice, since case does not count", key)
		}
		encoded[key], err = encodeValue(params[name])
		if err != nil {
			return nil, fmt.Errorf("the parameter %s: %w", name, err)
		}
	}
	return encoded, nil
}

// encodeValue leaves JSON as it is written.
func encodeValue(value any) (json.RawMessage, error) {
	if raw, isRaw := value.(json.RawMessage); isRaw && json.Valid(raw) {
		return raw, nil
	}
	return json.Marshal(value)
}
