package check

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
)

// This file says what arguments, models, tools and a few library predicates give to a skill.

const (
	splitAdvice       = `split it, as with split_string(Text, "\n", "", Lines), or parse JSON with json_text(List, Text)`
	listDefaultAdvice = "give the parameter a list as its default, such as [], and it is read as JSON"
)

// givesText has the library predicates that always give text, with the argument that they give it in.
var givesText = map[string]struct {
	at   int
	kind kind
}{
	"input/2":               {1, stringKind},
	"llm/2":                 {1, stringKind},
	"sample_token/2":        {1, stringKind},
	"read_file/2":           {1, stringKind},
	"read_file_to_string/3": {1, stringKind},
	"string_lower/2":        {1, stringKind},
	"string_upper/2":        {1, stringKind},
	"downcase_atom/2":       {1, atomKind},
	"upcase_atom/2":         {1, atomKind},
	"split_string/4":        {3, listKind},
}

func textFrom(origin string) *value {
	return &value{kinds: stringKind, origin: origin, listAdvice: splitAdvice}
}

func inputValue(origin string) *value {
	v := textFrom(origin)
	v.mayBeJSON = true
	return v
}

func listOf(item *value, origin string) *value {
	return &value{kinds: listKind, item: item, origin: origin}
}

// valueOfType takes the name of a type that has no argument, and returns nil for any other.
func valueOfType(name, origin string) *value {
	switch name {
	case "string", "date":
		return textFrom(origin)
	case "integer", "number", "float":
		return &value{kinds: numberKind, origin: origin}
	case "boolean":
		return &value{options: []term.Term{term.True, term.False}, origin: origin}
	case "array", "list":
		return listOf(nil, origin)
	case "object", "dict":
		return &value{kinds: dictKind, origin: origin}
	}
	return nil
}

// bindResults gives their values to the results of a library goal, if it is one of those above.
func (w *clauseWalk) bindResults(goal loader.Goal) {
	args := goal.Args()
	last := len(args) - 1
	origin := "from " + w.builtinName(goal)
	switch indicator := w.builtin(goal); w.builtinName(goal) {
	case "task", "prompt":
		for _, arg := range args[1:] {
			if named, ok := term.Match(arg, loader.OutputName, 2); ok {
				w.bindOutput(goal, loader.Innermost(named[1]), w.valueOfOutput(named[1], 0))
			}
		}
	case "choose", "rate", "verify", "probability":
		w.bindOutput(goal, args[last], w.valueOfJudgment(w.builtinName(goal), args[last-1]))
	case "judge":
		for _, item := range w.itemsOf(args[1]) {
			if pair, ok := term.Match(item, term.Minus, 2); ok {
				if question, ok := pair[0].(*term.Compound); ok && len(question.Args) > 0 {
					w.bindOutput(goal, pair[1], w.valueOfJudgment(question.Name.String(), question.Args[len(question.Args)-1]))
				}
			}
		}
	case "exec":
		w.unify(goal, args[1], w.valueOfExec(args[0]))
	case "param":
		if name, ok := term.Text(args[0]); ok {
			w.unify(goal, args[last], w.valueOfParam(name))
		}
	case "format", "normalize_space", "with_output_to":
		if sink, ok := term.Match(args[0], stringName, 1); ok {
			w.bind(sink[0], textFrom(origin))
		}
	default:
		if indicator == "sample_token/3" {
			w.unify(goal, args[last], choiceOf(w.itemsOf(args[1]), origin, asString))
		} else if result, ok := givesText[indicator]; ok {
			w.bind(args[result.at], textOfKind(result.kind, origin))
		}
	}
}

var stringName = term.Intern("string")

func textOfKind(k kind, origin string) *value {
	if k == listKind {
		return listOf(textFrom(origin), origin)
	}
	text := textFrom(origin)
	text.kinds = k
	return text
}

// bindOutput allows what a run does: an option that the skill expects may be an atom or a string.
func (w *clauseWalk) bindOutput(goal loader.Goal, target term.Term, v *value) {
	if v == nil || w.twinOf(v, target) == nil || w.hasOption(v, term.True) {
		w.unify(goal, target, v)
	}
}

// choiceOf returns nil unless all the items are constants, of which convert makes the options.
func choiceOf(items []term.Term, origin string, convert func(term.Term) term.Term) *value {
	choice := &value{origin: origin}
	for _, item := range items {
		option := convert(item)
		if option == nil || !isConstant(option) {
			return nil
		}
		choice.options = append(choice.options, option)
	}
	if choice.options == nil {
		return nil
	}
	return choice
}

func asString(t term.Term) term.Term {
	if text, ok := term.Text(t); ok {
		return term.String(text)
	}
	if term.IsInteger(t) {
		return term.String(fmt.Sprint(term.ToRat(t).Num()))
	}
	return nil
}

func (w *clauseWalk) valueOfJudgment(name string, options term.Term) *value {
	origin := "from " + name
	switch name {
	case "verify":
		return &value{options: []term.Term{w.store.Atom("yes"), w.store.Atom("no"), w.store.Atom("unknown")}, origin: origin}
	case "probability":
		return valueOfType("number", origin)
	case "choose", "rate":
		return choiceOf(w.itemsOf(options), origin, func(item term.Term) term.Term {
			if pair, ok := term.Match(item, term.Minus, 2); ok && !term.IsNumber(pair[1]) {
				item = pair[0]
			}
			return dml.ChoiceValue(w.store, item)
		})
	}
	return nil
}

const fromModel = "from the model"

