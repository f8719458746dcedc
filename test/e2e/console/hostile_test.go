package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/durableclause/durableclause/internal/testkit/browser"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// markup would make an element of the class hostile wherever it is taken for HTML. It is short enough for an id or a label.
const markup = `"'></pre></textarea></title><img class=hostile src=x onerror=window.hit=1>&amp;{{.}}#?`

func TestHostileTextStaysTextInEveryField(t *testing.T) {
	w := e2e.NewWorld(t).With(e2e.AdmitSites)
	w.NeedsSandbox()
	beacon := w.Site(func(_ http.ResponseWriter, in *http.Request) { t.Errorf("the browser has loaded %s", in.URL) })
	text := markup + "\n\n![picture](" + beacon + "/image) [link](javascript:window.hit=1) [home](settle) <script src=" + beacon + "/script></script> \u202eturned\x1b[2J"
	site := w.Site(func(out http.ResponseWriter, in *http.Request) {
		out.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(out, text, " these words are quoted ", text)
	})
	w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
		cited := fmt.Sprintf(`{"value":%s,"source":%q,"quote":"these words are quoted"}`, quoted(text), site)
		return modeltest.Say(text, "finish", `{"success":true,"Facts":{"claim":`+cited+`}}`)
	})
	skill := w.WriteFile("<img class=hostile>.dml", `schema(facts, [field(claim, cited(string), required, "")]).
agent_main(Mode, Text) :- output(Text), param(site, Site), exec(url_fetch(Site), _), act(Mode, Text).
act("cite", Text) :- task("<img class=hostile> Facts of {Text}", schema(facts, Facts)), atom_string(Key, Text), answer(Facts.put(Key, [Text])).
act("say", Text) :- open("<img class=hostile>", write, Out), write(Out, Text), close(Out), answer(Text).
act("throw", Text) :- catch(exec(read_document(Text), _), _, true), throw(Text).
act("ask", Text) :- exec(ask_user(Text), _).
act("run", Text) :- exec(pi_bash("echo", [Text]), _).`)
	var rows strings.Builder
	for _, mode := range []string{"cite", "say", "throw", "ask", "run"} {
		w.Must(json.NewEncoder(&rows).Encode(map[string]string{"Mode": mode, "Text": text, markup: text}))
	}
	const batch = markup
	options := []string{"--param", "site=" + site, "--label", markup}
	w.Dcctl(append([]string{"batch", "submit", skill, "--input", w.WriteFile("rows.jsonl", rows.String()), "--id", batch, "--detach"}, options...)...).Exits(0)
	w.Dcctl(append([]string{"batch", "submit", skill, "--input", w.WriteFile("other.jsonl", `{"Mode":"say","Text":`+quoted(text)+`,"expected_answer":`+quoted(markup)+`}`), "--id", "other"}, options...)...).Exits(0)
	w.Dcctl(append([]string{"schedule", "create", "daily", skill, "say", text, "--every", "24h"}, options...)...).Exits(0)
	w.Fire("daily")
	w.Must(w.Client().Schedule("daily").Pause(t.Context(), text))
	w.Until("the schedule to be listed", func() bool { return strings.Contains(w.Dcctl("schedule", "list").Stdout, "daily") })

	p := signedIn(w)
	// The policy is a second guard. Without it, the pages must be as safe.
	_, err := chromedp.Call(p.Ctx, cdppage.SetBypassCSP, cdppage.SetBypassCSPParams{Enabled: true})
	w.Must(err)
	isSafe := func(texts ...string) {
		t.Helper()
		p.Shows(append(texts, "<img class=hostile")...)
		found := browser.Eval[string](p.Tab, `[
			window.hit && "a script has run",
			/[\u202e\x1b]/.test(document.body.innerText) && "a control character",
			document.documentElement.scrollWidth > innerWidth && "the page is wider than the window",
			...[...document.querySelectorAll(".hostile, body script, main img, dialog img, a[href^=javascript], a[href=settle]")].map((e) => e.outerHTML),
		].filter(Boolean).join("; ")`)
		if found != "" {
			t.Errorf("%s: %s", browser.Eval[string](p.Tab, "location.href"), found)
		}
	}
	id := url.QueryEscape(batch)
	p.visit("batch?id=" + id)
	p.reads(".state .status", "completed|completed|failed|waiting|waiting")
	isSafe(markup, `\u202eturned\u001b[2J`)
	p.press("Review 2 waiting rows")
	p.press("What the run has printed")
	p.holds(`document.querySelector(".printed pre")`)
	isSafe("1 question", "1 command")
	_, err = w.Client().Run(batch+"@5").Deny(t.Context(), "", markup, text)
	w.Must(err)
	p.press("Approve")
	isSafe("already denied by " + markup)

	p.Must(chromedp.Do(p.Ctx, chromedp.EmulateViewport(360, 800)))
	for row := 1; row <= 5; row++ {
		p.visit(fmt.Sprintf("run?id=%s@%d", id, row))
		p.holds(`(document.querySelectorAll("details[data-source]").forEach((details) => details.open = true), true)`)
		p.holds(`[...document.querySelectorAll("details[data-source]")].every((details) => details.querySelector(".step, .printed pre"))`)
		isSafe()
	}
	p.visit("run?id=" + id + "@1")
	p.click(".answer .source", "")
	isSafe("The quote is in the source")
	for _, page := range []string{
		"batch?id=" + id + "&q=" + id + "&sort=" + id + "&show=" + id, "causes?id=" + id, "compare?id=other&with=" + id, "compare?id=other",
		"runs", "runs?schedule=" + id + "&skill=" + id, "schedules", "run?id=no" + id,
	} {
		p.visit(page)
		isSafe()
	}

	// With the policy, a script that did get in would neither run nor load anything.
	guarded := signedIn(w)
	guarded.holds(fmt.Sprintf(`(window.refused = [], document.addEventListener("securitypolicyviolation", (e) => refused.push(e.effectiveDirective)),
		document.body.insertAdjacentHTML("beforeend", '<img src="%s/late" onerror="window.hit=1">'), true)`, beacon))
	guarded.holds(`refused.includes("img-src") && refused.includes("script-src-attr") && !window.hit`)
}
