package run

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

type sourcesOptions struct{ json bool }

// NewSourcesCommand returns 'dcctl sources'.
func NewSourcesCommand(f *factory.Factory) *cobra.Command {
	var options sourcesOptions
	command := &cobra.Command{
		Use:   "sources ID",
		Short: "List the pages and files that a run has read, and show each checked quote in its context",
		Long: `List the pages and files that a run has read, and show each checked quote in its context, between » and «.
It shows them as the run read them, and fetches nothing.`,
		Example:           "  dcctl sources research-4fq2w7k3ab\n  dcctl sources q1@17 --json",
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteRuns(cmdline.AllRuns),
		RunE:              onRun(f, options.execute),
	}
	command.Flags().BoolVar(&options.json, "json", false, "print a line of JSON for each source")
	return command
}

func (o *sourcesOptions) execute(ctx context.Context, f *factory.Factory, run *durableclause.Run, _ []string) error {
	sources, err := run.Sources(ctx)
	if err != nil {
		return err
	}
	if sources == nil {
		f.Screen.Line(terminal.Plain, "This run has read no page or file.")
	}
	for _, source := range sources {
		if o.json {
			err = f.PrintJSON(source, "")
		} else {
			_, err = fmt.Fprintln(f.Out, describeSource(source))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// describeSource puts each text on one line, so that no page can pass its words off as another source or quote.
func describeSource(source durableclause.ReadSource) string {
	about := fmt.Sprintf("%d characters read", source.Characters)
	if source.Title != "" {
		about = terminal.OneLine(source.Title) + "; " + about
	}
	lines := []string{fmt.Sprintf("%s (%s)", terminal.OneLine(source.Name), about)}
	for _, quote := range source.Quotes {
		lines = append(lines,
			terminal.OneLine(fmt.Sprintf("%s = %s, at %s", quote.Field, quote.Value, quote.Place)),
			"  "+inContext(quote))
	}
	return strings.Join(lines, "\n  ")
}

// contextBytes is less than a quote comes with, so that a longer context always means that the source goes on.
const contextBytes = 80

// inContext returns a quote between its marks, with whole words around it, and an ellipsis where the source goes on.
func inContext(quote durableclause.Quote) string {
	shown := quote.Within(contextBytes)
	if len(shown.Before) < len(quote.Before) {
		wordEnd := max(strings.IndexFunc(shown.Before, unicode.IsSpace), 0)
		shown.Before = "…" + shown.Before[wordEnd:]
	}
	if len(shown.After) < len(quote.After) {
		if space := strings.LastIndexFunc(shown.After, unicode.IsSpace); space >= 0 {
			shown.After = shown.After[:space] + " "
		}
		shown.After += "…"
	}
	return terminal.OneLine(ownMarks.Replace(shown.Before) + "»" + ownMarks.Replace(shown.Text) + "«" + ownMarks.Replace(shown.After))
}

// ownMarks keeps a source's quotation marks apart from those around the quote.
var ownMarks = strings.NewReplacer("»", `"`, "«", `"`)
