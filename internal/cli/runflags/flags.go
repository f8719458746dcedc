// Package runflags has the flags that set a run's options, and makes an input of them and the settings.
package runflags

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
)

type options = durableclause.RunOptions

// Flags change a run's options. A flag that is not given changes nothing, so a retry, a fork or an update keeps the rest.
type Flags struct {
	set *pflag.FlagSet
	// setters are applied in the order of their definition.
	setters []setter
	params  []string
	context contextFlags
}

type setter struct {
	flag  string
	apply func(*options)
}

// define adds a flag with one of pflag's functions. If it is given, apply gets its value.
func define[T any](f *Flags, add func(*T, string, T, string), name string, initial T, usage string, apply func(*options, T)) {
	value := new(T)
	add(value, name, initial, usage)
	f.setters = append(f.setters, setter{flag: name, apply: func(o *options) { apply(o, *value) }})
}

// AddParam adds only --param.
func (f *Flags) AddParam(command *cobra.Command) {
	f.set = command.Flags()
	f.set.StringArrayVar(&f.params, "param", nil, "give the skill a parameter, as `KEY=VALUE`; may be repeated")
}

// AddForLogic adds the flags that matter to a skill without a model or tools.
func (f *Flags) AddForLogic(command *cobra.Command) {
	f.AddParam(command)
	set := command.Flags()
	define(f, set.Int64Var, "gas", engine.DefaultGas, "the most work that the Prolog may do, about in calls",
		func(o *options, gas int64) { o.Gas = gas })
	define(f, set.BoolVar, "trace", false, "report each goal as it starts, succeeds or fails",
		func(o *options, trace bool) { o.Trace = trace })
}

// AddForAuthor adds the flags for a run in which a model writes a skill, and which calls no tool of the user's.
func (f *Flags) AddForAuthor(command *cobra.Command) {
	f.set = command.Flags()
	f.addModel()
	f.addBudget()
	f.addLabels()
}

// Add adds all the flags.
func (f *Flags) Add(command *cobra.Command) {
	f.AddForLogic(command)
	f.AddForAuthor(command)
	f.addContext()
	f.addRules()
	define(f, f.set.IntVar, "max-turns", engine.DefaultMaxTurns, "the most model turns of one task",
		func(o *options, turns int) { o.MaxTurns = turns })
	define(f, valueVar(f.set, timeLimit), "deferred", 0, "let model calls wait for the provider's half price, so long as the job can still end in this time, or none",
		func(o *options, span time.Duration) { o.Deferred = span })
	define(f, f.set.StringVar, "notify", "", "post a signed notice to `URL` when it ends or waits for a person",
		func(o *options, url string) { o.Notify = url })
	define(f, f.set.StringVar, "notify-link", string(api.ViewLink), "the `KIND` of console link in a notice: view, settle (it can also approve, deny and reply), or none",
		func(o *options, kind string) { o.NotifyLink = api.NoticeLink(kind) })
}

func (f *Flags) addModel() {
	// This comes before the flags whose options it clears.
	define(f, f.set.StringVar, "model", "", "the model's name (default $DCCTL_MODEL)", (*options).SetModel)
	define(f, f.set.Float64Var, "temperature", 0, "the model's temperature (default the provider's)",
		func(o *options, temperature float64) { o.Temperature = &temperature })
	define(f, f.set.IntVar, "max-tokens", 0, "the most tokens of one reply (default the provider's)",
		func(o *options, tokens int) { o.MaxTokens = tokens })
	define(f, f.set.StringVar, "reasoning", "", "the model's reasoning effort, a `LEVEL` of "+strings.Join(effect.ReasoningLevels, ", "),
		func(o *options, level string) { o.Reasoning = level })
	define(f, f.set.StringVar, "provider-options", "", "add the fields of this `JSON` object to each request",
		func(o *options, object string) { o.ProviderOptions = json.RawMessage(object) })
}

