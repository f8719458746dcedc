package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/internal/ordered"
)

// This file checks the types of outputs, and the schemas that they and schema_fill/3 lead to.
// It leaves other schema/2 facts alone, since a skill may mean something else by them.

var (
	schemaKey    = machine.Key{Name: term.Intern("schema"), Arity: 2}
	defaultName  = term.Intern("default")
	requiredName = term.Intern("required")

	typeExamples = map[string]string{
		"list":   "list(string)",
		"schema": "schema(Name)",
		"enum":   "enum([low, high])",
		"cited":  "cited(number)",
	}
)

// written is a term, with its place in a clause.
type written struct {
	term   term.Term
	clause *loader.Clause
	offset int
}

// part returns a term within w, at its own place if it is a compound.
func (w written) part(t term.Term) written {
	w.term = term.Deref(t)
	if c, ok := w.term.(*term.Compound); ok {
		if layout, isKnown := w.clause.Written.Layout[c]; isKnown {
			w.offset = layout.Start
		}
	}
	return w
}

// arg returns an argument of a compound.
func (w written) arg(index int) written {
	c := w.term.(*term.Compound)
	if spans := w.clause.Written.Layout[c].Args; index < len(spans) {
		w.offset = spans[index].Start
	}
	return w.part(c.Args[index])
}

func (w written) site() *machine.Site {
	return &machine.Site{File: w.clause.Site.File, Offset: w.offset}
}

// schemas are those that the source shows.
type schemas struct {
	// facts holds the first fact of each name, which is the one that a run uses, and repeats the later ones.
	facts   map[string]*loader.Clause
	repeats map[string][]*loader.Clause
	// mayHaveMore says that the skill may have others.
	mayHaveMore bool
}

func (c *checker) findSchemas() {
	s := &c.schemas
	s.facts = map[string]*loader.Clause{}
	s.repeats = map[string][]*loader.Clause{}
	s.mayHaveMore = c.summary.dynamic[schemaKey] || c.summary.assertsAnything ||
		slices.ContainsFunc(c.unit.Unread, func(text string) bool { return strings.HasPrefix(text, "schema") })
	for _, clause := range c.rules[schemaKey] {
		name, isNamed := term.Text(headArgs(clause)[0])
		switch {
		case !isNamed || loader.NewGoal(clause.Body, 0, nil).Term != term.True:
			s.mayHaveMore = true
		case s.facts[name] == nil:
			s.facts[name] = clause
		default:
			s.repeats[name] = append(s.repeats[name], clause)
		}
	}
}

type schemaChecker struct {
	*checker
	schemas
	checked map[string]bool
	// required has, for each schema, the schemas that a value of it must hold.
	required map[string][]written
	// severity is that of the mistakes that the current goal leads to.
	severity loader.Severity
}

// checkSchemas makes errors of the mistakes that agent_main can come to outside any catch/3, and warnings of the others.
func (c *checker) checkSchemas() {
	s := &schemaChecker{checker: c, schemas: c.schemas, checked: map[string]bool{}, required: map[string][]written{}, severity: loader.Error}
	isDone := map[term.Term]bool{}
	c.visitCalls(c.entryClauses(), func(clause *loader.Clause, goal loader.Goal) bool {
		s.checkGoal(clause, goal)
		isDone[goal.Term] = true
		return c.builtin(goal) != "catch/3"
	})
	s.checkCycles()
	if !c.options.Strict {
		s.severity = loader.Warning
	}
	for _, clause := range c.clauses {
		for goal := range c.unit.Goals(clause) {
			if !isDone[goal.Term] {
				s.checkGoal(clause, goal)
			}
		}
	}
	s.checkCycles()
}

func (s *schemaChecker) checkGoal(clause *loader.Clause, goal loader.Goal) {
	call := written{term: goal.Term, clause: clause, offset: goal.Site.Offset}
	if key, _ := goal.Key(); key.Name.String() == "schema_fill" && key.Arity == 3 && !s.unit.Defined[key] && len(goal.Args()) > 0 {
		s.checkSchema(call.arg(0), 0)
	}
	for _, arg := range goal.Args() {
		if named, ok := term.Match(arg, loader.OutputName, 2); ok {
			s.checkOutput(call.part(named[1]))
		}
	}
}

func (s *schemaChecker) report(at *machine.Site, message, fix string) {
	s.reportAt(at.File, at.Offset, s.severity, message, fix)
}

func (s *schemaChecker) checkOutput(output written) {
	for {
		c, ok := output.term.(*term.Compound)
		if !ok || !loader.IsOutputType(c) {
			return
		}
		switch name := c.Name.String(); {
		case name == "schema":
			s.checkSchema(output.arg(0), 0)
		case name == "enum":
			s.checkEnum(output.arg(0))
		case name == "cited" && len(c.Args) == 2:
			s.checkType(output.arg(0), 0)
		}
		output = output.arg(len(c.Args) - 1)
	}
}

