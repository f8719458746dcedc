package jobs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/internal/hint"
	"github.com/durableclause/durableclause/internal/sheet"
)

// Wanted returns the keys of the columns that a skill names, those that were chosen as its arguments or that it always needs first.
func Wanted(program *engine.Program, chosen []string) (keys []string) {
	names := slices.Clone(chosen)
	for _, entry := range program.Entries() {
		names = slices.Concat(names, entry.Args, entry.Params)
	}
	for _, name := range append(names, program.Reads().Names...) {
		if key := sheet.Key(name); key != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// ReadColumns returns, in order, the columns that a skill may read, as arguments or as parameters.
// Where its source does not tell, that is all of them.
func ReadColumns(program *engine.Program, binding api.Binding, columns []string) (read []int) {
	reads := program.Reads()
	for i, column := range columns {
		if slices.Contains(binding.Args, i) || reads.Has(sheet.Key(column)) {
			read = append(read, i)
		}
	}
	return read
}

// CheckReadsColumn returns an error if every row would be the same run.
func CheckReadsColumn(program *engine.Program, binding api.Binding, columns []string) error {
	if len(ReadColumns(program, binding, columns)) > 0 {
		return nil
	}
	example := "name"
	if len(columns) > 0 {
		example = sheet.Key(columns[0])
	}
	return fmt.Errorf("%s reads no column, so every row would do the same; read one with param(%q, Value), with {%s} in a prompt, "+
		"or as an argument of agent_main\n%s", program.Skill().Name, example, example, listColumns(columns))
}

// Bind decides how rows reach a skill that is also given these parameters. Chosen names the columns that are its arguments, if any.
// It refuses rows that lack what the skill always needs. Its notes tell of empty cells there.
func Bind(program *engine.Program, params map[string]json.RawMessage, rows sheet.Table, chosen []string) (_ api.Binding, notes []string, err error) {
	binding := api.Binding{Chosen: chosen, Defaulted: program.Defaulted()}
	if len(rows.Rows) == 0 {
		return binding, nil, errors.New("there are no rows below the header")
	}
	entry, err := chooseEntry(program, rows.Columns, &binding)
	if err != nil {
		return binding, nil, err
	}
	if err := errors.Join(program.CheckParams(params), checkCells(program, rows)); err != nil {
		return binding, nil, err
	}
	needed := slices.Clone(binding.Args)
	for _, name := range entry.Params {
		if params[name] != nil {
			continue
		}
		column := slices.IndexFunc(rows.Columns, func(column string) bool { return sheet.Key(column) == name })
		if column < 0 {
			return binding, nil, fmt.Errorf("%s always reads the parameter %s; add a column of that name, or %w\n%s",
				program.Skill().Name, name, giveParam(name), listColumns(rows.Columns))
		}
		needed = append(needed, column)
	}
	slices.Sort(needed)
	for _, column := range slices.Compact(needed) {
		if lines := linesWhere(rows, column, isMissing); lines != "" {
			return binding, nil, fmt.Errorf("the skill needs %s, which is missing %s", rows.Columns[column], lines)
		}
		if lines := linesWhere(rows, column, isEmpty); lines != "" {
			notes = append(notes, fmt.Sprintf("%s is empty %s, so the skill gets an empty string there", rows.Columns[column], lines))
		}
	}
	return binding, notes, nil
}

// checkCells returns an error for the first column with cells that cannot take the type of the parameter's default.
func checkCells(program *engine.Program, rows sheet.Table) error {
	for column, name := range rows.Columns {
		key := sheet.Key(name)
		var first error
		lines := linesWhere(rows, column, func(cell json.RawMessage) bool {
			if isMissing(cell) {
				return false
			}
			err := program.CheckParam(key, cell)
			first = cmp.Or(first, err)
			return err != nil
		})
		if first != nil {
			return fmt.Errorf("the column %s does not fit %s: %w", name, lines, first)
		}
	}
	return nil
}

func giveParam(name string) error {
	return &hint.Error{Before: "give ", Remedy: hint.Param, Param: name}
}

func listColumns(columns []string) string {
	return fmt.Sprintf("The columns are: %.500s", strings.Join(columns, ", "))
}

// findColumn lets the variable CompanyName find the column "Company name".
func findColumn(columns []string, name string) int {
	if exact := slices.IndexFunc(columns, func(column string) bool { return sheet.Key(column) == sheet.Key(name) }); exact >= 0 {
		return exact
	}
	joined := func(text string) string { return strings.ReplaceAll(sheet.Key(text), "_", "") }
	return slices.IndexFunc(columns, func(column string) bool { return name != "" && joined(column) == joined(name) })
}

func chooseEntry(program *engine.Program, columns []string, binding *api.Binding) (check.Entry, error) {
	entries := program.Entries()
	if binding.Chosen != nil || entries == nil {
		if err := program.Accepts(len(binding.Chosen)); err != nil {
			return check.Entry{}, err
		}
		entries = slices.DeleteFunc(entries, func(entry check.Entry) bool { return len(entry.Args) != len(binding.Chosen) })
	}
	problem := errors.New(program.Skill().Name + " has no clause of agent_main")
	for _, entry := range entries {
		names := entry.Args
		if binding.Chosen != nil {
			names = binding.Chosen
		}
		binding.Args = nil
		for _, name := range names {
			binding.Args = append(binding.Args, findColumn(columns, name))
		}
		missing := slices.Index(binding.Args, -1)
		if missing < 0 {
			return entry, nil
		}
		remedy := &hint.Error{Before: "give ", Remedy: hint.ChosenColumn, After: " for each argument"}
		problem = fmt.Errorf("no column is named %s, for argument %d of agent_main; %w\n%s",
			cmp.Or(names[missing], "by the skill"), missing+1, remedy, listColumns(columns))
	}
	return check.Entry{}, problem
}

func isMissing(cell json.RawMessage) bool { return cell == nil || string(cell) == "null" }

func isEmpty(cell json.RawMessage) bool { return string(cell) == `""` }

// linesWhere names the first lines whose cell in a column is so, or returns "". Where rows share a line, as in JSON, it names the rows.
func linesWhere(rows sheet.Table, column int, is func(json.RawMessage) bool) string {
	const mostNamed = 5
	var lines, numbers []string
	sharesLine := false
	for i, row := range rows.Rows {
		sharesLine = sharesLine || i > 0 && row.Line == rows.Rows[i-1].Line
		if is(row.Cells[column]) {
			lines = append(lines, fmt.Sprint(row.Line))
			numbers = append(numbers, fmt.Sprint(i+1))
		}
	}
	where := "on line"
	if sharesLine {
		where = "in row"
		lines = numbers
	}
	switch {
	case len(lines) == 0:
		return ""
	case len(lines) == 1:
		return where + " " + lines[0]
	case len(lines) > mostNamed:
		return fmt.Sprintf("%ss %s and %d more", where, strings.Join(lines[:mostNamed], ", "), len(lines)-mostNamed)
	}
	return where + "s " + strings.Join(lines, ", ")
}

// InputsOf returns what the skill is given for one row. A --param, or else the skill's default, takes the place of an empty cell.
func InputsOf(settings api.BatchSettings, columns []string, row Row) engine.Inputs {
	inputs := settings.Run.Inputs
	inputs.Args = nil
	inputs.Params = map[string]json.RawMessage{}
	maps.Copy(inputs.Params, settings.Run.Params)
	inputs.Remembered = row.Remembered
	if row.Previous != nil {
		inputs.Params[api.PreviousAnswerParam] = jsonterm.Quote(*row.Previous)
	}
	for i, cell := range row.Cells {
		key := sheet.Key(columns[i])
		if hasFallback := inputs.Params[key] != nil || slices.Contains(settings.Binding.Defaulted, key); !isMissing(cell) && (!isEmpty(cell) || !hasFallback) {
			inputs.Params[key] = cell
		}
	}
	for _, column := range settings.Binding.Args {
		inputs.Args = append(inputs.Args, row.Cells[column])
	}
	return inputs
}

// CheckParams returns an error if a single run lacks a parameter that its skill always reads, or has one of the wrong type.
func CheckParams(input api.Input) error {
	program, err := engine.Load(input.Skill)
	if err != nil {
		return err
	}
	for _, entry := range program.Entries() {
		for _, name := range entry.Params {
			if len(entry.Args) == len(input.Args) && input.Params[name] == nil {
				return fmt.Errorf("%s always reads the parameter %s; %w", input.Skill.Name, name, giveParam(name))
			}
		}
	}
	return program.CheckParams(input.Params)
}

// WithScheduleParams adds those that a firing fills in, as empty strings.
func WithScheduleParams(given map[string]json.RawMessage) map[string]json.RawMessage {
	params := map[string]json.RawMessage{api.ScheduledTimeParam: jsonterm.Quote(""), api.PreviousAnswerParam: jsonterm.Quote("")}
	maps.Copy(params, given)
	return params
}
