package console

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/browser"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

const emptyInbox = "Nothing is waiting for you"

func TestTheInboxSettlesSingleRequests(t *testing.T) {
	w := e2e.NewWorld(t)
	w.NeedsSandbox()
	p := signedIn(w)
	p.Shows(emptyInbox)

	// It appears by itself, and is whole at any width.
	command := "echo " + strings.Repeat("a-long-argument ", 30) + strings.Repeat("x", 200) + " >/dev/null && printf ran"
	approved := w.Start(runsCommand, command)
	p.Shows(command, "It can reach any public host")
	for _, width := range []int64{360, 1024} {
		p.Must(chromedp.Do(p.Ctx, chromedp.EmulateViewport(width, 800)))
		p.holds(`(() => {
			const range = new Range();
			const box = document.querySelector(".command");
			range.selectNodeContents(box);
			const [text, frame] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
			return text.right <= frame.right && text.bottom <= frame.bottom && frame.right <= innerWidth;
		})()`)
	}
	p.press("Approve")
	p.Shows("Approved 1 request.", emptyInbox)
	w.Dcctl("watch", approved).Prints("ran")
	e2e.Equal(w, "who approved", w.Show(approved).Settled[0].By, stack.UserName())

	denied := w.Start(runsCommand, "echo no")
	// Enter in the field must not approve.
	p.fill("[name=reason]", "not today"+kb.Enter)
	p.press("Deny")
	p.Shows("Denied 1 request.", emptyInbox)
	e2e.Equal(w, "the denial", w.Show(denied).Settled[0].String(), "denied by "+stack.UserName()+": not today")

	// A reply is typed and sent with keys alone.
	answered := w.Start(asks, "Which city?")
	p.press("What the run has printed")
	p.Shows("Before the question")
	p.holds(`(document.querySelector("textarea").focus(), true)`)
	p.keys("Bergen" + kb.Enter + "Norway" + kb.Tab + kb.Enter)
	p.Shows("Answered 1 request.", emptyInbox)
	w.Dcctl("watch", answered).Prints("Bergen\nNorway")

	declined := w.Start(asks, "And the street?")
	p.press("Decline")
	p.Shows("Declined 1 request.", emptyInbox)
	w.Dcctl("watch", declined).Prints("declined")

	// Someone else is first. No other request takes its place unasked, and what was typed for that one stays.
	late := w.Start(runsCommand, "echo late")
	p.Shows("echo late")
	next := w.Start(asks, "Anything else?")
	p.press("There are changes")
	p.fill("textarea", "half a reply")
	_, err := w.Client().Run(late).Deny(t.Context(), "", "the editor", "too risky")
	w.Must(err)
	p.Shows("There are changes", "echo late")
	p.press("Approve")
	p.Shows("Your response was not used: the request was already denied by the editor: too risky.")
	p.reads(".command, .question", "Anything else?")
	e2e.Equal(w, "what was typed", browser.Eval[string](p.Tab, `document.querySelector("textarea").value`), "half a reply")
	p.press("Reply")
	w.Dcctl("watch", next).Prints("half a reply")
}

func TestTheInboxSettlesManyAndOnlyThoseShown(t *testing.T) {
	w := e2e.NewWorld(t)
	w.NeedsSandbox()
	p := signedIn(w)
	waiting := func(batch string, count int) {
		w.Helper()
		w.Until(fmt.Sprint(count, " requests in ", batch), func() bool {
			inbox, err := w.Client().Inbox(t.Context(), durableclause.InboxQuery{Batch: batch})
			w.Must(err)
			return len(inbox.Requests) == count
		})
	}

	lines := "Line\necho same\necho same\necho same"
	for i := range 10 {
		lines += fmt.Sprint("\necho ", i)
	}
	w.Batch("lines", runsCommand, lines, "--concurrency", "1", "--detach").Exits(0)
	waiting("lines", 13)
	p.visit("inbox")
	p.Shows("13 commands", "row 1, row 2, row 3", "Approve all 3", "3 more like these")
	p.click("[type=checkbox]", "")
	p.press("Approve 7 ticked")
	p.Shows("Approved 7 requests.")
	p.reads(".command", "echo same|echo 7|echo 8|echo 9")
	_, err := w.Client().Run("lines@2").Deny(t.Context(), "", "the editor", "")
	w.Must(err)
	p.press("Deny all 3")
	p.Shows("Denied 2 of 3 requests. 1 was already denied by the editor.")
	// These came in after the list was read.
	p.reads("[data-ticked]", "0|0")
	p.click("[data-ticks-all]", "")
	p.press("Deny 3 ticked")
	p.Shows(emptyInbox)
	w.UntilBatch("lines", func(state durableclause.BatchState) bool { return state.Status.Final() })
	for row, isGranted := range map[int]bool{1: false, 3: false, 4: true, 10: true, 11: false, 13: false} {
		e2e.Equal(w, fmt.Sprint("the approval of row ", row), w.Show(fmt.Sprint("lines@", row)).Settled[0].Granted, isGranted)
	}

	// These are too many for a run's memo, and for a group among others.
	wide := w.Start(`ask(N, A) :- format(string(Q), "Is ~w good?", [N]), exec(ask_user(Q), R), A = R.user_response.
		agent_main :- numlist(1, 10, Ns), swarm(ask, Ns, Rs, 10), findall(A, member(ok(A), Rs), As), atomic_list_concat(As, All), answer(All).`)
	waiting("", 10)
	p.visit("inbox")
	p.press("2 more like these")
	p.fill(".together textarea", "y")
	p.press("Reply to 10 ticked")
	p.Shows("Answered 10 requests.")
	w.Dcctl("watch", wide).Prints("yyyyyyyyyy")
}