func (f *Flags) addBudget() {
	define(f, f.set.IntVar, "budget-calls", api.DefaultBudgetCalls, "the most model calls of the run",
		func(o *options, calls int) { o.Budget.Calls = calls })
	define(f, valueVar(f.set, tokenLimit), "budget-tokens", 0, "the most tokens of the run, give or take one call, or none",
		func(o *options, tokens int64) { o.Budget.Tokens = tokens })
	define(f, valueVar(f.set, costLimit), "budget-cost", 0, "the most that the run may cost, in US dollars unless the settings have another currency, give or take one call, or none",
		func(o *options, cost float64) { o.Budget.Cost = cost })
	define(f, valueVar(f.set, timeLimit), "timeout", 0, "the longest that the run may be open, waits included, or none",
		func(o *options, timeout time.Duration) { o.Budget.TimeoutSeconds = timeout.Seconds() })
}

func (f *Flags) addLabels() {
	define(f, f.set.StringArrayVar, "label", nil, "mark it with `TEXT`, for 'dcctl list --label'; may be repeated",
		func(o *options, labels []string) { o.Labels = labels })
}

func (f *Flags) addRules() {
	define(f, f.set.StringArrayVar, "allow", nil, "run what matches `RULE` without asking; may be repeated",
		func(o *options, rules []string) { o.Allow = slices.Concat(o.Allow, rules) })
	define(f, f.set.StringArrayVar, "deny", nil, "refuse what matches `RULE`; may be repeated",
		func(o *options, rules []string) { o.Deny = slices.Concat(o.Deny, rules) })
	define(f, f.set.StringArrayVar, "only", nil, "refuse every tool that matches no such `RULE`; may be repeated",
		func(o *options, rules []string) { o.Only = rules })
	define(f, f.set.StringArrayVar, "network", nil, "what the run's commands and web tools may reach: public (the default), none, or `HOSTS` with commas between",
		func(o *options, values []string) {
			network := hosttool.ReachOf(values)
			o.NoNetwork = network == hosttool.NoNetwork
			o.Hosts = network.Hosts()
		})
	define(f, valueVar(f.set, durationValue), "approval-timeout", 0, "deny an approval that has waited this long (default: wait)",
		func(o *options, timeout time.Duration) { o.ApprovalTimeout = timeout })
}

// Changed reports whether the command line has the flag, which may be one of the command's own.
func (f *Flags) Changed(name string) bool { return f.set.Changed(name) }

// Apply sets the options whose flags were given, but for --param and those that name files, which Draft and Input add.
func (f *Flags) Apply(o *durableclause.RunOptions) {
	for _, setter := range f.setters {
		if f.Changed(setter.flag) {
			setter.apply(o)
		}
	}
}

// noLimit lifts a limit that an earlier run, batch or schedule had.
const noLimit = "none"

// limitFlag is a budget. Its value is zero for no limit, which a user must ask for by name: one who types 0 means to spend nothing.
type limitFlag[T int64 | float64 | time.Duration] struct {
	value *T
	kind  string
	parse func(string) (T, error)
}

func tokenLimit(value *int64) pflag.Value {
	return limitFlag[int64]{value: value, kind: "int", parse: func(text string) (int64, error) { return strconv.ParseInt(text, 0, 64) }}
}

func costLimit(value *float64) pflag.Value {
	return limitFlag[float64]{value: value, kind: "float", parse: func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }}
}

func timeLimit(value *time.Duration) pflag.Value {
	return limitFlag[time.Duration]{value: value, kind: "duration", parse: cmdline.ParseDuration}
}

func durationValue(value *time.Duration) pflag.Value { return (*cmdline.Duration)(value) }

func (f limitFlag[T]) Set(text string) error {
	if text == noLimit {
		*f.value = 0
		return nil
	}
	limit, err := f.parse(text)
	if err != nil {
		return err
	}
	if limit <= 0 || math.IsNaN(float64(limit)) || math.IsInf(float64(limit), 1) {
		return errors.New("it must be more than zero, or " + noLimit + " to do without it")
	}
	*f.value = limit
	return nil
}

func (f limitFlag[T]) String() string {
	if *f.value == 0 {
		return ""
	}
	return fmt.Sprint(*f.value)
}

func (f limitFlag[T]) Type() string { return f.kind }

// valueVar adds a flag as pflag's IntVar and its like do.
func valueVar[T int64 | float64 | time.Duration](set *pflag.FlagSet, newValue func(*T) pflag.Value) func(*T, string, T, string) {
	return func(value *T, name string, initial T, usage string) {
		*value = initial
		set.Var(newValue(value), name, usage)
	}
}
