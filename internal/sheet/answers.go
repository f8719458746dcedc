package sheet

import (
	"encoding/json"
	"math/big"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/durableclause/durableclause/engine/answer"
)

// AnswerColumn is one of the columns over which the results spread an answer.
type AnswerColumn struct {
	// Name is the column's in the results.
	Name string
	// Field is the name that it has unless another column takes that. No two columns have the same.
	Field string
	// IsEvidence says that it has the source or the quote of a cited value.
	IsEvidence bool
}

// Value is what a cell of the results shows.
type Value struct {
	Text     string
	IsNumber bool
	// IsList says that it has several items, each on a line or with semicolons between them.
	IsList bool
}

// ValueOf returns a JSON value as a cell of an answer would show it.
func ValueOf(value json.RawMessage) Value {
	return valueCell(gjson.Parse(strings.ToValidUTF8(string(value), "\ufffd"))).value()
}

func (c outputCell) value() Value {
	return Value{Text: c.text, IsNumber: c.kind == numberCell, IsList: c.kind == listCell}
}

// Equal is exact, except that 3 and 3.0 are one number.
func (v Value) Equal(other Value) bool {
	if v.Text == other.Text || !v.IsNumber || !other.IsNumber {
		return v.Text == other.Text
	}
	// Each digit has under four bits, so no two numbers are rounded to one.
	precision := uint(4*max(len(v.Text), len(other.Text)) + 64)
	x, _, errX := big.ParseFloat(v.Text, 10, precision, big.ToNearestEven)
	y, _, errY := big.ParseFloat(other.Text, 10, precision, big.ToNearestEven)
	return errX == nil && errY == nil && !x.IsInf() && x.Cmp(y) == 0
}

// AnswerLayout spreads answers over columns as WriteResults does.
type AnswerLayout struct {
	// Columns starts with the answer's own, which has a text answer.
	Columns []AnswerColumn
	root    *field
}

// NewAnswerLayout returns the layout of these answers, which may be nil, in the results of a sheet with these columns.
func NewAnswerLayout(columns []string, shape answer.Shape, answers []*string) AnswerLayout {
	results := make([]Result, len(answers))
	for i, given := range answers {
		results[i].Answer = given
	}
	root := newLayout(columns, shape, results).answer
	l := AnswerLayout{Columns: make([]AnswerColumn, root.end), root: root}
	type part struct {
		*field
		path       string
		isEvidence bool
	}
	names := nameSet{}
	for queue := []part{{field: root, path: "answer"}}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		if parent.hasColumn() {
			l.Columns[parent.first] = AnswerColumn{Name: parent.name, Field: names.unique("answer_", parent.path), IsEvidence: parent.isEvidence}
		}
		for _, f := range parent.parts() {
			child := part{field: f, path: parent.path + "_" + f.key, isEvidence: f == parent.source || f == parent.quote}
			if parent.field == root && !child.isEvidence {
				child.path = f.key
			}
			queue = append(queue, child)
		}
	}
	return l
}

// Values returns a value for each of the Columns. Those of a nil answer are empty.
func (l AnswerLayout) Values(given *string) []Value {
	var s spreader
	values := make([]Value, len(l.Columns))
	for i, cell := range s.spread(l.root, Result{Answer: given}) {
		values[i] = cell.value()
	}
	return values
}

// Value is one of Values, and quicker.
func (l AnswerLayout) Value(given *string, column int) Value {
	s := spreader{only: column}
	return s.spread(l.root, Result{Answer: given})[column].value()
}

// FieldChange is a field that differs between two answers, with its values as the results show them.
type FieldChange struct{ Name, Earlier, Later string }

// ChangedFields returns the fields that differ between two answers, in the order of the results' columns. A text answer
// is the field "answer". A cited value counts by its value alone. Columns are those of the rows, if any, and the shape may be zero.
func ChangedFields(columns []string, shape answer.Shape, earlier, later string) (changes []FieldChange) {
	if earlier == later || answer.IsSameList(earlier, later) {
		return nil
	}
	l := NewAnswerLayout(columns, shape, []*string{&later, &earlier})
	before := l.Values(&earlier)
	for i, after := range l.Values(&later) {
		if column := l.Columns[i]; !column.IsEvidence && !before[i].Equal(after) {
			changes = append(changes, FieldChange{Name: column.Name, Earlier: before[i].Text, Later: after.Text})
		}
	}
	return changes
}
