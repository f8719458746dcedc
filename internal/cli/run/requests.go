package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
)

type decision func(run *durableclause.Run, ctx context.Context, request, by, reason string) (durableclause.Request, error)

// NewApproveCommand returns 'dcctl approve'.
func NewApproveCommand(f *factory.Factory) *cobra.Command {
	return newDecisionCommand(f, (*durableclause.Run).Approve, "Approved", &cobra.Command{
		Use:     "approve ID [REQUEST]",
		Short:   "Let a waiting run start its command, once",
		Long:    "Let a waiting run start its command, once. Naming the request makes sure that it is the command you saw.",
		Example: "  dcctl approve research-4fq2w7k3ab req-2",
	})
}

// NewDenyCommand returns 'dcctl deny'.
func NewDenyCommand(f *factory.Factory) *cobra.Command {
	return newDecisionCommand(f, (*durableclause.Run).Deny, "Denied", &cobra.Command{
		Use:     "deny ID [REQUEST]",
		Short:   "Refuse a waiting run's command, or decline its question",
		Example: `  dcctl deny research-4fq2w7k3ab req-2 --reason "not that site"`,
	})
}

type decisionOptions struct {
	decide decision
	// done is the word for what was decided.
	done   string
	reason string
}

func newDecisionCommand(f *factory.Factory, decide decision, done string, command *cobra.Command) *cobra.Command {
	options := decisionOptions{decide: decide, done: done}
	command.Flags().StringVar(&options.reason, "reason", "", "record why")
	command.Args = cmdline.Takes(1, 2)
	command.ValidArgsFunction = cmdline.CompleteRuns(cmdline.WaitingRuns)
	command.RunE = onRun(f, options.execute)
	return command
}

func (o *decisionOptions) execute(ctx context.Context, f *factory.Factory, run *durableclause.Run, rest []string) error {
	// An unset shell variable must not come to mean "whatever is open".
	if len(rest) == 1 && rest[0] == "" {
		return exit.Usage(errors.New("the request's id is empty"))
	}
	request, err := o.decide(run, ctx, cmp.Or(rest...), stack.UserName(), o.reason)
	if err == nil {
		f.Screen.Line(terminal.Plain, fmt.Sprintf("%s %s: %s", o.done, request.ID, cmp.Or(terminal.SpellBlanks(request.Command), terminal.OneLine(request.Prompt))))
	}
	return err
}

type replyOptions struct{ request string }

// NewReplyCommand returns 'dcctl reply'.
func NewReplyCommand(f *factory.Factory) *cobra.Command {
	var options replyOptions
	command := &cobra.Command{
		Use:               "reply ID TEXT",
		Short:             "Answer a waiting run's question",
		Example:           `  dcctl reply research-4fq2w7k3ab "Add a search on costs"`,
		Args:              cmdline.Takes(2, 2),
		ValidArgsFunction: cmdline.CompleteRuns(cmdline.WaitingRuns),
		RunE:              onRun(f, options.execute),
	}
	command.Flags().StringVar(&options.request, "request", "", "answer only if this is the open `REQUEST`")
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w\nPut -- before a reply that starts with a dash: dcctl reply ID -- '- like this'", err)
	})
	return command
}

func (o *replyOptions) execute(ctx context.Context, f *factory.Factory, run *durableclause.Run, rest []string) error {
	text := rest[0]
	if !utf8.ValidString(text) {
		return exit.Usage(errors.New("the reply is not UTF-8 text"))
	}
	request, err := run.Respond(ctx, o.request, durableclause.Response{Reply: &text, By: stack.UserName()})
	if err == nil {
		f.Screen.Line(terminal.Plain, "Replied to "+request.ID+".")
	}
	return err
}
