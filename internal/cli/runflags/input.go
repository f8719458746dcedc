package runflags

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/skillfile"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/webhook"
)

// Draft is a run's options before its skill is known.
type Draft struct {
	// Inputs are what the checker, or a machine in this process, takes.
	Inputs engine.Inputs

	options options
	// earlier is the input that the options change. It has no skill if the run is new.
	earlier durableclause.Input
	// lastStep is set for the rows of a batch that has one, since it shares their settings.
	lastStep *engine.Program
}

// Draft applies the flags and the arguments to the options of an earlier input, which is zero for a new run.
func (f *Flags) Draft(earlier durableclause.Input, args []string) (Draft, error) {
	o := durableclause.OptionsOf(earlier)
	// The gas is always written out, since a run that is submitted again under its id must have the same input.
	o.Gas = cmp.Or(o.Gas, engine.DefaultGas)
	// A trace is asked for each time.
	o.Trace = false
	f.Apply(&o)
	if o.Gas <= 0 {
		return Draft{}, exit.Usage(errors.New("--gas must be positive"))
	}
	if err := cmp.Or(setArgs(&o, args), setParams(&o, f.params)); err != nil {
		return Draft{}, exit.Usage(err)
	}
	input, err := o.ApplyTo(earlier)
	return Draft{Inputs: input.Inputs, options: o, earlier: earlier}, err
}

// DropScheduleWebhook keeps the fork of a firing from posting to those who follow the schedule. It comes before the flags are applied.
func (f *Flags) DropScheduleWebhook(origin string, job *api.Job) (notes []string) {
	forked := job.ForForkOf(origin)
	if forked.Notify == job.Notify || f.Changed("notify") {
		return nil
	}
	*job = forked
	return []string{"a fork does not post to the schedule's webhook; --notify URL gives it one"}
}

func setArgs(o *options, args []string) error {
	if len(args) > 0 {
		o.Args = nil
	}
	for i, arg := range args {
		if !utf8.ValidString(arg) {
			return fmt.Errorf("argument %d is not UTF-8 text", i+1)
		}
		o.Args = append(o.Args, jsonterm.Quote(arg))
	}
	return nil
}

func setParams(o *options, params []string) error {
	given := map[string]bool{}
	for _, param := range params {
		key, value, ok := strings.Cut(param, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		switch {
		case !ok || key == "":
			return fmt.Errorf("--param %s is not KEY=VALUE", param)
		case !utf8.ValidString(param):
			return fmt.Errorf("--param %q is not UTF-8 text", key)
		case given[key]:
			return fmt.Errorf("--param %s is given twice", key)
		}
		given[key] = true
		o.Params[key] = jsonterm.Quote(value)
	}
	return nil
}

// LoadSkill returns a skill that is fit to run on the draft's arguments and parameters, and prints its warnings.
func (d Draft) LoadSkill(f *factory.Factory, location skillfile.Location) (*engine.Program, error) {
	program, err := checkSkill(f, location, d.Inputs)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(program.Accepts(len(d.Inputs.Args)), program.CheckParams(d.Inputs.Params)); err != nil {
		return nil, exit.Usage(err)
	}
	return program, nil
}

func checkSkill(f *factory.Factory, location skillfile.Location, inputs engine.Inputs) (*engine.Program, error) {
	program, report := skillfile.Read(location, inputs, f.CheckOptions())
	problems := skillfile.WithoutNotes(report.Problems)
	if problems.HasErrors() {
		return nil, exit.Usage(problems)
	}
	if len(problems) > 0 {
		f.Screen.Line(terminal.Plain, problems.Error())
	}
	return program, nil
}

// Input completes a draft with the files that the flags name and with the settings.
// It returns the run's input and notes for the user, or what is sure to keep the run from running.
func (f *Flags) Input(s settings.Settings, program *engine.Program, draft Draft) (input durableclause.Input, notes []string, err error) {
	o := draft.options
	if f.Changed("budget-calls") && o.Budget.Calls == 0 || f.Changed("max-turns") && o.MaxTurns == 0 {
		return input, nil, exit.Usage(errors.New("--budget-calls and --max-turns must be positive"))
	}
	if f.Changed("notify-link") && o.Notify == "" {
		return input, nil, exit.Usage(errors.New("--notify-link goes with --notify"))
	}
	notes, err = f.applyContext(&o, s)
	if err != nil {
		return input, nil, exit.Usage(err)
	}
	programs := draft.programs(program)
	o, err = withSettings(o, s, programs, draft.earlier.Skill.Name == "")
	if err != nil {
		return input, nil, exit.Usage(err)
	}
	input, err = o.ApplyTo(draft.earlier)
	if err != nil {
		return input, nil, err
	}
	input.Skill = program.Skill()
	if err := checkRules(s, programs, input.Policy); err != nil {
		return input, nil, exit.Usage(err)
	}
	for _, program := range programs {
		if err := f.check(s, program, input); err != nil {
			return input, nil, exit.Usage(err)
		}
	}
	return input, notes, nil
}

// withSettings gives a new run all the settings' defaults. An earlier one has had them, and takes only a model that it lacks and today's prices.
func withSettings(o options, s settings.Settings, programs []*engine.Program, isNew bool) (_ options, err error) {
	defaults := stack.ModelDefaults(s)
	if isNew {
		defaults, err = stack.RunDefaults(s, stack.CheckOptions(s))
	}
	if !slices.ContainsFunc(programs, (*engine.Program).CallsModel) {
		defaults.Model = ""
	}
	o = o.WithDefaults(defaults)
	maps.Copy(o.Budget.Prices, defaults.Budget.Prices)
	o.Budget.ExchangeRate = cmp.Or(defaults.Budget.ExchangeRate, o.Budget.ExchangeRate)
	return o, err
}

func (f *Flags) check(s settings.Settings, program *engine.Program, input durableclause.Input) error {
	if s.UsesLocalStack() && program.RequiresSandbox() {
		if why := s.Tools.FindSandbox().Unavailable; why != "" {
			return fmt.Errorf("%s requires a sandbox, and there is none: %s", program.Skill().Name, why)
		}
	}
	if input.Job.Notify != "" && s.UsesLocalStack() {
		// A receiver needs the secret before the first notice comes.
		if _, err := webhook.Secret(s.Home); err != nil {
			return err
		}
	}
	if input.Model.Name == "" && program.CallsModel() && !program.ChoosesModel() {
		return stack.NoModelError(s, program.Skill().Name)
	}
	return errors.Join(program.CheckParams(input.Params), program.CheckContext(input.Inputs), input.Check())
}

// checkRules catches a mistyped rule. Where the worker's tools are not known, those that the skills call count as its.
func checkRules(s settings.Settings, programs []*engine.Program, policy hosttool.Policy) error {
	if stack.KnowsAllTools(s) {
		return policy.Check(s.Tools.Servers(), s.Tools.Served...)
	}
	var called []string
	for _, program := range programs {
		called = append(called, program.HostTools()...)
	}
	called = slices.DeleteFunc(called, func(name string) bool { return slices.Contains(hosttool.Names(), name) })
	return policy.Check([]string{"*"}, slices.Concat(s.Tools.Served, called)...)
}
