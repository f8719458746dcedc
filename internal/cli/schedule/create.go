package schedule

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/runflags"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/skillfile"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// settingsFlags are those of create and update.
type settingsFlags struct {
	job       runflags.JobFlags
	rows      runflags.RowFlags
	timing    timingFlags
	workspace string
	reuse     bool
	command   *cobra.Command
}

func (o *settingsFlags) add(command *cobra.Command) {
	o.job.Add(command)
	o.rows.Add(command)
	o.timing.add(command)
	o.command = command
	command.Flags().BoolVar(&o.reuse, "reuse", false, "pay only for the model calls whose requests have changed since the last firing, and say in its notice what changed")
	command.Flags().StringVar(&o.workspace, "workspace", "", "start each run with the files of `DIR`, and bring the changes back at its end")
}

type createOptions struct {
	settingsFlags
	paused bool
	from   string
}

func newCreateCommand(f *factory.Factory) *cobra.Command {
	var options createOptions
	command := &cobra.Command{
		Use:   "create NAME FILE [ARG...] (--cron EXPR | --every DURATION)",
		Short: "Check a skill, and run it at set times",
		Long: `Check a skill, and run it at set times: once, or with --input for each row. The skill and the rows are stored now,
and a worker on this machine reads the file of rows anew each time. Each run also gets the parameters scheduled_time and
previous_answer, which is empty the first time, and through remembered/1 the facts that earlier runs gave to remember/1.`,
		Example: `  dcctl schedule create briefing examples/briefing.dml "tidal power" --cron '0 7 * * MON-FRI'
  dcctl schedule create weekly study.dml --input companies.csv --every 7d --reuse --notify https://example.com/hook
  dcctl schedule create weekly study.dml --input companies.csv --every 7d --from q1`,
		Args: cmdline.Takes(2, -1),
		RunE: cmdline.WithSettings(f, options.execute),
	}
	options.add(command)
	command.Flags().BoolVar(&options.paused, "paused", false, "do not fire until resumed")
	command.Flags().StringVar(&options.from, "from", "", "let the first firing reuse what the batch or run `ID` has paid for; implies --reuse")
	return command
}

func (o *createOptions) execute(ctx context.Context, f *factory.Factory, s settings.Settings, args []string) error {
	empty := durableclause.ScheduleSettings{From: o.from, Reuse: o.from != ""}
	empty.Job.Run.Params = durableclause.ScheduleParams()
	return setSchedule(ctx, f, s, &o.settingsFlags, args, empty, func(schedule *durableclause.Schedule, wanted durableclause.ScheduleSettings) error {
		return schedule.Create(ctx, wanted, o.paused)
	})
}

type updateOptions struct{ settingsFlags }

func newUpdateCommand(f *factory.Factory) *cobra.Command {
	var options updateOptions
	command := &cobra.Command{
		Use:               "update NAME [FILE [ARG...]]",
		Short:             "Change a schedule's times, skill, rows or flags; what is not given stays",
		Example:           "  dcctl schedule update briefing --cron '30 6 * * *'\n  dcctl schedule update briefing edited.dml",
		Args:              cmdline.Takes(1, -1),
		ValidArgsFunction: cmdline.CompleteSchedules,
		RunE:              cmdline.WithSettings(f, options.execute),
	}
	options.add(command)
	return command
}

func (o *updateOptions) execute(ctx context.Context, f *factory.Factory, s settings.Settings, args []string) error {
	var earlier durableclause.ScheduleSettings
	if err := f.WithClient(ctx, func(client *durableclause.Client) (err error) {
		earlier, err = client.Schedule(args[0]).Settings(ctx)
		return err
	}); err != nil {
		return err
	}
	return setSchedule(ctx, f, s, &o.settingsFlags, args, earlier, func(schedule *durableclause.Schedule, wanted durableclause.ScheduleSettings) error {
		return schedule.Update(ctx, wanted)
	})
}

