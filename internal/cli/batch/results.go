package batch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/streams"
	"github.com/durableclause/durableclause/internal/sheet"
)

type resultsOptions struct{ format, output string }

func newResultsCommand(f *factory.Factory) *cobra.Command {
	var options resultsOptions
	command := &cobra.Command{
		Use:     "results ID",
		Short:   "Print each row with its status, answer, error and usage, at any time",
		Example: "  dcctl batch results q1 | jq -r .answer\n  dcctl batch results q1 --output results.xlsx",
	}
	command.Flags().StringVar(&options.format, "format", "", "write `FORMAT`: jsonl, csv or xlsx (default by the name of --output, or else jsonl)")
	command.Flags().StringVarP(&options.output, "output", "o", "", "write to `FILE`, which must not exist, in place of standard output")
	return onBatch(f, command, options.execute)
}

func (o *resultsOptions) execute(ctx context.Context, f *factory.Factory, batch *durableclause.Batch) error {
	byName, _ := sheet.FormatOf(o.output)
	as := cmp.Or(sheet.Format(strings.ToLower(o.format)), byName, sheet.JSONL)
	switch {
	case !slices.Contains([]sheet.Format{sheet.JSONL, sheet.CSV, sheet.XLSX}, as):
		return exit.Usage(fmt.Errorf("results are written as jsonl, csv or xlsx, not as %s", as))
	case as == sheet.XLSX && o.output == "" && streams.IsTerminal(f.Stdout):
		return exit.Usage(errors.New("a workbook is not text; give --output FILE"))
	}
	rows, results, err := batch.Results(ctx)
	if err != nil {
		return err
	}
	open := 0
	for _, result := range results {
		if result.Status == durableclause.Pending || !result.Status.Final() {
			open++
		}
	}
	if open > 0 {
		f.Note(fmt.Sprintf("%d of %d rows have no result yet.", open, len(results)))
	}
	if o.output == "" {
		return durableclause.WriteResults(f.Out, as, rows, results)
	}
	var content bytes.Buffer
	if err := durableclause.WriteResults(&content, as, rows, results); err != nil {
		return err
	}
	return writeNewFile(o.output, content.Bytes())
}

// writeNewFile replaces nothing, since the name may be that of the batch's input, or of results with a person's notes.
func writeNewFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, os.ErrExist) {
		return exit.Usage(fmt.Errorf("%s exists; choose another name, or use --format and > to replace it", path))
	} else if err != nil {
		return exit.Usage(err)
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
