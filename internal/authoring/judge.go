package authoring

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/loader"
)

// Draft is a new skill, with what is known of it.
type Draft struct {
	DML         string `json:"dml"`
	Explanation string `json:"explanation"`
	// Attempts is how many drafts or plans the model made.
	Attempts int `json:"attempts"`
	Verdict
}

// Verdict is what the checker says of a draft.
type Verdict struct {
	// Valid says that there are no Errors.
	Valid    bool     `json:"valid"`
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
	// Tools are the host tools that a valid draft calls, in order.
	Tools    []string `json:"tools"`
	Analysis Analysis `json:"analysis"`
}

// Analysis says what a skill can reach, and where text from outside gains authority.
type Analysis struct {
	Capabilities []string     `json:"capabilities"`
	Risks        []check.Risk `json:"risks"`
	// Audit is nil unless one was asked for and the draft is valid.
	Audit *Audit `json:"audit,omitempty"`
}

// Audit is a model's review of a skill's security. It is advice, and has no bearing on whether the skill is valid.
type Audit struct {
	// Done is false if the model gave no review, so that its lack of findings means nothing.
	Done     bool         `json:"done"`
	Summary  string       `json:"summary"`
	Findings []check.Risk `json:"findings"`
}

// Judge checks a skill of one file for a worker that has exactly these tools. It asks more than a check of a person's
// skill does: there must be an agent_main, and no goal that is sure to throw, however seldom it would be reached.
func Judge(name, source string, tools []hosttool.Signature) Verdict {
	options := check.Options{Strict: true}
	for _, tool := range tools {
		spec, isBuiltIn := hosttool.Find(tool.Name)
		if !isBuiltIn {
			spec.HostTool = checkable(tool)
		}
		options.Tools = append(options.Tools, spec.HostTool)
	}
	program, report := engine.Check(name, func(file string) (string, error) {
		if file != name {
			return "", fs.ErrNotExist
		}
		return source, nil
	}, engine.Inputs{}, options)

	verdict := rejection()
	verdict.Analysis = Analysis{Capabilities: report.Capabilities, Risks: report.Risks}
	for _, problem := range report.Problems {
		switch problem.Severity {
		case loader.Error:
			verdict.Errors = append(verdict.Errors, problem.String())
		case loader.Warning:
			verdict.Warnings = append(verdict.Warnings, problem.String())
		}
	}
	if program != nil && len(program.Entries()) == 0 {
		verdict.Errors = append(verdict.Errors, fmt.Sprintf("%s: error: there is no agent_main with 0 to 3 arguments", name))
	} else if program != nil {
		verdict.Valid = true
		verdict.Tools = append(verdict.Tools, program.HostTools()...)
	}
	return verdict
}

// rejection has empty lists in place of nil ones, for the sake of those who read it as JSON.
func rejection(errors ...string) Verdict {
	return Verdict{
		Errors: append([]string{}, errors...), Warnings: []string{}, Tools: []string{},
		Analysis: Analysis{Capabilities: []string{}, Risks: []check.Risk{}},
	}
}

// Rename makes the verdict speak of the file that its draft was saved as.
func (v *Verdict) Rename(file string) {
	for _, problems := range [][]string{v.Errors, v.Warnings} {
		for i, problem := range problems {
			if rest, ok := strings.CutPrefix(problem, DraftName); ok {
				problems[i] = file + rest
			}
		}
	}
	for i := range v.Analysis.Risks {
		v.Analysis.Risks[i].File = file
	}
	if audit := v.Analysis.Audit; audit != nil {
		for i := range audit.Findings {
			audit.Findings[i].File = file
		}
	}
}
