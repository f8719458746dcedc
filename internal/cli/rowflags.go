package cli

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/sheet"
)

// rowFlags say where a batch's rows come from.
type rowFlags struct {
	input, format string
	read          durableclause.ReadRowsOptions
	limit         int
}

func (f *rowFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.input, "input", "", "run the skill for each row of `ROWS`: a CSV, TSV, JSON, JSON Lines or xlsx file, or - for standard input")
	flags.StringVar(&f.format, "input-format", "", "read the rows as `FORMAT`: csv, tsv, json, jsonl or xlsx (default by the file's name)")
	flags.StringVar(&f.read.Sheet, "sheet", "", "read the sheet `NAME` of a workbook")
	flags.IntVar(&f.read.HeaderLine, "header-line", 0, "take the names of the columns from `LINE` (default: find it)")
	flags.IntVar(&f.limit, "limit", 0, "use only the first `N` rows")
}

var rowOptionFlags = map[sheet.Option]string{
	sheet.FormatOption:     "--input-format",
	sheet.SheetOption:      "--sheet",
	sheet.HeaderLineOption: "--header-line",
}

// readRows takes the keys of the columns that the skill can use.
func (a *app) readRows(f *rowFlags, wanted []string) (durableclause.Rows, error) {
	if f.limit < 0 || f.read.HeaderLine < 0 {
		return durableclause.Rows{}, usageError(errors.New("--limit and --header-line cannot be negative"))
	}
	in := io.Reader(a.Stdin)
	if f.input != "-" {
		file, err := os.Open(f.input)
		if err != nil {
			return durableclause.Rows{}, usageError(err)
		}
		defer file.Close()
		in = file
	}
	f.read.Format = durableclause.RowFormat(strings.ToLower(f.format))
	f.read.Wanted = wanted
	rows, err := durableclause.ReadRows(f.input, in, f.read)
	if option, ok := errors.AsType[*durableclause.ReadRowsOptionError](err); ok {
		err = errors.New(option.Naming(rowOptionFlags[option.Option]))
	}
	if err != nil {
		return rows, usageError(err)
	}
	a.note(rows.Notes...)
	if f.limit > 0 {
		rows.Rows = rows.Rows[:min(f.limit, len(rows.Rows))]
	}
	return rows, nil
}

func (a *app) note(notes ...string) {
	for _, note := range notes {
		a.screen.Line(terminal.Plain, "Note: "+note)
	}
}
