package follow

import (
	"context"
	"fmt"
	"strings"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

// returnFiles brings a completed run's changes back to its --workspace folder, and says what came of it.
// Its error, with exitLeftOut, says that the folder lacks some.
func returnFiles(ctx context.Context, f *factory.Factory, run *durableclause.Run, state durableclause.State) error {
	fetch := format.Command("files", run.ID, "--to", "DIR")
	delivery, err := run.ReturnFiles(ctx, state)
	switch {
	case err != nil:
		return exit.With(exit.LeftOut, fmt.Errorf("the run's files did not all come back: %w\nThey are safe; to fetch them: %s", err, fetch))
	case delivery != nil:
		ShowFileReport(f, delivery.Dir, *delivery.Report)
		if count := len(delivery.Report.LeftOut()); count > 0 {
			return exit.With(exit.LeftOut, fmt.Errorf("the run completed, with %s left out; to fetch its files: %s", format.Plural(count, "change"), fetch))
		}
	case state.LeftOut != nil:
		f.Screen.Line(terminal.Plain, DescribeLeftOut(run.ID, state))
		if state.Status == event.Completed && !state.LeftOut.Pending {
			return exit.Silent(exit.LeftOut)
		}
	case state.Workspace.Root != state.Base:
		f.Screen.Line(terminal.Dim, "The run made files; to fetch them: "+fetch)
	}
	return nil
}

// DescribeLeftOut says which of a run's changes are not in its folder, and how to get them. It returns "" if there are none.
func DescribeLeftOut(id string, state durableclause.State) string {
	leftOut := state.LeftOut
	if leftOut == nil {
		return ""
	}
	lines := []string{"Files: " + terminal.OneLine(leftOut.Reason) + "."}
	report := durableclause.FileReport{Conflicts: leftOut.Conflicts, Skipped: leftOut.Skipped, Preserved: leftOut.Preserved}
	lines = append(lines, describeFileReport("the folder", report)...)
	lines = append(lines, "To fetch the run's files: "+format.Command("files", id, "--to", "DIR"))
	return strings.Join(lines, "\n")
}

// ShowFileReport says what was written to a folder, and what was not.
func ShowFileReport(f *factory.Factory, dir string, report durableclause.FileReport) {
	for _, line := range describeFileReport(dir, report) {
		f.Screen.Line(terminal.Plain, line)
	}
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
		if names := format.SomeNames(part.paths); names != "" {
			lines = append(lines, format.Path(fmt.Sprintf("%s %s: %s", part.what, dir, names)))
		}
	}
	return lines
}
