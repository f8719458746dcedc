package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/durableclause/durableclause/workflows"
)

// receiver takes the webhooks whose signature is good, but for the first, which it turns away.
type receiver struct {
	*httptest.Server
	notices chan workflows.Notice
}

func (w *world) receiver() receiver {
	notices := make(chan workflows.Notice, 10)
	attempts := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		if attempts.Add(1) == 1 {
			out.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		secret, _ := os.ReadFile(filepath.Join(w.home, "webhook.secret"))
		body, _ := io.ReadAll(in.Body)
		var notice workflows.Notice
		if verifier, err := standardwebhooks.NewWebhook(strings.TrimSpace(string(secret))); err != nil || verifier.Verify(body, in.Header) != nil || json.Unmarshal(body, &notice) != nil {
			w.Errorf("a webhook is not properly signed: %s", body)
		}
		notices <- notice
	}))
	w.Cleanup(server.Close)
	return receiver{server, notices}
}

// fire triggers a schedule, in a second of its own, and returns the id of what it starts once the firing has ended.
func (w *world) fire(name string) string {
	w.Helper()
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	id := strings.TrimSpace(w.dcctl("schedule", "trigger", name).exits(0).stdout)
	firing, ok := workflows.FiringOf(id)
	if !ok {
		w.Fatalf("the trigger printed %q", id)
	}
	_ = w.client().Temporal().GetWorkflow(w.Context(), firing, "").Get(w.Context(), nil) // Its run says how it went.
	return id
}

func (w *world) nextTimes(name string) (times []time.Time) {
	var shown struct{ Next []time.Time }
	w.must(json.Unmarshal([]byte(w.dcctl("schedule", "show", name, "--json").exits(0).stdout), &shown))
	return shown.Next
}

