package author

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/runflags"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/internal/skillfile"
)

type checkOptions struct {
	json, analysis bool
	workspace      string
	run            runflags.Flags
}

type checkedFile struct {
	File string `json:"file"`
	check.Report
}

// NewCheckCommand returns 'dcctl check'.
func NewCheckCommand(f *factory.Factory) *cobra.Command {
	var options checkOptions
	command := &cobra.Command{
		Use:   "check FILE...",
		Short: "Find mistakes in skills without running them",
		Long: `Find mistakes in skills without running them.

An error is sure to fail: it stops a submit, and makes check exit 2. A warning is likely a mistake. A note is advice.`,
		Example:           "  dcctl check examples/*.dml\n  dcctl check skill.dml --json | jq '.problems[].message'",
		Args:              cmdline.Takes(1, -1),
		ValidArgsFunction: cmdline.CompleteSkills,
		RunE:              func(_ *cobra.Command, paths []string) error { return options.execute(f, paths) },
	}
	command.Flags().BoolVar(&options.json, "json", false, "print each file's problems, risks and capabilities as a line of JSON")
	command.Flags().BoolVar(&options.analysis, "analysis", false, "also list the skill's capabilities, and every risk from untrusted text")
	command.Flags().StringVar(&options.workspace, "workspace", "", "also look in `DIR` for the files that a skill consults or links")
	options.run.AddParam(command)
	return command
}

func (o *checkOptions) execute(f *factory.Factory, paths []string) (verdict error) {
	if _, err := f.Settings(); err != nil {
		f.Screen.Line(terminal.Plain, "The settings have a mistake, so the tools and secrets in them are not known: "+err.Error())
	}
	draft, err := o.run.Draft(durableclause.Input{}, nil)
	if err != nil {
		return err
	}
	for _, path := range paths {
		program, report := skillfile.Read(skillfile.Location{Path: path, Workspace: o.workspace}, draft.Inputs, f.CheckOptions())
		if program != nil {
			report.Problems = append(report.Problems, problemsOfParams(path, program, draft.Inputs)...)
		}
		if report.Problems.HasErrors() {
			verdict = exit.Silent(exit.BadUsage)
		}
		if o.json {
			if err := f.PrintJSON(checkedFile{File: path, Report: report}, ""); err != nil {
				return err
			}
			continue
		}
		if len(report.Problems) > 0 {
			f.Screen.Line(terminal.Plain, report.Problems.Error())
		} else if f.Screen.Live() {
			f.Screen.Line(terminal.Dim, path+": no problems")
		}
		if o.analysis {
			if _, err := fmt.Fprintln(f.Out, terminal.Safe(describeAnalysis(path, report))); err != nil {
				return err
			}
		}
	}
	return verdict
}

func problemsOfParams(path string, program *engine.Program, inputs engine.Inputs) (problems engine.Problems) {
	for _, name := range ordered.Keys(inputs.Params) {
		if err := program.CheckParam(name, inputs.Params[name]); err != nil {
			problems = append(problems, engine.Problem{File: path, Severity: loader.Error, Message: err.Error()})
		}
	}
	for _, sentence := range engine.UnreadParams(inputs.Params, program) {
		problems = append(problems, engine.Problem{File: path, Severity: loader.Warning, Message: sentence})
	}
	return problems
}

func describeAnalysis(path string, report check.Report) string {
	lines := []string{path + ": capabilities: " + cmp.Or(strings.Join(report.Capabilities, ", "), "none")}
	for _, risk := range report.Risks {
		lines = append(lines, fmt.Sprintf("%s:%d: %s risk: %s", risk.File, risk.Line, risk.Level, risk.Message))
	}
	return strings.Join(lines, "\n")
}
