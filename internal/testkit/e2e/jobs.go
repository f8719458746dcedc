package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
)

// Cities returns a table whose rows are the numbers from 1.
func Cities(count int) string {
	lines := []string{"City"}
	for i := range count {
		lines = append(lines, fmt.Sprint(i+1))
	}
	return strings.Join(lines, "\n")
}

// Batch submits a skill as a batch over the rows of a CSV text.
func (w *World) Batch(id, source, rows string, flags ...string) Result {
	return w.Dcctl(append([]string{"batch", "submit", w.Skill(source), "--input", w.WriteFile("rows.csv", rows), "--id", id}, flags...)...)
}

// Column joins one field of each line of JSON that a command prints.
func (r Result) Column(field string) string {
	r.Helper()
	var values []string
	for line := range strings.Lines(r.Exits(0).Stdout) {
		var fields map[string]json.RawMessage
		r.Must(json.Unmarshal([]byte(line), &fields))
		text := string(fields[field])
		_ = json.Unmarshal(fields[field], &text) // Anything but a string stays as JSON.
		values = append(values, text)
	}
	return strings.Join(values, " ")
}

// BatchColumn joins one field of each of a batch's results.
func (w *World) BatchColumn(id, field string) string {
	return w.Dcctl("batch", "results", id).Column(field)
}

// UntilBatch waits for a state of a batch, and fails if the batch ends in another.
func (w *World) UntilBatch(id string, holds func(durableclause.BatchState) bool) (state durableclause.BatchState) {
	w.Helper()
	batch := w.Client().Batch(id)
	w.Until("batch "+id, func() bool {
		var err error
		state, err = batch.State(w.Context())
		w.Must(err)
		if state.Status.Final() && !holds(state) {
			w.Fatalf("the batch has ended: %+v", state)
		}
		return holds(state)
	})
	return state
}

// Webhook takes the webhooks whose signature is good, but for the first, which it turns away.
type Webhook struct {
	*httptest.Server
	Notices chan api.Notice
}

// StartWebhook starts a Webhook that lasts until the test ends.
func (w *World) StartWebhook() Webhook {
	notices := make(chan api.Notice, 10)
	attempts := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		if attempts.Add(1) == 1 {
			out.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		secret, _ := os.ReadFile(filepath.Join(w.Home, "webhook.secret"))
		body, _ := io.ReadAll(in.Body)
		var notice api.Notice
		if verifier, err := standardwebhooks.NewWebhook(strings.TrimSpace(string(secret))); err != nil || verifier.Verify(body, in.Header) != nil || json.Unmarshal(body, &notice) != nil {
			w.Errorf("a webhook is not properly signed: %s", body)
		}
		notices <- notice
	}))
	w.Cleanup(server.Close)
	return Webhook{Server: server, Notices: notices}
}

// Words returns the text of a notice, which must end in its link, without that.
func (w *World) Words(notice api.Notice) string {
	w.Helper()
	words, hasLink := strings.CutSuffix(notice.Text, " · See it in the console: "+notice.Link)
	if !hasLink {
		w.Errorf("the text %q does not end in the link %q", notice.Text, notice.Link)
	}
	return words
}

// Fire triggers a schedule, in a second of its own, and returns the id of what it starts once the firing has ended.
func (w *World) Fire(name string) string {
	w.Helper()
	UntilNextSecond()
	id := strings.TrimSpace(w.Dcctl("schedule", "trigger", name).Exits(0).Stdout)
	w.UntilFiringEnds(id)
	return id
}

// UntilNextSecond keeps two triggers apart, since a firing is named after its second.
func UntilNextSecond() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }

// UntilFiringEnds waits for the firing that started a run or batch, which ends a moment after that does.
func (w *World) UntilFiringEnds(id string) {
	w.Helper()
	firing, ok := api.FiringOf(id)
	if !ok {
		w.Fatalf("the trigger printed %q", id)
	}
	_ = w.Client().Temporal().GetWorkflow(w.Context(), firing, "").Get(w.Context(), nil) // Its run says how it went.
}
