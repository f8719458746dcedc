package cmdline

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

// CompleteSkills offers the files of skills.
func CompleteSkills(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return []cobra.Completion{"dml", "pl"}, cobra.ShellCompDirectiveFilterFileExt
}

// CompleteSkill offers them for the first argument only.
func CompleteSkill(command *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return CompleteSkills(command, args, prefix)
}

// The runs that a command can take.
var (
	AllRuns     = durableclause.Filter{Kind: durableclause.RunKind}
	OpenRuns    = durableclause.Filter{Kind: durableclause.RunKind, Open: true}
	WaitingRuns = durableclause.Filter{Kind: durableclause.RunKind, Status: event.Waiting}
)

const completionWait = 2 * time.Second

// CompleteSchedules offers the names of schedules.
func CompleteSchedules(command *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	ctx, cancel := context.WithTimeout(command.Context(), completionWait)
	defer cancel()
	if client := factory.DialIfRunning(ctx); client != nil {
		defer client.Close()
		names, _ = client.Schedules(ctx)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// CompleteRuns offers the ids of runs. A press of Tab never starts the local stack, and never waits long.
func CompleteRuns(filter durableclause.Filter) cobra.CompletionFunc {
	const mostLookedAt = 200
	return func(command *cobra.Command, args []string, prefix string) (ids []cobra.Completion, directive cobra.ShellCompDirective) {
		directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		ctx, cancel := context.WithTimeout(command.Context(), completionWait)
		defer cancel()
		client := factory.DialIfRunning(ctx)
		if client == nil {
			return nil, directive
		}
		defer client.Close()
		seen := 0
		for run, err := range client.List(ctx, filter) {
			seen++
			if err != nil || len(args) > 0 || seen > mostLookedAt {
				break
			}
			if strings.HasPrefix(run.ID, prefix) {
				ids = append(ids, cobra.CompletionWithDesc(terminal.OneLine(run.ID), string(run.Status)))
			}
		}
		return ids, directive
	}
}

// CompleteFolder offers folders.
func CompleteFolder(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}
