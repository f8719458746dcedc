package schedule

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
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/factory"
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

func newShownSchedule(name string, state durableclause.ScheduleState) shownSchedule {
	shown := shownSchedule{
		Name:     name,
		Skill:    state.Skill,
		Rows:     state.Rows,
		Cron:     state.Cron,
		TimeZone: state.TimeZone,
		Overlap:  state.Overlap.String(),
		Paused:   state.Paused,
		Note:     state.Note,
		Next:     append([]time.Time{}, state.Next...),
		Recent:   append([]durableclause.Outcome{}, state.Recent...),
		Skipped:  state.Skipped,
		Missed:   state.Missed,
	}
	if state.Every != 0 {
		shown.Every = (*cmdline.Duration)(&state.Every).String()
	}
	return shown
}

func describeTiming(timing durableclause.Timing) string {
	if timing.Custom {
		return fmt.Sprintf("as set in Temporal (%s)", timing.TimeZone)
	}
	if timing.Cron == "" {
		return fmt.Sprintf("every %s (%s)", (*cmdline.Duration)(&timing.Every), timing.TimeZone)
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
	policies := fmt.Sprintf("overlap %s, catch-up window %s, jitter %s", state.Overlap, (*cmdline.Duration)(&state.CatchupWindow), (*cmdline.Duration)(&state.Jitter))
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

type showOptions struct{ json bool }

func newShowCommand(f *factory.Factory) *cobra.Command {
	var options showOptions
	command := &cobra.Command{Use: "show NAME", Short: "Show a schedule's next times and last outcomes", Example: "  dcctl schedule show briefing"}
	command.Flags().BoolVar(&options.json, "json", false, "print the schedule as JSON")
	return onSchedule(f, command, options.execute)
}

func (o *showOptions) execute(ctx context.Context, f *factory.Factory, schedule *durableclause.Schedule) error {
	state, err := schedule.State(ctx)
	if err != nil {
		return err
	}
	if o.json {
		return f.PrintJSON(newShownSchedule(schedule.Name, state), "  ")
	}
	_, err = fmt.Fprintln(f.Out, describeSchedule(schedule.Name, state))
	return err
}

func newListCommand(f *factory.Factory) *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "list", Short: "List the schedules", Example: "  dcctl schedule list", Args: cmdline.Takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			return f.WithClient(command.Context(), func(client *durableclause.Client) error { return runList(command.Context(), f, client, asJSON) })
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print each schedule as a line of JSON")
	return command
}

func runList(ctx context.Context, f *factory.Factory, client *durableclause.Client, asJSON bool) error {
	names, err := client.Schedules(ctx)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(f.Out, 0, 0, 2, ' ', 0)
	count := 0
	for _, name := range names {
		state, err := client.Schedule(name).State(ctx)
		if errors.Is(err, durableclause.ErrNoSchedule) {
			continue
		}
		count++
		if err == nil && asJSON {
			err = f.PrintJSON(newShownSchedule(name, state), "")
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
		f.Screen.Line(terminal.Plain, "There are no schedules.")
	}
	return table.Flush()
}

func scheduleLine(name string, state durableclause.ScheduleState) string {
	next := "never"
	last := "-"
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
