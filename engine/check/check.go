// Package check finds mistakes in a loaded skill without running it, and says what the skill can reach.
package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// HostTool is what the checker knows of a tool that exec/2 can call.
type HostTool struct {
	Name       string
	Parameters []string
	Required   []string
	// Misfit, if set, says why an argument as written cannot be a parameter's value, or returns "".
	Misfit func(parameter string, value term.Term) string
	// Fields are those of its result, or nil if they are not known.
	Fields []Field
	// Searches says that its result is text, or a list of dicts if its argument format is list.
	Searches bool
	// Capability is shell, network, file_io or "".
	Capability string
}

// Field is a key of a tool's result. Its Type is as JSON Schema names it.
type Field struct{ Name, Type string }

// FieldNames returns the keys of the tool's result.
func (t HostTool) FieldNames() (names []string) {
	for _, field := range t.Fields {
		names = append(names, field.Name)
	}
	return names
}

// Options say what the skill will be given.
type Options struct {
	Tools []HostTool
	// MCPServers are names that, with a _ after them, start the names of further tools.
	MCPServers []string
	// OtherTools are the names of tools whose parameters are not known.
	OtherTools []string
	// MayHaveMoreTools says that a worker may offer yet others, so that a call to one is not sure to fail.
	MayHaveMoreTools bool
	// Strict makes an error of each goal that is sure to throw, even where a run could get around it.
	Strict bool
	// Params are the names of the run's parameters, in lower case.
	Params []string
	// Secrets, unless nil, returns the worker's secrets by name, each with why it cannot be used or "".
	// It may be slow, and is called only for a skill that names a secret.
	Secrets func() (problems map[string]string, isKnown bool)
}

// Report is what the checker found.
type Report struct {
	Problems loader.Problems `json:"problems"`
	// Risks are the places where text from a person, a model or a tool gains authority. The worst are Problems too.
	Risks []Risk `json:"risks"`
	// Capabilities are shell, network, network_write, file_io, and tool_use(Name) for each host tool.
	Capabilities []string `json:"capabilities"`
}

// limits bound each pass of the checker; what it has found by then stands.
var limits = term.Limits{Gas: 20_000_000, Memory: 1 << 30}

type checker struct {
	Report
	unit    *loader.Unit
	options Options
	store   *term.Store
	clauses []*loader.Clause
	rules   map[machine.Key][]*loader.Clause
	// tools has the names of toolClauses.
	tools        []string
	toolClauses  []*loader.Clause
	summary      summary
	schemas      schemas
	placeholders placeholders
	// wrapsHostTool says, of the tools that were asked about, whether they call a host tool of their own name.
	wrapsHostTool map[string]bool
	// calledTools names the host tool of each exec/2 checked so far.
	calledTools []string
	// throws maps each goal that is sure to throw to its problem.
	throws map[*machine.Site]int
}

// Run checks a skill.
func Run(unit *loader.Unit, options Options) Report {
	c := newChecker(unit, options)
	// A pass that meets a limit does not keep the others from running.
	for _, pass := range []func(){c.checkAll, c.checkValues, c.checkFanOuts, c.traceTaint} {
		c.store = term.NewStore(limits)
		_ = term.Try(pass)
	}
	slices.Sort(c.Capabilities)
	c.Capabilities = slices.Compact(c.Capabilities)
	return c.Report
}

// CalledTools returns the names of the host tools that a skill's exec/2 goals call, with repeats.
func CalledTools(unit *loader.Unit) []string {
	c := newChecker(unit, Options{MayHaveMoreTools: true})
	_ = term.Try(c.checkAll)
	return c.calledTools
}

func newChecker(unit *loader.Unit, options Options) *checker {
	c := &checker{
		Report:        Report{Problems: loader.Problems{}, Risks: []Risk{}, Capabilities: []string{}},
		unit:          unit,
		options:       options,
		store:         term.NewStore(limits),
		rules:         map[machine.Key][]*loader.Clause{},
		wrapsHostTool: map[string]bool{},
		throws:        map[*machine.Site]int{},
	}
	for _, clause := range unit.Clauses() {
		if clause.Code == nil {
			continue
		}
		c.clauses = append(c.clauses, clause)
		if clause.Tool != nil {
			c.tools = append(c.tools, clause.Tool.Name)
			c.toolClauses = append(c.toolClauses, clause)
		} else if clause.Head != nil {
			c.rules[clause.Code.Key] = append(c.rules[clause.Code.Key], clause)
		}
	}
	return c
}

func (c *checker) checkAll() {
	c.summarise()
	c.findSchemas()
	c.findPlaceholders()
	for _, clause := range c.clauses {
		c.checkVariables(clause, c.checkPlaceholders(clause))
		c.checkSecretsOutsideCalls(clause)
		for goal := range c.unit.Goals(clause) {
			c.store.Spend(term.WorkPerGas)
			c.checkCall(goal)
			c.checkOrder(clause, goal)
			switch c.builtin(goal) {
			case "exec/2":
				c.checkExec(goal)
			case "with_tools/2", "without_tools/2":
				c.checkScope(goal)
			case "format/2", "format/3":
				c.checkFormat(goal)
			default:
				c.checkText(clause, goal)
			}
		}
	}
	c.checkSchemas()
	c.checkEntry()
	c.checkKeyParams()
	c.checkProgress()
	c.promoteSureFailures()
}

// builtin returns name/arity if a goal, as written, is a whole call of a library predicate, and otherwise "".
func (c *checker) builtin(goal loader.Goal) string {
	key, ok := goal.Key()
	if !ok || goal.Extra > 0 || c.unit.Defined[key] || !c.unit.Library().Has(key) {
		return ""
	}
	return key.String()
}

// builtinName is builtin without the arity.
func (c *checker) builtinName(goal loader.Goal) string {
	indicator := c.builtin(goal)
	return indicator[:max(strings.LastIndex(indicator, "/"), 0)]
}

func (c *checker) reportAt(file string, offset int, severity loader.Severity, message, fix string) {
	problem := loader.NewProblem(c.unit.File(file).Source, offset, severity, message)
	problem.Fix = fix
	c.store.Spend(len(problem.Excerpt) * term.WorkPerGas)
	c.Problems = append(c.Problems, problem)
}

func (c *checker) warn(site *machine.Site, message, fix string) {
	c.reportAt(site.File, site.Offset, loader.Warning, message, fix)
}

// warnOfThrow is for a goal that throws whenever it is reached. That is an error if every run must reach it.
func (c *checker) warnOfThrow(site *machine.Site, message, fix string) {
	c.throws[site] = len(c.Problems)
	c.warn(site, message, fix)
	if c.options.Strict {
		c.Problems[c.throws[site]].Severity = loader.Error
	}
}

// warnOfMisuse is for a call that a tool is sure to refuse.
func (c *checker) warnOfMisuse(site *machine.Site, message, fix string) {
	c.warn(site, message, fix)
	if c.options.Strict {
		c.Problems[len(c.Problems)-1].Severity = loader.Error
	}
}

// Sort puts problems in the order of their places, and drops repeats.
func Sort(problems loader.Problems) loader.Problems {
	slices.SortStableFunc(problems, func(a, b loader.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return slices.Compact(problems)
}
