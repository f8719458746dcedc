package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

func (a *app) batchCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "batch",
		Short: "Run a skill once for each row of a table",
		Example: `  dcctl batch submit examples/company.dml --input examples/companies.csv --id q1
  dcctl batch results q1 --output results.xlsx`,
	}, a.batchSubmitCommand(), a.batchWatchCommand(), a.batchResultsCommand(), a.batchRetryCommand(),
		a.batchControlCommand("pause", "Start no more rows; those that run go on", "is paused", (*durableclause.Batch).Pause),
		a.batchControlCommand("resume", "End a pause, and retry the rows whose error caused it", "goes on", a.resumeBatch),
		a.batchControlCommand("cancel", "Stop a batch and its open rows; 'batch retry' can go on with it", "has been told to stop", cancelBatch),
		a.batchControlCommand("delete", "Delete a batch that has ended, with the runs of its rows", "is deleted", a.deleteBatch))
}

// group makes a command of subcommands, for which an unknown one is an error of usage.
func group(command *cobra.Command, members ...*cobra.Command) *cobra.Command {
	command.Args = cobra.NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	command.AddCommand(members...)
	return command
}

// onBatch makes a command of work on the batch that its argument names.
func (a *app) onBatch(command *cobra.Command, work func(context.Context, *durableclause.Batch) error) *cobra.Command {
	command.Args = takes(1, 1)
	command.ValidArgsFunction = completeRuns(durableclause.Filter{Kind: durableclause.BatchKind})
	command.RunE = func(command *cobra.Command, args []string) error {
		if args[0] == "" {
			return usageError(errors.New("the batch's id is empty"))
		}
		return a.withClient(command.Context(), func(client *durableclause.Client) error { return work(command.Context(), client.Batch(args[0])) })
	}
	return command
}

func (a *app) batchControlCommand(name, short, done string, act func(*durableclause.Batch, context.Context) error) *cobra.Command {
	command := &cobra.Command{Use: name + " ID", Short: short, Example: "  dcctl batch " + name + " q1"}
	return a.onBatch(command, func(ctx context.Context, batch *durableclause.Batch) error {
		err := act(batch, ctx)
		if err == nil {
			a.screen.Line(terminal.Plain, fmt.Sprintf("Batch %s %s.", batch.ID, done))
		}
		return err
	})
}

func (a *app) resumeBatch(batch *durableclause.Batch, ctx context.Context) error { //nolint:revive // It stands in for a method.
	if err := a.resumeFor(ctx, batch); err != nil {
		return err
	}
	return batch.Resume(ctx)
}

func cancelBatch(batch *durableclause.Batch, ctx context.Context) error { //nolint:revive // It stands in for a method.
	err := batch.Cancel(ctx)
	if err == nil {
		ctx, stop := context.WithTimeout(ctx, cancelWait)
		defer stop()
		_, _ = batch.Wait(ctx) // It stops when a worker gets to it.
	}
	return err
}

func (a *app) deleteBatch(batch *durableclause.Batch, ctx context.Context) error { //nolint:revive // It stands in for a method.
	return a.deleteAndWipe(ctx, batch.ID, batch.Delete)
}

// batchLaunchFlags are those of the commands that set a batch going.
type batchLaunchFlags struct {
	jobFlags
	detach, json bool
}

func (f *batchLaunchFlags) add(command *cobra.Command) {
	f.jobFlags.add(command)
	command.Flags().BoolVar(&f.detach, "detach", false, "print the batch's id, and do not follow it")
	addBatchJSONFlag(command, &f.json)
}

type batchSubmitOptions struct {
	batchLaunchFlags
	rowFlags
	id, workspace string
	dryRun        bool
}

func (a *app) batchSubmitCommand() *cobra.Command {
	var options batchSubmitOptions
	command := &cobra.Command{
		Use:   "submit FILE --input ROWS",
		Short: "Check a skill against a table, start a run for each row, and follow the batch",
		Long: `Check a skill against a table, start a run for each row, and follow the batch.
Each column is a parameter: "Company Name" is company_name. Ctrl-C leaves the batch going.`,
		Example: `  dcctl batch submit examples/company.dml --input examples/companies.csv --dry-run
  dcctl batch submit study.dml --input companies.xlsx --id q1 --concurrency 20 --budget-cost 50`,
		Args:              takes(1, 1),
		ValidArgsFunction: completeSkill,
		RunE: withSettings(func(ctx context.Context, s settings.Settings, args []string) error {
			return a.submitBatch(ctx, s, &options, args[0])
		}),
	}
	options.batchLaunchFlags.add(command)
	options.rowFlags.add(command)
	flags := command.Flags()
	flags.StringVar(&options.id, "id", "", "name the batch; submitting the same again joins it")
	flags.BoolVar(&options.dryRun, "dry-run", false, "print what each row would be given, and run nothing")
	flags.StringVar(&options.workspace, "workspace", "", "start each row with the files of `DIR`, and bring its changes back at its end")
	return command
}

