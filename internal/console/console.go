// Package console serves the pages on which people review runs and batches, and settle requests.
//
// All pages are siblings, and link to each other by relative addresses. So the same pages serve a shared link, under its token.
package console

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/durableclause/durableclause"
)

// Options are what a console needs.
type Options struct {
	Client *durableclause.Client
	// Prefix is the path under which it is served, such as /console, or empty at a host's root.
	Prefix string
	// Guard admits only those who have signed in, and gives their requests a Visitor. Assets and shared links do not pass it.
	Guard func(http.Handler) http.Handler
	// TemporalUI is the address of the namespace in the Temporal UI, or empty.
	TemporalUI string
	// IsPaused, if set, reports whether the local stack holds all work back.
	IsPaused func() bool
	Log      *slog.Logger
}

// Visitor is someone whom a guard has admitted.
type Visitor struct {
	// Name is recorded with what the visitor settles.
	Name string
	// SignOut is the path to which a form posts to sign out, or empty.
	SignOut string
}

type visitorKey struct{}

// WithVisitor is how a guard says whom it has admitted.
func WithVisitor(ctx context.Context, visitor Visitor) context.Context {
	return context.WithValue(ctx, visitorKey{}, visitor)
}

// route is a page or an action.
type route struct {
	method, name string
	serve        func(*visit) error
	// isShared says that a shared link has it too. It must then check each id that it is given.
	isShared bool
}

var routes = []route{
	{method: http.MethodGet, name: "{$}", serve: serveStart, isShared: true},
	{method: http.MethodGet, name: "live", serve: serveLive, isShared: true},

	{method: http.MethodGet, name: "inbox", serve: serveInbox, isShared: true},
	{method: http.MethodPost, name: "settle", serve: settle, isShared: true},

	{method: http.MethodGet, name: "run", serve: serveRun, isShared: true},
	{method: http.MethodGet, name: "step", serve: serveStep, isShared: true},
	{method: http.MethodGet, name: "output", serve: serveOutput, isShared: true},
	{method: http.MethodGet, name: "quote", serve: serveQuote, isShared: true},
	{method: http.MethodGet, name: "answer", serve: serveAnswer, isShared: true},
	{method: http.MethodGet, name: "file", serve: serveFile, isShared: true},
	{method: http.MethodPost, name: "cancel-run", serve: cancelRun},
	{method: http.MethodPost, name: "retry-run", serve: retryRun},
	{method: http.MethodPost, name: "fork-run", serve: forkRun},

	{method: http.MethodGet, name: "batch", serve: serveBatch, isShared: true},
	{method: http.MethodGet, name: "causes", serve: serveCauses, isShared: true},
	{method: http.MethodGet, name: "results", serve: serveResults, isShared: true},
	{method: http.MethodGet, name: "compare", serve: serveComparison},
	{method: http.MethodPost, name: "pause-batch", serve: pauseBatch},
	{method: http.MethodPost, name: "resume-batch", serve: resumeBatch},
	{method: http.MethodPost, name: "cancel-batch", serve: cancelBatch},
	{method: http.MethodPost, name: "retry-batch", serve: retryBatch},
	{method: http.MethodPost, name: "redo-rows", serve: redoRows},

	{method: http.MethodPost, name: "share", serve: share},
	{method: http.MethodPost, name: "unshare", serve: unshare},

	{method: http.MethodGet, name: "runs", serve: serveRuns},
	{method: http.MethodGet, name: "schedules", serve: serveSchedules},
	{method: http.MethodPost, name: "pause-schedule", serve: pauseSchedule},
	{method: http.MethodPost, name: "resume-schedule", serve: resumeSchedule},
	{method: http.MethodPost, name: "trigger-schedule", serve: triggerSchedule},
}

type console struct{ Options }

// New returns the handler of all paths under the prefix.
func New(options Options) http.Handler {
	options.Log = cmp.Or(options.Log, slog.Default())
	options.Prefix = strings.TrimRight(options.Prefix, "/")
	c := &console{options}

	own := http.NewServeMux()
	all := http.NewServeMux()
	for _, r := range routes {
		own.Handle(r.method+" "+c.Prefix+"/"+r.name, c.forVisitor(r.serve))
		if r.isShared {
			all.Handle(r.method+" "+c.Prefix+"/s/{token}/"+r.name, c.forLink(r.serve))
		}
	}
	own.Handle(c.Prefix+"/", c.forVisitor(func(*visit) error { return errNoPage }))
	all.Handle(c.Prefix+"/s/{token}/", c.forLink(func(v *visit) error { return v.errNotShared() }))
	all.Handle("GET "+c.Prefix+"/assets/{name}", http.HandlerFunc(serveAsset))
	all.Handle("/", c.Guard(own))
	return withHeaders(http.NewCrossOriginProtection().Handler(all))
}

// policy lets a page load and reach nothing but the console, and run no script or style that is written in it.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		// The address of a shared page holds its token.
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Robots-Tag", "noindex")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func serveStart(v *visit) error {
	switch {
	case v.link == nil:
		return v.redirect("inbox")
	case v.link.IsBatch:
		return v.redirect(batchPage(v.link.ID))
	}
	return v.redirect(runPage(v.link.ID))
}
