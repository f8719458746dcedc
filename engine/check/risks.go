package check

import (
	"path"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// This file says where taint comes from, what removes it, and where it matters.

// Level ranks a Risk.
type Level string

// The levels.
const (
	Critical Level = "critical"
	High     Level = "high"
	Medium   Level = "medium"
	Low      Level = "low"
)

// Risk is one finding of the taint analysis.
type Risk struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
}

const untrusted = "text from a person, a model or a tool"

var (
	// These bind their last argument to text from outside.
	sources = []string{"param", "input", "llm", "sample_token", "get_memory", "run_script", "remembered"}
	// These bind only numbers, or one of the answers that the skill offered.
	cleanGoals = []string{
		"is", "length", "string_length", "atom_length", "between", "succ", "plus", "sum_list", "max_list", "min_list", "get_time",
		"choose", "rate", "verify", "probability", "judge",
	}
	// interpreters run the argument after one of codeFlags as a program.
	interpreters = []string{"sh", "bash", "dash", "zsh", "ksh", "python", "python3", "node", "perl", "ruby"}
	codeFlags    = []string{"-c", "-lc", "-ec", "-e"}
)

func (t *tracer) traceBuiltin(vars taints, goal loader.Goal) {
	name, args := t.builtinName(goal), goal.Args()
	switch {
	case name == "task" || name == "prompt":
		t.traceTask(vars, goal, name)
	case name == "system" || name == "user":
		t.traceMemory(vars, goal, name)
	case name == "exec":
		t.traceExec(vars, goal)
		t.bind(vars, args[1], tainted)
	case slices.Contains(sources, name):
		t.bind(vars, args[len(args)-1], tainted)
	case name == "row" && !t.summary.dynamic[dml.RowKey]:
		t.bind(vars, args[0], clean)
		t.bind(vars, args[1], tainted)
		t.bind(vars, args[2], tainted)
	case readsFile(name, args):
		t.bind(vars, args[1], tainted)
	case name == "phrase_from_file":
		t.bind(vars, args[0], tainted)
	case name == "open":
		t.bind(vars, args[2], tainted)
	case slices.Contains(cleanGoals, name):
		t.bind(vars, goal.Term, clean)
	case name == "number_string" || name == "number_codes":
		t.bind(vars, args[0], clean)
	case name == "atom_number":
		t.bind(vars, args[1], clean)
	case name == "integer" || name == "number":
		t.sanitise(vars, args[0])
	case (name == "memberchk" || name == "member" || name == "==") && t.taintOf(vars, args[1]) == clean:
		t.sanitise(vars, args[0])
	case name == "assert" || name == "asserta" || name == "assertz" || strings.HasSuffix(name, "_setval"):
		if t.taintOf(vars, goal.Term) == tainted {
			t.stored[storageOf(goal)] = true
		}
	case (name == "retract" || strings.HasSuffix(name, "_getval")) && t.stored[storageOf(goal)]:
		t.bind(vars, goal.Term, tainted)
	default:
		t.traceInner(vars, goal)
		if key, _ := goal.Key(); !machine.IsControl(key) && name != "var" && name != "nonvar" && name != "catch" {
			t.bind(vars, goal.Term, t.resultTaint(vars, goal, name))
		}
	}
}

// resultTaint is that of what a library goal binds: the worst of what it is given.
func (t *tracer) resultTaint(vars taints, goal loader.Goal, name string) taint {
	switch {
	case slices.Contains([]string{"findall", "bagof", "setof", "aggregate_all"}, name):
		return max(t.taintOf(vars, goal.Args()[0]), clean)
	case name == "=":
		return t.taintOf(vars, goal.Term)
	case name == "with_output_to":
		return t.taintOf(vars, goal.Args()[1])
	}
	return max(t.taintOf(vars, goal.Term), clean)
}

// sanitise notes that a variable has passed a test that leaves only values the skill chose.
func (t *tracer) sanitise(vars taints, in term.Term) {
	for _, v := range t.store.Variables(in) {
		vars[v] = clean
	}
}

// storageOf names the predicate or global variable that a goal writes or reads.
func storageOf(goal loader.Goal) string {
	if name, ok := term.Text(goal.Args()[0]); ok {
		return name
	}
	head, _ := machine.SplitClause(goal.Args()[0])
	key, _ := loader.NewGoal(head, 0, nil).Key()
	return key.String()
}

