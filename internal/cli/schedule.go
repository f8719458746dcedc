package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/api/enums/v1"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

func (a *app) scheduleCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "schedule",
		Short:   "Run a skill, or a batch, at set times",
		Example: `  dcctl schedule create briefing examples/briefing.dml "tidal power" --cron '0 7 * * MON-FRI'`,
	}, a.scheduleCreateCommand(), a.scheduleListCommand(), a.scheduleShowCommand(), a.scheduleUpdateCommand(),
		a.schedulePauseCommand("pause", "Keep a schedule from firing", (*durableclause.Schedule).Pause),
		a.schedulePauseCommand("resume", "Let a paused schedule fire again", (*durableclause.Schedule).Resume),
		a.scheduleTriggerCommand(), a.scheduleBackfillCommand(), a.scheduleDeleteCommand())
}

// onSchedule makes a command of work on the schedule that its argument names.
func (a *app) onSchedule(command *cobra.Command, work func(context.Context, *durableclause.Schedule) error) *cobra.Command {
	command.Args = takes(1, 1)
	command.ValidArgsFunction = completeSchedules
	command.RunE = func(command *cobra.Command, args []string) error {
		return a.withClient(command.Context(), func(client *durableclause.Client) error { return work(command.Context(), client.Schedule(args[0])) })
	}
	return command
}

func (a *app) schedulePauseCommand(name, short string, act func(*durableclause.Schedule, context.Context, string) error) *cobra.Command {
	var reason string
	command := &cobra.Command{Use: name + " NAME", Short: short, Example: "  dcctl schedule " + name + " briefing"}
	command.Flags().StringVar(&reason, "reason", "", "record why")
	return a.onSchedule(command, func(ctx context.Context, schedule *durableclause.Schedule) error {
		note := name + "d by " + userName()
		if reason != "" {
			note += ": " + reason
		}
		err := act(schedule, ctx, note)
		if err == nil {
			a.screen.Line(terminal.Plain, fmt.Sprintf("Schedule %s is %sd.", schedule.Name, name))
		}
		return err
	})
}

func (a *app) scheduleTriggerCommand() *cobra.Command {
	var policy overlap
	command := &cobra.Command{Use: "trigger NAME", Short: "Fire a schedule now, and print the id of what it starts", Example: `  dcctl watch "$(dcctl schedule trigger briefing)"`}
	command.Flags().Var(&policy, "overlap-policy", "what to do while the last run is open: "+overlapNames+" (default the schedule's)")
	return a.onSchedule(command, func(ctx context.Context, schedule *durableclause.Schedule) error {
		id, err := schedule.Trigger(ctx, enums.ScheduleOverlapPolicy(policy))
		if err != nil {
			return err
		}
		if id == "" {
			a.screen.Line(terminal.Plain, "The schedule has been told to fire, and has not yet. To see when it has: "+dcctlLine("schedule", "show", schedule.Name))
			return nil
		}
		return a.printID(id, false)
	})
}

func (a *app) scheduleBackfillCommand() *cobra.Command {
	var from, to string
	policy := overlap(enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL)
	command := &cobra.Command{
		Use:     "backfill NAME --start-time TIME --end-time TIME",
		Short:   "Fire a schedule for each of its times in a past period that has had no run",
		Example: "  dcctl schedule backfill briefing --start-time 2026-03-02 --end-time 2026-03-06",
	}
	command.Flags().StringVar(&from, "start-time", "", "the first `TIME`: a date, or a date and time, in the schedule's zone, or RFC 3339")
	command.Flags().StringVar(&to, "end-time", "", "the last `TIME`; a date stands for the whole day")
	command.Flags().Var(&policy, "overlap-policy", "how its runs follow each other: "+overlapNames)
	return a.onSchedule(command, func(ctx context.Context, schedule *durableclause.Schedule) error {
		if from == "" || to == "" {
			return usageError(errors.New("a backfill needs --start-time and --end-time"))
		}
		state, err := schedule.State(ctx)
		if err != nil {
			return err
		}
		zone, _ := time.LoadLocation(state.TimeZone) // State has loaded it.
		start, startErr := parseTime(from, zone, false)
		end, endErr := parseTime(to, zone, true)
		if err := errors.Join(startErr, endErr); err != nil {
			return usageError(err)
		}
		count, err := schedule.Backfill(ctx, start, end, enums.ScheduleOverlapPolicy(policy))
		if err == nil {
			a.screen.Line(terminal.Plain, fmt.Sprintf("The period has %s of the schedule. To follow them: %s", plural(count, "time"), dcctlLine("list", "--schedule", schedule.Name)))
		}
		return err
	})
}

func (a *app) scheduleDeleteCommand() *cobra.Command {
	command := &cobra.Command{Use: "delete NAME", Short: "Delete a schedule; its runs stay", Example: "  dcctl schedule delete briefing"}
	return a.onSchedule(command, func(ctx context.Context, schedule *durableclause.Schedule) error {
		err := a.deleteAndWipe(ctx, schedule.Name, schedule.Delete)
		if err == nil {
			a.screen.Line(terminal.Plain, fmt.Sprintf("Schedule %s is deleted.", schedule.Name))
		}
		return err
	})
}