func TestALargeBatchHidesNoOtherRun(t *testing.T) {
	w := e2e.NewWorld(t)
	for _, id := range []string{"oldest", "older"} {
		w.Pending(w.Start(asks, "Alone?", "--id", id), "req-1")
	}
	w.Batch("large", asks, "Question"+strings.Repeat("\nTogether?", 205), "--concurrency", "16", "--detach").Exits(0)
	client := w.Client()
	read := func(query durableclause.InboxQuery) durableclause.Inbox {
		inbox, err := client.Inbox(t.Context(), query)
		w.Must(err)
		return inbox
	}
	w.UntilBatch("large", func(state durableclause.BatchState) bool { return state.Rows.Waiting == 205 })
	w.Until("all to be listed", func() bool { return len(read(durableclause.InboxQuery{}).Requests) == 207 })

	// Each run is on one of the pages.
	seen := map[string]bool{}
	for query := (durableclause.InboxQuery{MostRuns: 100}); ; {
		inbox := read(query)
		for _, request := range inbox.Requests {
			seen[request.Run] = true
		}
		if inbox.LeftOut.Older == 0 {
			break
		}
		query.StartedBefore = inbox.LeftOut.Next
	}
	e2e.Equal(w, "the runs on all pages", len(seen), 207)
	first := read(durableclause.InboxQuery{MostRuns: 4, MostOfABatch: 3})
	e2e.Equal(w, "what is left out", fmt.Sprint(first.Requests[0].Run, first.LeftOut.Batches, first.LeftOut.Older), "older[{large 202}] 1")

	p := signedIn(w)
	p.Shows("202 open requests, and 5 more runs waiting", "oldest, older", "Reply to all 200", "large has 5 more waiting rows")
	p.press("Open its own inbox")
	p.fill("textarea", "yes")
	p.press("Reply to all 205")
	p.Shows("Answered 205 requests.", emptyInbox)
}

func TestTicksAndRepliesStayWithTheirRequests(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Batch("rows", asks, "Question\nFirst?\nSecond?\nThird?\nSame?\nSame?", "--concurrency", "1", "--detach").Exits(0)
	w.Until("all to be listed", func() bool { return strings.Count(w.Dcctl("inbox", "--json").Stdout, "\n") == 5 })
	p := signedIn(w)
	p.click(".request:nth-of-type(2) [type=checkbox]", "")
	p.fill(".request:nth-of-type(2) textarea", "for the second")
	p.press("row 1")
	p.press("Decline")
	p.reads("h1 .status", "completed")
	w.Until("the first to leave the list", func() bool { return !strings.Contains(w.Dcctl("inbox").Stdout, "First?") })
	p.holds(`(history.back(), true)`)
	p.reads(".question", "Second?|Third?|Same?")
	p.holds(`[...document.querySelectorAll("[data-count], .request:not(.together) textarea")].map((e) => e.type === "checkbox" ? e.checked : e.value).join() ===
		"false,for the second,true,,true,"`)

	// A reply that comes too late is handed back.
	_, err := w.Client().Run("rows@2").Reply(t.Context(), "", "another")
	w.Must(err)
	p.press("Reply")
	p.holds(`document.querySelector("#outcome textarea")?.value === "for the second"`)

	p.press("Review them one by one")
	p.reads(".question", "Third?|Same?|Same?")
	p.fill(".request:nth-of-type(3) textarea", "only the last")
	p.click(".request:nth-of-type(3) button", "Reply")
	w.Dcctl("watch", "rows@5").Prints("only the last")
	e2e.Equal(w, "the other's open requests", len(w.Show("rows@4").Pending), 1)
}