// valueOfOutput reads the types around an output of a task.
func (w *clauseWalk) valueOfOutput(output term.Term, depth int) *value {
	depth = w.store.Descend(depth)
	c, ok := output.(*term.Compound)
	if !ok && !term.IsVar(output) || ok && !loader.IsOutputType(c) {
		return nil
	}
	if !ok || c.Name == stringName {
		text := textFrom(fromModel)
		text.listAdvice = "ask the model for a list, with an output such as list(string(Items))"
		return text
	}
	inner := c.Args[len(c.Args)-1]
	switch name := c.Name.String(); {
	case name == "list" && term.IsVar(inner):
		return listOf(nil, fromModel)
	case name == "list":
		return listOf(w.valueOfOutput(inner, depth), fromModel)
	case name == "cited" && len(c.Args) == 1:
		return citedValue(w.valueOfOutput(inner, depth))
	case name == "enum":
		return enumValue(w.itemsOf(c.Args[0]))
	case name == "schema" || name == "cited":
		return w.valueOfField(w.store.New(c.Name, c.Args[0]), depth)
	default:
		return valueOfType(name, fromModel)
	}
}

func enumValue(options []term.Term) *value {
	return choiceOf(options, fromModel, func(option term.Term) term.Term { return option })
}

func citedValue(inner *value) *value {
	text := textFrom(fromModel)
	return &value{
		kinds:  dictKind,
		fields: map[string]*value{"value": inner, "quote": text, "source": text},
		owner:  "a cited value",
		origin: fromModel,
	}
}

// valueOfField reads the type of a schema's field.
func (a *valueAnalysis) valueOfField(fieldType term.Term, depth int) *value {
	depth = a.store.Descend(depth)
	switch name, arg := dml.ReadType(fieldType); {
	case arg == nil:
		return valueOfType(name, fromModel)
	case name == "list":
		return listOf(a.valueOfField(arg, depth), fromModel)
	case name == "cited":
		return citedValue(a.valueOfField(arg, depth))
	case name == "enum":
		options, _ := a.store.AsList(arg)
		return enumValue(options)
	default:
		return a.valueOfSchema(arg, depth)
	}
}

func (a *valueAnalysis) valueOfSchema(reference term.Term, depth int) *value {
	name, _ := term.Text(reference)
	if known := a.schemaValues[name]; known != nil {
		return known
	}
	dict := valueOfType("dict", fromModel)
	a.schemaValues[name] = dict
	fact := a.schemas.facts[name]
	if fact == nil || a.schemas.mayHaveMore {
		return dict
	}
	items, isList := a.store.AsList(loader.NewGoal(fact.Head, 0, nil).Args()[1])
	fields := map[string]*value{}
	for _, item := range items {
		field, ok := dml.ReadField(item)
		if !ok || !isText(field.Args[0]) {
			return dict
		}
		key, _ := term.Text(field.Args[0])
		fields[key] = a.withAbsence(a.valueOfField(field.Args[1], depth), field)
	}
	// Within itself a schema stays a dict of anything, so that no value is cyclic.
	if isList {
		a.schemaValues[name] = &value{kinds: dictKind, fields: fields, owner: "the schema " + name, origin: fromModel}
	}
	return a.schemaValues[name]
}

// withAbsence adds what a field is if the model leaves it out.
func (a *valueAnalysis) withAbsence(v *value, field *term.Compound) *value {
	absent := term.Term(jsonterm.Null)
	if len(field.Args) > 2 {
		if field.Args[2] == requiredName {
			return v
		}
		if given, ok := term.Match(field.Args[2], defaultName, 1); ok {
			absent, _ = dml.ReadDefault(a.store, field.Args[1], given[0])
		}
	}
	if absent == nil {
		return v
	}
	return a.join(v, a.valueOfLiteral(absent))
}

func (w *clauseWalk) valueOfExec(written term.Term) *value {
	call, ok := w.readToolCall(written)
	if !ok || call.tool == nil {
		return nil
	}
	origin := "from " + call.name
	if call.tool.Searches {
		return valueOfSearch(call, origin)
	}
	if call.tool.Fields == nil {
		return nil
	}
	result := &value{kinds: dictKind, fields: map[string]*value{}, owner: "the result of " + call.name, origin: origin}
	for _, field := range call.tool.Fields {
		result.fields[field.Name] = valueOfType(field.Type, origin)
	}
	return result
}

func valueOfSearch(call toolCall, origin string) *value {
	format, isGiven := call.arguments["format"]
	switch name, _ := term.Text(format); {
	case name == "list":
		return listOf(valueOfType("dict", origin), origin)
	case isGiven && name != "text":
		return nil
	}
	text := textFrom(origin)
	text.listAdvice = fmt.Sprintf(`for a list of dicts, write %s(query: Query, format: "list")`, call.name)
	return text
}

func (w *clauseWalk) valueOfParam(name string) *value {
	origin := "from the parameter " + name
	w.store.Spend(len(w.unit.Params))
	example := dml.ParamExample(w.unit, name)
	switch {
	case example == nil && w.hasDefault(strings.ToLower(name)):
		return nil
	case example == nil:
		return &value{kinds: stringKind, origin: origin, listAdvice: listDefaultAdvice, mayBeJSON: true, isParam: true}
	case example == term.True || example == term.False:
		return valueOfType("boolean", origin)
	case example == jsonterm.Null || kindOf(example) == 0:
		return nil
	}
	return &value{kinds: kindOf(example), origin: origin, listAdvice: listDefaultAdvice, isParam: true}
}
