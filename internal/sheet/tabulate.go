package sheet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// column is a named column and where it is in the records.
type column struct {
	index int
	name  string
	// needed says that the skill may read it.
	needed bool
}

var (
	shortenedNumber = regexp.MustCompile(`^\d[.,]\d+E\+(1[1-9]|[2-9]\d)$`)
	errorValues     = []string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"}
)

// tabulate makes a table of the records below the header.
func tabulate(records []record, headerAt int, options ReadOptions, remarks *notes) (Table, error) {
	header := records[headerAt]
	rows := records[headerAt+1:]
	for _, r := range records[:headerAt] {
		remarks.add("skipped above the header", r.String())
	}
	if len(rows) == 0 {
		return Table{}, fmt.Errorf("%w below the header, %v", errNoRows, header)
	}
	wanted := keySet(options.Wanted)
	if options.HeaderLine == 0 && countWanted(header, wanted) == 0 && slices.ContainsFunc(header.cells, numeric.MatchString) {
		remarks.add("read as the header, though it looks like a row", header.String())
	}
	columns, err := nameColumns(header, rows, wanted, remarks)
	if err != nil {
		return Table{}, err
	}
	if err := checkSize(len(rows), len(columns)); err != nil {
		return Table{}, err
	}
	table := Table{Rows: make([]Row, 0, len(rows))}
	for _, c := range columns {
		table.Columns = append(table.Columns, c.name)
	}
	for _, r := range rows {
		if len(columns) > 1 && slices.Equal(r.cells, header.cells) {
			remarks.add("skipped the header where it is repeated", r.place())
			continue
		}
		row, err := makeRow(r, columns, remarks)
		if err != nil {
			return Table{}, err
		}
		table.Rows = append(table.Rows, row)
	}
	table.Notes = remarks.list()
	return table, nil
}

// nameColumns returns the columns that have a name or a value.
func nameColumns(header record, rows []record, wanted map[string]bool, remarks *notes) ([]column, error) {
	firstValue := make([]*record, MaxColumns)
	for i, r := range slices.Backward(rows) {
		for index, cell := range r.cells {
			if cell != "" {
				firstValue[index] = &rows[i]
			}
		}
	}
	var columns []column
	byKey := map[string]column{}
	for index, r := range firstValue {
		name := header.cell(index)
		if fault := header.faults[index]; fault != "" {
			return nil, fmt.Errorf("cell %s%d %s", columnLetters(index), header.line, fault)
		}
		if name == "" && r == nil {
			continue
		}
		if name == "" {
			name = "column " + columnLetters(index)
			remarks.add("named a column that has values but no name", fmt.Sprintf("%q (see %s)", name, r.place()))
		}
		key := Key(name)
		if other, taken := byKey[key]; taken {
			return nil, needsOption(HeaderLineOption,
				"%s: columns %s (%s) and %s (%s) would both be the parameter %s; rename one, or if this is not the header, pass",
				header.place(), columnLetters(other.index), excerpt(other.name), columnLetters(index), excerpt(name), excerpt(key))
		}
		byKey[key] = column{index: index, name: name, needed: len(wanted) == 0 || wanted[key]}
		columns = append(columns, byKey[key])
	}
	if only := columns[0].name; len(columns) == 1 && strings.ContainsAny(only, ",;|\t") && !wanted[Key(only)] {
		return nil, fmt.Errorf("%v is all in one column; split the cells (in CSV, a first line such as sep=| names the separator), or rename the column", header)
	}
	return columns, nil
}

func makeRow(r record, columns []column, remarks *notes) (Row, error) {
	row := Row{Line: r.line, Cells: make([]json.RawMessage, len(columns))}
	for i, c := range columns {
		cell := r.cell(c.index)
		fault := r.faults[c.index]
		place := func() string { return fmt.Sprintf("%s (%s in %s)", r.place(), excerpt(cell), excerpt(c.name)) }
		switch {
		case fault != "" && c.needed:
			return Row{}, fmt.Errorf("cell %s%d %s", columnLetters(c.index), r.line, fault)
		case fault != "", slices.Contains(errorValues, cell):
			remarks.add("a formula left an error or no value", place())
		case strings.Contains(cell, "E+") && shortenedNumber.MatchString(cell):
			remarks.add("a spreadsheet seems to have shortened a long number (format the column as text, and enter it again)", place())
		}
		row.Cells[i] = jsonString(cell)
	}
	return row, nil
}

func jsonString(text string) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.Clone(out.Bytes()[:out.Len()-1])
}
