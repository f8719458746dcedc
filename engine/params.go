package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/internal/ordered"
)

// CheckParams returns an error for each parameter that cannot take the type of its default.
func (p *Program) CheckParams(params map[string]json.RawMessage) error {
	var problems []error
	for _, name := range ordered.Keys(params) {
		problems = append(problems, p.CheckParam(name, params[name]))
	}
	return errors.Join(problems...)
}

// CheckParam is CheckParams for one.
func (p *Program) CheckParam(name string, value json.RawMessage) (err error) {
	example := dml.ParamExample(p.unit, name)
	if example == nil {
		return nil
	}
	store := term.NewStore(term.Limits{Gas: DefaultGas, Memory: DefaultMemory})
	// A value that is too large for this is left to the run.
	_ = term.Try(func() {
		given, unreadable := jsonterm.Decode(store, value)
		if unreadable != nil {
			err = fmt.Errorf("the parameter %s: %w", name, unreadable)
			return
		}
		_, err = dml.TypedParam(store, name, given, example)
	})
	return err
}

// UnreadParams returns a sentence on each parameter that none of the programs reads, but not on a schedule's own.
func UnreadParams(params map[string]json.RawMessage, programs ...*Program) []string {
	var units []*loader.Unit
	for _, program := range programs {
		units = append(units, program.unit)
	}
	return check.UnreadParams(slices.DeleteFunc(ordered.Keys(params), dml.IsScheduleParam), units)
}
