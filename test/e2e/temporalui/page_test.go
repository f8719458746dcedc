package temporalui

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/chromedp"

	"github.com/durableclause/durableclause/internal/testkit/browser"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// page is a tab that is signed in to the UI.
type page struct{ *browser.Tab }

// detailsFrame is the document of a workflow's current details.
const detailsFrame = `document.querySelector('#user-metadata-current-details')?.contentDocument`

// until waits for an expression to be true. One that throws, as while a page loads, is not.
func (p page) until(what, expression string) {
	p.Helper()
	p.Until(what, func() bool {
		holds, _ := chromedp.Run(p.Ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return holds
	})
}

// clickOn clicks the last element of a kind whose text has a label, once there is one.
func (p page) clickOn(selector, label string) {
	p.Helper()
	const find = `[...document.querySelectorAll(%s)].findLast(e => !e.disabled && e.checkVisibility() && e.innerText.includes(%s))`
	p.until("a click on "+label, fmt.Sprintf("("+find+".click(), true)", modeltest.Quote(selector), modeltest.Quote(label)))
}

func (p page) click(label string) {
	p.Helper()
	p.clickOn("a, button, [role=menuitem]", label)
}

// fill replaces the text of a field or an editor, and leaves it.
func (p page) fill(selector, text string) {
	p.Helper()
	const script = `(field => (field.focus(), document.execCommand('selectAll'), document.execCommand('insertText', false, %s)))(document.querySelector(%s))`
	p.until("the field "+selector, fmt.Sprintf(script, modeltest.Quote(text), modeltest.Quote(selector)))
	p.until("the cursor to leave it", `(document.activeElement.blur(), true)`)
}

// goTo follows a link to a page below the list of workflows, which is much quicker than loading the UI anew.
// It goes by way of another page, so that nothing is left of the last.
func (p page) goTo(path string) {
	p.Helper()
	const follow = `(link => (document.body.append(link), link.click(), link.remove(), true))(Object.assign(document.createElement('a'), {href: %s}))`
	p.until("the link to another page", fmt.Sprintf(follow, `'/import/events'`))
	p.Shows("Import Event History")
	p.until("the link to "+path, fmt.Sprintf(follow, modeltest.Quote("/namespaces/default/workflows"+path)))
}

func (p page) openWorkflow(id string) {
	p.Helper()
	p.goTo("/" + url.PathEscape(id))
	p.Shows("User Metadata")
}

// showsDetails opens a workflow's current details, and waits for them to have the texts.
func (p page) showsDetails(id string, texts ...string) {
	p.Helper()
	p.openWorkflow(id)
	p.click("User Metadata")
	var shown string
	defer func() {
		if p.Failed() {
			p.Logf("the details show: %.3000s", shown)
		}
	}()
	// At first the UI shows none, or those that it had, and it may miss its one fetch. The key R fetches them again.
	const refresh = `window.dispatchEvent(new KeyboardEvent('keydown', {key: 'r'})), `
	p.Until(fmt.Sprintf("the details of %s to show %.100q", id, texts), func() bool {
		shown, _ = chromedp.Run(p.Ctx, chromedp.Evaluate[string](refresh+detailsFrame+`.body.innerText`))
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(asTyped(shown), text) })
	})
}

// asTyped undoes what keeps a browser from changing text.
func asTyped(shown string) string {
	return strings.NewReplacer("\u00a0", " ", "\u2060", "").Replace(shown)
}

// linksTo requires the open details to have a link.
func (p page) linksTo(address string) {
	p.Helper()
	links := browser.Eval[[]string](p.Tab, `[...`+detailsFrame+`.links].map(link => link.href)`)
	if address == "" || !slices.Contains(links, address) {
		p.Errorf("the details link to %q, and not to %q", links, address)
	}
}

// openCopy opens the form that Start Workflow Like This One fills in.
func (p page) openCopy(id string) {
	p.Helper()
	p.openWorkflow(id)
	p.click("More Actions")
	p.click("Start Workflow Like This One")
	p.until("the form to have the input", `document.querySelector('#workflowId') && document.querySelector('.cm-content').innerText.includes('"skill"')`)
}

func (p page) submitStart() {
	p.Helper()
	p.clickOn("[data-testid=start-workflow-button]", "Start Workflow")
}

// start types a run into the start form.
func (p page) start(id, input string) {
	p.Helper()
	p.goTo("/start-workflow")
	p.fill("#workflowId", id)
	p.fill("#taskQueue", "dml")
	p.fill("#workflowType", "Run")
	p.fill(".cm-content", input)
	p.submitStart()
	p.Shows("Workflow started successfully")
}

func (p page) confirm(label string) {
	p.Helper()
	p.clickOn("dialog[open] [data-testid=confirm-modal-button]", label)
}
