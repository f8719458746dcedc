package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// jobFlags set what a batch or a schedule runs. Whatever is not given stays as it was.
type jobFlags struct {
	inputFlags
	runFlags
	args                  []string
	concurrency, rowCalls int
}

// batchOnlyFlags mean nothing without rows.
var batchOnlyFlags = []string{"arg", "concurrency", "row-calls", "input-format", "sheet", "header-line", "limit"}

func (f *jobFlags) add(command *cobra.Command) {
	f.inputFlags.add(command)
	f.runFlags.add(command)
	flags := command.Flags()
	flags.StringArrayVar(&f.args, "arg", nil, "give `COLUMN` to agent_main as its next argument (default: the columns named as its variables)")
	flags.IntVar(&f.concurrency, "concurrency", api.DefaultConcurrency, "the most rows that run at once")
	flags.IntVar(&f.rowCalls, "row-calls", api.DefaultBudgetCalls, "the most model calls of one row")
	for _, name := range []string{"budget-calls", "budget-tokens", "budget-cost"} {
		flags.Lookup(name).Usage += "; with rows, all of them together"
	}
	flags.Lookup("budget-calls").DefValue = "0"
	flags.Lookup("timeout").Usage += "; with rows, each of them"
}

// job is a skill with its settings, and its rows if it is for a batch.
type job struct {
	durableclause.BatchSettings
	rows   *durableclause.Rows
	needed needs
}

// jobSource names the files that are to replace a job's own. An empty name replaces nothing.
type jobSource struct {
	place skillPlace
	args  []string
	rows  *rowFlags
}

// loadJob applies the command line to a job, which is empty for a new one.
func (a *app) loadJob(s settings.Settings, f *jobFlags, source jobSource, j job) (job, error) {
	f.earlier = j.Run.Inputs
	f.context.hasEarlier = j.Run.Skill.Name != ""
	inputs, err := f.parse(source.args)
	if err != nil {
		return j, usageError(err)
	}
	program, err := peekAtSkill(source.place, j.Run)
	if err != nil {
		return j, usageError(err)
	}
	if source.rows != nil && source.rows.input != "" {
		rows, err := a.readRows(source.rows, durableclause.WantedColumns(program, f.args))
		if err != nil {
			return j, err
		}
		j.rows = &rows
	}
	if err := f.checkFit(j.rows != nil, inputs.Args != nil); err != nil {
		return j, usageError(err)
	}
	j.Run.Skill = program.Skill()
	j.Run.Inputs = inputs
	if source.place.path != "" {
		program, err = a.checkSkill(source.place, sampleInputs(j))
		if err != nil {
			return j, err
		}
	}
	if j.rows == nil {
		j.Run, err = f.complete(s, program, j.Run)
		if err != nil {
			return j, usageError(err)
		}
		a.note(f.context.notes...)
		j.needed = needsOf(program, j.Run)
		return j, nil
	}
	// The flags for budgets are the whole batch's.
	budget, rowCalls := &j.Run.Budget, j.Run.Budget.Calls
	budget.Calls = j.Budget.Calls
	budget.Tokens = j.Budget.Tokens
	budget.Cost = j.Budget.Cost
	j.Run, err = f.complete(s, program, j.Run)
	if err != nil {
		return j, usageError(err)
	}
	a.note(f.context.notes...)
	j.needed = needsOf(program, j.Run)
	j.Budget = api.Tally{Calls: budget.Calls, Tokens: budget.Tokens, Cost: budget.Cost}
	budget.Calls = rowCalls
	budget.Tokens = 0
	budget.Cost = 0
	f.applyToBatch(&j.BatchSettings)
	return j, nil
}

// peekAtSkill loads a skill before its rows are known, so without its warnings. With no path it is the earlier one.
func peekAtSkill(place skillPlace, earlier durableclause.Input) (*engine.Program, error) {
	if place.path == "" {
		return engine.Load(earlier.Skill)
	}
	program, report := readSkill(place, engine.Inputs{})
	if program == nil {
		return nil, withoutNotes(report.Problems)
	}
	return program, nil
}

// sampleInputs have every parameter that a run of the job may be given.
func sampleInputs(j job) engine.Inputs {
	inputs := j.Run.Inputs
	if j.rows == nil {
		return inputs
	}
	first := durableclause.Row{Cells: make([]json.RawMessage, len(j.rows.Columns))}
	for i := range first.Cells {
		first.Cells[i] = jsonterm.Quote("")
		if len(j.rows.Rows) > 0 && j.rows.Rows[0].Cells[i] != nil {
			first.Cells[i] = j.rows.Rows[0].Cells[i]
		}
	}
	return durableclause.RowInputs(durableclause.BatchSettings{Run: j.Run}, j.rows.Columns, first)
}

func (f *jobFlags) checkFit(hasRows, hasArgs bool) error {
	for _, name := range batchOnlyFlags {
		if !hasRows && f.runFlags.set.Changed(name) {
			return fmt.Errorf("--%s needs --input", name)
		}
	}
	switch {
	case hasRows && hasArgs:
		return errors.New("with --input, agent_main's arguments are columns; name them with --arg")
	case f.concurrency <= 0 || f.rowCalls <= 0:
		return errors.New("--concurrency and --row-calls must be positive")
	}
	return nil
}

func (f *jobFlags) applyToBatch(settings *durableclause.BatchSettings) {
	if f.runFlags.set.Changed("row-calls") {
		settings.Run.Budget.Calls = f.rowCalls
	}
	if f.runFlags.set.Changed("concurrency") {
		settings.Concurrency = f.concurrency
	}
	if f.args != nil {
		settings.Binding.Chosen = f.args
	}
}

// describeSpendingLimit says the most that a batch can spend.
func describeSpendingLimit(j job) string {
	rows := len(j.rows.Rows)
	atOnce := min(cmp.Or(j.Concurrency, api.DefaultConcurrency), len(j.rows.Rows))
	text := fmt.Sprintf("%s, %d at a time. ", plural(rows, "row"), atOnce)
	if j.needed.model == "" {
		return text + "The skill calls no model."
	}
	rowCalls := cmp.Or(j.Run.Budget.Calls, api.DefaultBudgetCalls)
	if j.Budget == (api.Tally{}) {
		return text + fmt.Sprintf("They can make at most %d model calls, %d each; --budget-calls, --budget-tokens or --budget-cost sets less.", rows*rowCalls, rowCalls)
	}
	text += fmt.Sprintf("They can make at most %s", plural(min(cmp.Or(j.Budget.Calls, rows*rowCalls), rows*rowCalls), "model call"))
	var amounts []string
	if j.Budget.Tokens > 0 {
		amounts = append(amounts, fmt.Sprint(j.Budget.Tokens, " tokens"))
	}
	if j.Budget.Cost > 0 {
		amounts = append(amounts, fmt.Sprint("a cost of ", j.Budget.Cost))
	}
	if amounts != nil {
		text += ", and start none beyond " + strings.Join(amounts, " or ")
	}
	return text + "."
}

func plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
