// Package browser drives a real Chromium in the end-to-end tests.
package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

// Tab is the one tab of a browser with a profile of its own.
type Tab struct {
	*e2e.World
	// Ctx is for the calls of chromedp that a Tab has no method for.
	Ctx context.Context
}

// Start opens a browser that lasts until the test ends. It skips the test on a machine without one, unless CI is set.
func Start(w *e2e.World, more ...chromedp.ExecAllocatorOption) *Tab {
	w.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		w.Skip("this needs chromium on the PATH")
	}
	w.Must(err)
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.WindowSize(1280, 900),
		chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
	}, more)
	allocator, stop := chromedp.NewExecAllocator(w.Context(), options...)
	w.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	w.Cleanup(cancel)
	return &Tab{World: w, Ctx: ctx}
}

// Open goes to a link, and waits for its page to load.
func (t *Tab) Open(link string) {
	t.Helper()
	t.Must(chromedp.Do(t.Ctx, chromedp.Navigate(link)))
}

// Eval returns the value of an expression in the page.
func Eval[T any](t *Tab, expression string) T {
	t.Helper()
	value, err := chromedp.Run(t.Ctx, chromedp.Evaluate[T](expression))
	t.Must(err)
	return value
}

// Text returns the text that the page shows, which is none while it redirects.
func (t *Tab) Text() string {
	text, _ := chromedp.Run(t.Ctx, chromedp.Evaluate[string]("document.body.innerText"))
	return text
}

// Shows waits until the page shows all of the texts.
func (t *Tab) Shows(texts ...string) {
	t.Helper()
	var page string
	defer func() {
		if t.Failed() {
			t.Logf("the page shows: %.3000s", page)
		}
	}()
	t.Until(fmt.Sprintf("the page to show %q", texts), func() bool {
		page = t.Text()
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(page, text) })
	})
}
