package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/internal/authoring"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

func (a *app) newCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "new NAME",
		Short:   "Write a starting skill, which needs no model, as NAME.dml",
		Example: "  dcctl new greet && dcctl submit greet.dml Ada",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			path, err := skillPath(args[0])
			if err != nil {
				return err
			}
			if err := createFile(path, authoring.Starter); err != nil {
				return explainCreation(path, err, "choose another name")
			}
			a.screen.Line(terminal.Dim, "To run it: "+dcctlLine("submit", path, "Ada"))
			_, err = fmt.Fprintln(a.out, path)
			return err
		},
	}
}
