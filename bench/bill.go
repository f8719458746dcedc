package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/bench/sample"
	"github.com/durableclause/durableclause/internal/testkit/billing"
)

// billedModels are measured one after the other, and a row gives their results in this order.
var billedModels = []string{"anthropic:claude-sonnet-5-5", "openai:gpt-6-luna"}

// billBed runs skills against a server that bills as the providers do.
type billBed struct {
	*testbed
	server *billing.Server
	// worstError is the most by which a cost that dcctl reported was off, as a share of the bill.
	worstError float64
	// refused counts the requests that the server found invalid.
	refused int
}

func newBillBed(r *testbed) *billBed {
	b := &billBed{testbed: r, server: billing.Start(nil)}
	r.env = append(r.env, b.server.Env()...)
	return b
}

// settle returns the ledger of a run or batch that has ended, and compares it with what the command show reports.
func (b *billBed) settle(show ...string) billing.Ledger {
	var shown struct{ Usage struct{ Cost float64 } }
	must(json.Unmarshal([]byte(b.dcctl(append(show, "--json")...).output), &shown))
	ledger := b.server.Ledger()
	b.worstError = max(b.worstError, math.Abs(shown.Usage.Cost/ledger.Cost()-1))
	b.refused += len(ledger.Mistakes())
	return ledger
}

func (b *billBed) submitBatch(model, skill string, count int, flags ...string) (id string) {
	table := []string{"name"}
	for i := range count {
		table = append(table, firmName(i))
	}
	args := []string{
		"batch", "submit", b.file("row.dml", skill), "--input", b.file("rows.csv", strings.Join(table, "\n")),
		"--model", model, "--concurrency", fmt.Sprint(batchConcurrency), "--detach",
	}
	return b.dcctl(append(args, flags...)...).output
}

func (b *billBed) checks() []row {
	return []row{
		under("The cost that dcctl reports for those, off the server's bill by at most", 100*b.worstError, 0.01, "%"),
		exactly("Requests in those that the server found invalid", b.refused, 0),
	}
}

func forEachModel[T any](measure func(model string) T) (results []T) {
	for _, model := range billedModels {
		results = append(results, measure(model))
	}
	return results
}

// ratios gives one for each model. A limit of 0 means that there is no target.
func ratios(what string, values []float64, limit float64) row {
	r := row{what: what, result: both("%.3f ×", values), met: true}
	if limit > 0 {
		r.target = fmt.Sprintf("at most %g ×", limit)
		r.met = slices.Max(values) <= limit
	}
	return r
}

// none gives a count for each model, all of which should be 0.
func none(what string, counts []int) row {
	return row{what: what, result: both("%d", counts), target: "none", met: slices.Max(counts) == 0}
}

func both[T any](format string, values []T) string {
	return strings.Join(each(values, func(value T) string { return fmt.Sprintf(format, value) }), " and ")
}

func each[T, V any](items []T, value func(T) V) (values []V) {
	for _, item := range items {
		values = append(values, value(item))
	}
	return values
}

func firmName(i int) string { return fmt.Sprintf("firm%05d", i+1) }

// pageTool gives about 100 bytes for each line, all of which name the topic.
func pageTool(name string, lines int) string {
	return fmt.Sprintf(`tool(%[1]s(Topic, Text), "Returns the text that %[1]s has on a topic.") :-
		findall(Line, (between(1, %[2]d, N),
			format(string(Line), "Entry ~w of %[1]s on ~w says that sales, staff and sites all grew in the year under review. ", [N, Topic])), Lines),
		atomics_to_string(Lines, Text).
	`, name, lines)
}

// lookUp is a turn that thinks for 150 tokens, says 40, and calls a tool.
func lookUp(tool, topic string) billing.Reply {
	reply := billing.CallTool(tool, fmt.Sprintf(`{"Topic":%q}`, topic))
	reply.Thinking = sample.Prose("think "+topic, 600)
	reply.Text = sample.Prose("say "+topic, 160)
	return reply
}

// conclude is a turn that thinks for 150 tokens, and gives a task's outputs.
func conclude(topic, outputs string) billing.Reply {
	reply := billing.CallTool("finish", `{"success":true,`+outputs+"}")
	reply.Thinking = sample.Prose("conclude "+topic, 600)
	return reply
}
