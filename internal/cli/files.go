package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

func (a *app) filesCommand() *cobra.Command {
	var into string
	command := &cobra.Command{
		Use:   "files ID [PATH...]",
		Short: "List a run's files, print some, or copy them to a folder",
		Long:  "List a run's files, print those that are named, or copy them to a folder. This works at any time, and shows them as of the run's last step.",
		Example: `  dcctl files research-4fq2w7k3ab
  dcctl files research-4fq2w7k3ab report.md
  dcctl files research-4fq2w7k3ab --to results`,
		Args:              takes(1, -1),
		ValidArgsFunction: completeRuns(allRuns),
		RunE: a.onRun(func(ctx context.Context, run *durableclause.Run, paths []string) error {
			for i := range paths {
				paths[i] = strings.TrimPrefix(paths[i], effect.Workspace+"/")
			}
			switch {
			case into != "":
				return a.fetchFiles(ctx, run, into, paths)
			case len(paths) > 0:
				return a.printFiles(ctx, run, paths)
			}
			return a.listFiles(ctx, run)
		}),
	}
	command.Flags().StringVar(&into, "to", "", "copy the named files and folders, or all, into `DIR`; nothing that differs is overwritten")
	return command
}

func (a *app) listFiles(ctx context.Context, run *durableclause.Run) error {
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
		if isTerminal(a.Stdout) {
			line = fmt.Sprintf("%10d  %s", file.Size, line)
		}
		if _, err := fmt.Fprintln(a.out, showPath(line)); err != nil {
			return err
		}
	}
	if count == 0 {
		a.screen.Line(terminal.Plain, "The run has no files.")
	}
	return nil
}

// showPath keeps a name that a command chose on one line.
func showPath(path string) string { return terminal.Safe(strings.ReplaceAll(path, "\n", `\n`)) }

func (a *app) printFiles(ctx context.Context, run *durableclause.Run, paths []string) error {
	for _, path := range paths {
		data, err := run.ReadFile(ctx, path)
		if err == nil {
			_, err = a.out.Write(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *app) fetchFiles(ctx context.Context, run *durableclause.Run, dir string, paths []string) error {
	report, err := run.FetchFiles(ctx, dir, paths...)
	a.showFileReport(dir, report)
	if err == nil && len(report.Conflicts) > 0 {
		return errors.New("some files were not copied, because the folder has others of the same names")
	}
	return err
}

// returnFiles brings a completed run's changes back to its --workspace folder, and says what came of it.
// Its error, with exitLeftOut, says that the folder lacks some.
func (a *app) returnFiles(ctx context.Context, run *durableclause.Run, state durableclause.State) error {
	fetch := dcctlLine("files", run.ID, "--to", "DIR")
	delivery, err := run.ReturnFiles(ctx, state)
	switch {
	case err != nil:
		return exitError{exitLeftOut, fmt.Errorf("the run's files did not all come back: %w\nThey are safe; to fetch them: %s", err, fetch)}
	case delivery != nil:
		a.showFileReport(delivery.Dir, *delivery.Report)
		if count := len(delivery.Report.LeftOut()); count > 0 {
			return exitError{exitLeftOut, fmt.Errorf("the run completed, with %s left out; to fetch its files: %s", plural(count, "change"), fetch)}
		}
	case state.LeftOut != nil:
		a.screen.Line(terminal.Plain, describeLeftOut(run.ID, state))
		if state.Status == event.Completed && !state.LeftOut.Pending {
			return exitError{code: exitLeftOut}
		}
	case state.Workspace.Root != state.Base:
		a.screen.Line(terminal.Dim, "The run made files; to fetch them: "+fetch)
	}
	return nil
}

// describeLeftOut says which of a run's changes are not in its folder, and how to get them. It returns "" if there are none.
func describeLeftOut(id string, state durableclause.State) string {
	leftOut := state.LeftOut
	if leftOut == nil {
		return ""
	}
	lines := []string{"Files: " + terminal.OneLine(leftOut.Reason) + "."}
	report := durableclause.FileReport{Conflicts: leftOut.Conflicts, Skipped: leftOut.Skipped, Preserved: leftOut.Preserved}
	lines = append(lines, describeFileReport("the folder", report)...)
	lines = append(lines, "To fetch the run's files: "+dcctlLine("files", id, "--to", "DIR"))
	return strings.Join(lines, "\n")
}

func (a *app) showFileReport(dir string, report durableclause.FileReport) {
	for _, line := range describeFileReport(dir, report) {
		a.screen.Line(terminal.Plain, line)
	}
}

// nameSome lists the first few names, and counts the rest.
func nameSome(names []string) string {
	const mostNamed = 10
	list := strings.Join(names[:min(len(names), mostNamed)], ", ")
	if more := len(names) - mostNamed; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

func describeFileReport(dir string, report durableclause.FileReport) (lines []string) {
	for _, part := range []struct {
		what  string
		paths []string
	}{
		{"Written to", report.Written},
		{"Deleted from", report.Deleted},
		{"Left as you have them in", report.Conflicts},
		{"Ignored or unsafe, so not written to", report.Skipped},
		{"Perhaps moved to a path that was not written, so kept in", report.Preserved},
	} {
		if names := nameSome(part.paths); names != "" {
			lines = append(lines, showPath(fmt.Sprintf("%s %s: %s", part.what, dir, names)))
		}
	}
	return lines
}