func (a *app) submitBatch(ctx context.Context, s settings.Settings, options *batchSubmitOptions, path string) error {
	switch {
	case options.input == "" || path == "":
		return usageError(errors.New("name a skill, and its rows with --input FILE, or --input - for standard input"))
	case options.runFlags.set.Changed("workspace") && options.workspace == "":
		return usageError(errors.New("--workspace is empty"))
	case options.dryRun:
		s.Model = cmp.Or(s.Model, "none is needed yet")
	}
	j, err := a.loadJob(s, &options.jobFlags, jobSource{place: skillPlace{path, options.workspace}, rows: &options.rowFlags}, job{})
	if err != nil {
		return err
	}
	if err := errors.Join(a.bind(&j), durableclause.CheckNewID(options.id)); err != nil {
		return err
	}
	if options.dryRun {
		return a.printRowInputs(j)
	}
	id := cmp.Or(options.id, durableclause.NewID(j.Run.Skill.Name))
	return a.launchBatch(ctx, s, j.needed, &options.batchLaunchFlags, id, func(client *durableclause.Client) (err error) {
		if options.workspace != "" {
			var notes []string
			j.Run.Workspace, notes, err = client.CaptureBatchWorkspace(ctx, id, options.workspace)
			if err != nil {
				return err
			}
			a.note(notes...)
		}
		_, err = client.SubmitBatch(ctx, id, j.BatchSettings, *j.rows)
		return err
	})
}

// bind checks a job's rows against its skill, and says what they can cost.
func (a *app) bind(j *job) error {
	notes, err := durableclause.Bind(&j.BatchSettings, *j.rows)
	a.note(notes...)
	if err == nil {
		a.screen.Line(terminal.Plain, describeSpendingLimit(*j))
	}
	return err
}

type rowInputs struct {
	Row    int                        `json:"row"`
	Args   []json.RawMessage          `json:"args,omitempty"`
	Params map[string]json.RawMessage `json:"params"`
}

func (a *app) printRowInputs(j job) error {
	for i, row := range j.rows.Rows {
		inputs := durableclause.RowInputs(j.BatchSettings, j.rows.Columns, row)
		if err := printJSON(a, rowInputs{i + 1, inputs.Args, inputs.Params}, ""); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) launchBatch(ctx context.Context, s settings.Settings, needed needs, flags *batchLaunchFlags, id string, start func(*durableclause.Client) error) error {
	return a.withWorker(ctx, s, needed, func(client *durableclause.Client) (string, error) { return id, start(client) },
		func(client *durableclause.Client, id, ui string) error {
			if flags.detach {
				return a.printID(id, flags.json)
			}
			a.announce("Batch", id, ui)
			return a.followBatch(ctx, client.Batch(id), flags.json)
		})
}

func (a *app) batchRetryCommand() *cobra.Command {
	var (
		flags batchLaunchFlags
		skill string
	)
	command := &cobra.Command{
		Use:   "retry ID",
		Short: "Run a batch's failed rows again, each from its last good step",
		Long: `Run a batch's failed rows again, each from its last good step, and any rows that never started.
The batch keeps its id, and may be open, paused or ended. Flags that are not given stay as they were.`,
		Example:           "  dcctl batch retry q1\n  dcctl batch retry q1 --skill mended.dml --budget-cost 80",
		Args:              takes(1, 1),
		ValidArgsFunction: completeRuns(durableclause.Filter{Kind: durableclause.BatchKind}),
		RunE: withSettings(func(ctx context.Context, s settings.Settings, args []string) error {
			j := job{rows: &durableclause.Rows{}}
			err := a.withClient(ctx, func(client *durableclause.Client) (err error) {
				j.BatchSettings, *j.rows, err = client.Batch(args[0]).Settings(ctx)
				return err
			})
			if err == nil {
				j, err = a.loadJob(s, &flags.jobFlags, jobSource{place: skillPlace{path: skill}}, j)
			}
			if err != nil {
				return err
			}
			return a.launchBatch(ctx, s, j.needed, &flags, args[0], func(client *durableclause.Client) error {
				err := client.Batch(args[0]).Retry(ctx, j.BatchSettings)
				if spent, ok := errors.AsType[*durableclause.BudgetError](err); ok {
					return usageError(errors.New(spent.Report()))
				}
				return err
			})
		}),
	}
	flags.add(command)
	command.Flags().StringVar(&skill, "skill", "", "run `FILE` in place of the batch's skill")
	return command
}
