package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/runflags"
	"github.com/durableclause/durableclause/internal/skillfile"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

type forkOptions struct {
	startFlags
	rows                 runflags.RowFlags
	id, skill, workspace string
	redo                 []string
	refresh, dryRun      bool
}

func newForkCommand(f *factory.Factory) *cobra.Command {
	var options forkOptions
	command := &cobra.Command{
		Use:   "fork ID",
		Short: "Start a new, whole batch that pays only for what differs from an earlier one",
		Long: `Start a new, whole batch that pays only for what differs from an earlier one, which may be open or ended.
Rows are matched by the cells that the skill reads. A model call or web read whose request is unchanged keeps its result.
Flags that are not given stay as they were.`,
		Example: `  dcctl batch fork pilot --input companies.xlsx --dry-run
  dcctl batch fork pilot --id q1 --input companies.xlsx
  dcctl batch fork q1 --id q1b --skill edited.dml --redo 2,4-9
  dcctl batch fork q1b --id q2 --refresh`,
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteRuns(durableclause.Filter{Kind: durableclause.BatchKind}),
		RunE:              cmdline.WithSettings(f, options.execute),
	}
	options.add(command)
	options.rows.Add(command)
	flags := command.Flags()
	flags.StringVar(&options.id, "id", "", "name the new batch; forking the same again joins it")
	flags.StringVar(&options.skill, "skill", "", "run `FILE` in place of the batch's skill")
	flags.StringSliceVar(&options.redo, "redo", nil, "reuse nothing of these `ROWS` of the earlier batch, such as 2,4-9")
	flags.BoolVar(&options.refresh, "refresh", false, "read the web again, and pay for the model only where that changes a request")
	flags.BoolVar(&options.dryRun, "dry-run", false, "say which rows would run and what they should cost, and start nothing")
	flags.StringVar(&options.workspace, "workspace", "", "start each row with the files that `DIR` has now, and bring its changes back at its end")
	return command
}

func (o *forkOptions) execute(ctx context.Context, f *factory.Factory, s settings.Settings, args []string) error {
	origin := args[0]
	for name, value := range map[string]string{"skill": o.skill, "input": o.rows.Input, "workspace": o.workspace, "redo": strings.Join(o.redo, "")} {
		if o.job.Changed(name) && value == "" {
			return exit.Usage(fmt.Errorf("--%s is empty", name))
		}
	}
	j, err := storedJob(ctx, f, origin)
	if err != nil {
		return err
	}
	redo, err := durableclause.ParseRowNumbers(o.redo, len(j.Rows.Rows))
	if err != nil {
		return exit.Usage(fmt.Errorf("--redo: %w", err))
	}
	if err := o.job.ApplyToStored(o.rows, j.Rows); err != nil {
		return err
	}
	f.Note(o.job.DropScheduleWebhook(origin, &j.Run.Job)...)
	source := runflags.JobSource{Skill: skillfile.Location{Path: o.skill, Workspace: o.workspace}, Rows: o.rows}
	j, err = runflags.LoadJob(f, s, &o.job, source, j)
	if err != nil {
		return err
	}
	runflags.NoteOlderEngine(f, j.Run.Skill)
	notes, err := durableclause.Bind(&j.BatchSettings, *j.Rows)
	f.Note(notes...)
	if err := errors.Join(err, durableclause.CheckNewID(o.id)); err != nil {
		return err
	}
	options := durableclause.ForkOptions{Redo: redo, Refresh: o.refresh}
	if o.dryRun {
		return o.printEstimate(ctx, f, origin, j, options)
	}
	id := cmp.Or(o.id, durableclause.NewID(j.Run.Skill.Name))
	if j.Run.Workspace.Ticket != "" && o.workspace == "" && j.ChangesFiles {
		f.Note("Without --workspace, the files that the rows change are not written to your folder. To fetch those of row 1: " +
			format.Command("files", id+"@1", "--to", "DIR"))
	}
	return startBatch(ctx, f, s, j.Required, &o.startFlags, id, func(client *durableclause.Client) error {
		if err := captureWorkspace(ctx, f, client, id, o.workspace, &j); err != nil {
			return err
		}
		_, err := client.Batch(origin).Fork(ctx, id, j.BatchSettings, *j.Rows, options)
		return err
	})
}
