package loader

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// FinishTool is the tool that ends a task. No skill may define one of that name.
const FinishTool = "finish"

var (
	toolName = term.Intern("tool")
	// ToolBodyName is the name of '$tool'(Name, Inputs, Output), which holds the bodies of all tools.
	ToolBodyName = term.Intern("$tool")

	// Providers accept only such names, for tools and for their parameters.
	portableName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	inputTypes   = []string{"string", "integer", "number", "boolean", "array", "object"}
)

// Tool is a predicate that a model may call during a task.
type Tool struct {
	Name, Description string
	Inputs            []Input
}

// Input is one argument of a tool. Its Type is as JSON Schema names it.
type Input struct{ Name, Type string }

// defineTool reports whether the clause is a tool's, and if so describes the tool.
func (l *loader) defineTool(clause *Clause, key machine.Key) bool {
	if key.Name != toolName || key.Arity < 1 || key.Arity > 3 {
		return false
	}
	_, hasBody := term.Match(machine.WithoutModule(clause.Written.Term), term.Neck, 2)
	if !hasBody && key.Arity == 1 {
		return false
	}
	if problem := l.describeTool(clause, hasBody); problem != "" {
		l.report(clause, clause.Written.Span, Error, problem)
		clause.Body = nil
		clause.Tool = nil
	}
	return true
}

func (l *loader) describeTool(clause *Clause, hasBody bool) (problem string) {
	declaration := clause.Head.(*term.Compound).Args
	if !hasBody || !term.IsCallable(declaration[0]) {
		return `a tool needs a head and a body: tool(name(Input, Output), "What it does") :- Body.`
	}
	key, args := machine.Callable(l.store, declaration[0])
	tool := &Tool{Name: key.Name.String()}
	switch earlier := l.tools[tool.Name]; {
	case tool.Name == FinishTool:
		return "the tool name finish is taken by the tool that ends a task; choose another"
	case !portableName.MatchString(tool.Name):
		return "a tool's name may have only ASCII letters, digits, _ and -, at most 64"
	case earlier != nil:
		at := earlier.File.Source.Position(earlier.Written.Span.Start)
		return fmt.Sprintf("tool %s is already defined at %s; give it one clause that calls a helper predicate", tool.Name, at)
	}
	var types []term.Term
	var ok bool
	if len(declaration) > 1 {
		tool.Description, ok = term.Text(declaration[1])
		if !ok {
			return "a tool's description must be text"
		}
	}
	if len(declaration) > 2 {
		types, ok = l.store.AsList(declaration[2])
		if !ok {
			return "a tool's types must be a list, such as [string, integer]"
		}
	}
	for i, arg := range args[:max(len(args)-1, 0)] {
		input := Input{Name: strings.TrimLeft(clause.VarName(arg), "_"), Type: "string"}
		if !portableName.MatchString(input.Name) || slices.ContainsFunc(tool.Inputs, func(in Input) bool { return in.Name == input.Name }) {
			input.Name = fmt.Sprint("arg", i+1)
		}
		if i < len(types) {
			if name, _ := term.Text(types[i]); slices.Contains(inputTypes, name) {
				input.Type = name
			}
		} else if l.usedInArithmetic(clause, arg) {
			input.Type = "number"
		}
		tool.Inputs = append(tool.Inputs, input)
	}
	l.tools[tool.Name] = clause
	clause.Tool = tool
	return ""
}

// Expressions returns the arguments that a goal evaluates.
func Expressions(goal term.Term) []term.Term {
	c, ok := goal.(*term.Compound)
	if !ok || len(c.Args) != 2 {
		return nil
	}
	switch c.Name.String() {
	case "is":
		return c.Args[1:]
	case "<", ">", "=<", ">=", "=:=", `=\=`, "#=", `#\=`, "#<", "#>", "#=<", "#>=":
		return c.Args
	}
	return nil
}

func (l *loader) usedInArithmetic(clause *Clause, variable term.Term) (used bool) {
	for goal := range l.Goals(clause) {
		for pending := slices.Clone(Expressions(goal.Term)); len(pending) > 0; pending = pending[1:] {
			used = used || pending[0] == variable
			if c, ok := pending[0].(*term.Compound); ok && arith.Evaluable(c.Name, len(c.Args)) {
				pending = append(pending, c.Args...)
			}
		}
	}
	return used
}

func (l *loader) toolHead(clause *Clause, declaration term.Term) term.Term {
	_, args := machine.Callable(l.store, declaration.(*term.Compound).Args[0])
	var output term.Term = term.True
	if len(args) > 0 {
		output = args[len(args)-1]
		args = args[:len(args)-1]
	}
	return l.store.New(ToolBodyName, term.String(clause.Tool.Name), l.store.List(args...), output)
}
