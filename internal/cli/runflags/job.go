package runflags

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/rowflags"
	"github.com/durableclause/durableclause/internal/skillfile"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// JobFlags set what a batch or a schedule runs. Whatever is not given stays as it was.
type JobFlags struct {
	Flags
	args                  []string
	concurrency, rowCalls int
	then, output          string
}

// batchOnlyFlags mean nothing without rows.
var batchOnlyFlags = []string{"then", "arg", "concurrency", "row-calls", "input-format", "sheet", "header-line", "last-line", "encoding", "limit"}

// Add adds the flags of a run, and those of a batch.
func (f *JobFlags) Add(command *cobra.Command) {
	f.Flags.Add(command)
	flags := command.Flags()
	flags.StringArrayVar(&f.args, "arg", nil, "give `COLUMN` to agent_main as its next argument (default: the columns named as its variables)")
	flags.IntVar(&f.concurrency, "concurrency", api.DefaultConcurrency, "the most rows that run at once")
	flags.IntVar(&f.rowCalls, "row-calls", api.DefaultBudgetCalls, "the most model calls of one row, and of the last step")
	flags.StringVar(&f.then, "then", "", "when the rows have ended, run the skill `FILE` on their answers; its answer is the batch's")
	flags.StringVar(&f.output, "output", "", "at the end, write the results to `FILE`: .csv, .xlsx or .jsonl, or for a single run its answer")
	for _, name := range []string{"budget-calls", "budget-tokens", "budget-cost"} {
		flags.Lookup(name).Usage += "; with rows, all of them together"
	}
	flags.Lookup("budget-calls").DefValue = "0"
	flags.Lookup("timeout").Usage += "; with rows, each of them"
}

// Job is a skill with its settings, and its rows if it is for a batch.
type Job struct {
	durableclause.BatchSettings
	Rows     *durableclause.Rows
	Required factory.Requirements
	// ChangesFiles says that the skill or the last step may change the workspace.
	ChangesFiles bool

	lastStepCallsModel, onlyLastStepCallsModel bool
}

// JobSource names the files that are to replace a job's own. An empty name replaces nothing.
type JobSource struct {
	Skill skillfile.Location
	Args  []string
	Rows  RowFlags
}

// LoadJob applies the command line to a job, which is empty for a new one.
func LoadJob(f *factory.Factory, s settings.Settings, flags *JobFlags, source JobSource, j Job) (Job, error) {
	earlier := j.Run
	hasRows := j.Rows != nil || source.Rows.Input != ""
	if hasRows {
		// The flags for budgets are the whole batch's.
		setLimits(&earlier.Budget, j.Budget)
	}
	draft, err := flags.Draft(earlier, source.Args)
	if err != nil {
		return j, err
	}
	program, err := loadWithoutWarnings(f, source.Skill, earlier)
	if err != nil {
		return j, exit.Usage(err)
	}
	if source.Rows.Input != "" {
		data, err := source.Rows.readFile(f.Stdin)
		if err != nil {
			return j, exit.Usage(err)
		}
		f.Note(source.Rows.takeOver(j.RowsSource, data, flags.Changed)...)
		chosen := flags.args
		if chosen == nil {
			chosen = j.Binding.Chosen
		}
		rows, err := readRows(f, &source.Rows, data, durableclause.WantedColumns(program, chosen))
		if err != nil {
			return j, err
		}
		j.RowsSource = source.Rows.source()
		j.Rows = &rows
		warnOfKeyColumns(f, rows)
	}
	draft.WarnOfKeys(f, program)
	if err := flags.checkFit(hasRows, draft.Inputs.Args != nil); err != nil {
		return j, exit.Usage(err)
	}
	if source.Skill.Path != "" {
		program, err = checkSkill(f, source.Skill, sampleInputs(draft.Inputs, j.Rows))
		if err != nil {
			return j, err
		}
	}
	draft.lastStep, err = loadLastStep(f, flags, j, source.Skill.Workspace, draft.Inputs)
	if err := cmp.Or(err, flags.applyOutput(&j, source.Rows.Input)); err != nil {
		return j, err
	}
	draft.WarnOfUnreadParams(f, program)
	input, notes, err := flags.Input(s, program, draft)
	if err != nil {
		return j, err
	}
	f.Note(notes...)
	j.Required = factory.RequirementsOf(program, input)
	j.ChangesFiles = program.ChangesFiles(hosttool.ForChecker())
	if hasRows {
		flags.applyToBatch(&j.BatchSettings, input)
	} else {
		j.Run = input
	}
	j.setLastStep(draft.lastStep)
	return j, nil
}

func setLimits(budget *durableclause.Budget, limits api.Tally) {
	budget.Calls = limits.Calls
	budget.Tokens = limits.Tokens
	budget.Cost = limits.Cost
}

// loadWithoutWarnings loads a skill before its rows are known, so without its warnings. With no path it is the earlier one.
func loadWithoutWarnings(f *factory.Factory, location skillfile.Location, earlier durableclause.Input) (*engine.Program, error) {
	if location.Path == "" {
		return engine.Load(earlier.Skill)
	}
	program, report := skillfile.Read(location, engine.Inputs{}, f.CheckOptions())
	if program == nil {
		return nil, skillfile.WithoutNotes(report.Problems)
	}
	return program, nil
}

