package dml

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// This file gives a parameter the type of its default.

// A schedule gives these parameters to its runs. They stay text, since nobody could mend a value that does not fit.
const (
	ScheduledTimeParam  = "scheduled_time"
	PreviousAnswerParam = "previous_answer"
)

// IsScheduleParam reports whether a name is one of those.
func IsScheduleParam(name string) bool {
	return name == ScheduledTimeParam || name == PreviousAnswerParam
}

// paramType is a type, as an error names it.
type paramType string

const (
	anyParam     paramType = ""
	integerParam paramType = "an integer"
	floatParam   paramType = "a number"
	booleanParam paramType = "true or false"
	atomParam    paramType = "text"
	stringParam  paramType = "a string"
	listParam    paramType = "a list in JSON"
	dictParam    paramType = "a JSON object"
)

func paramTypeOf(example term.Term) paramType {
	_, isString := example.(term.String)
	_, isFloat := example.(term.Float)
	_, isDict := term.AsDict(example)
	_, isCell := term.Match(example, term.ConsName, 2)
	switch {
	case term.IsInteger(example):
		return integerParam
	case isFloat:
		return floatParam
	case example == term.True || example == term.False:
		return booleanParam
	case isCell || example == term.Nil:
		return listParam
	case isDict:
		return dictParam
	case isString:
		return stringParam
	case term.IsAtom(example) && example != jsonterm.Null:
		return atomParam
	}
	return anyParam
}

// ParamExample returns the default whose type a parameter takes, or nil if it keeps the type that it is given in.
func ParamExample(unit *loader.Unit, name string) term.Term {
	name = strings.ToLower(name)
	at := slices.IndexFunc(unit.Params, func(p loader.Param) bool { return p.Name == name && p.Default != nil })
	if at < 0 || IsScheduleParam(name) || !unit.Library().Version().Has(version.TypedParams) {
		return nil
	}
	return unit.Params[at].Default
}

// TypedParam returns a given value in the type of its default. For null, and for empty text that would not stay a string, that is the default.
func TypedParam(s *term.Store, name string, given, example term.Term) (term.Term, error) {
	wanted := paramTypeOf(example)
	if wanted != anyParam && (given == jsonterm.Null || given == term.String("") && wanted != stringParam) {
		return s.Copy(example), nil
	}
	value, ok := convertLike(s, given, example)
	if ok {
		return value, nil
	}
	return nil, fmt.Errorf("the parameter %s must be %s, like its default %s, and not %s", name, wanted, briefJSON(s, example), briefJSON(s, given))
}

func briefJSON(s *term.Store, t term.Term) string {
	return effect.Headline(string(jsonterm.Encode(s, t)))
}

// convertLike goes only as deep as the value does, which is JSON.
func convertLike(s *term.Store, value, example term.Term) (term.Term, bool) {
	s.Spend(term.WorkPerGas)
	switch paramTypeOf(example) {
	case integerParam:
		return asInteger(arith.AsNumber(s, value))
	case floatParam:
		return asFloat(arith.AsNumber(s, value))
	case booleanParam:
		return asBoolean(scalarText(s, value))
	case atomParam:
		given := paramTypeOf(value)
		return s.Atom(scalarText(s, value)), given != listParam && given != dictParam
	case stringParam:
		return s.String(scalarText(s, value)), true
	case listParam:
		return convertItems(s, parsedIfText(s, value), example)
	case dictParam:
		return convertFields(s, parsedIfText(s, value), example)
	case anyParam:
	}
	return value, true
}

// scalarText returns a string's text, and any other value as JSON.
func scalarText(s *term.Store, value term.Term) string {
	if text, isText := value.(term.String); isText {
		return string(text)
	}
	return string(jsonterm.Encode(s, value))
}

func parsedIfText(s *term.Store, value term.Term) term.Term {
	text, isText := value.(term.String)
	if !isText {
		return value
	}
	parsed, err := jsonterm.Decode(s, json.RawMessage(text))
	if err != nil {
		return value
	}
	return parsed
}

func asInteger(n term.Term) (term.Term, bool) {
	const largestExact = 1 << 53
	if f, isFloat := n.(term.Float); isFloat {
		return term.Integer(f), float64(f) == math.Trunc(float64(f)) && math.Abs(float64(f)) < largestExact
	}
	return n, term.IsInteger(n)
}

func asFloat(n term.Term) (term.Term, bool) {
	if !term.IsInteger(n) {
		return n, term.IsNumber(n)
	}
	f, _ := new(big.Float).SetInt(term.ToRat(n).Num()).Float64()
	return term.Float(f), !math.IsInf(f, 0)
}

func asBoolean(text string) (term.Term, bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "1":
		return term.True, true
	case "false", "no", "0":
		return term.False, true
	}
	return nil, false
}

// convertItems gives the items the type of the example's, if those all have the same.
func convertItems(s *term.Store, value, example term.Term) (term.Term, bool) {
	items, isList := s.AsList(value)
	examples, _ := s.AsList(example)
	isMixed := slices.ContainsFunc(examples, func(other term.Term) bool { return paramTypeOf(other) != paramTypeOf(examples[0]) })
	if !isList || examples == nil || isMixed {
		return value, isList
	}
	for i, item := range items {
		converted, ok := convertPart(s, item, examples[0])
		if !ok {
			return nil, false
		}
		items[i] = converted
	}
	return s.List(items...), true
}

// convertFields gives each field that the example has too the type that it has there.
func convertFields(s *term.Store, value, example term.Term) (term.Term, bool) {
	dict, isDict := term.AsDict(value)
	if !isDict {
		return nil, false
	}
	examples, _ := term.AsDict(example)
	pairs := make([]term.Pair, dict.Len())
	for i := range pairs {
		pairs[i] = dict.At(i)
		fieldExample, isDeclared := s.Lookup(examples, pairs[i].Key)
		if !isDeclared {
			continue
		}
		converted, ok := convertPart(s, pairs[i].Value, fieldExample)
		if !ok {
			return nil, false
		}
		pairs[i].Value = converted
	}
	return s.NewDict(dict.Tag(), pairs), true
}

// convertPart lets an item or field be null.
func convertPart(s *term.Store, value, example term.Term) (term.Term, bool) {
	if value == jsonterm.Null {
		return value, true
	}
	return convertLike(s, value, example)
}