func (s *schemaChecker) checkSchema(reference written, depth int) {
	name, isNamed := term.Text(reference.term)
	fact := s.facts[name]
	switch {
	case !isNamed || s.checked[name]:
	case fact != nil:
		s.checked[name] = true
		head := written{term: fact.Head, clause: fact, offset: fact.Site.Offset}
		fields, _ := s.itemsOf(head.arg(1), "a schema's fields", "[field(Name, Type), ...]")
		s.checkFields(name, fields, depth)
		for _, repeat := range s.repeats[name] {
			s.report(repeat.Site, fmt.Sprintf("the schema %s is also defined at %s, and a run uses only one of them", name, fact.Site.Place()),
				"put all its fields in one fact, or give this one another name")
		}
	case !s.mayHaveMore:
		s.report(reference.site(), "there is no schema "+name,
			s.suggest(name, ordered.Keys(s.facts), "define it with schema("+s.brief(reference)+", [field(Name, Type), ...])."))
	}
}

// itemsOf returns the items of a list that is written out, and reports a term that can be no list.
func (s *schemaChecker) itemsOf(list written, what, example string) (items []written, ok bool) {
	for {
		s.store.Spend(term.WorkPerGas)
		if _, isCell := term.Match(list.term, term.ConsName, 2); !isCell {
			break
		}
		items = append(items, list.arg(0))
		list = list.arg(1)
	}
	if list.term != term.Nil && !term.IsVar(list.term) {
		s.report(list.site(), what+" must be a list, not "+s.brief(list), "write "+example)
	}
	return items, list.term == term.Nil
}

func (s *schemaChecker) checkField(field written, depth int) {
	c, ok := dml.ReadField(field.term)
	if !ok {
		s.report(field.site(), s.brief(field)+" is not a field",
			"write field(Name, Type), field(Name, Type, Option) or field(Name, Type, Option, Description)")
		return
	}
	isSound := s.checkType(field.arg(1), depth)
	if len(c.Args) == 2 {
		return
	}
	option := field.arg(2)
	if _, isDefault := term.Match(option.term, defaultName, 1); !isDefault {
		s.checkOption(option)
	} else if isSound {
		s.checkDefault(c.Args[1], option.arg(0))
	}
}

func (s *schemaChecker) checkDefault(fieldType term.Term, value written) {
	if _, mistake := dml.ReadDefault(s.store, fieldType, value.term); mistake != "" {
		s.report(value.site(), "this default cannot be used: "+mistake, "write optional in place of default(...), or a default that fits the type")
	}
}

// checkOption reports what a run takes for optional, though it does not say so.
func (s *schemaChecker) checkOption(option written) {
	options := []string{"required", "optional"}
	word, isText := term.Text(option.term)
	_, isString := option.term.(term.String)
	isSpeltRight := slices.Contains(options, word)
	if isSpeltRight && !isString || term.IsVar(option.term) {
		return
	}
	fix := "write required, optional or default(Value)"
	if isSpeltRight {
		fix = "write " + word + " without quotes"
	} else if isString || isText && strings.Contains(word, " ") {
		fix = "a description is the fourth argument: put required or optional before it"
	}
	s.report(option.site(), s.brief(option)+" is not an option of a field", s.suggest(word, options, fix))
}

// checkType reports whether a type is well formed, apart from the schemas that it names.
func (s *schemaChecker) checkType(t written, depth int) (isSound bool) {
	depth = s.store.Descend(depth)
	switch name, arg := dml.ReadType(t.term); {
	case term.IsVar(t.term):
		return false
	case name == "":
		s.report(t.site(), s.brief(t)+" is not a type", s.fixType(t.term))
		return false
	case name == "schema":
		s.checkSchema(t.arg(0), depth)
	case name == "enum":
		return s.checkEnum(t.arg(0))
	case arg != nil:
		return s.checkType(t.arg(0), depth)
	}
	return true
}

func (s *schemaChecker) fixType(t term.Term) string {
	word, _ := term.Text(t)
	candidates := slices.Concat(dml.PlainTypes, dml.CompoundTypes)
	if c, ok := t.(*term.Compound); ok {
		word = c.Name.String()
		candidates = dml.CompoundTypes
	}
	if example, ok := typeExamples[word]; ok {
		return word + " takes one argument, as in " + example
	}
	if s.facts[word] != nil {
		return "write schema(" + word + ")"
	}
	return s.suggest(word, candidates, "use one of "+strings.Join(dml.PlainTypes, ", ")+", "+strings.Join(dml.CompoundTypes, "(...), ")+"(...)")
}

func (s *schemaChecker) checkEnum(list written) (isSound bool) {
	options, isSound := s.itemsOf(list, "the options of enum", "[low, high]")
	if isSound && options == nil {
		s.report(list.site(), "enum has no options", "list at least one, as in [low, high]")
		return false
	}
	for _, option := range options {
		if !dml.IsEnumOption(option.term) && !term.IsVar(option.term) {
			s.report(option.site(), "an option of enum is an atom, a string or a number, and not "+s.brief(option), "put it in quotes")
			isSound = false
		}
	}
	return isSound
}

func (s *schemaChecker) brief(w written) string { return library.Brief(s.store, w.term) }
