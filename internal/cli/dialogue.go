package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

// dialogue puts a followed run's requests to the person at the terminal, or says how to settle them.
type dialogue struct {
	*app
	run         *durableclause.Run
	interactive bool
	// view is nil if events are printed as JSON. held is what other branches did under the prompt, where it could pass for the request.
	view *progress
	held []event.Event
	// request is the one that was put to the person last, and queue holds those that wait for their turn.
	request durableclause.Request
	queue   []durableclause.Request
	// keyboard is nil unless a prompt is on the screen, so that otherwise standard input is left alone.
	keyboard *terminal.Keyboard
	editor   terminal.Editor
	// unsettled holds the kinds of the requests whose end is yet to be told. This person's own answers are not.
	unsettled map[string]api.RequestKind
}

func (d *dialogue) notice(ctx context.Context, e event.Event) {
	d.held = append(d.held, e)
	d.showHeld()
	switch e.Type {
	case event.ApprovalRequired, event.InputRequired:
		request := durableclause.Request{ID: e.Request, Kind: api.InputRequest, Prompt: e.Prompt, Command: e.ToolSummary, Branch: e.Branch}
		if e.Type == event.ApprovalRequired {
			request.Kind = api.ApprovalRequest
		}
		d.unsettled[request.ID] = request.Kind
		d.queue = append(d.queue, request)
		d.askNext(ctx)
	case event.RequestSettled:
		if e.Request == d.request.ID {
			d.stopAsking()
		}
		if at := slices.IndexFunc(d.queue, func(queued durableclause.Request) bool { return queued.ID == e.Request }); at >= 0 {
			d.queue = slices.Delete(d.queue, at, at+1)
		}
		d.askNext(ctx)
	}
}

func (d *dialogue) showHeld() {
	if d.keyboard != nil {
		return
	}
	for _, e := range d.held {
		if d.view != nil {
			d.view.show(e)
		}
		if kind, untold := d.unsettled[e.Request]; untold && e.Type == event.RequestSettled {
			d.screen.Line(terminal.Dim, describeSettlement(e, kind))
			delete(d.unsettled, e.Request)
		}
	}
	d.held = nil
}

// askNext shows the requests in the queue, up to the first that the person is prompted for.
func (d *dialogue) askNext(ctx context.Context) {
	for d.showHeld(); d.keyboard == nil && len(d.queue) > 0; {
		d.request = d.queue[0]
		d.queue = d.queue[1:]
		d.editor = terminal.Editor{}
		d.screen.Line(terminal.Bold, describeToFit(d.request, terminal.SizeOf(d.Stderr)))
		if d.isOpen(ctx, d.request) {
			d.ask()
		}
	}
}

// isOpen tells a request that waits from one in the run's past. In doubt it is open, since a late answer is refused.
func (d *dialogue) isOpen(ctx context.Context, request durableclause.Request) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	state, err := d.run.State(ctx)
	return err != nil || slices.ContainsFunc(state.Pending, func(open durableclause.Request) bool { return open.ID == request.ID })
}

// ask opens the keyboard anew, so that a y that was typed earlier cannot approve a command that nobody had seen.
func (d *dialogue) ask() {
	if d.interactive {
		d.keyboard, _ = terminal.OpenKeyboard(d.Stdin) // Without it, another command can answer.
	}
	if d.keyboard == nil {
		d.screen.Line(terminal.Plain, howToSettle(d.run.ID, d.request))
		return
	}
	d.screen.MarkPastes(true)
	d.keepPrompt()
}

func (d *dialogue) stopAsking() {
	if d.keyboard != nil {
		d.screen.MarkPastes(false)
		d.keyboard.Close()
		d.keyboard = nil
	}
}

func (d *dialogue) keys() <-chan []byte {
	if d.keyboard == nil {
		return nil
	}
	return d.keyboard.Bursts
}

func (d *dialogue) prompt() string {
	if d.request.Kind == api.ApprovalRequest {
		return "Run it? [y/n] "
	}
	return "> "
}

