package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

type decision func(run *durableclause.Run, ctx context.Context, request, by, reason string) (durableclause.Request, error)

func (a *app) approveCommand() *cobra.Command {
	return a.decisionCommand((*durableclause.Run).Approve, "Approved", &cobra.Command{
		Use:     "approve ID [REQUEST]",
		Short:   "Let a waiting run start its command, once",
		Long:    "Let a waiting run start its command, once. Naming the request makes sure that it is the command you saw.",
		Example: "  dcctl approve research-4fq2w7k3ab req-2",
	})
}

func (a *app) denyCommand() *cobra.Command {
	return a.decisionCommand((*durableclause.Run).Deny, "Denied", &cobra.Command{
		Use:     "deny ID [REQUEST]",
		Short:   "Refuse a waiting run's command, or decline its question",
		Example: `  dcctl deny research-4fq2w7k3ab req-2 --reason "not that site"`,
	})
}

func (a *app) decisionCommand(decide decision, done string, command *cobra.Command) *cobra.Command {
	var reason string
	command.Flags().StringVar(&reason, "reason", "", "record why")
	command.Args = takes(1, 2)
	command.ValidArgsFunction = completeRuns(waitingRuns)
	command.RunE = a.onRun(func(ctx context.Context, run *durableclause.Run, rest []string) error {
		// An unset shell variable must not come to mean "whatever is open".
		if len(rest) == 1 && rest[0] == "" {
			return usageError(errors.New("the request's id is empty"))
		}
		request, err := decide(run, ctx, cmp.Or(rest...), userName(), reason)
		if err == nil {
			a.screen.Line(terminal.Plain, fmt.Sprintf("%s %s: %s", done, request.ID, cmp.Or(terminal.SpellBlanks(request.Command), terminal.OneLine(request.Prompt))))
		}
		return err
	})
	return command
}

func (a *app) replyCommand() *cobra.Command {
	var id string
	command := &cobra.Command{
		Use:               "reply ID TEXT",
		Short:             "Answer a waiting run's question",
		Example:           `  dcctl reply research-4fq2w7k3ab "Add a search on costs"`,
		Args:              takes(2, 2),
		ValidArgsFunction: completeRuns(waitingRuns),
		RunE: a.onRun(func(ctx context.Context, run *durableclause.Run, rest []string) error {
			if !utf8.ValidString(rest[0]) {
				return usageError(errors.New("the reply is not UTF-8 text"))
			}
			request, err := run.Reply(ctx, id, rest[0])
			if err == nil {
				a.screen.Line(terminal.Plain, "Replied to "+request.ID+".")
			}
			return err
		}),
	}
	command.Flags().StringVar(&id, "request", "", "answer only if this is the open `REQUEST`")
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w\nPut -- before a reply that starts with a dash: dcctl reply ID -- '- like this'", err)
	})
	return command
}

func userName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return fmt.Sprint("uid ", os.Getuid())
}