func (t *tracer) traceTask(vars taints, goal loader.Goal, name string) {
	if name == "task" && t.memoryTaint != nil {
		t.risk(t.memoryTaint, Medium, untrusted+" is in memory for a later task", "")
	}
	for _, output := range goal.Args()[1:] {
		if named, ok := term.Match(output, loader.OutputName, 2); ok {
			output = named[1]
		}
		t.bind(vars, output, t.outputTaint(vars, output))
	}
}

// outputTaint is clean for a type that leaves a model no room for words of its own.
func (t *tracer) outputTaint(vars taints, output term.Term) taint {
	for c, ok := output.(*term.Compound); ok && loader.IsOutputType(c); c, ok = c.Args[0].(*term.Compound) {
		switch name := c.Name.String(); {
		case isNumeric(c), name == "boolean", name == "date":
			return clean
		case name == "enum":
			return max(t.taintOf(vars, c.Args[0]), clean)
		case name != "list":
			return tainted
		}
	}
	return tainted
}

func (t *tracer) traceMemory(vars taints, goal loader.Goal, role string) {
	if !t.isTainted(vars, goal.Args()[0]) {
		return
	}
	t.memoryTaint = goal.Site
	if role == "system" {
		t.risk(goal.Site, High, untrusted+" becomes a system instruction",
			"keep system/1 fixed, and pass the text with user/1 or in the task's description")
	}
}

// isTainted also counts a {name} that stands for a parameter.
func (t *tracer) isTainted(vars taints, value term.Term) bool {
	if template := templateOf(value); template != nil && slices.ContainsFunc(template.Holes, func(hole loader.Hole) bool { return !hole.IsVariable && !t.isSecret(hole) }) {
		return true
	}
	return value != nil && t.taintOf(vars, value) == tainted
}

func (t *tracer) traceExec(vars taints, goal loader.Goal) {
	const fix = "pass it as an argument that no shell reads, as in pi_bash(Program, [Argument])"
	call, known := t.readToolCall(goal.Args()[0])
	if !known && t.isTainted(vars, goal.Args()[0]) {
		t.risk(goal.Site, Critical, untrusted+" is in a tool call that is built while running", "write the call out in exec/2")
	}
	if slices.Contains([]string{"vm_exec", "shell_exec", "eval"}, call.name) {
		t.Risks = appendNew(t.Risks, Risk{
			File:    goal.Site.File,
			Line:    goal.Site.Line,
			Level:   High,
			Message: call.name + " runs any code that it is given",
		})
	}
	if call.tool == nil || call.tool.Capability != "shell" {
		return
	}
	command := call.arguments["command"]
	argv := call.arguments["argv"]
	if args := call.arguments["args"]; args != nil && command != nil {
		argv = t.store.Cons(command, args)
	}
	if argv == nil || argv == term.Nil {
		if t.isTainted(vars, command) {
			t.risk(goal.Site, Critical, untrusted+" reaches a shell line", fix)
		}
		return
	}
	words, _ := t.store.AsList(argv)
	if len(words) > 0 && t.isTainted(vars, words[0]) {
		t.risk(goal.Site, Critical, untrusted+" chooses the program to run", "check it against a list with memberchk/2 first")
	}
	for i := 2; i < len(words) && slices.Contains(interpreters, path.Base(literalOf(words[0]))); i++ {
		if slices.Contains(codeFlags, literalOf(words[i-1])) && t.isTainted(vars, words[i]) {
			t.risk(goal.Site, Critical, untrusted+" reaches a shell line or other code, through "+literalOf(words[0])+" "+literalOf(words[i-1]), fix)
		}
	}
}

func (t *tracer) risk(site *machine.Site, level Level, message, fix string) {
	before := len(t.Risks)
	t.store.Spend(before)
	t.Risks = appendNew(t.Risks, Risk{File: site.File, Line: site.Line, Level: level, Message: message})
	if len(t.Risks) == before {
		return
	}
	switch level {
	case Critical:
		t.warn(site, message, fix)
	case High:
		t.reportAt(site.File, site.Offset, loader.Note, message, fix)
	}
}

func appendNew(risks []Risk, risk Risk) []Risk {
	if slices.Contains(risks, risk) {
		return risks
	}
	return append(risks, risk)
}