// sampleInputs have every parameter that a run of the job may be given.
func sampleInputs(inputs engine.Inputs, rows *durableclause.Rows) engine.Inputs {
	if rows == nil {
		return inputs
	}
	first := durableclause.Row{Cells: make([]json.RawMessage, len(rows.Columns))}
	for i := range first.Cells {
		first.Cells[i] = jsonterm.Quote("")
		if len(rows.Rows) > 0 && rows.Rows[0].Cells[i] != nil {
			first.Cells[i] = rows.Rows[0].Cells[i]
		}
	}
	return durableclause.RowInputs(durableclause.BatchSettings{Run: durableclause.Input{Inputs: inputs}}, rows.Columns, first)
}

func (f *JobFlags) checkFit(hasRows, hasArgs bool) error {
	for _, name := range batchOnlyFlags {
		if !hasRows && f.Changed(name) {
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

// applyToBatch takes the input of each row, whose budget is still that of the whole batch.
func (f *JobFlags) applyToBatch(batch *durableclause.BatchSettings, input durableclause.Input) {
	batch.Budget = api.Tally{Calls: input.Budget.Calls, Tokens: input.Budget.Tokens, Cost: input.Budget.Cost}
	rowCalls := batch.Run.Budget.Calls
	if f.Changed("row-calls") {
		rowCalls = f.rowCalls
	}
	setLimits(&input.Budget, api.Tally{Calls: rowCalls})
	batch.Run = input
	if f.Changed("concurrency") {
		batch.Concurrency = f.concurrency
	}
	if f.args != nil {
		batch.Binding.Chosen = f.args
	}
}

// DescribeSpendingLimit says the most that a batch can spend.
func DescribeSpendingLimit(j Job) string {
	runs := len(j.Rows.Rows)
	atOnce := min(cmp.Or(j.Concurrency, api.DefaultConcurrency), len(j.Rows.Rows))
	text := fmt.Sprintf("%s, %d at a time. ", format.Plural(runs, "row"), atOnce)
	if j.Required.Model == "" {
		return text + "The skill calls no model."
	}
	who := "They"
	if j.onlyLastStepCallsModel {
		who = "Only the last step calls a model. It"
		runs = 1
	} else if j.lastStepCallsModel {
		who = "They and the last step"
		runs++
	}
	rowCalls := cmp.Or(j.Run.Budget.Calls, api.DefaultBudgetCalls)
	if j.Budget == (api.Tally{}) {
		return text + who + fmt.Sprintf(" can make at most %d model calls, %d each; --budget-calls, --budget-tokens or --budget-cost sets less.", runs*rowCalls, rowCalls)
	}
	text += who + fmt.Sprintf(" can make at most %s", format.Plural(min(cmp.Or(j.Budget.Calls, runs*rowCalls), runs*rowCalls), "model call"))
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

// RowFlags say where a batch's rows come from.
type RowFlags struct {
	// Input is the file, - for standard input, or empty.
	Input  string
	format string
	read   durableclause.ReadRowsOptions
	limit  int
}

// Add adds the flags.
func (f *RowFlags) Add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.Input, "input", "", "run the skill for each row of `ROWS`: a CSV, TSV, JSON, JSON Lines or xlsx file, or - for standard input")
	flags.StringVar(&f.format, "input-format", "", "read the rows as `FORMAT`: csv, tsv, json, jsonl or xlsx (default by the file's name)")
	flags.StringVar(&f.read.Sheet, "sheet", "", "read the sheet `NAME` of a workbook")
	flags.IntVar(&f.read.HeaderLine, "header-line", 0, "take the names of the columns from `LINE` (default: find it)")
	flags.IntVar(&f.read.LastLine, "last-line", 0, "read up to `LINE`, and take totals and notes there as rows too (default: leave them out)")
	flags.StringVar(&f.read.Encoding, "encoding", "", "read a text file in the encoding `NAME`, such as windows-1252 (default UTF-8)")
	flags.IntVar(&f.limit, "limit", 0, "use only the first `N` rows")
}

// ApplyToStored is for a job that keeps its rows unless --input names others. Of the other flags, only --limit fits those.
func (f *JobFlags) ApplyToStored(flags RowFlags, rows *durableclause.Rows) error {
	if flags.Input != "" {
		return nil
	}
	for _, name := range rowflags.Names {
		if f.Changed(strings.TrimPrefix(name, "--")) {
			return exit.Usage(fmt.Errorf("%s needs --input", name))
		}
	}
	if flags.limit < 0 {
		return exit.Usage(errors.New("--limit cannot be negative"))
	}
	flags.applyLimit(rows)
	return nil
}

func (f *RowFlags) applyLimit(rows *durableclause.Rows) {
	if f.limit > 0 {
		rows.Rows = rows.Rows[:min(f.limit, len(rows.Rows))]
	}
}

// readRows takes the keys of the columns that the skill can use.
func readRows(f *factory.Factory, flags *RowFlags, data []byte, wanted []string) (durableclause.Rows, error) {
	if flags.limit < 0 || flags.read.HeaderLine < 0 {
		return durableclause.Rows{}, exit.Usage(errors.New("--limit and --header-line cannot be negative"))
	}
	flags.read.Format = durableclause.RowFormat(strings.ToLower(flags.format))
	flags.read.Wanted = wanted
	rows, err := durableclause.ReadRows(flags.Input, bytes.NewReader(data), flags.read)
	if option, ok := errors.AsType[*durableclause.ReadRowsOptionError](err); ok {
		err = errors.New(option.Naming(rowflags.Names[option.Option]))
	}
	if err != nil {
		return rows, exit.Usage(err)
	}
	f.Note(rowflags.Notes(rows.Notes)...)
	flags.applyLimit(&rows)
	return rows, nil
}