func TestSchedules(t *testing.T) {
	w := newWorld(t)
	const yearly = "--cron=0 7 1 6 *"
	create := func(w *world, name, source string, flags ...string) result {
		return w.dcctl(append([]string{"schedule", "create", name, w.skill(source)}, flags...)...)
	}

	w.run("mistakes are refused", func(w *world) {
		const plain = `agent_main.`
		create(w, "s", plain).exits(2, "--cron or --every")
		create(w, "s", plain, yearly, "--every=1h").exits(2)
		create(w, "s", plain, "--cron=0 7 * *").exits(2, "five fields")
		create(w, "s", plain, "--cron=0 25 * * *").exits(2, "Hour")
		create(w, "s", plain, yearly, "--time-zone=Mars/Olympus").exits(2, "no time zone")
		create(w, "s", plain, yearly, "--concurrency=2").exits(2, "--input")
		create(w, "a b", plain, yearly).exits(2, "name")
		create(w, "s", `agent_main :- param(city, C), answer(C).`, yearly).exits(2, "--param city=")
		for _, verb := range []string{"show", "pause", "trigger", "delete", "update"} {
			w.dcctl("schedule", verb, "s").exits(2, "no such schedule")
		}
	})

	w.run("times are those of the user's zone, and of cron", func(w *world) {
		create(w.with("TZ=Asia/Kolkata"), "zone", `agent_main :- exec(bash("true"), _).`, "--cron=0 7 13 * FRI").exits(0, "Asia/Kolkata", "07:00:00 IST", "bash needs approval", "only while the local stack is up")
		days := 0
		for _, next := range w.nextTimes("zone") {
			equal(w, "time", next.UTC().Format("15:04"), "01:30")
			if next.Day() == 13 && next.Weekday() != time.Friday {
				days++
			}
		}
		equal(w, "a 13th that is no Friday fires", days > 0, true)
		create(w, "zone", `agent_main.`, yearly).exits(2, "exists")
		if updated := w.dcctl("schedule", "update", "zone", "--every=7d", "--allow=bash", "--overlap-policy=bufferone").exits(0, "every 7d (Asia/Kolkata)", "BufferOne"); strings.Contains(updated.stderr, "Warning") {
			w.Errorf("an allowed command is warned of:\n%s", updated.stderr)
		}
		w.dcctl("schedule", "pause", "zone").exits(0)
		w.until("the list", func() bool { return w.dcctl("schedule", "list", "--json").column("paused") == "true" })
		w.dcctl("schedule", "resume", "zone").exits(0)
		equal(w, "paused", w.dcctl("schedule", "list", "--json").column("paused"), "false")
		w.dcctl("schedule", "delete", "zone").exits(0)
	})

	w.run("a run gets its time and the previous answer, even one that was deleted", func(w *world) {
		long := strings.Repeat("x", 2000)
		create(w, "news", `agent_main(Word) :- param(previous_answer, P), string_concat(P, Word, A), answer(A).`, long, yearly, "--time-zone=Europe/Oslo").exits(0)
		before := w.countBlobFolders()
		first := w.fire("news")
		w.dcctl("result", first).prints(long)
		w.dcctl("delete", first).exits(0)
		equal(w, "folders left but for the answer's", w.countBlobFolders(), before+1)

		w.dcctl("schedule", "update", "news", w.skill(`agent_main(_) :- fail.`)).exits(0)
		w.fire("news")
		equal(w, "the failure is shown", strings.Contains(w.dcctl("schedule", "show", "news").stdout, "failed  the skill failed"), true)
		w.dcctl("schedule", "update", "news", w.skill(`agent_main(_) :- answer("{previous_answer} at {scheduled_time}").`)).exits(0)
		last := w.fire("news")
		equal(w, "the previous answer", strings.HasPrefix(w.dcctl("result", last).stdout, long+" at 2"), true)

		for range 2 {
			w.dcctl("schedule", "backfill", "news", "--start-time=2020-06-01 07:00", "--end-time=2021-06-01").exits(0, "2 times")
			w.until("the backfill", func() bool { return w.dcctl("result", "news@2021-06-01T05:00:00Z").code == 0 })
		}
		w.dcctl("result", "news@2020-06-01T05:00:00Z").prints(" at 2020-06-01T07:00:00+02:00")
		w.until("the list", func() bool {
			return w.dcctl("list", "--json", "--schedule=news", "--status=completed").column("kind") == "run run run"
		})
		w.dcctl("schedule", "delete", "news").exits(0)
		w.dcctl("result", last).exits(0)
	})

	w.run("each row of a scheduled batch gets its own previous answer, and the folder as it is now", func(w *world) {
		w.file("ws/mark.txt", "a")
		create(w, "rows", `agent_main(City) :- read_file("mark.txt", Mark), answer("{previous_answer}{City}{Mark}").`, yearly, "--input", w.file("rows.csv", cities(2)), "--workspace=ws").exits(0)
		w.fire("rows")
		w.file("ws/mark.txt", "b")
		equal(w, "answers", w.results(w.fire("rows"), "answer"), "1a1b 2a2b")
	})

	w.run("a webhook tells of a wait and of the end, and a second firing is skipped meanwhile", func(w *world) {
		hook := w.receiver()
		create(w, "asks", `agent_main :- input("<!channel> Go?", A), answer(A).`, yearly, "--notify", hook.URL).exits(0, "it asks a question")
		id := strings.TrimSpace(w.dcctl("schedule", "trigger", "asks").exits(0).stdout)
		notice := <-hook.notices
		equal(w, "first notice", notice.Type+" "+notice.Schedule+" "+notice.Request.ID+" "+notice.Text, "run.waiting asks req-1 "+id+" waits for input: ‹!channel› Go?")
		w.dcctl("schedule", "trigger", "asks").exits(2, "still open")
		w.dcctl("reply", id, "yes").exits(0)
		notice = <-hook.notices
		equal(w, "last notice", notice.Type+" "+*notice.Answer, "run.completed yes")
	})
}
