package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/durableclause/durableclause"
)

// visit is one request of someone who has signed in, or who has a shared link.
type visit struct {
	*console
	w http.ResponseWriter
	r *http.Request
	// link is nil for someone who has signed in.
	link    *durableclause.Share
	visitor Visitor
}

func (c *console) forVisitor(serve func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{console: c, w: w, r: r}
		v.visitor, _ = r.Context().Value(visitorKey{}).(Visitor)
		v.serve(serve)
	})
}

func (c *console) forLink(serve func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Until the token is known to be good, the visit is that of a link to nothing.
		v := &visit{console: c, w: w, r: r, link: &durableclause.Share{}}
		link, err := c.Client.OpenShare(r.Context(), r.PathValue("token"))
		if err != nil {
			v.fail(err)
			return
		}
		v.link = &link
		v.visitor = Visitor{Name: "link " + link.Name}
		v.serve(serve)
	})
}

func (v *visit) serve(serve func(*visit) error) {
	var err error
	if v.isAction() {
		err = v.readForm()
	}
	if err == nil {
		err = serve(v)
	}
	if err != nil {
		v.fail(err)
	}
}

// pageTimeout keeps a page from waiting for ever for a worker that is not there.
const pageTimeout = 30 * time.Second

func (v *visit) pageContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(v.r.Context(), pageTimeout)
}

func (v *visit) param(name string) string { return v.r.FormValue(name) }

// number returns a parameter that counts from 1, or 0 if it is anything else.
func (v *visit) number(name string) int {
	number, err := strconv.ParseInt(v.param(name), 10, 32)
	if err != nil {
		return 0
	}
	return max(int(number), 0)
}

// mayOpen returns an error unless the visitor may read a run or batch.
func (v *visit) mayOpen(ctx context.Context, id string) error {
	if id == "" {
		return errNoPage
	}
	if v.link == nil {
		return nil
	}
	covers, err := v.Client.ShareCovers(ctx, *v.link, id)
	if err == nil && !covers {
		return v.errNotShared()
	}
	return err
}

// run returns the one that the parameter id names, if the visitor may read it.
func (v *visit) run(ctx context.Context) (*durableclause.Run, error) {
	return v.Client.Run(v.param("id")), v.mayOpen(ctx, v.param("id"))
}

// answer is run, with that run's answer or nil.
func (v *visit) answer(ctx context.Context) (*durableclause.Run, *string, error) {
	run, err := v.run(ctx)
	if err != nil {
		return nil, nil, err
	}
	state, err := run.State(ctx)
	return run, state.Answer, err
}

// batch is run for a batch.
func (v *visit) batch(ctx context.Context) (*durableclause.Batch, error) {
	return v.Client.Batch(v.param("id")), v.mayOpen(ctx, v.param("id"))
}

// redirect sends the address as it is, so that it also holds behind a proxy.
func (v *visit) redirect(page string) error {
	v.w.Header().Set("Location", page)
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}

func runPage(id string) string { return "run?id=" + url.QueryEscape(id) }

func batchPage(id string) string { return "batch?id=" + url.QueryEscape(id) }

// pageWith returns the address of this page with other values for some parameters, given in pairs. An empty one is left out.
func (v *visit) pageWith(pairs ...string) string {
	query := v.r.URL.Query()
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return "?" + query.Encode()
}

// failure is an error as a visitor is told it.
type failure struct {
	Status      int
	Title, Text string
}

func (f *failure) Error() string { return f.Text }

var errNoPage = &failure{Status: http.StatusNotFound, Title: "There is no such page", Text: "Check that the whole address was copied."}

func (v *visit) errNotShared() error {
	return &failure{Status: http.StatusForbidden, Title: "This link does not open that", Text: fmt.Sprintf("It only shows %s.", v.link.ID)}
}

func badInput(text string) error {
	return &failure{Status: http.StatusBadRequest, Title: "That cannot be done", Text: text}
}

func (v *visit) explain(err error) *failure {
	if told, ok := errors.AsType[*failure](err); ok {
		return told
	}
	told := &failure{Status: http.StatusInternalServerError, Title: "Something went wrong", Text: sentence(err.Error())}
	switch {
	case errors.Is(err, durableclause.ErrLinkExpired):
		return &failure{Status: http.StatusGone, Title: "This link has expired", Text: "Ask whoever sent it for a new one."}
	case errors.Is(err, durableclause.ErrLinkInvalid):
		return &failure{Status: http.StatusNotFound, Title: "This link does not work", Text: "It was not copied whole, or has been revoked. Ask whoever sent it for a new one."}
	case errors.Is(err, durableclause.ErrNotFound):
		return &failure{Status: http.StatusNotFound, Title: "Not found", Text: told.Text + " It may have been deleted."}
	case errors.Is(err, durableclause.ErrRefused):
		return &failure{Status: http.StatusConflict, Title: "That cannot be done", Text: told.Text}
	case errors.Is(err, durableclause.ErrUnreachable), errors.Is(err, context.DeadlineExceeded):
		told.Status = http.StatusServiceUnavailable
		told.Title = "The servers do not answer"
	}
	if v.r.Context().Err() == nil {
		v.Log.Warn("the console could not serve a request", "route", v.r.Pattern, "error", err)
	}
	if v.link != nil {
		// The error may name servers and folders.
		told.Text = "Try again in a moment. If that does not help, tell whoever sent the link."
	}
	return told
}

func (v *visit) fail(err error) {
	told := v.explain(err)
	if v.isAction() {
		v.report(told.Status, outcome{Text: told.Text, Tone: badTone})
		return
	}
	if err := v.renderWithStatus(told.Status, page{Template: "failure", Title: told.Title}, told); err != nil {
		http.Error(v.w, told.Text, told.Status)
	}
}
