package authoring

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// Plan is a request split into steps, which run in order.
type Plan struct {
	Summary string `json:"summary"`
	Steps   []Step `json:"steps"`
}

// Step is one task, which is offered only its own Tools.
type Step struct {
	Title       string   `json:"title"`
	Instruction string   `json:"instruction"`
	Tools       []string `json:"tools"`
	Outputs     []Output `json:"outputs"`
}

// Output is a value that a step must give. Those of the last step are the answer.
type Output struct {
	Name string `json:"name"`
	// Type is string, integer, number, boolean, list or object.
	Type        string `json:"type"`
	Description string `json:"description"`
}

// Outline is the planner's answer: a plan, with all that it takes to make a skill of it.
type Outline struct {
	Request  string   `json:"request"`
	Plan     Plan     `json:"plan"`
	Tools    []Tool   `json:"tools"`
	Errors   []string `json:"errors"`
	Attempts int      `json:"attempts"`
}

// Assemble writes the plan as DML and checks that. A plan with errors gives none.
func (o Outline) Assemble() Draft {
	draft := Draft{Explanation: o.Plan.Summary, Attempts: o.Attempts, Verdict: rejection(o.Errors...)}
	if len(o.Errors) == 0 && len(o.Plan.Steps) > 0 {
		draft.DML = o.source()
		draft.Verdict = Judge(DraftName, draft.DML, signatures(o.Tools))
	}
	return draft
}

// source puts text only in quoted arguments of facts. There it is data: a literal in a goal would have its {Name} expanded.
func (o Outline) source() string {
	clauses := []string{
		fmt.Sprintf("module_doc(%s).\n", quote(o.Plan.Summary)),
		fmt.Sprintf("request(%s).\n", quote(o.Request)),
	}
	for i, step := range o.Plan.Steps {
		clauses = append(clauses, fmt.Sprintf("step(%d, %s,\n     %s).\n", i+1, quote(step.Title), quote(step.fullInstruction())))
	}
	for _, tool := range o.Tools {
		if slices.ContainsFunc(o.Plan.Steps, func(step Step) bool { return slices.Contains(step.Tools, tool.Name) }) {
			clauses = append(clauses, toolClause(tool))
		}
	}
	clauses = append(clauses, mainClause(o.Plan.Steps))
	for i, step := range o.Plan.Steps {
		clauses = append(clauses, step.clause(i+1))
	}
	return strings.Join(clauses, "\n")
}

func mainClause(steps []Step) string {
	goals := []string{"request(Request)", "user(Request)"}
	for i, step := range steps {
		arguments := step.variables()
		if i < len(steps)-1 {
			arguments = slices.Repeat([]string{"_"}, len(arguments))
		}
		goals = append(goals, fmt.Sprintf("step_%d(%s)", i+1, strings.Join(arguments, ", ")))
	}
	return "agent_main :-\n    " + strings.Join(append(goals, answerGoal(steps[len(steps)-1].variables())), ",\n    ") + ".\n"
}

func answerGoal(variables []string) string {
	if len(variables) == 1 {
		return fmt.Sprintf(`answer("{%s}")`, variables[0])
	}
	var pairs []string
	for _, variable := range variables {
		pairs = append(pairs, fmt.Sprintf("%s%s: %s", strings.ToLower(variable[:1]), variable[1:], variable))
	}
	return "answer(_{" + strings.Join(pairs, ", ") + "})"
}

const stepClause = `step_%[1]d(%[2]s) :-
    step(%[1]d, StepTitle, StepInstruction),
    output("Step %[1]d: {StepTitle}"),
    with_tools([%[3]s], task("{StepInstruction}\nStore the results in %[2]s.", %[4]s)).
`

var typedOutputs = map[string]string{"integer": "integer(%s)", "number": "number(%s)", "boolean": "boolean(%s)", "list": "list(%s)", "object": "object(%s)"}

func (s Step) clause(number int) string {
	var tools, outputs []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(s.Tools))) {
		tools = append(tools, syntax.QuoteAtom(name))
	}
	variables := s.variables()
	for i, output := range s.Outputs {
		outputs = append(outputs, fmt.Sprintf(cmp.Or(typedOutputs[output.Type], "string(%s)"), variables[i]))
	}
	return fmt.Sprintf(stepClause, number, strings.Join(variables, ", "), strings.Join(tools, ", "), strings.Join(outputs, ", "))
}

func (s Step) fullInstruction() string {
	text := s.Instruction
	for i, variable := range s.variables() {
		if description := s.Outputs[i].Description; description != "" {
			text += "\n" + variable + ": " + description
		}
	}
	return text
}

var asciiWord = regexp.MustCompile(`[A-Za-z][A-Za-z0-9]*`)

// variables names the outputs. No two may differ only in case, since that is how a model's values are matched.
func (s Step) variables() (variables []string) {
	const longest = 40
	// The clauses use the first three, and the tool finish the others.
	taken := []string{"request", "steptitle", "stepinstruction", "success", "reason"}
	for _, output := range s.Outputs {
		stem := ""
		for _, word := range asciiWord.FindAllString(output.Name, -1) {
			stem += strings.ToUpper(word[:1]) + word[1:]
		}
		stem = cmp.Or(stem[:min(len(stem), longest)], "Result")
		name := stem
		for n := 2; slices.Contains(taken, strings.ToLower(name)); n++ {
			name = fmt.Sprint(stem, n)
		}
		variables = append(variables, name)
		taken = append(taken, strings.ToLower(name))
	}
	return variables
}

func quote(text string) string {
	return syntax.Write(term.NewStore(term.Unlimited), term.String(text), syntax.WriteOptions{Quoted: true})
}
