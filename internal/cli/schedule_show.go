package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

const (
	nextTimesShown = 3
	zonedTime      = "Mon 2006-01-02 15:04:05 MST"
)

type shownSchedule struct {
	Name     string                  `json:"name"`
	Skill    string                  `json:"skill"`
	Rows     int                     `json:"rows,omitempty"`
	Cron     string                  `json:"cron,omitempty"`
	Every    string                  `json:"every,omitempty"`
	TimeZone string                  `json:"timeZone"`
	Overlap  string                  `json:"overlapPolicy"`
	Paused   bool                    `json:"paused"`
	Note     string                  `json:"note,omitempty"`
	Next     []time.Time             `json:"next"`
	Recent   []durableclause.Outcome `json:"recent"`
	Skipped  int                     `json:"skipped"`
	Missed   int                     `json:"missed"`
}

func showSchedule(name string, state durableclause.ScheduleState) shownSchedule {
	shown := shownSchedule{
		name, state.Skill, state.Rows, state.Cron, "", state.TimeZone, state.Overlap.String(), state.Paused, state.Note,
		append([]time.Time{}, state.Next...), append([]durableclause.Outcome{}, state.Recent...), state.Skipped, state.Missed,
	}
	if state.Every != 0 {
		shown.Every = (*span)(&state.Every).String()
	}
	return shown
}

func describeTiming(timing durableclause.Timing) string {
	if timing.Custom {
		return fmt.Sprintf("as set in Temporal (%s)", timing.TimeZone)
	}
	if timing.Cron == "" {
		return fmt.Sprintf("every %s (%s)", (*span)(&timing.Every), timing.TimeZone)
	}
	return fmt.Sprintf("%s (%s)", timing.Cron, timing.TimeZone)
}

func describeSchedule(name string, state durableclause.ScheduleState) string {
	var text strings.Builder
	field := func(label string, lines ...string) {
		if lines != nil {
			fmt.Fprintf(&text, "%-10s%s\n", label+":", strings.Join(lines, "\n          "))
		}
	}
	field("Schedule", name)
	field("Skill", terminal.OneLine(state.Skill))
	if state.Rows > 0 {
		field("Rows", fmt.Sprint(state.Rows))
	}
	field("When", describeTiming(state.Timing))
	policies := fmt.Sprintf("overlap %s, catch-up window %s, jitter %s", state.Overlap, (*span)(&state.CatchupWindow), (*span)(&state.Jitter))
	if state.PauseOnFailure {
		policies += ", pause on failure"
	}
	field("Policies", policies)
	var next, recent []string
	for _, t := range state.Next[:min(len(state.Next), nextTimesShown)] {
		next = append(next, t.Format(zonedTime))
	}
	switch {
	case state.Paused:
		field("Paused", strings.TrimSuffix("yes; "+terminal.OneLine(state.Note), "; "))
	case next == nil:
		field("Next", "never: no date fits")
	default:
		field("Next", next...)
	}
	for _, outcome := range state.Recent {
		recent = append(recent, strings.TrimSpace(fmt.Sprintf("%s  %s  %s", outcome.ID, outcome.Status, effect.Headline(terminal.OneLine(outcome.Error)))))
	}
	field("Last", recent...)
	if state.Skipped+state.Missed > 0 {
		field("Left out", fmt.Sprintf("%d for an open run or a later time, %d beyond the catch-up window", state.Skipped, state.Missed))
	}
	return strings.TrimSpace(text.String())
}

func (a *app) scheduleShowCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{Use: "show NAME", Short: "Show a schedule's next times and last outcomes", Example: "  dcctl schedule show briefing"}
	command.Flags().BoolVar(&asJSON, "json", false, "print the schedule as JSON")
	return a.onSchedule(command, func(ctx context.Context, schedule *durableclause.Schedule) error {
		state, err := schedule.State(ctx)
		if err != nil {
			return err
		}
		if asJSON {
			return printJSON(a, showSchedule(schedule.Name, state), "  ")
		}
		_, err = fmt.Fprintln(a.out, describeSchedule(schedule.Name, state))
		return err
	})
}

func (a *app) scheduleListCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "list", Short: "List the schedules", Example: "  dcctl schedule list", Args: takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withClient(command.Context(), func(client *durableclause.Client) error { return a.listSchedules(command.Context(), client, asJSON) })
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print each schedule as a line of JSON")
	return command
}

func (a *app) listSchedules(ctx context.Context, client *durableclause.Client, asJSON bool) error {
	names, err := client.Schedules(ctx)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	count := 0
	for _, name := range names {
		state, err := client.Schedule(name).State(ctx)
		if errors.Is(err, durableclause.ErrNoSchedule) {
			continue
		}
		count++
		if err == nil && asJSON {
			err = printJSON(a, showSchedule(name, state), "")
		} else if err == nil {
			if count == 1 {
				fmt.Fprintln(table, "NAME\tSKILL\tWHEN\tNEXT\tLAST")
			}
			fmt.Fprintln(table, scheduleLine(name, state))
		}
		if err != nil {
			return err
		}
	}
	if count == 0 {
		a.screen.Line(terminal.Plain, "There are no schedules.")
	}
	return table.Flush()
}

func scheduleLine(name string, state durableclause.ScheduleState) string {
	next, last := "never", "-"
	if state.Paused {
		next = "paused"
	} else if len(state.Next) > 0 {
		next = state.Next[0].Format(zonedTime)
	}
	if len(state.Recent) > 0 {
		last = string(state.Recent[0].Status)
	}
	return strings.Join([]string{name, terminal.OneLine(state.Skill), terminal.OneLine(describeTiming(state.Timing)), next, last}, "\t")
}
