package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

type consoleOptions struct {
	share, revoke, settle bool
	lifetime              cmdline.Duration
	hasLifetime           bool
}

// NewConsoleCommand returns 'dcctl console'.
func NewConsoleCommand(f *factory.Factory) *cobra.Command {
	options := consoleOptions{lifetime: cmdline.Duration(durableclause.DefaultShareLifetime)}
	command := &cobra.Command{
		Use:   "console [ID]",
		Short: "Open the console's inbox, or a run or batch in it, and print the link",
		Long: `Open the console's inbox, or a run or batch in it, and print the link.
On the local stack the link holds the stack's secret, so keep it to yourself. It signs the browser in, after which the links
that submit prints work too. With a Temporal of your own, DCCTL_CONSOLE_URL says where the console is.

--share makes a link for someone else. It needs no sign-in, opens only that run or batch, and expires.`,
		Example: `  dcctl console
  dcctl console research-4fq2w7k3ab
  dcctl console --share q1 --for 24h --settle
  dcctl console --revoke q1`,
		Args:              cmdline.Takes(0, 1),
		ValidArgsFunction: cmdline.CompleteRuns(durableclause.Filter{}),
		PreRun:            func(command *cobra.Command, _ []string) { options.hasLifetime = command.Flags().Changed("for") },
		RunE:              cmdline.WithSettings(f, options.execute),
	}
	flags := command.Flags()
	flags.BoolVar(&options.share, "share", false, "print a link that opens only ID, for whoever has it")
	flags.Var(&options.lifetime, "for", "with --share, how long the link works")
	flags.BoolVar(&options.settle, "settle", false, "with --share, also let the link approve, deny and reply")
	flags.BoolVar(&options.revoke, "revoke", false, "end all shared links to ID, those in its notices too")
	command.MarkFlagsMutuallyExclusive("share", "revoke")
	return command
}

func (o *consoleOptions) execute(ctx context.Context, f *factory.Factory, s settings.Settings, args []string) error {
	if err := o.check(s, args); err != nil {
		return exit.Usage(err)
	}
	// Someone who only reviews may reach the console, and not Temporal.
	if len(args) == 0 && !s.UsesLocalStack() {
		return openConsole(ctx, f, s, api.Console(s.ConsoleURL).Inbox())
	}
	return f.WithClient(ctx, func(client *durableclause.Client) error {
		switch {
		case len(args) == 0:
			return openConsole(ctx, f, s, client.Options().Console.Inbox())
		case o.share:
			return o.shareLink(ctx, f, s, client, args[0])
		case o.revoke:
			return revokeLinks(ctx, f, client, args[0])
		}
		page, err := factory.ConsolePage(ctx, client, args[0])
		if err != nil {
			return err
		}
		return openConsole(ctx, f, s, page)
	})
}

func (o *consoleOptions) check(s settings.Settings, args []string) error {
	switch {
	case !o.share && (o.settle || o.hasLifetime):
		return errors.New("--for and --settle go with --share")
	case (o.share || o.revoke) && len(args) == 0:
		return errors.New("--share and --revoke need the ID of a run or batch")
	case time.Duration(o.lifetime) < time.Second:
		return errors.New("--for must be a second or more")
	case !o.revoke && !s.UsesLocalStack() && s.ConsoleURL == "":
		return errors.New("runs live in the Temporal at " + s.DescribeTemporal() + "; set DCCTL_CONSOLE_URL to the address of its console")
	}
	return nil
}

func openConsole(ctx context.Context, f *factory.Factory, s settings.Settings, page string) error {
	if s.UsesLocalStack() {
		return signIn(ctx, f, s, func(stack.Addresses) string { return page })
	}
	if hasBrowser(f) {
		openBrowser(page)
	}
	_, err := fmt.Fprintln(f.Out, page)
	return err
}

func (o *consoleOptions) shareLink(ctx context.Context, f *factory.Factory, s settings.Settings, client *durableclause.Client, id string) error {
	share, err := client.Share(ctx, id, durableclause.ShareOptions{For: time.Duration(o.lifetime), Settles: o.settle})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(f.Out, share.Link); err != nil {
		return err
	}
	f.Screen.Line(terminal.Plain, describeShare(share))
	if s.UsesLocalStack() {
		f.Note("the local stack listens only on this machine. Elsewhere, the link opens only through a tunnel, such as that of 'ssh -L'.")
	}
	return nil
}

func describeShare(share durableclause.Share) string {
	subject := "run " + share.ID
	if share.IsBatch {
		subject = "batch " + share.ID + " and its rows"
	}
	rights := "It settles no requests; --settle makes a link that does."
	if share.Settles {
		rights = fmt.Sprintf("They can also approve commands, deny them and reply, which is recorded as by 'link %s'.", share.Name)
	}
	return fmt.Sprintf("Until %s, whoever has this link can read %s, with all prompts, results and files.\n%s\nTo end it sooner: %s",
		format.LocalTime(share.Expires), subject, rights, format.Command("console", "--revoke", share.ID))
}

func revokeLinks(ctx context.Context, f *factory.Factory, client *durableclause.Client, id string) error {
	err := client.Unshare(ctx, id)
	if err == nil {
		f.Screen.Line(terminal.Plain, fmt.Sprintf("All shared links to %s are revoked.", id))
	}
	return err
}
