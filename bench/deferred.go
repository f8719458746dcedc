package main

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/durableclause/durableclause/bench/sample"
	"github.com/durableclause/durableclause/internal/testkit/billing"
)

const rowTurns = 4

var (
	deferredFlags = []string{"--deferred", "24h"}
	// researchRow has a system text of 6 KB, and a tool whose results have 3 KB.
	researchRow = pageTool("search", 30) + fmt.Sprintf(`agent_main(Name) :- system(%q),
		task("Look up the owners, accounts and news of {Name}. Write its profile in Profile, and name the pages that you read in Pages.",
			string(Profile), string(Pages)),
		answer(Pages).`, sample.Prose("rules", 6000))
	pagePattern = regexp.MustCompile(firmPattern.String() + `-\d`)
)

// researchFirm reads three pages, and then names them as the results do, so that a reply given to the wrong row shows in the answer.
func researchFirm(c billing.Conversation) billing.Reply {
	firm, results := firmOf(c), c.Texts(billing.Result)
	if len(results) < rowTurns-1 {
		return lookUp("search", fmt.Sprint(firm, "-", len(results)+1))
	}
	pages := strings.Join(each(results, pagePattern.FindString), " ")
	return conclude(firm, fmt.Sprintf(`"Profile":%q,"Pages":%q`, sample.Prose(firm, 1200), pages))
}

// researchCost is what a batch of researchRow came to.
type researchCost struct {
	dollars float64
	// left counts the files, and Anthropic's batches, that were not deleted.
	wrong, repeated, live, left, jobs int
}

// finishResearch waits for the batch to end.
func (b *billBed) finishResearch(id string, count int) researchCost {
	b.dcctl("batch", "watch", id)
	ledger := b.settle("batch", "show", id)
	c := researchCost{dollars: ledger.Cost(), wrong: count, repeated: ledger.Repeats(), live: len(ledger.Live()), jobs: len(b.server.Jobs())}
	for i, line := range strings.Split(b.dcctl("batch", "results", id).output, "\n") {
		var result struct{ Answer string }
		must(json.Unmarshal([]byte(line), &result))
		if result.Answer == fmt.Sprintf("%[1]s-1 %[1]s-2 %[1]s-3", firmName(i)) {
			c.wrong--
		}
	}
	// A wave may clear its last job away just after the batch has ended.
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	_ = b.server.Await(ctx, func() bool { return b.countLeft() == 0 })
	c.left = b.countLeft()
	return c
}

func (b *billBed) countLeft() int {
	left := len(b.server.Files())
	for _, job := range b.server.Jobs() {
		if job.API == billing.Messages && !job.IsDeleted {
			left++
		}
	}
	return left
}

func (b *billBed) researchLive(model string, count int) researchCost {
	b.server.Use(researchFirm)
	return b.finishResearch(b.submitBatch(model, researchRow, count), count)
}

// researchSlowly holds each wave, and moves the server's clock on before it runs.
func (b *billBed) researchSlowly(model string, count int, waveTakes time.Duration, cacheMisses float64) researchCost {
	b.server.Use(researchFirm)
	b.server.SetBatching(billing.Batching{Hold: true, CacheMisses: cacheMisses})
	id := b.submitBatch(model, researchRow, count, deferredFlags...)
	for range rowTurns {
		waitFor(func() bool { return len(b.server.Ledger().With(billing.Waiting)) >= count })
		b.server.Advance(waveTakes)
		b.server.Release()
	}
	return b.finishResearch(id, count)
}

func overLive(deferred, live []researchCost) (values []float64) {
	for i := range deferred {
		values = append(values, deferred[i].dollars/live[i].dollars)
	}
	return values
}

func measureDeferred(r *testbed) []row {
	b := newBillBed(r)
	defer b.server.Close()
	count := r.width.rows
	live := forEachModel(func(model string) researchCost { return b.researchLive(model, count) })
	deferred := forEachModel(func(model string) researchCost { return b.researchThroughKills(model, count) })
	what := fmt.Sprintf("%d rows of 4 turns with `--deferred 24h`, through three `kill -9`: the bill over the live one (%s), with Claude and with GPT",
		count, both("$%.2f", each(live, func(c researchCost) float64 { return c.dollars })))
	rows := []row{
		ratios(what, overLive(deferred, live), 0.55),
		none("Requests submitted twice in that", each(deferred, func(c researchCost) int { return c.repeated })),
		none("Wrong rows in it", each(deferred, func(c researchCost) int { return c.wrong })),
		none("Files and batches that it left at the provider", each(deferred, func(c researchCost) int { return c.left })),
		{what: "Its jobs, and its live calls", met: true, result: both("%s", each(deferred, func(c researchCost) string { return fmt.Sprint(c.jobs, ", ", c.live) }))},
	}
	return append(rows, b.checks()...)
}

// measureWaves has caches that expire between a row's turns, or are missed.
func measureWaves(r *testbed) (rows []row) {
	b := newBillBed(r)
	defer b.server.Close()
	count := max(r.width.rows/10, 1)
	live := forEachModel(func(model string) researchCost { return b.researchLive(model, count) })
	wrong := make([]int, len(billedModels))
	for _, waves := range []struct {
		what        string
		take        time.Duration
		cacheMisses float64
	}{
		{fmt.Sprintf("%d such rows: the bill over the live one, with waves that take no time", count), 0, 0},
		{"With waves of 10 minutes", 10 * time.Minute, 0},
		{"With waves of 30 minutes", 30 * time.Minute, 0},
		{"With waves of 3 hours", 3 * time.Hour, 0},
		{"With waves that take no time, in which 70% of the requests miss the cache", 0, 0.7},
	} {
		deferred := forEachModel(func(model string) researchCost { return b.researchSlowly(model, count, waves.take, waves.cacheMisses) })
		rows = append(rows, ratios(waves.what, overLive(deferred, live), 0))
		for i, c := range deferred {
			wrong[i] += c.wrong + c.repeated + c.left
		}
	}
	rows = append(rows, none("Wrong rows, repeated requests and files left in those", wrong))
	return append(rows, b.checks()...)
}
