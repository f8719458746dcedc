package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/durableclause/durableclause"
)

// measureCommands times whole dcctl commands on large inputs.
func measureCommands(r *testbed) []row {
	r.dcctl("up")
	listing, answering := r.timeInbox(900)
	return []row{
		under("`inbox --batch` with 900 waiting rows", listing, 1.7, "s"),
		under("Answering them all", answering, 8.4, "s"),
		under("`batch delete` of 2,000 rows", r.timeDeletion(2000), 9.1, "s"),
		under("`watch` of a run with 50,000 outputs", r.timeWatching(50_000), 0.5, "s"),
		under("Time that a `sleep(0.1)` or a `sleep(1)` takes too long, whichever is more", max(r.timeOversleeping(0.1), r.timeOversleeping(1)), 0.1, "s"),
		under("`batch submit --dry-run` of a CSV file with 60 million blank lines", r.timeBlankLines(60_000_000), 2, "s"),
	}
}

// printing runs dcctl, which must print the text so many times, and returns its seconds.
func (r *testbed) printing(text string, times int, args ...string) float64 {
	took := r.dcctl(args...)
	if count := strings.Count(took.output, text); count != times {
		panic(fmt.Sprintf("dcctl %q printed %q %d times, not %d", args, text, count, times))
	}
	return took.wall
}

func (r *testbed) numberedRows(count int) string {
	table := []string{"name"}
	for i := range count {
		table = append(table, fmt.Sprint("row", i+1))
	}
	return r.file("rows.csv", strings.Join(table, "\n")+"\n")
}

func (r *testbed) timeInbox(count int) (listing, answering float64) {
	skill := r.file("ask.dml", `agent_main(Name) :- input("Go on with {Name}?", Reply), answer(Reply).`)
	r.dcctl("batch", "submit", skill, "--input", r.numberedRows(count), "--id", "asks", "--concurrency", "32", "--detach")
	own := r.client()
	defer own.Close()
	waitFor(func() bool {
		time.Sleep(time.Second)
		inbox, err := own.Inbox(context.Background(), durableclause.InboxQuery{Batch: "asks"})
		must(err)
		return len(inbox.Requests) == count
	})
	listing = r.printing("Go on with", count, "inbox", "--batch", "asks")
	answering = r.dcctl("inbox", "--batch", "asks", "--reply", "onward").wall
	r.dcctl("batch", "watch", "asks")
	r.printing(`"onward"`, count, "batch", "results", "asks")
	return listing, answering
}

func (r *testbed) timeDeletion(count int) float64 {
	skill := r.file("row.dml", `agent_main(Name) :- prompt("{Name} in R", string(R)), answer(R).`)
	r.dcctl("batch", "submit", skill, "--input", r.numberedRows(count), "--id", "done", "--concurrency", fmt.Sprint(batchConcurrency))
	took := r.dcctl("batch", "delete", "done").wall
	waitFor(func() bool { return r.dcctl("list", "--batch", "done", "--json").output == "" })
	// The stack wipes its files afterwards, which would slow the next command. It finishes that before it stops.
	r.dcctl("up", "--restart")
	return took
}

func (r *testbed) timeWatching(outputs int) float64 {
	r.dcctl("submit", r.file("outputs.dml", fmt.Sprintf(`agent_main :- forall(between(1, %d, I), output("line {I}")).`, outputs)), "--id", "outputs")
	r.printing(`"line `, outputs, "watch", "outputs", "--json")
	return median(3, func() float64 { return r.dcctl("watch", "outputs").wall })
}

// timeOversleeping returns the mean of ten sleeps in a row, less the time that they ask for.
func (r *testbed) timeOversleeping(seconds float64) float64 {
	const sleeps = 10
	submit := func(count int) float64 {
		return r.dcctl("submit", r.file("sleep.dml", fmt.Sprintf(`agent_main :- forall(between(1, %d, _), sleep(%g)).`, count, seconds))).wall
	}
	return (submit(sleeps)-submit(0))/sleeps - seconds
}

func (r *testbed) timeBlankLines(count int) float64 {
	rows := r.file("blank.csv", "name\n"+strings.Repeat("\n", count)+"last\n")
	return r.dcctl("batch", "submit", r.file("echo.dml", `agent_main(Name) :- answer(Name).`), "--input", rows, "--dry-run").wall
}
