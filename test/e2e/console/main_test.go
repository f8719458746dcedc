// Package console tests the console's pages in a real browser.
package console

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/durableclause/durableclause/internal/testkit/browser"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }

// person uses the console with a pointer and keys, and says yes whenever it asks whether they are sure.
type person struct{ *browser.Tab }

// stranger has not signed in.
func stranger(w *e2e.World) person {
	p := person{browser.Start(w)}
	p.Open("about:blank")
	go func() {
		for _, err := range chromedp.Events(p.Ctx, page.JavascriptDialogOpening) {
			if err == nil {
				// This fails only if the browser has closed.
				_, _ = chromedp.Call(p.Ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
			}
		}
	}()
	return p
}

// signedIn follows the link of 'dcctl console'.
func signedIn(w *e2e.World) person {
	p := stranger(w)
	p.Open(strings.TrimSpace(w.Dcctl("console").Exits(0).Stdout))
	return p
}

func (p person) visit(page string) {
	p.Helper()
	p.Open(string(p.Stack().Console()) + "/" + page)
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // A string always encodes.
	return string(encoded)
}

// holds waits until an expression is true in the page.
func (p person) holds(expression string) {
	p.Helper()
	p.Until(expression, func() bool {
		// A page cannot be read while another loads.
		isTrue, _ := chromedp.Run(p.Ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return isTrue
	})
}

// click presses the pointer on the first element of a selector whose text starts with label, once nothing covers it.
func (p person) click(selector, label string) {
	p.Helper()
	find := fmt.Sprintf(`(() => {
		const element = [...document.querySelectorAll(%s)].find((e) => e.innerText.replace(/\s+/g, " ").trim().startsWith(%s));
		if (!element || document.readyState !== "complete" || document.querySelector("[aria-busy=true]")) return [];
		element.scrollIntoView({block: "center", inline: "center"});
		const box = element.getClientRects()[0];
		const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
		if (!element.contains(document.elementFromPoint(x, y))) return [];
		window.wasClicked = false;
		// A live update may move the element before the pointer comes. That click is dropped, and tried again.
		window.addEventListener("click", (event) => {
			if (element.contains(event.target)) return void (window.wasClicked = true);
			event.preventDefault();
			event.stopPropagation();
		}, {capture: true, once: true});
		return [x, y];
	})()`, quoted(selector), quoted(label))
	p.Until(fmt.Sprintf("a click on %s %q", selector, label), func() bool {
		point, _ := chromedp.Run(p.Ctx, chromedp.Evaluate[[]float64](find))
		if len(point) == 0 {
			return false
		}
		p.Must(chromedp.Do(p.Ctx, chromedp.MouseClickXY(point[0], point[1])))
		hasMissed, _ := chromedp.Run(p.Ctx, chromedp.Evaluate[bool]("window.wasClicked === false"))
		return !hasMissed
	})
}

func (p person) press(label string) {
	p.Helper()
	p.click("button, a, summary", label)
}

func (p person) keys(keys string) {
	p.Helper()
	p.Must(chromedp.Do(p.Ctx, chromedp.KeyEvent(keys)))
}

func (p person) fill(selector, text string) {
	p.Helper()
	p.click(selector, "")
	p.keys(text)
}

// texts joins those of a selector's elements with bars.
func (p person) texts(selector string) string {
	p.Helper()
	return browser.Eval[string](p.Tab, textsOf(selector))
}

func textsOf(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%s)].map((e) => e.innerText.trim()).join("|")`, quoted(selector))
}

// reads waits until the texts of a selector's elements are these.
func (p person) reads(selector, texts string) {
	p.Helper()
	var got string
	defer func() {
		if p.Failed() {
			p.Logf("%s reads %.1000q", selector, got)
		}
	}()
	p.Until(fmt.Sprintf("%s to read %q", selector, texts), func() bool {
		got, _ = chromedp.Run(p.Ctx, chromedp.Evaluate[string](textsOf(selector)))
		return got == texts
	})
}

// id returns that of the run or batch whose page is open.
func (p person) id() string {
	return browser.Eval[string](p.Tab, `new URLSearchParams(location.search).get("id")`)
}

// send makes a request without a browser. Headers are pairs of a name and a value.
func send(w *e2e.World, method, address, body string, headers ...string) (status int, answer string) {
	w.Helper()
	request, err := http.NewRequestWithContext(w.Context(), method, address, strings.NewReader(body))
	w.Must(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	w.Must(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	w.Must(err)
	return response.StatusCode, string(content)
}

const (
	// runsCommand has its argument approved as a command, and answers with the output or the reason for a denial.
	runsCommand = `agent_main(Line) :- exec(bash(Line), R), format(string(A), "~w~w", [R.stdout, R.stderr]), answer(A).`
	asks        = `agent_main(Question) :- output("Before the question"), exec(ask_user(Question), R), json_get(R, user_response, "declined", A), answer(A).`
)
