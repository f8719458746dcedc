package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

type checkOptions struct {
	json, analysis bool
	workspace      string
}

type checkedFile struct {
	File string `json:"file"`
	check.Report
}

func (a *app) checkCommand() *cobra.Command {
	var options checkOptions
	command := &cobra.Command{
		Use:   "check FILE...",
		Short: "Find mistakes in skills without running them",
		Long: `Find mistakes in skills without running them.

An error is sure to fail: it stops a submit, and makes check exit 2. A warning is likely a mistake. A note is advice.`,
		Example:           "  dcctl check examples/*.dml\n  dcctl check skill.dml --json | jq '.problems[].message'",
		Args:              takes(1, -1),
		ValidArgsFunction: completeSkills,
		RunE:              func(_ *cobra.Command, paths []string) error { return a.check(paths, options) },
	}
	command.Flags().BoolVar(&options.json, "json", false, "print each file's problems, risks and capabilities as a line of JSON")
	command.Flags().BoolVar(&options.analysis, "analysis", false, "also list the skill's capabilities, and every risk from untrusted text")
	command.Flags().StringVar(&options.workspace, "workspace", "", "also look in `DIR` for the files that a skill consults or links")
	return command
}

func (a *app) check(paths []string, options checkOptions) (verdict error) {
	for _, path := range paths {
		_, report := readSkill(skillPlace{path, options.workspace}, engine.Inputs{})
		if report.Problems.HasErrors() {
			verdict = exitError{code: exitUsage}
		}
		if options.json {
			if err := printJSON(a, checkedFile{path, report}, ""); err != nil {
				return err
			}
			continue
		}
		if len(report.Problems) > 0 {
			a.screen.Line(terminal.Plain, report.Problems.Error())
		} else if a.screen.Live() {
			a.screen.Line(terminal.Dim, path+": no problems")
		}
		if options.analysis {
			if _, err := fmt.Fprintln(a.out, terminal.Safe(describeAnalysis(path, report))); err != nil {
				return err
			}
		}
	}
	return verdict
}

func describeAnalysis(path string, report check.Report) string {
	lines := []string{path + ": capabilities: " + cmp.Or(strings.Join(report.Capabilities, ", "), "none")}
	for _, risk := range report.Risks {
		lines = append(lines, fmt.Sprintf("%s:%d: %s risk: %s", risk.File, risk.Line, risk.Level, risk.Message))
	}
	return strings.Join(lines, "\n")
}
