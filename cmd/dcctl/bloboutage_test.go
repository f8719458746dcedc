package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/s3test"
)

// throughOutage is a shell whose first requests to S3 fail.
func (w *world) throughOutage(env []string, failures int32) *world {
	store, err := url.Parse(strings.TrimPrefix(env[0], "AWS_ENDPOINT_URL="))
	w.must(err)
	var requests atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if requests.Add(1) <= failures {
			http.Error(out, "", http.StatusServiceUnavailable)
			return
		}
		httputil.NewSingleHostReverseProxy(store).ServeHTTP(out, r)
	}))
	w.Cleanup(proxy.Close)
	return w.with("AWS_ENDPOINT_URL="+proxy.URL, "AWS_ENDPOINT_URL_S3="+proxy.URL, "AWS_MAX_ATTEMPTS=1")
}

func TestAnOutageOfTheBlobStoreEndsNoRunAndNoWatcher(t *testing.T) {
	w := newWorld(t)
	location, env := s3test.Start(t)
	w = w.fleet("outage").with(append(env, "DCCTL_BLOBS="+location, "NATS_URL=")...)
	w.join("DCCTL_ROLES=workflows")
	w.throughOutage(env, activities.ToolAttempts+1).join("DCCTL_ROLES=tools")

	// The call's input and the run's result are too large for the history.
	long := strings.Repeat("long", 500)
	id := w.start(`agent_main(Text) :- exec(pi_bash(printf, [Text]), R), answer(R.stdout).`, long, "--allow", "bash:printf")
	w.throughOutage(env, 2).dcctl("result", id).prints(long)
	equal(w, "the answer's event", contents(w.throughOutage(env, 4).events(id), event.Answer), long)
}
