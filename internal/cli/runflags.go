package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/webhook"
)

// runFlags set a run's model, budgets and rules.
type runFlags struct {
	set                      *pflag.FlagSet
	model                    api.Model
	temperature              float64
	maxTurns                 int
	budget                   api.Budget
	policy                   hosttool.Policy
	timeout, approvalTimeout time.Duration
	job                      api.Job
	options                  string
	context                  contextFlags
}

func (f *runFlags) add(command *cobra.Command) {
	flags := command.Flags()
	f.set = flags
	flags.StringVar(&f.model.Name, "model", "", "the model's name (default $DCCTL_MODEL)")
	flags.Float64Var(&f.temperature, "temperature", 0, "the model's temperature (default the provider's)")
	flags.IntVar(&f.model.MaxTokens, "max-tokens", 0, "the most tokens of one reply (default the provider's)")
	flags.StringVar(&f.model.Reasoning, "reasoning", "", "the model's reasoning effort, a `LEVEL` of "+strings.Join(effect.ReasoningLevels, ", "))
	flags.StringVar(&f.options, "provider-options", "", "add the fields of this `JSON` object to each request")
	f.context.add(flags)
	flags.IntVar(&f.maxTurns, "max-turns", engine.DefaultMaxTurns, "the most model turns of one task")
	flags.IntVar(&f.budget.Calls, "budget-calls", api.DefaultBudgetCalls, "the most model calls of the run")
	flags.Var(tokenLimit(&f.budget.Tokens), "budget-tokens", "the most tokens of the run, give or take one call, or none")
	flags.Var(costLimit(&f.budget.Cost), "budget-cost", "the most that the run may cost at the prices in the settings, give or take one call, or none")
	flags.Var(timeLimit(&f.timeout), "timeout", "the longest that the run may be open, waits included, or none")
	flags.StringArrayVar(&f.policy.Allow, "allow", nil, "run what matches `RULE` without asking; may be repeated")
	flags.StringArrayVar(&f.policy.Deny, "deny", nil, "refuse what matches `RULE`; may be repeated")
	flags.StringArrayVar(&f.policy.Only, "only", nil, "refuse every tool that matches no such `RULE`; may be repeated")
	flags.StringVar(&f.policy.Network, "network", "", "set to `none` to cut the run's commands and web tools off from the network")
	flags.DurationVar(&f.approvalTimeout, "approval-timeout", 0, "deny an approval that has waited this long (default: wait)")
	flags.StringArrayVar(&f.job.Labels, "label", nil, "mark it with `TEXT`, for 'dcctl list --label'; may be repeated")
	flags.StringVar(&f.job.Notify, "notify", "", "post a signed notice to `URL` when it ends or waits for a person")
}

// applyTo changes only what was given, so that a retry or fork keeps the rest. Rules that allow or deny add up.
func (f *runFlags) applyTo(input *durableclause.Input) {
	input.Policy.Allow, input.Policy.Deny = slices.Concat(input.Policy.Allow, f.policy.Allow), slices.Concat(input.Policy.Deny, f.policy.Deny)
	// These were for the earlier model.
	if f.set.Changed("model") && f.model.Name != input.Model.Name {
		input.Model.Options = nil
		input.Model.Reasoning = ""
		input.Context.Window = 0
	}
	for name, apply := range map[string]func(){
		"model":            func() { input.Model.Name = f.model.Name },
		"reasoning":        func() { input.Model.Reasoning = f.model.Reasoning },
		"provider-options": func() { input.Model.Options = json.RawMessage(f.options) },
		"temperature":      func() { input.Model.Temperature = &f.temperature },
		"max-tokens":       func() { input.Model.MaxTokens = f.model.MaxTokens },
		"max-turns":        func() { input.MaxTurns = f.maxTurns },
		"budget-calls":     func() { input.Budget.Calls = f.budget.Calls },
		"budget-tokens":    func() { input.Budget.Tokens = f.budget.Tokens },
		"budget-cost":      func() { input.Budget.Cost = f.budget.Cost },
		"timeout":          func() { input.Budget.TimeoutSeconds = f.timeout.Seconds() },
		"label":            func() { input.Job.Labels = f.job.Labels },
		"notify":           func() { input.Job.Notify = f.job.Notify },
		"only":             func() { input.Policy.Only = f.policy.Only },
		"network":          func() { input.Policy.Network = f.policy.Network },
		"approval-timeout": func() { input.ApprovalTimeoutSeconds = f.approvalTimeout.Seconds() },
	} {
		if f.set.Changed(name) {
			apply()
		}
	}
}

// checkRules catches a mistyped rule. Where the worker's tools are not known, those that the skill calls count as its.
func checkRules(s settings.Settings, program *engine.Program, policy hosttool.Policy) error {
	if knowsAllTools(s) {
		return policy.Check(s.Tools.Servers(), s.Tools.Served...)
	}
	called := slices.DeleteFunc(program.HostTools(), func(name string) bool { return slices.Contains(hosttool.Names(), name) })
	return policy.Check([]string{"*"}, slices.Concat(s.Tools.Served, called)...)
}

// complete returns the run's input, or what is sure to keep it from running.
func (f *runFlags) complete(s settings.Settings, program *engine.Program, input durableclause.Input) (durableclause.Input, error) {
	input.Skill = program.Skill()
	f.applyTo(&input)
	if f.budget.Calls == 0 || f.maxTurns == 0 {
		return input, errors.New("--budget-calls and --max-turns must be positive")
	}
	if err := f.context.applyTo(&input.Inputs, s); err != nil {
		return input, err
	}
	if err := checkRules(s, program, input.Policy); err != nil {
		return input, err
	}
	if s.UsesLocalStack() && program.RequiresSandbox() {
		if why := s.Tools.FindSandbox().Unavailable; why != "" {
			return input, fmt.Errorf("%s requires a sandbox, and there is none: %s", input.Skill.Name, why)
		}
	}
	if input.Job.Notify != "" && s.UsesLocalStack() {
		// A receiver needs the secret before the first notice comes.
		if _, err := webhook.Secret(s.Home); err != nil {
			return input, err
		}
	}
	if program.CallsModel() {
		input.Model.Name = cmp.Or(input.Model.Name, s.Model)
		if input.Model.Name == "" && !program.ChoosesModel() {
			return input, unnamedModel(s, input.Skill.Name)
		}
	}
	if input.Budget.Prices == nil {
		input.Budget.Prices = map[string]api.Price{}
	}
	maps.Copy(input.Budget.Prices, s.Prices)
	return input, errors.Join(program.CheckContext(input.Inputs), input.Check())
}
