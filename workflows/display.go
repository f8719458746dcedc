package workflows

import (
	"cmp"
	"fmt"
	"strings"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

// This file decides how a run looks in the Temporal UI, which shows summaries and details as Markdown.

// SearchAttributes returns those that a run starts with.
func (in Input) SearchAttributes() []temporal.SearchAttributeUpdate {
	const longestKeyword = 200
	labels := []temporal.SearchAttributeUpdate{SkillAttribute.ValueSet(clip(in.Skill.Name, longestKeyword)), StatusAttribute.ValueSet(string(event.Running))}
	if in.Model.Name != "" {
		labels = append(labels, ModelAttribute.ValueSet(clip(in.Model.Name, longestKeyword)))
	}
	if in.Job.Batch != "" {
		labels = append(labels, BatchAttribute.ValueSet(in.Job.Batch))
	}
	if in.Job.Schedule != "" {
		labels = append(labels, ScheduleAttribute.ValueSet(in.Job.Schedule))
	}
	if len(in.Job.Labels) > 0 {
		labels = append(labels, LabelsAttribute.ValueSet(in.Job.Labels))
	}
	return labels
}

// Summary returns the line that heads a run: its skill and arguments.
func (in Input) Summary() string {
	words := []string{in.Skill.Name}
	for _, arg := range in.Args {
		words = append(words, clip(string(arg), 100))
	}
	return markdownText(strings.Join(words, " "))
}

// label sets the search attributes of a run that was started without them.
func (r *run) label(ctx workflow.Context) error {
	if workflow.GetTypedSearchAttributes(ctx).ContainsKey(SkillAttribute) {
		return nil
	}
	return workflow.UpsertTypedSearchAttributes(ctx, r.input.SearchAttributes()...)
}

func (r *run) setStatus(ctx workflow.Context, status event.Status) error {
	r.state.Status = status
	if status.Final() {
		workflow.SetCurrentDetails(ctx, fmt.Sprintf("**%s** after %d steps and %d tokens.", status, r.Steps, r.Usage.TotalTokens))
	}
	return workflow.UpsertTypedSearchAttributes(ctx, StatusAttribute.ValueSet(string(status)))
}

// describe shows the open requests, or if there are none the steps in progress.
func (r *run) describe(ctx workflow.Context) {
	const mostShown = 8
	var parts []string
	pending := r.pending()
	for _, request := range pending[:min(len(pending), mostShown)] {
		parts = append(parts, requestDetails(workflow.GetInfo(ctx).WorkflowExecution.ID, request))
	}
	if len(pending) > mostShown {
		parts = append(parts, fmt.Sprintf("%d more requests are open; `dcctl show` lists them all.", len(pending)-mostShown))
	}
	if len(pending) == 0 {
		for _, step := range r.Open[:min(len(r.Open), mostShown)] {
			if step.ask != nil {
				parts = append(parts, fmt.Sprintf("**Step %d**, at %s: %s", step.Number, markdownText(step.ask.Place), markdownText(step.doing)))
			}
		}
		if len(r.Open) > mostShown {
			parts = append(parts, fmt.Sprintf("%d more steps are in progress.", len(r.Open)-mostShown))
		}
		parts = append(parts, fmt.Sprintf("%d tokens so far.", r.Usage.TotalTokens))
	}
	workflow.SetCurrentDetails(ctx, strings.Join(parts, "\n\n"))
}

func requestSummary(request Request) string {
	return markdownText(fmt.Sprintf("%s %s (see User Metadata): %s", request.Kind, request.ID, effect.Headline(cmp.Or(request.Command, request.Prompt))))
}

func requestDetails(run string, request Request) string {
	dcctl := func(words ...string) string {
		return markdownCode(hosttool.Command{Argv: append([]string{"dcctl"}, words...)}.String())
	}
	if request.Kind == InputRequest {
		return fmt.Sprintf("**Waiting for a reply** to:\n%s\nTo reply here, choose *More Actions*, *Send a Signal*, the name `%s` and the data `{\"id\": %q, \"text\": \"your reply\"}`. Or run:\n%s",
			markdownCode(wrapped(request.Prompt)), InputSignal, request.ID, dcctl(request.ReplyWords(run)...))
	}
	return fmt.Sprintf("**Waiting for approval** to run:\n%s\n%s\n\nTo approve here, choose *More Actions*, *Send a Signal*, the name `%s` and the data `{\"id\": %q, \"approved\": true}`; `false` denies. Or run:\n%s",
		markdownCode(wrapped(request.Command)), markdownText(request.Prompt), ApprovalSignal, request.ID, dcctl("approve", run, request.ID))
}

// markdownText escapes text for one line of Markdown, short enough for a summary.
func markdownText(text string) string {
	const mostBytes = 300
	var out strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if out.Len() >= mostBytes {
			return out.String() + "…"
		}
		if strings.ContainsRune("\\`*_[]<>!&~|#-:", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// wrapped breaks long lines with a mark, since the UI would hide their ends from the person who approves them.
func wrapped(text string) string {
	const width = 60
	var out strings.Builder
	column := 0
	for _, r := range text {
		column++
		if r == '\n' {
			column = 0
		} else if column > width {
			out.WriteString("↩\n")
			column = 1
		}
		out.WriteRune(r)
	}
	return out.String()
}

// markdownCode returns a code block that nothing in text can end.
func markdownCode(text string) string {
	longest, run := 2, 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + text + "\n" + fence
}
