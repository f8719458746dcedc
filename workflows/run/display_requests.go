package run

import (
	"fmt"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/effect"
)

// This file is how requests look in the Temporal UI. A command is shown whole or not at all.

// longestDetails bounds the Markdown of a run's requests. The UI sends it in an address, which its server takes up to 1 MiB of.
const longestDetails = 256 << 10

// requestSummary labels a request's timer. The UI cuts labels to fit, so that of an approval has no command.
func requestSummary(request api.Request) string {
	if request.Kind == api.ApprovalRequest {
		return api.MarkdownText(fmt.Sprintf("approval %s for %s (see User Metadata)", request.ID, request.Tool))
	}
	return api.MarkdownText(fmt.Sprintf("input %s (see User Metadata): %s", request.ID, effect.Headline(request.Prompt)))
}

func describeRequests(run string, console api.Console, pending []api.Request) (parts []string) {
	room := longestDetails
	for _, request := range pending[:min(len(pending), mostShown)] {
		details := requestDetails(run, console, request)
		if len(details) > room {
			details = fmt.Sprintf("**Waiting for %s** on %s, which is too long to show here. To read it, %srun %s.",
				request.Kind, request.ID, consoleChoice(run, console), dcctlCommand("show", run))
		} else {
			room -= len(details)
		}
		parts = append(parts, details)
	}
	if len(pending) > mostShown {
		parts = append(parts, fmt.Sprintf("%d more requests are open; `dcctl show` lists them all.", len(pending)-mostShown))
	}
	return parts
}

const (
	replyChoices    = "To reply, %srun %s. Or choose *More Actions*, *Send a Signal*, the name `%s` and the data `{\"id\": %q, \"text\": \"your reply\"}`."
	approvalChoices = "To approve, %srun %s. Or choose *More Actions*, *Send a Signal*, the name `%s` and the data `{\"id\": %q, \"approved\": true}`; `false` denies."
)

func requestDetails(run string, console api.Console, request api.Request) string {
	first := consoleChoice(run, console)
	if request.Kind == api.InputRequest {
		choices := fmt.Sprintf(replyChoices, first, dcctlCommand(request.ReplyWords(run)...), api.InputSignal, request.ID)
		return api.MarkdownParagraphs("**Waiting for a reply** to:", api.MarkdownQuote(request.Prompt), choices)
	}
	choices := fmt.Sprintf(approvalChoices, first, dcctlCommand("approve", run, request.ID), api.ApprovalSignal, request.ID)
	return api.MarkdownParagraphs("**Waiting for approval** to run:", api.MarkdownQuote(request.Command), api.MarkdownLine(request.Prompt), choices)
}

// consoleChoice starts a list of the ways to settle a request.
func consoleChoice(run string, console api.Console) string {
	if console == "" {
		return ""
	}
	return api.MarkdownLink("use the console", console.Run(run)) + " or "
}

func dcctlCommand(words ...string) string {
	return api.MarkdownCode(hosttool.Command{Argv: append([]string{"dcctl"}, words...)}.String())
}
