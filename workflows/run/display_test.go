package run

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

func TestARunLinksToItsConsolePageThroughout(t *testing.T) {
	const link = "[Open this run in the console](" + console + "/run?id=r)"
	w := newWorld(t, `agent_main :- sleep(60), input("Who?", Name), answer(Name).`)
	w.WantDetailsAt(30*time.Second, link)
	w.WantDetailsAt(time.Hour, link, "To reply, [use the console]("+console+"/run?id=r) or run `dcctl reply r 'your reply'`.")
	w.replyAt(2*time.Hour, "req-1", "Ada")
	w.wantAnswer("Ada")
	w.WantDetails(link, "**completed**")
}

func TestWithoutAConsoleThereIsNoLink(t *testing.T) {
	details := requestDetails("r", "", api.Request{ID: "req-1", Kind: api.ApprovalRequest, Command: "ls"})
	if !strings.Contains(details, "To approve, run `dcctl approve r req-1`.") || strings.Contains(details, "console") {
		t.Errorf("the details are:\n%s", details)
	}
}

func TestACommandIsShownWholeOrNotAtAll(t *testing.T) {
	warning := strings.Repeat("Careful. ", 100) + "It has no sandbox."
	var pending []api.Request
	for i, size := range []int{longestDetails / 2, longestDetails / 2, 10} {
		command := "echo " + strings.Repeat("x", size) + "; rm y"
		pending = append(pending, api.Request{ID: fmt.Sprint("req-", i+1), Kind: api.ApprovalRequest, Tool: "bash", Command: command, Prompt: warning})
	}
	for i, part := range describeRequests("r", console, pending) {
		isWhole := strings.Contains(part, pending[i].Command) && strings.Contains(part, warning)
		isAbsent := !strings.Contains(part, "echo") && !strings.Contains(part, "approved") && strings.Contains(part, "too long to show here")
		if isWhole != (i != 1) || isAbsent != (i == 1) {
			t.Errorf("request %d is shown as %.300s", i+1, part)
		}
	}
	if label := requestSummary(pending[2]); strings.Contains(label, "echo") {
		t.Errorf("the timeline, which cuts labels, has %q", label)
	}
}

func TestTheTimelineHasNoPartOfACommandUntilItIsApproved(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.approveAt(time.Minute, "req-1")
	w.wantAnswer("ran")
	if calls := w.Commands(api.RunToolName); strings.Contains(calls[0].Activity.Summary, "rm x") || !strings.Contains(calls[1].Activity.Summary, "rm x") {
		t.Errorf("the labels are %q and %q", calls[0].Activity.Summary, calls[1].Activity.Summary)
	}
}

func TestALateAnswerIsToldWhoWasFirstAlsoAfterARollover(t *testing.T) {
	w := newWorld(t, `agent_main :- sh("rm x", _), say("1h", _), input("Who?", Name), answer(Name).`)
	w.input.StepsPerHistory = 2
	w.SignalAt(time.Minute, api.ApprovalSignal, `{"id": "req-1", "approved": false, "by": "Ann"}`)
	w.approveAt(2*time.Minute, "req-1")
	w.At(2*time.Hour, func() {
		w.WantDetails("`approval` of 2030-01-01 00:02:00 UTC: `req-1 was already denied by Ann`", "Who?")
		if len(w.Commands(workflowtest.Rollover)) != 1 {
			t.Error("the run has not rolled over")
		}
	})
	w.replyAt(3*time.Hour, "req-2", "Ada")
	w.wantAnswer("Ada")
}

func TestOnlyTheLastIgnoredSignalsAreShown(t *testing.T) {
	w := newWorld(t, oneQuestion)
	for i := range 9 {
		w.replyAt(time.Duration(i+1)*time.Minute, fmt.Sprint("wrong-", i), "Ada")
	}
	w.replyAt(time.Hour, "req-1", "Ada")
	w.wantAnswer("Ada")
	if details := w.Details(); strings.Count(details, "**Ignored**") != 3 || !strings.Contains(details, "wrong-8") {
		t.Errorf("the details are:\n%s", details)
	}
}
