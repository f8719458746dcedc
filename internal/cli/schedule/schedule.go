// Package schedule has the commands of 'dcctl schedule'.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/api/enums/v1"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
)

// NewCommand returns 'dcctl schedule'.
func NewCommand(f *factory.Factory) *cobra.Command {
	return cmdline.Group(&cobra.Command{
		Use:     "schedule",
		Short:   "Run a skill, or a batch, at set times",
		Example: `  dcctl schedule create briefing examples/briefing.dml "tidal power" --cron '0 7 * * MON-FRI'`,
	}, newCreateCommand(f), newListCommand(f), newShowCommand(f), newRememberedCommand(f), newUpdateCommand(f),
		newPauseCommand(f, "pause", "Keep a schedule from firing", (*durableclause.Schedule).Pause),
		newPauseCommand(f, "resume", "Let a paused schedule fire again", (*durableclause.Schedule).Resume),
		newTriggerCommand(f), newBackfillCommand(f), newDeleteCommand(f))
}

// onSchedule makes a command of work on the schedule that its argument names.
func onSchedule(f *factory.Factory, command *cobra.Command, work func(context.Context, *factory.Factory, *durableclause.Schedule) error) *cobra.Command {
	command.Args = cmdline.Takes(1, 1)
	command.ValidArgsFunction = cmdline.CompleteSchedules
	command.RunE = func(command *cobra.Command, args []string) error {
		return f.WithClient(command.Context(), func(client *durableclause.Client) error { return work(command.Context(), f, client.Schedule(args[0])) })
	}
	return command
}

// pauseOptions are those of pause and resume.
type pauseOptions struct {
	verb   string
	act    func(*durableclause.Schedule, context.Context, string) error
	reason string
}

func newPauseCommand(f *factory.Factory, name, short string, act func(*durableclause.Schedule, context.Context, string) error) *cobra.Command {
	options := pauseOptions{verb: name, act: act}
	command := &cobra.Command{Use: name + " NAME", Short: short, Example: "  dcctl schedule " + name + " briefing"}
	command.Flags().StringVar(&options.reason, "reason", "", "record why")
	return onSchedule(f, command, options.execute)
}

func (o *pauseOptions) execute(ctx context.Context, f *factory.Factory, schedule *durableclause.Schedule) error {
	note := o.verb + "d by " + stack.UserName()
	if o.reason != "" {
		note += ": " + o.reason
	}
	err := o.act(schedule, ctx, note)
	if err == nil {
		f.Screen.Line(terminal.Plain, fmt.Sprintf("Schedule %s is %sd.", schedule.Name, o.verb))
	}
	return err
}

type triggerOptions struct{ policy overlap }

func newTriggerCommand(f *factory.Factory) *cobra.Command {
	var options triggerOptions
	command := &cobra.Command{
		Use:               "trigger NAME",
		Short:             "Fire a schedule now, and print the id of what it starts",
		Example:           `  dcctl watch "$(dcctl schedule trigger briefing)"`,
		Args:              cmdline.Takes(1, 1),
		ValidArgsFunction: cmdline.CompleteSchedules,
		RunE: func(command *cobra.Command, args []string) error {
			return f.WithClient(command.Context(), func(client *durableclause.Client) error {
				return options.execute(command.Context(), f, client, args[0])
			})
		},
	}
	command.Flags().Var(&options.policy, "overlap-policy", "what to do while the last run is open: "+overlapNames+" (default the schedule's)")
	return command
}

func (o *triggerOptions) execute(ctx context.Context, f *factory.Factory, client *durableclause.Client, name string) error {
	schedule := client.Schedule(name)
	id, err := schedule.Trigger(ctx, enums.ScheduleOverlapPolicy(o.policy))
	if err != nil {
		return err
	}
	if id == "" {
		f.Screen.Line(terminal.Plain, "The schedule has been told to fire, and has not yet. To see when it has: "+format.Command("schedule", "show", schedule.Name))
		return nil
	}
	// It has fired, with or without a link.
	if page, _ := factory.ConsolePage(ctx, client, id); page != "" {
		f.Screen.Line(terminal.Dim, page)
	}
	return f.PrintID(id, false)
}

type backfillOptions struct {
	from, to string
	policy   overlap
}

func newBackfillCommand(f *factory.Factory) *cobra.Command {
	var options backfillOptions
	options.policy = overlap(enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL)
	command := &cobra.Command{
		Use:     "backfill NAME --start-time TIME --end-time TIME",
		Short:   "Fire a schedule for each of its times in a past period that has had no run",
		Example: "  dcctl schedule backfill briefing --start-time 2026-03-02 --end-time 2026-03-06",
	}
	command.Flags().StringVar(&options.from, "start-time", "", "the first `TIME`: a date, or a date and time, in the schedule's zone, or RFC 3339")
	command.Flags().StringVar(&options.to, "end-time", "", "the last `TIME`; a date stands for the whole day")
	command.Flags().Var(&options.policy, "overlap-policy", "how its runs follow each other: "+overlapNames)
	return onSchedule(f, command, options.execute)
}

func (o *backfillOptions) execute(ctx context.Context, f *factory.Factory, schedule *durableclause.Schedule) error {
	if o.from == "" || o.to == "" {
		return exit.Usage(errors.New("a backfill needs --start-time and --end-time"))
	}
	state, err := schedule.State(ctx)
	if err != nil {
		return err
	}
	zone, _ := time.LoadLocation(state.TimeZone) // State has loaded it.
	start, startErr := parseTime(o.from, zone, false)
	end, endErr := parseTime(o.to, zone, true)
	if err := errors.Join(startErr, endErr); err != nil {
		return exit.Usage(err)
	}
	count, err := schedule.Backfill(ctx, start, end, enums.ScheduleOverlapPolicy(o.policy))
	if err == nil {
		f.Screen.Line(terminal.Plain, fmt.Sprintf("The period has %s of the schedule. To follow them: %s", format.Plural(count, "time"), format.Command("list", "--schedule", schedule.Name)))
	}
	return err
}

func newDeleteCommand(f *factory.Factory) *cobra.Command {
	command := &cobra.Command{Use: "delete NAME", Short: "Delete a schedule; its runs stay", Example: "  dcctl schedule delete briefing"}
	return onSchedule(f, command, runDelete)
}

func runDelete(ctx context.Context, f *factory.Factory, schedule *durableclause.Schedule) error {
	err := f.DeleteAndWipe(ctx, schedule.Name, schedule.Delete)
	if err == nil {
		f.Screen.Line(terminal.Plain, fmt.Sprintf("Schedule %s is deleted.", schedule.Name))
	}
	return err
}
