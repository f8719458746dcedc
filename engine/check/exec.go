package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
)

// Plans that were made in the pi agent hand steps back to it with this tool.
const (
	piAgentStep    = "pi_agent_step"
	piAgentMessage = piAgentStep + " needs the pi agent, and is not supported"
	piAgentFix     = "do the step with task/N and tools of the skill's own"
)

// toolCall is the first argument of an exec/2, as far as the source shows it.
type toolCall struct {
	name string
	// tool is nil if there is none of that name.
	tool *HostTool
	// arguments holds those given, by the name of their parameter.
	arguments map[string]term.Term
	mistakes  []string
}

func (c *checker) readToolCall(written term.Term) (call toolCall, ok bool) {
	key, ok := loader.NewGoal(written, 0, nil).Key()
	if !ok {
		return call, false
	}
	call = toolCall{name: key.Name.String(), arguments: map[string]term.Term{}}
	at := slices.IndexFunc(c.options.Tools, func(tool HostTool) bool { return tool.Name == call.name })
	if at < 0 {
		return call, true
	}
	call.tool = &c.options.Tools[at]
	name := func(key, value term.Term) {
		parameter, _ := term.Text(key)
		call.arguments[parameter] = value
		if !slices.Contains(call.tool.Parameters, parameter) {
			call.mistakes = append(call.mistakes, fmt.Sprintf("%s has no parameter %s", call.name, parameter))
		}
	}
	position := 0
	for _, arg := range loader.NewGoal(written, 0, nil).Args() {
		if dict, isDict := term.AsDict(arg); isDict && key.Arity == 1 {
			for i := range dict.Len() {
				name(dict.At(i).Key, dict.At(i).Value)
			}
		} else if named, isNamed := term.Match(arg, term.Colon, 2); isNamed && term.IsAtom(named[0]) {
			name(named[0], named[1])
		} else if _, isEquation := term.Match(arg, term.Equals, 2); isEquation {
			call.mistakes = append(call.mistakes, "a named argument is written name: Value, not with =")
		} else if position >= len(call.tool.Parameters) {
			call.mistakes = append(call.mistakes, "too many arguments for "+call.name)
		} else {
			call.arguments[call.tool.Parameters[position]] = arg
			position++
		}
	}
	// A lone variable may be a dict of all the arguments.
	if c.options.Strict && (key.Arity != 1 || !term.IsVar(term.Deref(loader.NewGoal(written, 0, nil).Args()[0]))) {
		call.noteMisfits()
	}
	return call, true
}

func (call *toolCall) noteMisfits() {
	for _, parameter := range call.tool.Parameters {
		if value, isGiven := call.arguments[parameter]; !isGiven && slices.Contains(call.tool.Required, parameter) {
			call.mistakes = append(call.mistakes, call.name+" needs "+parameter)
		} else if isGiven && call.tool.Misfit != nil {
			if why := call.tool.Misfit(parameter, term.Deref(value)); why != "" {
				call.mistakes = append(call.mistakes, why)
			}
		}
	}
}

func (c *checker) checkExec(goal loader.Goal) {
	call, ok := c.readToolCall(goal.Args()[0])
	if !ok {
		return
	}
	c.calledTools = append(c.calledTools, call.name)
	c.Capabilities = append(c.Capabilities, "tool_use("+call.name+")")
	if call.tool == nil {
		if slices.ContainsFunc(c.options.MCPServers, func(server string) bool { return strings.HasPrefix(call.name, server+"_") }) {
			c.Capabilities = append(c.Capabilities, "mcp")
		} else if !slices.Contains(c.options.OtherTools, call.name) {
			c.reportUnknownTool(goal, call.name)
		}
		return
	}
	if call.tool.Capability != "" {
		c.Capabilities = append(c.Capabilities, call.tool.Capability)
	}
	for _, mistake := range call.mistakes {
		c.warnOfMisuse(goal.Site, mistake, fmt.Sprintf("the form is %s(%s)", call.name, strings.Join(call.tool.Parameters, ", ")))
	}
	if call.name == urlFetch {
		c.checkFetch(goal, call)
	}
	if call.tool.Capability == "shell" {
		c.checkIgnoredCommand(goal, call)
	}
}

// checkIgnoredCommand warns of a command beside an argv. A variable in place of the argv may be empty, and the command then runs.
func (c *checker) checkIgnoredCommand(goal loader.Goal, call toolCall) {
	command, argv := call.arguments["command"], call.arguments["argv"]
	if command == nil || command == term.String("") || argv == nil || !slices.Contains(call.tool.Parameters, "argv") {
		return
	}
	if _, hasWords := term.Match(argv, term.ConsName, 2); hasWords {
		c.warn(goal.Site, call.name+" ignores command when it has argv, and runs the first word of argv as the program",
			`give only argv, with the program first, as in argv: ["wc", "-w", File]`)
	}
}

func (c *checker) reportUnknownTool(goal loader.Goal, name string) {
	var names []string
	for _, tool := range c.options.Tools {
		names = append(names, tool.Name)
	}
	names = append(names, c.options.OtherTools...)
	message := "unknown host tool " + name
	fix := c.suggest(name, names, "the host tools are "+strings.Join(names, ", "))
	switch {
	case name == piAgentStep:
		message = piAgentMessage
		fix = piAgentFix
	case c.isWrapper(name):
		fix = c.suggest(name, names, fmt.Sprintf("a tool may call a host tool of its own name, but the worker must have one; "+
			"add %s as docs/tools.md says, or call one of %s", name, strings.Join(names, ", ")))
	case slices.Contains(c.tools, name):
		message = name + " is a tool for the model, and exec/2 calls only host tools"
		fix = "move its body to a predicate of its own, and call that"
	}
	if c.options.MayHaveMoreTools {
		c.warn(goal.Site, message, fix)
	} else {
		c.warnOfThrow(goal.Site, message, fix)
	}
}

// isWrapper reports whether the skill has a tool of this name that calls a host tool of the same name.
func (c *checker) isWrapper(name string) bool {
	wraps, isKnown := c.wrapsHostTool[name]
	at := slices.Index(c.tools, name)
	if isKnown || at < 0 {
		return wraps
	}
	c.visitCalls(c.toolClauses[at:at+1], func(_ *loader.Clause, goal loader.Goal) bool {
		if c.builtin(goal) == "exec/2" {
			call, _ := c.readToolCall(goal.Args()[0])
			wraps = wraps || call.name == name
		}
		return c.builtinName(goal) != "task"
	})
	c.wrapsHostTool[name] = wraps
	return wraps
}
