package dml

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// Row is a completed row of a batch, as its last step gets it.
type Row struct {
	Number int `json:"row"`
	// Input is a JSON object with a parameter for each column.
	Input  json.RawMessage `json:"input"`
	Answer string          `json:"answer"`
	// MadeUpAddresses are those in the answer that the row's own run was not free to fetch.
	MadeUpAddresses []string `json:"madeUpAddresses,omitempty"`
}

// RowReader gives a run its rows. They are an input, so it must give the same ones each time.
type RowReader interface {
	// RowFrom returns the first row that has at least this number, or nil.
	RowFrom(number int) (*Row, error)
}

// UnreadableRowsError says that a RowReader has failed. The skill is not at fault, so it is no outcome of the run.
type UnreadableRowsError struct{ Cause error }

func (e *UnreadableRowsError) Error() string { return "reading the batch's rows: " + e.Cause.Error() }

func (e *UnreadableRowsError) Unwrap() error { return e.Cause }

// RowKey is row/3.
var RowKey = machine.Key{Name: term.Intern("row"), Arity: 3}

func defineRows(l *machine.Library) { define(l, RowKey.Name.String(), RowKey.Arity, (*Session).row) }

// row is row(?Number, ?Input, ?Answer). It holds no row but the one that it gives, so the run's memory is what the skill keeps.
func (s *Session) row(args []term.Term) bool {
	if s.settings.Rows == nil {
		return s.failBecause("only the last step of a batch has rows")
	}
	if !term.IsVar(args[0]) {
		number, isInteger := args[0].(term.Integer)
		if !isInteger || number < 1 || number > math.MaxInt32 {
			return false
		}
		row := s.rowFrom(int(number))
		return row != nil && s.unifyRow(args, row)
	}
	next := 1
	return s.Solutions(args, func() (ok, more bool) {
		row := s.rowFrom(next)
		if row == nil {
			return false, false
		}
		next = row.Number + 1
		return s.unifyRow(args, row), true
	})
}

func (s *Session) rowFrom(number int) *Row {
	s.Spend(term.WorkPerGas)
	row, err := s.settings.Rows.RowFrom(number)
	if err != nil {
		panic(&UnreadableRowsError{Cause: err})
	}
	return row
}

func (s *Session) unifyRow(args []term.Term, row *Row) bool {
	s.Scan(len(row.Input) + len(row.Answer))
	return s.Unify(args[0], term.Integer(row.Number)) && s.Unify(args[1], s.fromJSON(row.Input)) && s.Unify(args[2], s.answerTerm(row.Answer))
}

// answerTerm returns a dict for a JSON object, a list for a JSON array, and any other answer as a string.
func (s *Session) answerTerm(answer string) term.Term {
	trimmed := strings.TrimSpace(answer)
	if strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") && s.Version.Has(version.ListAnswers) {
		if value, err := jsonterm.Decode(s.Store, []byte(answer)); err == nil {
			return value
		}
	}
	return s.String(answer)
}
