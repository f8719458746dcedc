package server

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

// NewToolsCommand returns 'dcctl tools'.
func NewToolsCommand(f *factory.Factory) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "tools",
		Short:   "List the tools that a worker has for exec/2, and its sandbox",
		Example: "  dcctl tools\n  dcctl tools --json | jq -r '.tools[].name'",
		Args:    cmdline.Takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return runTools(command.Context(), f, asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return command
}

func runTools(ctx context.Context, f *factory.Factory, asJSON bool) error {
	s, err := f.Settings()
	if err == nil && s.UsesLocalStack() {
		_, err = f.Stack.Refresh(ctx, s, factory.Requirements{})
	}
	if err != nil {
		return err
	}
	return f.WithClient(ctx, func(client *durableclause.Client) error {
		catalogue, err := client.Tools(ctx)
		if err != nil {
			return err
		}
		if asJSON {
			return f.PrintJSON(catalogue, "  ")
		}
		return showTools(f, catalogue)
	})
}

func showTools(f *factory.Factory, catalogue durableclause.Catalogue) error {
	table := tabwriter.NewWriter(f.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TOOL\tACCESS\tDESCRIPTION")
	for _, tool := range catalogue.Tools {
		usage := fmt.Sprintf("%s(%s)", tool.Name, strings.Join(tool.Parameters, ", "))
		fmt.Fprintf(table, "%s\t%s\t%s\n", terminal.OneLine(usage), tool.Access, terminal.OneLine(effect.Headline(tool.Description)))
	}
	err := table.Flush()
	if catalogue.Sandbox == "" {
		f.Screen.Line(terminal.Plain, "Commands run without a sandbox: "+catalogue.NoSandbox)
	} else {
		f.Screen.Line(terminal.Dim, "Commands run in "+catalogue.Sandbox+".")
	}
	if catalogue.Trouble != "" {
		f.Screen.Line(terminal.Plain, "Some tools are missing: "+catalogue.Trouble)
	}
	return err
}
