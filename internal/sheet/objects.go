package sheet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
)

// objectReader makes a table of a JSON array of objects, or of objects one after another.
type objectReader struct {
	text    string
	decoder *json.Decoder
	table   Table
	// byName and byKey give a column's index.
	byName, byKey map[string]int
	// lineEndsBefore counts those in text[:counted], so that finding each row's line takes one pass in all.
	counted, lineEndsBefore int
}

func readObjects(text string, options ReadOptions) (Table, error) {
	if options.HeaderLine != 0 {
		return Table{}, wrongOption(HeaderLineOption, "is not for JSON, where each row names its columns")
	}
	r := objectReader{text: text, decoder: json.NewDecoder(strings.NewReader(text)), byName: map[string]int{}, byKey: map[string]int{}}
	inArray := strings.HasPrefix(strings.TrimSpace(text), "[")
	if err := r.readRows(inArray); err != nil {
		return Table{}, err
	}
	table := r.table
	for i := range table.Rows {
		row := &table.Rows[i]
		row.Cells = append(row.Cells, make([]json.RawMessage, len(table.Columns)-len(row.Cells))...)
	}
	if !inArray && len(table.Rows) == 1 && options.Format != JSONL {
		for i, cell := range table.Rows[0].Cells {
			if cell[0] == '[' || cell[0] == '{' {
				return Table{}, fmt.Errorf("this is one object, not an array of rows; if the rows are in %s, take them out, and if it is the only row, put [ ] around it", excerpt(table.Columns[i]))
			}
		}
	}
	return table, nil
}

func (r *objectReader) readRows(inArray bool) error {
	if inArray {
		if _, err := r.decoder.Token(); err != nil {
			return r.syntaxError(err)
		}
	}
	for r.decoder.More() {
		var value json.RawMessage
		if err := r.decoder.Decode(&value); err != nil {
			return r.syntaxError(err)
		}
		if err := r.addRow(value, r.lineAt(int(r.decoder.InputOffset())-len(value))); err != nil {
			return err
		}
	}
	if inArray {
		if _, err := r.decoder.Token(); err != nil {
			return r.syntaxError(err)
		}
	}
	if rest := strings.TrimLeft(r.text[r.decoder.InputOffset():], " \t\n"); rest != "" {
		return fmt.Errorf("line %d has %s after the rows; give one array of objects, or one object a line", r.lineAt(len(r.text)-len(rest)), excerpt(rest))
	}
	return nil
}

func (r *objectReader) addRow(value json.RawMessage, line int) error {
	place := fmt.Sprintf("line %d", line)
	if value[0] != '{' {
		return fmt.Errorf(`%s has %s where a row should be; write each row as an object, such as {"company": "Acme"}`, place, excerpt(string(value)))
	}
	if len(value) > MaxRowBytes {
		return rowTooLarge(place)
	}
	var cells []json.RawMessage
	for name, cell := range members(value) {
		index, err := r.column(trim(name), place)
		if err != nil {
			return err
		}
		cells = append(cells, make([]json.RawMessage, max(0, index+1-len(cells)))...)
		if cells[index] != nil {
			return fmt.Errorf("the row on %s has %s twice; remove one", place, excerpt(name))
		}
		cells[index] = cell
	}
	if cells != nil {
		r.table.Rows = append(r.table.Rows, Row{Line: line, Cells: cells})
	}
	return checkSize(len(r.table.Rows), len(r.table.Columns))
}

// column returns a column's index, and adds the column if it is new.
func (r *objectReader) column(name, place string) (int, error) {
	if index, known := r.byName[name]; known {
		return index, nil
	}
	key, index := Key(name), len(r.table.Columns)
	switch other, taken := r.byKey[key]; {
	case taken:
		return 0, fmt.Errorf("%s: %s and %s would both be the parameter %s; spell them alike, or rename one", place, excerpt(r.table.Columns[other]), excerpt(name), excerpt(key))
	case key == "":
		return 0, fmt.Errorf("the row on %s has a value with no name; name it or remove it", place)
	case index == MaxColumns:
		return 0, tooManyColumns(place)
	}
	r.byName[name] = index
	r.byKey[key] = index
	r.table.Columns = append(r.table.Columns, name)
	return index, nil
}

// lineAt must be given offsets that never decrease.
func (r *objectReader) lineAt(offset int) int {
	r.lineEndsBefore += strings.Count(r.text[r.counted:offset], "\n")
	r.counted = offset
	return r.lineEndsBefore + 1
}

func (r *objectReader) syntaxError(err error) error {
	rest := strings.TrimLeft(r.text[r.decoder.InputOffset():], " \t\n")
	line := r.lineAt(len(r.text) - len(rest))
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the JSON is left open from line %d on; close its brackets, or if the file was cut short, export it again", line)
	}
	return fmt.Errorf("the row on line %d is not JSON (%w); check its quotes and commas, and remove any comment", line, err)
}

// members yields the names and compacted values of a valid JSON object, in order.
func members(object []byte) iter.Seq2[string, json.RawMessage] {
	return func(yield func(string, json.RawMessage) bool) {
		var compact bytes.Buffer
		if json.Compact(&compact, object) != nil {
			return
		}
		decoder := json.NewDecoder(&compact)
		_, _ = decoder.Token() // the opening brace
		for decoder.More() {
			token, _ := decoder.Token()
			name, _ := token.(string)
			var value json.RawMessage
			if decoder.Decode(&value) != nil || !yield(name, value) {
				return
			}
		}
	}
}