func setSchedule(ctx context.Context, f *factory.Factory, s settings.Settings, options *settingsFlags, args []string,
	wanted durableclause.ScheduleSettings, save func(*durableclause.Schedule, durableclause.ScheduleSettings) error,
) error {
	name := args[0]
	source := runflags.JobSource{Rows: options.rows}
	if len(args) > 1 {
		source.Skill = skillfile.Location{Path: args[1], Workspace: options.workspace}
		source.Args = args[2:]
	}
	if len(args) > 1 && args[1] == "" || options.job.Changed("workspace") && options.workspace == "" {
		return exit.Usage(errors.New("the name of the skill or the workspace is empty"))
	}
	if options.rows.Input != "" {
		wanted.RowsFile = options.rows.File()
	} else if wanted.RowsFile != nil {
		again, isChanged, err := options.rows.Over(*wanted.RowsFile, options.command)
		if err != nil {
			return exit.Usage(err)
		}
		// Another skill, or other columns, must fit the file as the next firing will find it.
		if isChanged || len(args) > 1 || options.job.Changed("arg") {
			source.Rows = again
			wanted.RowsFile = again.File()
		}
	}
	if options.job.Changed("reuse") {
		wanted.Reuse = options.reuse
	}
	j, err := runflags.LoadJob(f, s, &options.job, source, runflags.Job{BatchSettings: wanted.Job, Rows: wanted.Rows})
	if err != nil {
		return err
	}
	if err := options.timing.applyTo(&wanted.Timing); err != nil {
		return exit.Usage(err)
	}
	if source.Rows.Input != "" && wanted.RowsFile != nil {
		wanted.RowsFile.Options = j.ReadOptions()
	}
	wanted.Job = j.BatchSettings
	wanted.Rows = j.Rows
	notes, err := wanted.Check(name)
	f.Note(notes...)
	if err != nil {
		return err
	}
	return f.StartWork(ctx, s, j.Required, func(client *durableclause.Client) (_ string, err error) {
		schedule := client.Schedule(name)
		if options.workspace != "" {
			wanted.Job.Run.Workspace, notes, err = schedule.CaptureWorkspace(ctx, options.workspace)
			if err != nil {
				return "", err
			}
			f.Note(notes...)
		}
		return "", save(schedule, wanted)
	}, func(client *durableclause.Client, _ string) error {
		state, err := client.Schedule(name).State(ctx)
		if err != nil {
			return err
		}
		f.Screen.Line(terminal.Plain, describeSchedule(name, state, nil))
		adviseOnSchedule(f, s, j)
		return nil
	})
}

func adviseOnSchedule(f *factory.Factory, s settings.Settings, j runflags.Job) {
	if j.Rows != nil {
		f.Screen.Line(terminal.Plain, "Each time: "+runflags.DescribeSpendingLimit(j))
	}
	if waits := slices.Compact(append(whatMayWait(s, j.Run), whatMayWait(s, j.LastStepInput())...)); waits != nil {
		f.Screen.Line(terminal.Bold, fmt.Sprintf("Warning: a run may wait for a person (%s), and by default no other starts meanwhile.\n"+
			"--allow RULE spares approvals, --approval-timeout and --timeout bound the wait, and --notify URL tells you of it.", strings.Join(waits, "; ")))
	}
	if !s.UsesLocalStack() && j.Output.Path != "" {
		f.Note("only a worker with this DCCTL_HOME writes the --output by itself. Without one, it is written when you watch a firing here.")
	}
	if s.UsesLocalStack() {
		f.Note("it fires only while the local stack is up. To keep it up, have systemd or launchd run 'dcctl up --foreground', as docs/schedules.md shows.")
	}
}

// whatMayWait says what in a skill may need a person.
func whatMayWait(s settings.Settings, input durableclause.Input) (waits []string) {
	program, err := engine.Load(input.Skill)
	if err != nil {
		return nil
	}
	tools := program.HostTools()
	if slices.Contains(tools, hosttool.AskUser) {
		waits = append(waits, "it asks a question")
	}
	for _, name := range tools {
		spec, builtIn := hosttool.Find(name)
		if !builtIn {
			spec.Name = name
			spec.Capability = hosttool.External
		}
		call := hosttool.Invocation{Spec: spec}
		if name == hosttool.URLFetch && slices.Contains(durableclause.CheckSkill(input.Skill).Capabilities, check.NetworkWrite) {
			call.Named = map[string]json.RawMessage{"method": jsonterm.Quote(http.MethodPost)}
		}
		isDenied := hosttool.Limits{Deny: input.Policy.Deny}.Forbid(call) != ""
		if name != hosttool.AskUser && !isDenied && input.ApprovalTimeoutSeconds == 0 && s.Tools.NeedsApproval(call, input.Policy) {
			waits = append(waits, name+" needs approval unless a rule allows the call")
		}
	}
	return waits
}
