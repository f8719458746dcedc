package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

type scheduleOptions struct {
	jobFlags
	rowFlags
	timingFlags
	workspace string
}

func (o *scheduleOptions) add(command *cobra.Command) {
	o.jobFlags.add(command)
	o.rowFlags.add(command)
	o.timingFlags.add(command)
	command.Flags().StringVar(&o.workspace, "workspace", "", "start each run with the files of `DIR`, and bring the changes back at its end")
}

func (a *app) scheduleCreateCommand() *cobra.Command {
	var (
		options scheduleOptions
		paused  bool
	)
	command := &cobra.Command{
		Use:   "create NAME FILE [ARG...] (--cron EXPR | --every DURATION)",
		Short: "Check a skill, and run it at set times",
		Long: `Check a skill, and run it at set times: once, or with --input for each row. The skill and the rows are stored now.
Each run also gets the parameters scheduled_time and previous_answer, which is empty the first time.`,
		Example: `  dcctl schedule create briefing examples/briefing.dml "tidal power" --cron '0 7 * * MON-FRI'
  dcctl schedule create weekly study.dml --input companies.csv --every 7d --notify https://example.com/hook`,
		Args: takes(2, -1),
		RunE: withSettings(func(ctx context.Context, s settings.Settings, args []string) error {
			empty := durableclause.ScheduleSettings{}
			empty.Job.Run.Params = durableclause.ScheduleParams()
			return a.setSchedule(ctx, s, &options, args, empty, func(schedule *durableclause.Schedule, wanted durableclause.ScheduleSettings) error {
				return schedule.Create(ctx, wanted, paused)
			})
		}),
	}
	options.add(command)
	command.Flags().BoolVar(&paused, "paused", false, "do not fire until resumed")
	return command
}

func (a *app) scheduleUpdateCommand() *cobra.Command {
	var options scheduleOptions
	command := &cobra.Command{
		Use:               "update NAME [FILE [ARG...]]",
		Short:             "Change a schedule's times, skill, rows or flags; what is not given stays",
		Example:           "  dcctl schedule update briefing --cron '30 6 * * *'\n  dcctl schedule update briefing edited.dml",
		Args:              takes(1, -1),
		ValidArgsFunction: completeSchedules,
		RunE: withSettings(func(ctx context.Context, s settings.Settings, args []string) error {
			var earlier durableclause.ScheduleSettings
			if err := a.withClient(ctx, func(client *durableclause.Client) (err error) {
				earlier, err = client.Schedule(args[0]).Settings(ctx)
				return err
			}); err != nil {
				return err
			}
			return a.setSchedule(ctx, s, &options, args, earlier, func(schedule *durableclause.Schedule, wanted durableclause.ScheduleSettings) error {
				return schedule.Update(ctx, wanted)
			})
		}),
	}
	options.add(command)
	return command
}

func (a *app) setSchedule(ctx context.Context, s settings.Settings, options *scheduleOptions, args []string,
	wanted durableclause.ScheduleSettings, save func(*durableclause.Schedule, durableclause.ScheduleSettings) error,
) error {
	name, source := args[0], jobSource{rows: &options.rowFlags}
	if len(args) > 1 {
		source.place = skillPlace{args[1], options.workspace}
		source.args = args[2:]
	}
	if len(args) > 1 && args[1] == "" || options.given.Changed("workspace") && options.workspace == "" {
		return usageError(errors.New("the name of the skill or the workspace is empty"))
	}
	j, err := a.loadJob(s, &options.jobFlags, source, job{BatchSettings: wanted.Job, rows: wanted.Rows})
	if err != nil {
		return err
	}
	timing := &options.timingFlags
	if err := timing.applyTo(&wanted.Timing); err != nil {
		return usageError(err)
	}
	wanted.Job = j.BatchSettings
	wanted.Rows = j.rows
	notes, err := wanted.Check(name)
	a.note(notes...)
	if err != nil {
		return err
	}
	return a.withWorker(ctx, s, j.needed, func(client *durableclause.Client) (_ string, err error) {
		schedule := client.Schedule(name)
		if options.workspace != "" {
			wanted.Job.Run.Workspace, notes, err = schedule.CaptureWorkspace(ctx, options.workspace)
			if err != nil {
				return "", err
			}
			a.note(notes...)
		}
		return "", save(schedule, wanted)
	}, func(client *durableclause.Client, _, _ string) error {
		state, err := client.Schedule(name).State(ctx)
		if err != nil {
			return err
		}
		a.screen.Line(terminal.Plain, describeSchedule(name, state))
		a.adviseOnSchedule(s, j)
		return nil
	})
}

func (a *app) adviseOnSchedule(s settings.Settings, j job) {
	if j.rows != nil {
		a.screen.Line(terminal.Plain, "Each time: "+describeSpendingLimit(j))
	}
	if waits := whatMayWait(s, j.Run); waits != nil {
		a.screen.Line(terminal.Bold, fmt.Sprintf("Warning: a run may wait for a person (%s), and by default no other starts meanwhile.\n"+
			"--allow RULE spares approvals, --approval-timeout and --timeout bound the wait, and --notify URL tells you of it.", strings.Join(waits, "; ")))
	}
	if s.UsesLocalStack() {
		a.note("it fires only while the local stack is up. To keep it up, have systemd or launchd run 'dcctl up --foreground', as docs/jobs.md shows.")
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
		isDenied := hosttool.Limits{Deny: input.Policy.Deny}.Forbid(call) != ""
		if name != hosttool.AskUser && !isDenied && input.ApprovalTimeoutSeconds == 0 && s.Tools.NeedsApproval(call, input.Policy) {
			waits = append(waits, name+" needs approval unless a rule allows the call")
		}
	}
	return waits
}