// keepPrompt shows the prompt, again if other output has ended its line.
func (d *dialogue) keepPrompt() {
	if d.keyboard != nil && !d.screen.MidLine() {
		d.screen.Print(terminal.Bold, d.prompt())
		d.showTyped()
	}
}

func (d *dialogue) showTyped() {
	before, after := d.editor.View(terminal.SizeOf(d.Stderr).Columns - terminal.Width(d.prompt()))
	d.screen.Rewrite(d.prompt(), before, after)
}

// hear takes keys that the person typed, or the end of their input.
func (d *dialogue) hear(ctx context.Context, burst []byte, ok bool) {
	d.keepPrompt()
	switch outcome := d.editor.Type(burst); {
	case !ok || outcome == terminal.Ended:
		d.stopAsking()
		d.interactive = false
		d.ask()
	case outcome == terminal.Entered:
		d.stopAsking()
		d.screen.Rewrite(d.prompt(), "", "")
		d.screen.Print(terminal.Plain, d.editor.Text()+"\n")
		d.settle(ctx, d.editor.Text())
	default:
		d.showTyped()
	}
	d.askNext(ctx)
}

func (d *dialogue) settle(ctx context.Context, text string) {
	// A reply that could not be sent stays in the editor; a y must be typed again.
	if d.request.Kind == api.ApprovalRequest {
		d.editor = terminal.Editor{}
	}
	var err error
	switch word := strings.ToLower(strings.TrimSpace(text)); {
	case d.request.Kind == api.InputRequest:
		_, err = d.run.Reply(ctx, d.request.ID, text)
	case word == "y" || word == "yes":
		_, err = d.run.Approve(ctx, d.request.ID, userName(), "")
	case word == "n" || word == "no":
		_, err = d.run.Deny(ctx, d.request.ID, userName(), "")
	default:
		d.ask()
		return
	}
	if err == nil {
		delete(d.unsettled, d.request.ID)
		return
	}
	d.screen.Line(terminal.Plain, "dcctl: "+err.Error())
	if !errors.Is(err, durableclause.ErrRefused) {
		d.ask()
	}
}

func describeRequest(request durableclause.Request) string {
	if request.Kind == api.InputRequest {
		// The margin keeps a model's question from passing for dcctl's own words.
		return "Question (" + request.ID + "):\n  │ " + strings.ReplaceAll(strings.TrimSpace(request.Prompt), "\n", "\n  │ ")
	}
	return strings.TrimSpace("Approval needed (" + request.ID + ") to run:\n  $ " + terminal.SpellBlanks(request.Command) + "\n" + request.Prompt)
}

// describeToFit repeats the start of a command that would scroll off the screen, where it could go unread.
func describeToFit(request durableclause.Request, size terminal.Size) string {
	text := describeRequest(request)
	// The prompt, or how to answer, takes up to this many rows below.
	const rowsBelow = 3
	if request.Kind == api.ApprovalRequest && size.RowsOf(text)+rowsBelow > size.Rows {
		text += fmt.Sprintf("\nThe command is taller than the screen. It has %d characters, and starts:\n  $ %.*s…",
			utf8.RuneCountInString(request.Command), 2*size.Columns, terminal.OneLine(terminal.SpellBlanks(request.Command)))
	}
	return text
}

func howToSettle(run string, request durableclause.Request) string {
	if request.Kind == api.InputRequest {
		return "To answer: " + dcctlLine(request.ReplyWords(run)...)
	}
	return "To answer: " + dcctlLine("approve", run, request.ID) + "  or  " + dcctlLine("deny", run, request.ID)
}

func describeSettlement(e event.Event, kind api.RequestKind) string {
	text := strings.TrimSuffix("Approved by "+e.By, " by ")
	switch {
	case e.Approved == nil || !*e.Approved:
		text = strings.TrimSuffix(strings.TrimSuffix("Denied by "+e.By, " by ")+": "+e.Reason, ": ")
	case kind == api.InputRequest:
		text = "Reply: " + cmp.Or(e.Content, "(empty)")
	}
	if e.Branch != "" {
		return "(" + e.Request + ") " + text
	}
	return text
}
