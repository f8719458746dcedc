package author

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/internal/authoring"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

// NewNewCommand returns 'dcctl new'.
func NewNewCommand(f *factory.Factory) *cobra.Command {
	return &cobra.Command{
		Use:     "new NAME",
		Short:   "Write a starting skill, which needs no model, as NAME.dml",
		Example: "  dcctl new greet && dcctl submit greet.dml Ada",
		Args:    cmdline.Takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return runNew(f, args[0])
		},
	}
}

func runNew(f *factory.Factory, name string) error {
	path, err := skillPath(name)
	if err != nil {
		return err
	}
	if err := createFile(path, authoring.Starter); err != nil {
		return explainCreation(path, err, "choose another name")
	}
	f.Screen.Line(terminal.Dim, "To run it: "+format.Command("submit", path, "Ada"))
	_, err = fmt.Fprintln(f.Out, path)
	return err
}
