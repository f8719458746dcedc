package storage

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/s3test"
)

// throughOutage is a shell whose first requests to S3 fail.
func throughOutage(w *e2e.World, env []string, failures int32) *e2e.World {
	store, err := url.Parse(strings.TrimPrefix(env[0], "AWS_ENDPOINT_URL="))
	w.Must(err)
	var requests atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if requests.Add(1) <= failures {
			http.Error(out, "", http.StatusServiceUnavailable)
			return
		}
		httputil.NewSingleHostReverseProxy(store).ServeHTTP(out, r)
	}))
	w.Cleanup(proxy.Close)
	return w.With("AWS_ENDPOINT_URL="+proxy.URL, "AWS_ENDPOINT_URL_S3="+proxy.URL, "AWS_MAX_ATTEMPTS=1")
}

func TestAnOutageOfTheBlobStoreEndsNoRunAndNoWatcher(t *testing.T) {
	w := e2e.NewWorld(t)
	location, env := s3test.Start(t)
	w = w.AsCluster("outage").With(append(env, "DCCTL_BLOBS="+location, "NATS_URL=")...)
	w.StartWorker("DCCTL_ROLES=workflows")
	throughOutage(w, env, api.ToolAttempts+1).StartWorker("DCCTL_ROLES=tools")

	// The call's input and the run's result are too large for the history.
	long := strings.Repeat("long", 500)
	id := w.Start(`agent_main(Text) :- exec(pi_bash(printf, [Text]), R), answer(R.stdout).`, long, "--allow", "bash:printf")
	throughOutage(w, env, 2).Dcctl("result", id).Prints(long)
	e2e.Equal(w, "the answer's event", e2e.Contents(throughOutage(w, env, 4).Events(id), event.Answer), long)
}
