package runflags

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/sheet"
)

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
	flags.IntVar(&f.limit, "limit", 0, "use only the first `N` rows")
}

var rowOptionFlags = map[sheet.Option]string{
	sheet.FormatOption:     "--input-format",
	sheet.SheetOption:      "--sheet",
	sheet.HeaderLineOption: "--header-line",
}

// readRows takes the keys of the columns that the skill can use.
func readRows(f *factory.Factory, flags *RowFlags, wanted []string) (durableclause.Rows, error) {
	if flags.limit < 0 || flags.read.HeaderLine < 0 {
		return durableclause.Rows{}, exit.Usage(errors.New("--limit and --header-line cannot be negative"))
	}
	in := io.Reader(f.Stdin)
	if flags.Input != "-" {
		file, err := os.Open(flags.Input)
		if err != nil {
			return durableclause.Rows{}, exit.Usage(err)
		}
		defer file.Close()
		in = file
	}
	flags.read.Format = durableclause.RowFormat(strings.ToLower(flags.format))
	flags.read.Wanted = wanted
	rows, err := durableclause.ReadRows(flags.Input, in, flags.read)
	if option, ok := errors.AsType[*durableclause.ReadRowsOptionError](err); ok {
		err = errors.New(option.Naming(rowOptionFlags[option.Option]))
	}
	if err != nil {
		return rows, exit.Usage(err)
	}
	f.Note(rows.Notes...)
	if flags.limit > 0 {
		rows.Rows = rows.Rows[:min(flags.limit, len(rows.Rows))]
	}
	return rows, nil
}
