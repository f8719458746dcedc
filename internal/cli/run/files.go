package run

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/follow"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/streams"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

type filesOptions struct{ to string }

// NewFilesCommand returns 'dcctl files'.
func NewFilesCommand(f *factory.Factory) *cobra.Command {
	var options filesOptions
	command := &cobra.Command{
		Use:   "files ID [PATH...]",
		Short: "List a run's files, print some, or copy them to a folder",
		Long:  "List a run's files, print those that are named, or copy them to a folder. This works at any time, and shows them as of the run's last step.",
		Example: `  dcctl files research-4fq2w7k3ab
  dcctl files research-4fq2w7k3ab report.md
  dcctl files research-4fq2w7k3ab --to results`,
		Args:              cmdline.Takes(1, -1),
		ValidArgsFunction: cmdline.CompleteRuns(cmdline.AllRuns),
		RunE:              onRun(f, options.execute),
	}
	command.Flags().StringVar(&options.to, "to", "", "copy the named files and folders, or all, into `DIR`; nothing that differs is overwritten")
	return command
}

func (o *filesOptions) execute(ctx context.Context, f *factory.Factory, run *durableclause.Run, paths []string) error {
	for i := range paths {
		paths[i] = strings.TrimPrefix(paths[i], effect.Workspace+"/")
	}
	switch {
	case o.to != "":
		return fetchFiles(ctx, f, run, o.to, paths)
	case len(paths) > 0:
		return printFiles(ctx, f, run, paths)
	}
	return listFiles(ctx, f, run)
}

func listFiles(ctx context.Context, f *factory.Factory, run *durableclause.Run) error {
	count := 0
	for file, err := range run.Files(ctx) {
		if err != nil {
			return err
		}
		if file.IsDir {
			continue
		}
		count++
		line := file.Path
		if streams.IsTerminal(f.Stdout) {
			line = fmt.Sprintf("%10d  %s", file.Size, line)
		}
		if _, err := fmt.Fprintln(f.Out, format.Path(line)); err != nil {
			return err
		}
	}
	if count == 0 {
		f.Screen.Line(terminal.Plain, "The run has no files.")
	}
	return nil
}

func printFiles(ctx context.Context, f *factory.Factory, run *durableclause.Run, paths []string) error {
	for _, path := range paths {
		data, err := run.ReadFile(ctx, path)
		if err == nil {
			_, err = f.Out.Write(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func fetchFiles(ctx context.Context, f *factory.Factory, run *durableclause.Run, dir string, paths []string) error {
	report, err := run.FetchFiles(ctx, dir, paths...)
	follow.ShowFileReport(f, dir, report)
	if err == nil && len(report.Conflicts) > 0 {
		return errors.New("some files were not copied, because the folder has others of the same names")
	}
	return err
}
