package execute

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/clip"
)

// Temporal tells the sender of any signal that it was delivered. So a workflow says in its details which ones it has ignored.

// mostIgnored is how many of those it shows.
const mostIgnored = 3

// EmptySignalHint is for a signal without data, which the UI sends if the cursor is still in its box.
const EmptySignalHint = "in the Temporal UI, click beside the data box before you submit it"

// NoteIgnored adds a signal to the most recent that were ignored.
func NoteIgnored(ctx workflow.Context, ignored []api.IgnoredSignal, name, why string) []api.IgnoredSignal {
	const longestReason = 400
	recent := ignored[max(len(ignored)-mostIgnored+1, 0):]
	return append(recent, api.IgnoredSignal{Name: name, At: workflow.Now(ctx).UTC(), Why: clip.Text(why, longestReason)})
}

// UnknownSignals returns, in order, the names of the signals that have come and are none of the known ones.
func UnknownSignals(ctx workflow.Context, known []string) []string {
	unknown := slices.DeleteFunc(workflow.GetUnhandledSignalNames(ctx), func(name string) bool { return slices.Contains(known, name) })
	slices.Sort(unknown)
	return unknown
}

// DescribeIgnored returns Markdown on ignored signals, the newest first, and on unknown names. Usable are the names that a person may send.
func DescribeIgnored(ignored []api.IgnoredSignal, unknown []string, usable ...string) string {
	const longestName = 100
	var parts []string
	for _, signal := range slices.Backward(ignored) {
		parts = append(parts, fmt.Sprintf("**Ignored** the signal `%s` of %s UTC: %s", signal.Name, signal.At.Format(time.DateTime), api.MarkdownCode(signal.Why)))
	}
	for _, name := range unknown[:min(len(unknown), mostIgnored)] {
		shown := api.MarkdownCode(clip.Text(name, longestName))
		parts = append(parts, fmt.Sprintf("**Ignored** the signal %s: the name must be `%s`.", shown, strings.Join(usable, "` or `")))
	}
	return api.MarkdownParagraphs(parts...)
}
