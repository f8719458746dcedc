package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const batchConcurrency = 16

// batchCost is what one batch took. Its CPU time and peak are those of the stack's last process.
type batchCost struct {
	seconds, cpu, peakMB float64
	// wrong counts rows without their own answer from their first run, and repeated the calls beyond one a row.
	wrong, repeated int
}

// runBatch kills the stack each time the model has seen one of these numbers of rows.
func (r *testbed) runBatch(count int, callTakes time.Duration, killsAt ...int) (c batchCost) {
	var (
		mutex sync.Mutex
		calls = map[string]int{}
		table = []string{"name"}
	)
	for i := range count {
		table = append(table, fmt.Sprint("row", i+1))
	}
	r.model.Use(func(request modeltest.Request) http.HandlerFunc {
		name := strings.Fields(request.Task)[0]
		mutex.Lock()
		defer mutex.Unlock()
		calls[name]++
		return modeltest.Once(time.After(callTakes), modeltest.Finish(`"R":`+modeltest.Quote(name)))
	})
	r.dcctl("up", "--restart")
	started := time.Now()
	id := r.dcctl("batch", "submit", r.file("row.dml", `agent_main(Name) :- prompt("{Name} in R", string(R)), answer(R).`),
		"--input", r.file("rows.csv", strings.Join(table, "\n")), "--concurrency", fmt.Sprint(batchConcurrency), "--detach").output
	for _, seen := range killsAt {
		waitFor(func() bool {
			mutex.Lock()
			defer mutex.Unlock()
			return len(calls) >= seen
		})
		r.killAndRestart()
	}
	r.dcctl("batch", "watch", id)
	c.seconds = time.Since(started).Seconds()
	c.cpu = processCPU(r.stackPID())
	c.peakMB = r.stackPeakMB()
	c.wrong = count
	for i, line := range strings.Split(r.dcctl("batch", "results", id).output, "\n") {
		var result struct{ Answer, Run string }
		must(json.Unmarshal([]byte(line), &result))
		if result.Answer == table[i+1] && result.Run == fmt.Sprint(id, "@", i+1) {
			c.wrong--
		}
		c.repeated += calls[table[i+1]] - 1
	}
	return c
}

// measureBatch has a model that answers at once, so that no waiting hides a cost that grows.
func measureBatch(r *testbed) []row {
	small, large := r.runBatch(1000, 0), r.runBatch(10_000, 0)
	return []row{
		under(fmt.Sprintf("A batch of 10,000 rows, against one of 1,000 (%.0f s)", small.seconds), large.seconds/small.seconds, 12, "×"),
		under(fmt.Sprintf("The stack's peak in it, against 1,000 rows (%.0f MB)", small.peakMB), large.peakMB/small.peakMB, 1.25, "×"),
	}
}

// measureKilledBatch has a model that takes time, so that each kill finds calls in flight.
func measureKilledBatch(r *testbed) []row {
	const callTakes = 500 * time.Millisecond
	// The kills come early, so that the last process does most of the rows and its memory can show growth.
	kills := []int{400, 900, 1400}
	small := r.runBatch(1000, callTakes)
	large := r.runBatch(10_000, callTakes, kills...)
	inFlight := len(kills) * batchConcurrency
	return []row{
		{
			what:   "Rows lost or doubled in a batch of 10,000 with calls of 0.5 s, through three `kill -9`",
			result: fmt.Sprint(large.wrong),
			target: "none",
			met:    large.wrong == 0,
		},
		{
			what:   "Model calls made twice in it",
			result: fmt.Sprint(large.repeated),
			target: fmt.Sprintf("at most the %d in flight", inFlight),
			met:    large.repeated <= inFlight,
		},
		under(fmt.Sprintf("Its time, against 1,000 rows with no kill (%.0f s)", small.seconds), large.seconds/small.seconds, 12, "×"),
		under(fmt.Sprintf("The stack's peak in it, against 1,000 rows (%.0f MB)", small.peakMB), large.peakMB/small.peakMB, 1.25, "×"),
	}
}
