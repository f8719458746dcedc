package durableclause

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/sheet"
)

type (
	// Rows are the table that a batch runs on.
	Rows = sheet.Table
	// Row has a JSON value for each column.
	Row = sheet.Row
	// RowFormat is csv, tsv, json, jsonl or xlsx.
	RowFormat = sheet.Format
	// ReadRowsOptions settle what ReadRows would otherwise work out.
	ReadRowsOptions = sheet.ReadOptions
	// ReadRowsOptionError says that one of the ReadRowsOptions is wrong, or is needed for the file.
	ReadRowsOptionError = sheet.OptionError
)

// NewRows makes a table of Go values, each of which reaches the skill as its JSON does. Its error is ErrRefused.
func NewRows(columns []string, rows ...[]any) (Rows, error) {
	table := Rows{Columns: columns}
	for i, values := range rows {
		cells, err := encodeValues(values)
		if err != nil {
			return Rows{}, refusal{fmt.Errorf("row %d, %w", i+1, err)}
		}
		table.Rows = append(table.Rows, Row{Line: i + 1, Cells: cells})
	}
	return table, checkShape(table)
}

// checkShape refuses a table that no file would have given.
func checkShape(rows Rows) error {
	keys := map[string]bool{}
	for _, column := range rows.Columns {
		if keys[sheet.Key(column)] {
			return refusal{fmt.Errorf("two columns would both be the parameter %s", sheet.Key(column))}
		}
		keys[sheet.Key(column)] = true
	}
	for i, row := range rows.Rows {
		if len(row.Cells) != len(rows.Columns) {
			return refusal{fmt.Errorf("row %d has %d cells, and there are %d columns", i+1, len(row.Cells), len(rows.Columns))}
		}
	}
	return nil
}

// ReadRows reads a table as 'dcctl batch submit' does. The name's extension tells its format, and errors start with the name.
func ReadRows(name string, in io.Reader, options ReadRowsOptions) (Rows, error) {
	return sheet.Read(name, in, options)
}

// WantedColumns returns the ReadRowsOptions.Wanted of a skill, with the columns that were chosen as its arguments.
func WantedColumns(program *engine.Program, chosen []string) []string {
	wanted := jobs.Wanted(program)
	for _, column := range chosen {
		wanted = append(wanted, sheet.Key(column))
	}
	return wanted
}

// RowInputs returns what the run of a row is given, under settings that Bind has completed.
func RowInputs(settings BatchSettings, columns []string, row Row) engine.Inputs {
	return jobs.InputsOf(settings, columns, jobs.Row{Cells: row.Cells})
}

// ScheduleParams returns the parameters that a schedule gives to each of its runs, with empty values.
func ScheduleParams() map[string]json.RawMessage { return jobs.WithScheduleParams(nil) }

// WriteResults writes what Batch.Results returned as jsonl, csv or xlsx.
func WriteResults(out io.Writer, format RowFormat, rows Rows, results []RowResult) error {
	if len(results) != len(rows.Rows) {
		return fmt.Errorf("there are %d results for %d rows", len(results), len(rows.Rows))
	}
	lines := make([]sheet.Result, len(results))
	for i, result := range results {
		used := result.Usage
		lines[i] = sheet.Result{
			Cells: rows.Rows[i].Cells, Run: result.Run, Status: string(result.Status), Answer: result.Answer, Error: result.Error,
			Calls: used.Calls, InputTokens: used.InputTokens, OutputTokens: used.OutputTokens, TotalTokens: used.TotalTokens, Cost: used.Cost,
		}
	}
	return sheet.WriteResults(out, format, rows.Columns, lines)
}
