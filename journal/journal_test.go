package journal

import (
	"testing"

	"github.com/durableclause/durableclause/engine/effect"
)

func TestAnEntryTellsWhatItsRequestWas(t *testing.T) {
	for _, c := range []struct {
		request effect.Request
		tool    string
		isMerge bool
	}{
		{request: effect.Request{Kind: effect.ToolKind, Tool: &effect.ToolCall{Name: "bash"}}, tool: "bash"},
		{request: effect.Request{Kind: effect.FileKind, File: &effect.FileCall{Op: effect.MergeFiles}}, isMerge: true},
		{request: effect.Request{Kind: effect.FileKind, File: &effect.FileCall{Op: effect.ReadFile, Path: "a"}}},
		{request: effect.Request{Kind: effect.ModelKind, Model: &effect.ModelCall{Goal: "exec bash"}}},
	} {
		entry := Entry{Kind: c.request.Kind, Summary: c.request.Summary()}
		if entry.Tool() != c.tool || entry.IsMerge() != c.isMerge {
			t.Errorf("%q has the tool %q, and IsMerge is %t", entry.Summary, entry.Tool(), entry.IsMerge())
		}
	}
}

func TestTheStoredSummaryOfAMergeIsKnown(t *testing.T) {
	if !(Entry{Kind: effect.FileKind, Summary: "merge the branches' files"}).IsMerge() {
		t.Error("a stored journal's merges would count as steps of the skill")
	}
}
