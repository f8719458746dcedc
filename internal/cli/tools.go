package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

func (a *app) toolsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "tools",
		Short:   "List the tools that a worker has for exec/2, and its sandbox",
		Example: "  dcctl tools\n  dcctl tools --json | jq -r '.tools[].name'",
		Args:    takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			s, err := loadSettings()
			if err == nil && s.UsesLocalStack() {
				_, err = a.refreshStack(ctx, s, needs{})
			}
			if err != nil {
				return err
			}
			return a.withClient(ctx, func(client *durableclause.Client) error {
				catalogue, err := client.Tools(ctx)
				if err != nil {
					return err
				}
				if asJSON {
					return printJSON(a, catalogue, "  ")
				}
				return a.showTools(catalogue)
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return command
}

func (a *app) showTools(catalogue durableclause.Catalogue) error {
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TOOL\tACCESS\tDESCRIPTION")
	for _, tool := range catalogue.Tools {
		usage := fmt.Sprintf("%s(%s)", tool.Name, strings.Join(tool.Parameters, ", "))
		fmt.Fprintf(table, "%s\t%s\t%s\n", terminal.OneLine(usage), tool.Access, terminal.OneLine(effect.Headline(tool.Description)))
	}
	err := table.Flush()
	if catalogue.Sandbox == "" {
		a.screen.Line(terminal.Plain, "Commands run without a sandbox: "+catalogue.NoSandbox)
	} else {
		a.screen.Line(terminal.Dim, "Commands run in "+catalogue.Sandbox+".")
	}
	if catalogue.Trouble != "" {
		a.screen.Line(terminal.Plain, "Some tools are missing: "+catalogue.Trouble)
	}
	return err
}
