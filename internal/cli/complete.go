package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

func completeSkills(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return []cobra.Completion{"dml", "pl"}, cobra.ShellCompDirectiveFilterFileExt
}

func completeSkill(command *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return completeSkills(command, args, prefix)
}

// The runs that a command can take.
var (
	allRuns     = durableclause.Filter{Kind: durableclause.RunKind}
	openRuns    = durableclause.Filter{Kind: durableclause.RunKind, Open: true}
	waitingRuns = durableclause.Filter{Kind: durableclause.RunKind, Status: event.Waiting}
)

const completionWait = 2 * time.Second

func completeSchedules(command *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	ctx, cancel := context.WithTimeout(command.Context(), completionWait)
	defer cancel()
	if client := dialIfRunning(ctx); client != nil {
		defer client.Close()
		names, _ = client.Schedules(ctx)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeRuns offers the ids of runs. A press of Tab never starts the local stack, and never waits long.
func completeRuns(filter durableclause.Filter) cobra.CompletionFunc {
	const mostLookedAt = 200
	return func(command *cobra.Command, args []string, prefix string) (ids []cobra.Completion, directive cobra.ShellCompDirective) {
		directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		ctx, cancel := context.WithTimeout(command.Context(), completionWait)
		defer cancel()
		client := dialIfRunning(ctx)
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

func dialIfRunning(ctx context.Context) *durableclause.Client {
	s, err := settings.Load()
	if err != nil {
		return nil
	}
	info, running := stack.FolderIn(s.Home).Running()
	options := info.ClientOptions(s)
	if !s.UsesLocalStack() {
		options, err = remoteOptions(s)
	} else if !running {
		return nil
	}
	if err != nil {
		return nil
	}
	client, _ := durableclause.Dial(ctx, options)
	return client
}
