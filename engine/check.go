package engine

import (
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/ordered"
)

// directiveGas is how far Check follows the directives. Longer ones are left to the run.
const directiveGas = 1_000_000

// Check loads a skill, asking open for each of its files by its path from the skill's
// folder, and reports at once all that can be found wrong without calling agent_main. It
// runs the directives, with the inputs' parameters. The program is nil if the report has errors.
func Check(name string, open func(name string) (string, error), inputs Inputs, options check.Options) (*Program, check.Report) {
	return CheckAs(version.Current, name, open, inputs, options)
}

// CheckAs is Check under a version of the engine.
func CheckAs(number version.Number, name string, open func(name string) (string, error), inputs Inputs, options check.Options) (*Program, check.Report) {
	if err := number.Check(); err != nil {
		return nil, check.Report{Problems: Problems{{File: name, Severity: loader.Error, Message: err.Error()}}}
	}
	p := loadAndKeepFiles(number, name, open)
	for _, param := range ordered.Keys(inputs.Params) {
		options.Params = append(options.Params, strings.ToLower(param))
	}
	report := check.Run(p.unit, options)
	if !p.unit.Problems.HasErrors() {
		report.Problems = append(report.Problems, p.tryDirectives(inputs, report.Problems)...)
	}
	report.Problems = check.Sort(append(report.Problems, p.unit.Problems...))
	if report.Problems.HasErrors() {
		return nil, report
	}
	return p, report
}

// tryDirectives returns what goes wrong in running the directives, on lines that have no problem yet.
func (p *Program) tryDirectives(inputs Inputs, known Problems) Problems {
	run := p.start(Inputs{Params: inputs.Params}, term.True, []dml.StepSettings{{}})
	step := run.Advance(directiveGas)
	problems := slices.DeleteFunc(run.session.Warnings(), func(found Problem) bool {
		return slices.ContainsFunc(known, func(k Problem) bool { return k.File == found.File && k.Line == found.Line })
	})
	if site := run.machine.Site(); site != nil && step.Outcome != nil && step.Outcome.Error != "" {
		message, _, _ := strings.Cut(step.Outcome.Error, "\n")
		if site.Owner != loader.DirectiveOwner {
			message = "while a directive runs: " + message
		}
		problems = append(problems, loader.NewProblem(p.unit.File(site.File).Source, site.Offset, loader.Error, message))
	}
	return problems
}

// Entries returns the ways to start the skill, those with the most arguments first.
func (p *Program) Entries() []check.Entry { return check.Entries(p.unit) }

// Reads returns the parameters that the skill may read.
func (p *Program) Reads() check.Reads { return check.ParamsRead(p.unit) }

// Defaulted returns the parameters that the skill has a default for.
func (p *Program) Defaulted() (names []string) {
	for _, param := range p.unit.Params {
		if param.Default != nil {
			names = append(names, param.Name)
		}
	}
	return names
}

// CallsModel reports whether any clause of the skill has a goal that calls a model.
func (p *Program) CallsModel() bool { return p.calls(dml.AsksModel) }

// ChoosesModel reports whether any clause of the skill names a model of its own.
func (p *Program) ChoosesModel() bool {
	return p.calls(func(name term.Atom) bool { return name.String() == "with_model" })
}

// CallsTools reports whether any clause of the skill has a goal that calls a host tool.
func (p *Program) CallsTools() bool {
	return p.calls(func(name term.Atom) bool { return name.String() == "exec" || name.String() == "run_script" })
}

// ChangesFiles reports whether any clause of the skill has a goal that may change the workspace.
func (p *Program) ChangesFiles(tools []check.HostTool) bool { return check.ChangesFiles(p.unit, tools) }

// HostTools returns the names of the host tools that the skill's clauses call, sorted. input/2 counts as ask_user.
func (p *Program) HostTools() []string {
	names := check.CalledTools(p.unit)
	for _, through := range []struct{ goal, tool string }{{"input", "ask_user"}, {"run_script", "bash"}} {
		if p.calls(func(name term.Atom) bool { return name.String() == through.goal }) {
			names = append(names, through.tool)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *Program) calls(isWanted func(name term.Atom) bool) bool {
	for _, clause := range p.unit.Clauses() {
		for goal := range p.unit.Goals(clause) {
			if key, ok := goal.Key(); ok && isWanted(key.Name) && !p.unit.Defined[key] && p.unit.Library().Has(key) {
				return true
			}
		}
	}
	return false
}
