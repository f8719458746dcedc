package jobs

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func nextTimes(w *e2e.World, name string) (times []time.Time) {
	var shown struct{ Next []time.Time }
	w.Must(json.Unmarshal([]byte(w.Dcctl("schedule", "show", name, "--json").Exits(0).Stdout), &shown))
	return shown.Next
}

func TestSchedules(t *testing.T) {
	w := e2e.NewWorld(t)
	const yearly = "--cron=0 7 1 6 *"
	create := func(w *e2e.World, name, source string, flags ...string) e2e.Result {
		return w.Dcctl(append([]string{"schedule", "create", name, w.Skill(source)}, flags...)...)
	}

	w.Subtest("mistakes are refused", func(w *e2e.World) {
		const plain = `agent_main.`
		create(w, "s", plain).Exits(2, "--cron or --every")
		create(w, "s", plain, yearly, "--every=1h").Exits(2)
		create(w, "s", plain, "--cron=0 7 * *").Exits(2, "five fields")
		create(w, "s", plain, "--cron=0 25 * * *").Exits(2, "Hour")
		create(w, "s", plain, yearly, "--time-zone=Mars/Olympus").Exits(2, "no time zone")
		create(w, "s", plain, yearly, "--concurrency=2").Exits(2, "--input")
		create(w, "a b", plain, yearly).Exits(2, "name")
		create(w, "s", `agent_main :- param(city, C), answer(C).`, yearly).Exits(2, "--param city=")
		for _, verb := range []string{"show", "pause", "trigger", "delete", "update"} {
			w.Dcctl("schedule", verb, "s").Exits(2, "no such schedule")
		}
	})

	w.Subtest("times are those of the user's zone, and of cron", func(w *e2e.World) {
		create(w.With("TZ=Asia/Kolkata"), "zone", `agent_main :- exec(bash("true"), _).`, "--cron=0 7 13 * FRI").Exits(0, "Asia/Kolkata", "07:00:00 IST", "bash needs approval", "only while the local stack is up")
		days := 0
		for _, next := range nextTimes(w, "zone") {
			e2e.Equal(w, "time", next.UTC().Format("15:04"), "01:30")
			if next.Day() == 13 && next.Weekday() != time.Friday {
				days++
			}
		}
		e2e.Equal(w, "a 13th that is no Friday fires", days > 0, true)
		create(w, "zone", `agent_main.`, yearly).Exits(2, "exists")
		if updated := w.Dcctl("schedule", "update", "zone", "--every=7d", "--allow=bash", "--overlap-policy=bufferone").Exits(0, "every 7d (Asia/Kolkata)", "BufferOne"); strings.Contains(updated.Stderr, "Warning") {
			w.Errorf("an allowed command is warned of:\n%s", updated.Stderr)
		}
		w.Dcctl("schedule", "pause", "zone").Exits(0)
		w.Until("the list", func() bool { return w.Dcctl("schedule", "list", "--json").Column("paused") == "true" })
		w.Dcctl("schedule", "resume", "zone").Exits(0)
		e2e.Equal(w, "paused", w.Dcctl("schedule", "list", "--json").Column("paused"), "false")
		w.Dcctl("schedule", "delete", "zone").Exits(0)
	})

	w.Subtest("a run gets its time and the previous answer, even one that was deleted", func(w *e2e.World) {
		long := strings.Repeat("x", 2000)
		create(w, "news", `agent_main(Word) :- param(previous_answer, P), string_concat(P, Word, A), answer(A).`, long, yearly, "--time-zone=Europe/Oslo").Exits(0)
		before := countBlobFolders(w)
		first := w.Fire("news")
		w.Dcctl("result", first).Prints(long)
		w.Dcctl("delete", first).Exits(0)
		e2e.Equal(w, "folders left but for the answer's", countBlobFolders(w), before+1)

		w.Dcctl("schedule", "update", "news", w.Skill(`agent_main(_) :- fail.`)).Exits(0)
		w.Fire("news")
		e2e.Equal(w, "the failure is shown", strings.Contains(w.Dcctl("schedule", "show", "news").Stdout, "failed  the skill failed"), true)
		w.Dcctl("schedule", "update", "news", w.Skill(`agent_main(_) :- answer("{previous_answer} at {scheduled_time}").`)).Exits(0)
		last := w.Fire("news")
		e2e.Equal(w, "the previous answer", strings.HasPrefix(w.Dcctl("result", last).Stdout, long+" at 2"), true)

		for range 2 {
			w.Dcctl("schedule", "backfill", "news", "--start-time=2020-06-01 07:00", "--end-time=2021-06-01").Exits(0, "2 times")
			w.Until("the backfill", func() bool { return w.Dcctl("result", "news@2021-06-01T05:00:00Z").Code == 0 })
		}
		w.Dcctl("result", "news@2020-06-01T05:00:00Z").Prints(" at 2020-06-01T07:00:00+02:00")
		w.Until("the list", func() bool {
			return w.Dcctl("list", "--json", "--schedule=news", "--status=completed").Column("kind") == "run run run"
		})
		w.Dcctl("schedule", "delete", "news").Exits(0)
		w.Dcctl("result", last).Exits(0)
	})

	w.Subtest("each row of a scheduled batch gets its own previous answer, and the folder as it is now", func(w *e2e.World) {
		w.WriteFile("ws/mark.txt", "a")
		create(w, "rows", `agent_main(City) :- read_file("mark.txt", Mark), answer("{previous_answer}{City}{Mark}").`, yearly, "--input", w.WriteFile("rows.csv", e2e.Cities(2)), "--workspace=ws").Exits(0)
		w.Fire("rows")
		w.WriteFile("ws/mark.txt", "b")
		e2e.Equal(w, "answers", w.BatchColumn(w.Fire("rows"), "answer"), "1a1b 2a2b")
	})

	w.Subtest("a webhook tells of a wait and of the end, and a second firing is skipped meanwhile", func(w *e2e.World) {
		hook := w.StartWebhook()
		create(w, "asks", `agent_main :- input("<!channel> Go?", A), answer(A).`, yearly, "--notify", hook.URL).Exits(0, "it asks a question")
		id := strings.TrimSpace(w.Dcctl("schedule", "trigger", "asks").Exits(0).Stdout)
		notice := <-hook.Notices
		e2e.Equal(w, "first notice", notice.Type+" "+notice.Schedule+" "+notice.Request.ID+" "+w.Words(notice), "run.waiting asks req-1 "+id+" waits for input: ‹!channel› Go?")
		w.Dcctl("schedule", "trigger", "asks").Exits(2, "still open")
		w.Dcctl("reply", id, "yes").Exits(0)
		notice = <-hook.Notices
		e2e.Equal(w, "last notice", notice.Type+" "+*notice.Answer, "run.completed yes")
	})
}
