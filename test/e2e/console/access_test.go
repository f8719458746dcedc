package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/browser"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

// replyForm is what the page posts to answer a run's first request.
func replyForm(w *e2e.World, run string) string {
	shown := strings.Join([]string{w.Pending(run, "req-1").Digest(), "req-1", run}, "\t")
	return url.Values{"requests": {shown}, "response": {"reply"}, "reply": {"forged"}}.Encode()
}

var asScript = []string{"X-Requested-With", "fetch"}

func TestASharedLinkOpensOnlyItsOwn(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Start(asks, "Is this shared?", "--id", "shared")
	w.Start(asks, "Is this private?", "--id", "private")
	w.Batch("rows", asks, "Question\nFirst row?\nSecond row?", "--detach").Exits(0)
	share := func(args ...string) string {
		return strings.TrimSpace(w.Dcctl(append([]string{"console", "--share"}, args...)...).Exits(0).Stdout)
	}
	reads := share("shared")
	settles := share("shared", "--settle")
	p := stranger(w)

	p.visit("run?id=shared")
	p.Shows("This browser is not signed in")
	p.Open(reads)
	p.Shows("Is this shared?", "This link only reads", "Read-only link")
	e2e.Equal(w, "the buttons", p.texts("main button"), "")

	for _, page := range []string{
		"run?id=private", "step?id=private&step=1", "output?id=private", "quote?id=private", "answer?id=private", "file?id=private&path=a", "live?run=private", "live",
		"run?id=rows@1", "batch?id=rows", "causes?id=rows", "results?id=rows&format=csv", "inbox", "inbox?batch=rows", "runs", "schedules", "compare?id=shared&with=rows",
	} {
		p.Open(settles + page)
		p.reads("h1", "This link does not open that")
	}
	for address, form := range map[string]string{
		reads + "settle":       replyForm(w, "shared"),
		settles + "settle":     replyForm(w, "private"),
		settles + "cancel-run": "id=shared",
		settles + "share":      "id=shared&days=30",
	} {
		status, _ := send(w, http.MethodPost, address, form, asScript...)
		e2e.Equal(w, "the status of a post to "+address, status, http.StatusForbidden)
	}
	// A chat that previews a link only gets it.
	status, _ := send(w, http.MethodGet, settles+"settle?"+replyForm(w, "shared"), "")
	e2e.Equal(w, "the status of a get that would settle", status, http.StatusForbidden)
	for _, id := range []string{"shared", "private"} {
		e2e.Equal(w, "the status of "+id, w.Show(id).Status, event.Waiting)
	}

	token := len(w.Stack().Console().Shared("")) - 1
	for _, at := range []int{token, (token + len(reads)) / 2, len(reads) - 4} {
		other := "A"
		if reads[at] == 'A' {
			other = "B"
		}
		p.Open(reads[:at] + other + reads[at+1:])
		p.reads("h1", "This link does not work")
	}
	brief, err := w.Client().Share(t.Context(), "shared", durableclause.ShareOptions{For: time.Second})
	w.Must(err)
	w.Until("the link's time to pass", func() bool { return time.Now().After(brief.Expires) })
	p.Open(brief.Link)
	p.reads("h1", "This link has expired")

	p.Open(settles)
	p.fill("textarea", "through the link")
	p.press("Reply")
	p.reads("h1 .status, .markdown", "completed|through the link")
	w.RequireMentions("who answered", w.Show("shared").Settled[0].By, "link ")

	// A link to a batch, made in the console, covers its rows.
	owner := signedIn(w)
	owner.visit("batch?id=rows")
	owner.press("Share")
	owner.click("[name=settles]", "")
	owner.press("Make a link")
	owner.Shows("settle its requests, for 7 days")
	ofBatch := browser.Eval[string](owner.Tab, `document.querySelector("#outcome input").value`)
	p.Open(ofBatch)
	p.press("Review 2 waiting rows")
	p.Shows("2 open requests")
	e2e.Equal(w, "another run's question is shown", strings.Contains(p.Text(), "private"), false)
	p.press("Decline 2 ticked")
	p.press("See the batch")
	p.Shows("2 of 2 completed")
	p.click("tbody th a", "2")
	p.Shows("Second row?", "declined")

	owner.press("Share")
	owner.press("Revoke all links")
	owner.Shows("are revoked")
	p.Open(ofBatch)
	p.reads("h1", "This link does not work")
}

func TestNoOtherSiteActsThroughASignedInBrowser(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Start(asks, "Well?", "--id", "asking")
	form := replyForm(w, "asking")
	action := string(w.Stack().Console()) + "/settle"
	cookies := make(chan string, 10)
	// Another port of the same host gets the console's cookies.
	site := w.Site(func(out http.ResponseWriter, in *http.Request) {
		if in.URL.Path == "/" {
			cookies <- in.Header.Get("Cookie")
		}
		fmt.Fprintf(out, `<iframe src="%s"></iframe><form method="post" action="%s?%s"><button>Win</button></form>`, w.Stack().Console().Inbox(), action, form)
	})
	p := signedIn(w)
	p.Shows("Well?")
	p.Open(site)
	p.press("Win")
	p.Shows("cross-origin request")

	stolen := append([]string{"Cookie", <-cookies}, asScript...)
	status, answer := send(w, http.MethodPost, action, form, stolen...)
	e2e.Equal(w, "the status of a post with the cookies alone", status, http.StatusForbidden)
	w.RequireMentions("its answer", answer, "may only read")
	e2e.Equal(w, "the run's status", w.Show("asking").Status, event.Waiting)

	// Nor does the owner settle a request that says something else than the page did.
	owner := append([]string{"Authorization", w.Stack().Secret.Bearer()}, asScript...)
	_, answer = send(w, http.MethodPost, action, strings.Replace(form, "requests=", "requests=0", 1), owner...)
	w.RequireMentions("the answer to another text", answer, "not used")
	_, answer = send(w, http.MethodPost, action, form, owner...)
	w.RequireMentions("the answer to the right one", answer, "Answered 1 request.")
}
