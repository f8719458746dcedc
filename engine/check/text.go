package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
)

// This file checks the text that a skill gives to models and people.

var (
	takesText   = []string{"task", "prompt", "sample_token", "system", "user", "output", "yield", "log", "answer", "input"}
	tildeName   = regexp.MustCompile(`~(\p{Lu}[\pL\pN_]*|[wasdq]\b)`)
	asksForSums = regexp.MustCompile(`(?i)\b(calculate|compute|add up|multiply|divide|sum of)\b`)
)

func (c *checker) checkText(clause *loader.Clause, goal loader.Goal) {
	name := c.builtinName(goal)
	for _, arg := range goal.Args() {
		if template := templateOf(arg); template != nil {
			c.checkHoles(clause, goal, template)
		}
	}
	if !slices.Contains(takesText, name) {
		return
	}
	arg := goal.Args()[0]
	if built, ok := arg.(*term.Compound); ok {
		c.checkBuiltText(goal, name, built)
	}
	for _, match := range tildeName.FindAllStringSubmatch(literalOf(arg), -1) {
		if slices.Contains(variableNames(clause), match[1]) {
			c.warn(goal.Site, match[0]+" is not replaced by anything here", "write {"+match[1]+"}")
		} else if unicode.IsLower(rune(match[1][0])) {
			c.warn(goal.Site, match[0]+" is not replaced by anything here", "write {Variable}, or build the text with format(string(Text), ...) first")
		}
	}
	if name == "task" || name == "prompt" {
		c.checkOutputs(clause, goal)
	}
}

func templateOf(t term.Term) *loader.Template {
	if args, ok := term.Match(t, loader.TemplateName, 2); ok {
		template, _ := args[0].(*loader.Template)
		return template
	}
	return nil
}

// literalOf returns the fixed text of a literal, or "".
func literalOf(t term.Term) string {
	if template := templateOf(t); template != nil {
		return strings.Join(template.Literals, " ")
	}
	text, _ := term.Text(t)
	return text
}

func (c *checker) checkHoles(clause *loader.Clause, goal loader.Goal, template *loader.Template) {
	for _, hole := range template.Holes {
		if c.isSecret(hole) {
			c.checkSecrets(goal.Site, "${"+hole.Name+"}")
			continue
		}
		// A goal in a lambda has the site of the goal around it, which also holds the lambda's parameters.
		offset := c.offsetOf(goal.Site, hole)
		for _, v := range clause.Written.Vars {
			if v.Name == hole.Name && v.First.Start >= offset {
				c.warn(goal.Site, fmt.Sprintf("{%s} has no value yet when this goal runs", hole.Name),
					fmt.Sprintf("bind %s in an earlier goal; to name an output, write %[1]s without braces", hole.Name))
			}
		}
		if !hole.IsVariable && !slices.Contains(c.summary.params, strings.ToLower(hole.Name)) {
			otherwise := fmt.Sprintf(`declare it with :- param(%s, "What it is"). or, if the braces are just text, write <%s>`,
				strings.ToLower(hole.Name), hole.Name)
			c.warn(goal.Site, fmt.Sprintf("{%s} is neither a variable of this clause nor a declared parameter", hole.Name),
				c.suggest(hole.Name, slices.Concat(variableNames(clause), c.summary.params), otherwise))
		}
	}
}

// checkBuiltText reports terms that look like function calls, which Prolog does not evaluate.
func (c *checker) checkBuiltText(goal loader.Goal, name string, built *term.Compound) {
	switch {
	case built.Name.String() == "format":
		c.warn(goal.Site, "format(...) is not run here; the term itself would be shown",
			"write format(string(Text), Format, Arguments) first, and pass Text to "+name)
		if name == "answer" {
			c.Risks = append(c.Risks, Risk{
				File:    goal.Site.File,
				Line:    goal.Site.Line,
				Level:   Low,
				Message: "the answer is a format(...) term that is never run",
			})
		}
	case built.Name.String() == "llm":
		c.warn(goal.Site, name+" takes its description as text, not llm(...)", fmt.Sprintf(`write %s("... Store it in R.", string(R))`, name))
	case built.Is('+', 2) && !c.store.Walk(built, func(sub term.Term) bool { _, isString := sub.(term.String); return !isString }):
		c.warn(goal.Site, "+ does not join text", `write one string with {Variable} in it, or use format/3`)
	}
}

func (c *checker) checkOutputs(clause *loader.Clause, goal loader.Goal) {
	description := c.descriptionOf(clause, goal.Args()[0])
	for _, arg := range goal.Args()[1:] {
		named, ok := term.Match(arg, loader.OutputName, 2)
		if !ok {
			continue
		}
		name := string(named[0].(term.String))
		inner := loader.Innermost(named[1])
		if wrapper, ok := inner.(*term.Compound); ok && wrapper.Name.String() == "media" {
			c.warnOfThrow(goal.Site, "making images is not supported", "ask for text, such as SVG source, with string(...)")
		} else if ok && wrapper.Name != term.ConsName && wrapper.Name != term.DictName {
			types := loader.OutputTypes
			c.warnOfThrow(goal.Site, wrapper.Name.String()+"(...) is not a type of output",
				c.suggest(wrapper.Name.String(), types, "use one of "+strings.Join(types, ", ")))
		}
		if description == "" || name == "" || strings.HasPrefix(name, "_") {
			continue
		}
		if !mentions(description, name) {
			c.warn(goal.Site, "the description never names the output "+name, fmt.Sprintf(`add "Store it in %s." to it`, name))
		}
		if isNumeric(named[1]) && asksForSums.MatchString(description) && !c.isConstrained(clause, inner) {
			c.reportAt(goal.Site.File, goal.Site.Offset, loader.Note, "the model is asked to do arithmetic, and nothing checks "+name,
				"have it extract the numbers, and compute with is/2 or constraints")
		}
	}
}

// descriptionOf returns a task's description as far as the clause spells it out, or "".
func (c *checker) descriptionOf(clause *loader.Clause, description term.Term) string {
	if !term.IsVar(description) {
		return literalOf(description)
	}
	for goal := range c.unit.Goals(clause) {
		c.store.Spend(term.WorkPerGas)
		if c.builtin(goal) == "=/2" && goal.Args()[0] == description {
			return literalOf(goal.Args()[1])
		}
		if c.builtin(goal) == "format/3" {
			if sink, ok := goal.Args()[0].(*term.Compound); ok && slices.Contains(sink.Args, description) {
				return literalOf(goal.Args()[1])
			}
		}
	}
	return ""
}

// mentions takes any case for a name long enough not to be an ordinary small word.
func mentions(text, name string) bool {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	return slices.ContainsFunc(strings.FieldsFunc(strings.NewReplacer("~n", " ", "~w", " ").Replace(text), isSeparator), func(word string) bool {
		return word == name || len(name) > 2 && strings.EqualFold(word, name)
	})
}

func isNumeric(output term.Term) bool {
	c, ok := output.(*term.Compound)
	return ok && slices.Contains([]string{"integer", "number", "float"}, c.Name.String())
}

// isConstrained reports whether a variable goes into arithmetic, or into one of the skill's own predicates.
func (c *checker) isConstrained(clause *loader.Clause, variable term.Term) bool {
	for goal := range c.unit.Goals(clause) {
		key, _ := goal.Key()
		if (loader.Expressions(goal.Term) != nil || c.unit.Defined[key]) && !c.store.Walk(goal.Term, func(sub term.Term) bool { return sub != variable }) {
			return true
		}
	}
	return false
}
