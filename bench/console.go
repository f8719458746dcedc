package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/stack"
)

// pageTarget is in seconds.
const pageTarget = 0.5

// consolePage returns how long a page of the console takes to come whole. It must hold the text.
func (r *testbed) consolePage(page, text string) float64 {
	info, _ := stack.FolderIn(filepath.Join(r.dir, "home")).Running()
	request, err := http.NewRequest(http.MethodGet, string(info.Console())+"/"+page, nil)
	must(err)
	request.Header.Set("Authorization", info.Secret.Bearer())
	started := time.Now()
	response, err := http.DefaultClient.Do(request)
	must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(err)
	if !strings.Contains(string(body), text) {
		panic(fmt.Sprintf("%s lacks %q: %.3000s", page, text, body))
	}
	return time.Since(started).Seconds()
}

// afterRestart returns the time of a page on a stack that has nothing in memory. The median of three leaves out a stack that is still starting.
func (r *testbed) afterRestart(page, text string) float64 {
	return median(3, func() float64 {
		r.dcctl("up", "--restart")
		time.Sleep(5 * time.Second)
		return r.consolePage(page, text)
	})
}

func measureGrid(r *testbed) []row {
	const rows = 100_000
	r.startLargeBatch("large", rows)
	const page = "batch?id=large"
	plain := r.afterRestart(page+"&page=500", "Firm 49950<")
	const sorted = page + "&sort=answer:revenue&order=descending"
	time.Sleep(3 * time.Second)
	afterLook := r.consolePage(sorted, "1–100 of 100,000")
	firstSort := r.afterRestart(sorted, "1–100 of 100,000")
	later := max(
		r.consolePage(page+"&sort=input:company&page=700", "69,901–70,000 of 100,000"),
		r.consolePage(page+"&q=firm+4242&sort=answer:industry", "Firm 94242<"),
		r.consolePage(page+"&show=pending", "Firm 100000<"))
	r.dcctl("batch", "resume", "large")
	r.dcctl("batch", "watch", "large")
	ended := r.afterRestart(page+"&page=1000", "Firm 100000<")
	return []row{
		under("The console's page of an open batch of 100,000 rows, first after a restart", plain, pageTarget, "s"),
		under("The same once it has ended", ended, pageTarget, "s"),
		under("A sort, three seconds after that page", afterLook, pageTarget, "s"),
		under("A sort as the first page after a restart", firstSort, pageTarget, "s"),
		under("The slowest of three later sorts and filters", later, pageTarget, "s"),
	}
}

// startLargeBatch starts one as it would go on after a rollover: paused, with the results of all but its last hundred rows stored.
// Running them all would take an hour.
func (r *testbed) startLargeBatch(id string, count int) {
	ctx := context.Background()
	own := r.client()
	defer own.Close()
	cells := make([][]any, count)
	for i := range cells {
		cells[i] = []any{fmt.Sprint("Firm ", i+1), fmt.Sprintf("https://firm-%d.example/investors", i+1)}
	}
	rows, err := durableclause.NewRows([]string{"company", "website"}, cells...)
	must(err)
	input := api.BatchInput{Rows: count}
	input.Run = inputOf(`agent_main(Company, Website) :- answer(_{industry: Company, profile: Website, revenue: _{value: 1, source: Website, quote: Company}}).`)
	_, err = durableclause.Bind(&input.BatchSettings, rows)
	must(err)
	blobs := own.Blobs().For(id)
	input.Table, err = jobs.PutTable(ctx, blobs, rows, nil)
	must(err)

	progress := &input.Progress
	progress.Paused = api.PausedByRequest
	for progress.Begun < count-jobs.RowsPerPage {
		page := progress.Results
		for range jobs.RowsPerPage {
			progress.Begun++
			page.Rows = append(page.Rows, sampleResult(id, progress.Begun))
		}
		hash, err := jobs.Put(ctx, blobs, page)
		must(err)
		progress.Index.Add(page.Previous, api.IndexedPage{Hash: hash, First: page.Rows[0].Row, Last: progress.Begun})
		progress.Results.Previous = hash
	}
	progress.Completed = progress.Begun
	_, err = own.Temporal().ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: own.Options().TaskQueue}, api.BatchName, input)
	must(err)
}

func sampleResult(batch string, number int) api.RowResult {
	answer := fmt.Sprintf(`{"industry":"Sector %d","profile":%q,"revenue":{"quote":%q,"source":"https://firm-%d.example/report","value":%d}}`,
		number%41, sampleSentence(number+1), sampleSentence(number), number, number*7919%100_003)
	return api.RowResult{
		Row:     number,
		Run:     api.RowRunID(batch, number, 1),
		Status:  event.Completed,
		Answer:  &answer,
		Usage:   api.Spending{Usage: effect.Usage{InputTokens: 9000, OutputTokens: 400, TotalTokens: 9400}, Calls: 3, Cost: 0.033},
		Journal: &api.RowJournal{Hash: strings.Repeat("5e", 32), Seed: uint32(number)},
	}
}

func measureInbox(r *testbed) []row {
	const count = 5000
	table := []string{"page"}
	for i := range count {
		table = append(table, fmt.Sprintf("https://firm-%d.example/report.pdf", i+1))
	}
	r.dcctl("batch", "submit", r.file("fetch.dml", `agent_main(Page) :- exec(pi_bash("curl", ["-sSO", Page]), _), answer(done).`),
		"--input", r.file("pages.csv", strings.Join(table, "\n")), "--id", "pages", "--concurrency", "32", "--detach")
	own := r.client()
	defer own.Close()
	// Each wait is for a part, so that a slow machine has time.
	for waiting := 500; waiting <= count; waiting += 500 {
		waitFor(func() bool {
			time.Sleep(time.Second)
			state, err := own.Batch("pages").State(context.Background())
			must(err)
			return state.Rows.Waiting >= waiting
		})
	}
	return []row{
		under("The console's inbox with 5,000 different commands of a batch, first after a restart", r.afterRestart("inbox", "<title>(5,000) Inbox"), pageTarget, "s"),
		under("That batch's own inbox", r.afterRestart("inbox?batch=pages", "<title>(5,000) Inbox"), pageTarget, "s"),
	}
}

func measureTimeline(r *testbed) []row {
	skill := r.file("long.dml", `agent_main :- forall(between(1, 10000, I), prompt("Item {I}, in R", string(_R))), exec(ask_user("Done?"), _), answer(done).`)
	r.dcctl("submit", skill, "--id", "long", "--budget-calls", "10000", "--detach")
	for calls := 1000; calls <= 10_000; calls += 1000 {
		waitFor(func() bool {
			time.Sleep(time.Second)
			return len(r.model.Requests("")) >= calls
		})
	}
	waitFor(func() bool { return strings.Contains(r.dcctl("show", "long").output, "Done?") })
	open := r.afterRestart("run?id=long", "Item 10000,")
	r.dcctl("reply", "long", "yes")
	r.dcctl("watch", "long")
	ended := r.afterRestart("run?id=long", "Item 100,")
	return []row{
		under("The console's page of an open run of 10,000 steps, first after a restart", open, pageTarget, "s"),
		under("The same once it has ended", ended, pageTarget, "s"),
		under("The prompt and reply of its last model call", r.consolePage("step?id=long&step=10000", "Item 10000,"), pageTarget, "s"),
	}
}
