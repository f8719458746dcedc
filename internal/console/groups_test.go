package console

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
)

func command(run, batch, line, reach string) durableclause.OpenRequest {
	return durableclause.OpenRequest{Run: run, Batch: batch, Request: api.Request{ID: "req-1", Kind: api.ApprovalRequest, Command: line, Prompt: reach}}
}

func TestAlikeRequestsAreGroupedAndOnlyEqualOnesShownOnce(t *testing.T) {
	groups := groupRequests([]durableclause.OpenRequest{
		command("b@1", "b", "curl a", "any host"),
		command("b@2", "b", "rm x", "any host"),
		command("b@3", "b", "curl a", "any host"),
		command("b@4", "b", "curl a", "no host"),
		command("c@1", "c", "curl a", "any host"),
		command("c@2", "c", "curl b", "any host"),
	})
	var got []string
	for _, g := range groups {
		view := g.view(g.texts, access{})
		line := fmt.Sprintf("%s %q:", view.Batch, view.Reach)
		for _, text := range view.Texts {
			line += fmt.Sprintf(" %d×%s", text.Count, text.Command)
		}
		got = append(got, line)
	}
	want := []string{`b "": 2×curl a 1×curl a`, `b "": 1×rm x`, `c "any host": 1×curl a 1×curl b`}
	if !slices.Equal(got, want) {
		t.Errorf("the groups are %q, want %q", got, want)
	}
}

func TestAFormNamesEachRequestOnce(t *testing.T) {
	requests := []durableclause.OpenRequest{command("a b", "", "ls", ""), command("c", "", "ls", "")}
	field := encodeShown(requests[0].Digest(), requests)
	shown, ok := decodeShown([]string{field, field})
	if !ok || !slices.Equal(shown, []durableclause.ShownRequest{requests[0].Shown(), requests[1].Shown()}) {
		t.Errorf("the form names %v", shown)
	}
}

func FuzzAFormNeverNamesJustAnyRequest(f *testing.F) {
	for _, seed := range []string{"", "d", "d\treq-1", "\treq-1\trun", "d\t\trun", "d\treq-1\trun"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, field string) {
		shown, _ := decodeShown([]string{field})
		for _, request := range shown {
			if request.Digest == "" || request.ID == "" || request.Run == "" || strings.Contains(request.Run, "\t") {
				t.Fatalf("%q names %+v", field, request)
			}
		}
	})
}
