package follow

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
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/format"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
)

// prompter puts a followed run's requests to the person at the terminal, or says how to settle them.
type prompter struct {
	*factory.Factory
	run         *durableclause.Run
	interactive bool
	// view is nil if events are printed as JSON. held is what other branches did under the prompt, where it could pass for the request.
	view *Progress
	held []event.Event
	// request is the one that was put to the person last, and queue holds those that wait for their turn.
	request durableclause.Request
	queue   []durableclause.Request
	// keyboard is nil unless a prompt is on the screen, so that otherwise standard input is left alone.
	keyboard *terminal.Keyboard
	editor   terminal.Editor
	// unsettled holds the kinds of the requests whose end is yet to be shown. This person's own answers are not.
	unsettled map[string]api.RequestKind
}

func (p *prompter) handleEvent(ctx context.Context, e event.Event) {
	p.held = append(p.held, e)
	p.showHeld()
	switch e.Type {
	case event.ApprovalRequired, event.InputRequired:
		request := durableclause.Request{ID: e.Request, Kind: api.InputRequest, Prompt: e.Prompt, Command: e.ToolSummary, Branch: e.Branch}
		if e.Type == event.ApprovalRequired {
			request.Kind = api.ApprovalRequest
		}
		p.unsettled[request.ID] = request.Kind
		p.queue = append(p.queue, request)
		p.askNext(ctx)
	case event.RequestSettled:
		if e.Request == p.request.ID {
			p.stopAsking()
		}
		if at := slices.IndexFunc(p.queue, func(queued durableclause.Request) bool { return queued.ID == e.Request }); at >= 0 {
			p.queue = slices.Delete(p.queue, at, at+1)
		}
		p.askNext(ctx)
	}
}

func (p *prompter) showHeld() {
	if p.keyboard != nil {
		return
	}
	for _, e := range p.held {
		if p.view != nil {
			p.view.Show(e)
		}
		if kind, unshown := p.unsettled[e.Request]; unshown && e.Type == event.RequestSettled {
			p.Screen.Line(terminal.Dim, describeSettlement(e, kind))
			delete(p.unsettled, e.Request)
		}
	}
	p.held = nil
}

// askNext shows the requests in the queue, up to the first that the person is prompted for.
func (p *prompter) askNext(ctx context.Context) {
	for p.showHeld(); p.keyboard == nil && len(p.queue) > 0; {
		p.request = p.queue[0]
		p.queue = p.queue[1:]
		p.editor = terminal.Editor{}
		p.Screen.Line(terminal.Bold, DescribeRequest(p.request, terminal.SizeOf(p.Stderr)))
		if p.isOpen(ctx, p.request) {
			p.ask()
		}
	}
}

// isOpen tells a request that waits from one in the run's past. In doubt it is open, since a late answer is refused.
func (p *prompter) isOpen(ctx context.Context, request durableclause.Request) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	state, err := p.run.State(ctx)
	return err != nil || slices.ContainsFunc(state.Pending, func(open durableclause.Request) bool { return open.ID == request.ID })
}

// ask opens the keyboard anew, so that a y that was typed earlier cannot approve a command that nobody had seen.
func (p *prompter) ask() {
	if p.interactive {
		p.keyboard, _ = terminal.OpenKeyboard(p.Stdin) // Without it, another command can answer.
	}
	if p.keyboard == nil {
		p.Screen.Line(terminal.Plain, HowToSettle(p.run.ID, p.request))
		return
	}
	p.Screen.MarkPastes(true)
	p.keepPrompt()
}

func (p *prompter) stopAsking() {
	if p.keyboard != nil {
		p.Screen.MarkPastes(false)
		p.keyboard.Close()
		p.keyboard = nil
	}
}

func (p *prompter) keys() <-chan []byte {
	if p.keyboard == nil {
		return nil
	}
	return p.keyboard.Bursts
}

func (p *prompter) prompt() string {
	if p.request.Kind == api.ApprovalRequest {
		return "Run it? [y/n] "
	}
	return "> "
}

// keepPrompt shows the prompt, again if other output has ended its line.
func (p *prompter) keepPrompt() {
	if p.keyboard != nil && !p.Screen.MidLine() {
		p.Screen.Print(terminal.Bold, p.prompt())
		p.showTyped()
	}
}

func (p *prompter) showTyped() {
	before, after := p.editor.View(terminal.SizeOf(p.Stderr).Columns - terminal.Width(p.prompt()))
	p.Screen.Rewrite(p.prompt(), before, after)
}

// handleKeys takes keys that the person typed, or the end of their input.
func (p *prompter) handleKeys(ctx context.Context, burst []byte, ok bool) {
	p.keepPrompt()
	switch outcome := p.editor.Type(burst); {
	case !ok || outcome == terminal.Ended:
		p.stopAsking()
		p.interactive = false
		p.ask()
	case outcome == terminal.Entered:
		p.stopAsking()
		p.Screen.Rewrite(p.prompt(), "", "")
		p.Screen.Print(terminal.Plain, p.editor.Text()+"\n")
		p.settle(ctx, p.editor.Text())
	default:
		p.showTyped()
	}
	p.askNext(ctx)
}

func (p *prompter) settle(ctx context.Context, text string) {
	// A reply that could not be sent stays in the editor; a y must be typed again.
	if p.request.Kind == api.ApprovalRequest {
		p.editor = terminal.Editor{}
	}
	var err error
	switch word := strings.ToLower(strings.TrimSpace(text)); {
	case p.request.Kind == api.InputRequest:
		_, err = p.run.Respond(ctx, p.request.ID, durableclause.Response{Reply: &text, By: stack.UserName()})
	case word == "y" || word == "yes":
		_, err = p.run.Approve(ctx, p.request.ID, stack.UserName(), "")
	case word == "n" || word == "no":
		_, err = p.run.Deny(ctx, p.request.ID, stack.UserName(), "")
	default:
		p.ask()
		return
	}
	if err == nil {
		delete(p.unsettled, p.request.ID)
		return
	}
	p.Screen.Line(terminal.Plain, "dcctl: "+err.Error())
	if !errors.Is(err, durableclause.ErrRefused) {
		p.ask()
	}
}

func requestText(request durableclause.Request) string {
	if request.Kind == api.InputRequest {
		// The margin keeps a model's question from passing for dcctl's own words.
		return "Question (" + request.ID + "):\n  │ " + strings.ReplaceAll(strings.TrimSpace(request.Prompt), "\n", "\n  │ ")
	}
	return strings.TrimSpace("Approval needed (" + request.ID + ") to run:\n  $ " + terminal.SpellBlanks(request.Command) + "\n" + request.Prompt)
}

// DescribeRequest repeats the start of a command that would scroll off the screen, where it could go unread.
func DescribeRequest(request durableclause.Request, size terminal.Size) string {
	text := requestText(request)
	// The prompt, or how to answer, takes up to this many rows below.
	const rowsBelow = 3
	if request.Kind == api.ApprovalRequest && size.RowsOf(text)+rowsBelow > size.Rows {
		text += fmt.Sprintf("\nThe command is taller than the screen. It has %d characters, and starts:\n  $ %.*s…",
			utf8.RuneCountInString(request.Command), 2*size.Columns, terminal.OneLine(terminal.SpellBlanks(request.Command)))
	}
	return text
}

// HowToSettle returns the commands that answer a request.
func HowToSettle(run string, request durableclause.Request) string {
	if request.Kind == api.InputRequest {
		return "To answer: " + format.Command(request.ReplyWords(run)...)
	}
	return "To answer: " + format.Command("approve", run, request.ID) + "  or  " + format.Command("deny", run, request.ID)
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
