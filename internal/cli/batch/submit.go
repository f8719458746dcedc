package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/runflags"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/skillfile"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// startFlags are those of the commands that set a batch going.
type startFlags struct {
	job          runflags.JobFlags
	detach, json bool
}

func (f *startFlags) add(command *cobra.Command) {
	f.job.Add(command)
	command.Flags().BoolVar(&f.detach, "detach", false, "print the batch's id, and do not follow it")
	addBatchJSONFlag(command, &f.json)
}

type submitOptions struct {
	startFlags
	rows          runflags.RowFlags
	id, workspace string
	dryRun        bool
}

func newSubmitCommand(f *factory.Factory) *cobra.Command {
	var options submitOptions
	command := &cobra.Command{
		Use:   "submit FILE --input ROWS",
		Short: "Check a skill against a table, start a run for each row, and follow the batch",
		Long: `Check a skill against a table, start a run for each row, and follow the batch.
Each column is a parameter: "Company Name" is company_name. Ctrl-C leaves the batch going.`,
		Example: `  dcctl batch submit examples/company.dml --input examples/companies.csv --dry-run
  dcctl batch submit study.dml --input companies.xlsx --id q1 --concurrency 20 --budget-cost 50
  dcctl batch submit examples/company.dml --input examples/companies.csv --then examples/ranking.dml --output profiles.xlsx`,
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteSkill,
		RunE:              cmdline.WithSettings(f, options.execute),
	}
	options.add(command)
	options.rows.Add(command)
	flags := command.Flags()
	flags.StringVar(&options.id, "id", "", "name the batch; submitting the same again joins it")
	flags.BoolVar(&options.dryRun, "dry-run", false, "print what each row would be given, and run nothing")
	flags.StringVar(&options.workspace, "workspace", "", "start each row with the files of `DIR`, and bring its changes back at its end")
	return command
}

func (o *submitOptions) execute(ctx context.Context, f *factory.Factory, s settings.Settings, args []string) error {
	path := args[0]
	switch {
	case o.rows.Input == "" || path == "":
		return exit.Usage(errors.New("name a skill, and its rows with --input FILE, or --input - for standard input"))
	case o.job.Changed("workspace") && o.workspace == "":
		return exit.Usage(errors.New("--workspace is empty"))
	case o.dryRun:
		s.Model = cmp.Or(s.Model, "none is needed yet")
	}
	source := runflags.JobSource{Skill: skillfile.Location{Path: path, Workspace: o.workspace}, Rows: o.rows}
	j, err := runflags.LoadJob(f, s, &o.job, source, runflags.Job{})
	if err != nil {
		return err
	}
	if err := errors.Join(bind(f, &j), durableclause.CheckNewID(o.id)); err != nil {
		return err
	}
	if o.dryRun {
		return printRowInputs(f, j)
	}
	id := cmp.Or(o.id, durableclause.NewID(j.Run.Skill.Name))
	return startBatch(ctx, f, s, j.Required, &o.startFlags, id, func(client *durableclause.Client) error {
		if err := captureWorkspace(ctx, f, client, id, o.workspace, &j); err != nil {
			return err
		}
		_, err := client.SubmitBatch(ctx, id, j.BatchSettings, *j.Rows)
		return err
	})
}

// captureWorkspace gives a job the files of a folder, if one is named.
func captureWorkspace(ctx context.Context, f *factory.Factory, client *durableclause.Client, id, dir string, j *runflags.Job) error {
	if dir == "" {
		return nil
	}
	files, notes, err := client.CaptureBatchWorkspace(ctx, id, dir)
	j.Run.Workspace = files
	f.Note(notes...)
	return err
}

// storedJob returns the settings and rows of a batch.
func storedJob(ctx context.Context, f *factory.Factory, id string) (runflags.Job, error) {
	j := runflags.Job{Rows: &durableclause.Rows{}}
	err := f.WithClient(ctx, func(client *durableclause.Client) (err error) {
		j.BatchSettings, *j.Rows, err = client.Batch(id).Settings(ctx)
		return err
	})
	return j, err
}

// bind checks a job's rows against its skill, and says what they can cost.
func bind(f *factory.Factory, j *runflags.Job) error {
	notes, err := durableclause.Bind(&j.BatchSettings, *j.Rows)
	f.Note(notes...)
	if err == nil {
		f.Screen.Line(terminal.Plain, runflags.DescribeSpendingLimit(*j)+adviseOnEstimate(*j))
	}
	return err
}

type rowInputs struct {
	Row    int                        `json:"row"`
	Args   []json.RawMessage          `json:"args,omitempty"`
	Params map[string]json.RawMessage `json:"params"`
}

func printRowInputs(f *factory.Factory, j runflags.Job) error {
	for i, row := range j.Rows.Rows {
		inputs := durableclause.RowInputs(j.BatchSettings, j.Rows.Columns, row)
		if err := f.PrintJSON(rowInputs{Row: i + 1, Args: inputs.Args, Params: inputs.Params}, ""); err != nil {
			return err
		}
	}
	return nil
}

// startBatch has start set a batch going, and prints its id or follows it.
func startBatch(ctx context.Context, f *factory.Factory, s settings.Settings, required factory.Requirements, flags *startFlags, id string,
	start func(*durableclause.Client) error,
) error {
	return f.StartWork(ctx, s, required, func(client *durableclause.Client) (string, error) { return id, start(client) },
		func(client *durableclause.Client, id string) error {
			if flags.detach {
				return f.PrintID(id, flags.json)
			}
			f.Announce("Batch", id, client.Options().Console.Batch(id))
			return watch(ctx, f, client.Batch(id), flags.json)
		})
}

type retryOptions struct {
	startFlags
	skill string
}

func newRetryCommand(f *factory.Factory) *cobra.Command {
	var options retryOptions
	command := &cobra.Command{
		Use:   "retry ID",
		Short: "Run a batch's failed rows again, each from its last good step",
		Long: `Run a batch's failed rows again, each from its last good step, and any rows that never started.
The batch keeps its id, and may be open, paused or ended. Flags that are not given stay as they were.
The last step runs again if it did not complete, if more rows do, or if --then names another.`,
		Example:           "  dcctl batch retry q1\n  dcctl batch retry q1 --skill mended.dml --budget-cost 80\n  dcctl batch retry q1 --then report.dml",
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteRuns(durableclause.Filter{Kind: durableclause.BatchKind}),
		RunE:              cmdline.WithSettings(f, options.execute),
	}
	options.add(command)
	command.Flags().StringVar(&options.skill, "skill", "", "run `FILE` in place of the batch's skill")
	return command
}

func (o *retryOptions) execute(ctx context.Context, f *factory.Factory, s settings.Settings, args []string) error {
	id := args[0]
	j, err := storedJob(ctx, f, id)
	if err == nil {
		j, err = runflags.LoadJob(f, s, &o.job, runflags.JobSource{Skill: skillfile.Location{Path: o.skill}}, j)
	}
	if err != nil {
		return err
	}
	runflags.NoteOlderEngine(f, j.Run.Skill)
	return startBatch(ctx, f, s, j.Required, &o.startFlags, id, func(client *durableclause.Client) error {
		err := client.Batch(id).Retry(ctx, j.BatchSettings)
		if spent, ok := errors.AsType[*durableclause.BudgetError](err); ok {
			return exit.Usage(errors.New(spent.Report()))
		}
		return err
	})
}
