package loader

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var (
	// TemplateName is the name of '$template'(Template, Values), which stands for a literal with placeholders.
	TemplateName = term.Intern("$template")
	// OutputName is the name of '$output'(Name, Output), which stands for an output of a task.
	OutputName = term.Intern("$output")
)

// textArguments says how many leading arguments of a DML goal are text to interpolate.
func textArguments(name string, arity int) int {
	switch {
	case name == "task" && arity <= 5, name == "prompt" && arity <= 4, name == "sample_token" && (arity == 2 || arity == 3):
		return 1
	case arity == 1 && slices.Contains([]string{"system", "user", "output", "yield", "log", "answer"}, name):
		return 1
	case name == "input" && arity == 2:
		return 1
	case arity >= 2 && arity <= 4 && slices.Contains([]string{"choose", "rate", "verify", "probability", "holds", "judge"}, name):
		return 2
	}
	return 0
}

// HasOutputs reports whether the arguments of a goal of this name, after the first, are outputs for a model to fill.
func HasOutputs(name term.Atom) bool { return name.String() == "task" || name.String() == "prompt" }

// rewriteDML changes, in place, the DML goals in t, which is called with extra
// more arguments, or is data if extra is negative.
func (x *expander) rewriteDML(t term.Term, extra, depth int) {
	for {
		c, ok := t.(*term.Compound)
		if !ok || len(c.Args) == 0 {
			return
		}
		x.store.Spend(len(c.Args))
		if extra >= 0 && x.isQualified(c) {
			leave := x.enter(c)
			x.rewriteDML(c.Args[1], extra, x.store.Descend(depth))
			leave()
			return
		}
		extras, last := x.argumentExtras(x.module, c, extra), len(c.Args)-1
		t = c.Args[last]
		for i := range last {
			x.rewriteDML(c.Args[i], extras[i], x.store.Descend(depth))
		}
		if extra == 0 {
			x.rewriteCharacters(c)
		}
		if extra >= 0 || x.looksLikeGoal(c) {
			x.rewriteGoal(c, max(extra, 0))
		}
		extra = extras[last]
	}
}

// looksLikeGoal spots a DML goal that is kept as data to be called later, as in
// Steps = [task(...), ...]. Plain data, such as task("Write", Hours), has neither
// a placeholder for a variable nor a typed output.
func (x *expander) looksLikeGoal(c *term.Compound) bool {
	if textArguments(c.Name.String(), len(c.Args)) == 0 {
		return false
	}
	if HasOutputs(c.Name) && slices.ContainsFunc(c.Args[1:], isTypedOutput) {
		return true
	}
	_, values := x.template(c.Args[0])
	return len(values) > 0
}

func isTypedOutput(t term.Term) bool {
	c, ok := t.(*term.Compound)
	// A date(D) in data such as task(Name, date(D)) does not make it a goal.
	return ok && IsOutputType(c) && c.Name.String() != "date" && term.IsVar(Innermost(t))
}

// IsOutputType reports whether c wraps an output in its type.
func IsOutputType(c *term.Compound) bool {
	name := c.Name.String()
	switch name {
	case "schema", "enum":
		return len(c.Args) == 2
	case "cited":
		return len(c.Args) == 1 || len(c.Args) == 2
	}
	return len(c.Args) == 1 && slices.Contains(OutputTypes, name)
}

// OutputTypes are the names of the wrappers.
var OutputTypes = []string{"string", "integer", "number", "float", "boolean", "date", "enum", "object", "dict", "list", "schema", "cited"}

// Innermost returns what the type wrappers of an output enclose.
func Innermost(output term.Term) term.Term {
	for {
		c, ok := term.Deref(output).(*term.Compound)
		if !ok || !IsOutputType(c) {
			return term.Deref(output)
		}
		output = c.Args[len(c.Args)-1]
	}
}

func (x *expander) rewriteGoal(c *term.Compound, extra int) {
	key := machine.Key{Name: c.Name, Arity: len(c.Args) + extra}
	texts := textArguments(c.Name.String(), key.Arity)
	if texts == 0 || x.isOwn(key) || !x.library.Has(key) {
		return
	}
	for i := range min(texts, len(c.Args)) {
		if template, values := x.template(c.Args[i]); template != nil {
			c.Args[i] = x.store.New(TemplateName, template, x.store.List(values...))
		}
	}
	if HasOutputs(c.Name) {
		for i := 1; i < len(c.Args); i++ {
			name := x.clause.VarName(Innermost(c.Args[i]))
			c.Args[i] = x.store.New(OutputName, term.String(name), c.Args[i])
		}
	}
}
