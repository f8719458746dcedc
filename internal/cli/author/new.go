package author

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/internal/authoring"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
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

const skillExtension = ".dml"

// skillPath returns the file for a skill's name, which may have a folder before it.
func skillPath(name string) (string, error) {
	if _, file := filepath.Split(strings.TrimSuffix(name, skillExtension)); strings.TrimSpace(file) == "" || strings.HasPrefix(file, ".") {
		return "", exit.Usage(fmt.Errorf("%q is not a name for a skill", name))
	}
	return strings.TrimSuffix(name, skillExtension) + skillExtension, nil
}

// createFile is fs.ErrExist if anything has the name, even a link to nothing.
func createFile(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(path) // Half a skill is worse than none.
	}
	return err
}

// createNumbered takes the first free name of path, path-2 and so on.
func createNumbered(path, content string) (string, error) {
	extension := filepath.Ext(path)
	for n, free := 2, path; ; n++ {
		if err := createFile(free, content); !errors.Is(err, fs.ErrExist) {
			return free, err
		}
		free = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), n, extension)
	}
}

// explainCreation makes a usage error of one that kept a file from being made.
func explainCreation(path string, err error, ifTaken string) error {
	failure, isOfPath := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, fs.ErrExist):
		return exit.Usage(fmt.Errorf("%s exists, and is never overwritten; %s", path, ifTaken))
	case errors.Is(err, fs.ErrNotExist):
		return exit.Usage(fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path)))
	case isOfPath:
		return exit.Usage(fmt.Errorf("cannot write %s: %w", path, failure.Err))
	}
	return err
}
