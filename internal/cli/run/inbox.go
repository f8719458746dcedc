package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/follow"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/streams"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
)

type inboxOptions struct {
	batch, match, reply, reason       string
	json, approve, deny, replies, yes bool
}

// NewInboxCommand returns 'dcctl inbox'.
func NewInboxCommand(f *factory.Factory) *cobra.Command {
	var options inboxOptions
	command := &cobra.Command{
		Use:   "inbox",
		Short: "List the requests that wait for a person, or settle those of a batch together",
		Long: `List the requests that wait for a person, or settle those of a batch together.
Only the requests that were shown are settled. On a terminal you are asked first; elsewhere --approve needs --yes.`,
		Example: "  dcctl inbox\n  dcctl inbox --json | jq -r .command\n  dcctl inbox --batch q1 --match 'curl ' --approve",
		Args:    cmdline.Takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			options.replies = command.Flags().Changed("reply")
			if err := options.check(streams.IsTerminal(f.Stdin), command.Flags().Changed("match")); err != nil {
				return exit.Usage(err)
			}
			return f.WithClient(command.Context(), func(client *durableclause.Client) error { return options.execute(command.Context(), f, client) })
		},
	}
	flags := command.Flags()
	flags.BoolVar(&options.json, "json", false, "print each request as a line of JSON")
	flags.StringVar(&options.batch, "batch", "", "only the requests of the batch `ID`")
	flags.StringVar(&options.match, "match", "", "only those whose command or question contains `TEXT`")
	flags.BoolVar(&options.approve, "approve", false, "approve the batch's commands")
	flags.BoolVar(&options.deny, "deny", false, "deny the batch's commands, and decline its questions")
	flags.StringVar(&options.reply, "reply", "", "answer the batch's questions with `TEXT`")
	flags.StringVar(&options.reason, "reason", "", "record why")
	flags.BoolVar(&options.yes, "yes", false, "do not ask first")
	command.MarkFlagsMutuallyExclusive("approve", "deny", "reply")
	return command
}

func (o inboxOptions) settles() bool { return o.approve || o.deny || o.replies }

func (o inboxOptions) check(canAsk, matches bool) error {
	switch {
	case o.settles() && o.batch == "":
		return errors.New("name the batch whose requests are to be settled, with --batch ID")
	// An unset shell variable must not come to mean "all".
	case matches && o.match == "":
		return errors.New("--match is empty")
	case o.approve && !canAsk && !o.yes:
		return errors.New("without a terminal to ask at, --approve needs --yes")
	case !utf8.ValidString(o.reply):
		return errors.New("the reply is not UTF-8 text")
	}
	return nil
}

func (o inboxOptions) wants(request durableclause.Request) bool {
	isQuestion := request.Kind == api.InputRequest
	text := request.Command
	if isQuestion {
		text = request.Prompt
	}
	return strings.Contains(text, o.match) && (!o.approve || !isQuestion) && (!o.replies || isQuestion)
}

// shownOfABatch is how many of a batch's waiting rows a list of all requests shows.
const shownOfABatch = 3

func (o *inboxOptions) execute(ctx context.Context, f *factory.Factory, client *durableclause.Client) error {
	if o.batch != "" {
		if _, err := client.Batch(o.batch).State(ctx); err != nil {
			return err
		}
	}
	query := durableclause.InboxQuery{Batch: o.batch}
	if o.batch == "" && o.match == "" && !o.json {
		query.MostOfABatch = shownOfABatch
	}
	inbox, err := client.Inbox(ctx, query)
	if err != nil {
		return err
	}
	failures := inbox.Unread
	items := slices.DeleteFunc(inbox.Requests, func(open durableclause.OpenRequest) bool { return !o.wants(open.Request) })
	if err := showRequests(f, items, *o); err != nil {
		return err
	}
	for _, rows := range inbox.LeftOut.Batches {
		fmt.Fprintf(f.Out, "Batch %s has %d more rows waiting: %s\n", rows.Batch, rows.Count, format.Command("inbox", "--batch", rows.Batch))
	}
	if link := client.Options().Console.Inbox(); link != "" && len(items) > 0 && !o.settles() && !o.json {
		f.Screen.Line(terminal.Dim, "In a browser: "+link)
	}
	switch {
	case len(items) == 0 && failures == nil:
		f.Screen.Line(terminal.Plain, "No run is waiting.")
	case o.settles():
		failures = append(failures, settleAll(ctx, f, client, items, *o))
	case o.batch != "" && !o.json:
		f.Screen.Line(terminal.Plain, "To settle these together, add --approve, --deny or --reply TEXT; --match TEXT picks some.")
	}
	return errors.Join(failures...)
}

// showRequests shows once what several rows of the batch ask alike.
func showRequests(f *factory.Factory, items []durableclause.OpenRequest, options inboxOptions) (err error) {
	type wording struct{ command, prompt string }
	alike := map[wording]int{}
	for _, item := range items {
		alike[wording{command: item.Command, prompt: item.Prompt}]++
	}
	for _, item := range items {
		heading := item.Run + ", waiting since " + format.LocalTime(item.Since)
		footing := follow.HowToSettle(item.Run, item.Request) + "\n"
		if key := (wording{command: item.Command, prompt: item.Prompt}); options.batch != "" && !options.json {
			if alike[key] == 0 {
				continue
			} else if alike[key] > 1 {
				heading = fmt.Sprintf("%s and %d more, with the same request", item.Run, alike[key]-1)
			}
			alike[key] = 0
			footing = ""
		}
		if options.json {
			err = f.PrintJSON(item, "")
		} else {
			_, err = fmt.Fprintln(f.Out, terminal.Safe(heading+"\n"+follow.DescribeRequest(item.Request, terminal.SizeOf(f.Stdout))+"\n"+footing))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func settleAll(ctx context.Context, f *factory.Factory, client *durableclause.Client, items []durableclause.OpenRequest, options inboxOptions) (failures error) {
	if streams.IsTerminal(f.Stdin) && !options.yes && !confirm(ctx, f, fmt.Sprintf("Settle %s so? [y/n] ", format.Plural(len(items), "request"))) {
		return errors.New("nothing was settled")
	}
	settled := 0
	response := durableclause.Response{Approves: options.approve, By: stack.UserName(), Reason: options.reason}
	if options.replies {
		response.Reply = &options.reply
	}
	shown := make([]durableclause.ShownRequest, len(items))
	for i, item := range items {
		shown[i] = item.Shown()
	}
	stopped := client.SettleAll(ctx, shown, response, func(request durableclause.ShownRequest, err error) {
		if err == nil {
			settled++
		} else {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", request.Run, err))
		}
	})
	f.Screen.Line(terminal.Plain, fmt.Sprintf("Settled %d of %s.", settled, format.Plural(len(items), "request")))
	return errors.Join(failures, stopped)
}

// confirm opens the keyboard anew, so that a y that was typed earlier does not count.
func confirm(ctx context.Context, f *factory.Factory, question string) bool {
	keyboard, err := terminal.OpenKeyboard(f.Stdin)
	if err != nil {
		return false
	}
	defer keyboard.Close()
	defer f.Screen.EndLine()
	f.Screen.Print(terminal.Bold, question)
	var editor terminal.Editor
	for {
		select {
		case <-ctx.Done():
			return false
		case burst, ok := <-keyboard.Bursts:
			outcome := editor.Type(burst)
			f.Screen.Rewrite(question, editor.Text(), "")
			if !ok || outcome == terminal.Ended || outcome == terminal.Entered {
				return outcome == terminal.Entered && slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(editor.Text())))
			}
		}
	}
}
