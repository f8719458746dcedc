package compare

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/sheet"
)

// batchOf reads rows such as "Oslo|x|answer", whose first cell is the argument. An answer that starts with ! is an error, and ? is none yet.
func batchOf(id, header string, lines ...string) Batch {
	batch := Batch{ID: id, Side: jobs.Side{Args: []int{0}, Read: []int{0}}}
	batch.Rows.Columns = strings.Split(header, "|")
	batch.State.Rows.Total = len(lines)
	for i, line := range lines {
		cells := strings.Split(line, "|")
		var row sheet.Row
		for _, text := range cells[:len(cells)-1] {
			cell, _ := json.Marshal(text)
			row.Cells = append(row.Cells, cell)
		}
		batch.Rows.Rows = append(batch.Rows.Rows, row)
		result := api.RowResult{Row: i + 1, Run: api.RowRunID(id, i+1, 1)}
		switch last := cells[len(cells)-1]; {
		case last == "?":
			result.Status = jobs.Pending
		case strings.HasPrefix(last, "!"):
			result.Status = event.Failed
			result.Error = last[1:]
		default:
			result.Status = event.Completed
			result.Answer = &last
		}
		batch.Results = append(batch.Results, result)
	}
	return batch
}

func wantFields(t *testing.T, c Comparison, want ...string) {
	t.Helper()
	var got []string
	for _, name := range c.FieldOrder {
		f := c.Fields[name]
		line := fmt.Sprintf("%s: %d changed, %v of %d", name, f.Changed, f.Correct, f.Scored)
		for _, row := range f.Rows {
			line += fmt.Sprintf(", %s %d>%d", row.Verdict, row.EarlierRow, row.Row)
		}
		got = append(got, line)
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("the fields are\n%s", strings.Join(got, "\n"))
	}
}

func TestTwoBatchesAreCompared(t *testing.T) {
	c := Batches(
		batchOf("a", "city", `gone|{}`, `same|{"size":1,"name":"S"}`, `better|{"size":1,"name":"x"}`, `worse|{"size":1,"name":"W"}`,
			`breaks|{"name":"B"}`, `mends|!no`, `never|!no`, `open|{"name":"O"}`, `late|?`, `unscored|{"name":"u"}`),
		batchOf("b", "City|Expected name", `better|Be|{"size":2,"name":"be"}`, `same|S|{"size":1.0,"name":"S"}`, `worse|W|{"size":1,"name":"x"}`,
			`breaks|B|!no`, `mends|M|{"name":"M"}`, `never|N|!no`, `open|O|?`, `late|L|{"name":"L"}`, `unscored||{"name":"v"}`, `new|N|{"name":"x"}`))
	wantFields(t, c,
		"name: 3 changed, [3 3] of 6, regressed 4>3, regressed 5>4, improved 3>1, improved 6>5, changed 10>9, wrong 7>6, wrong 0>10",
		"size: 1 changed, [0 0] of 0, changed 3>1")
	got := fmt.Sprint(c.Rows, c.Fields["name"].Total())
	for _, batch := range c.Batches {
		got += fmt.Sprintf(" %v/%v/%v", batch.OnlyHere, batch.FailedOnlyHere, batch.Unfinished)
	}
	if got != "{9 3 1 0} 4/8 (50%) 1/6/9 10/4/7" {
		t.Errorf("got %s", got)
	}
	if row := c.Fields["name"].Rows[1]; *row.Earlier != "B" || row.Value != nil || row.Expected != "B" || row.Subject != "breaks" {
		t.Errorf("the row that broke is %+v", row)
	}
}

func TestWhoseExpectedValueCounts(t *testing.T) {
	earlier := batchOf("a", "city|year|expected_answer", "x|1|old|old", "y|1|typo|right")
	wantFields(t, Batches(earlier, batchOf("b", "city", "x|new")), "answer: 1 changed, [1 0] of 1, regressed 1>1")
	later := batchOf("b", "city|year|expected_answer", "x|2|new|new", "y|1|right|right")
	earlier.Read = []int{0, 1}
	later.Read = earlier.Read
	c := Batches(earlier, later)
	wantFields(t, c, "answer: 1 changed, [2 2] of 2, changed 1>1")
	if c.Rows.Edited != 1 {
		t.Errorf("the rows are %+v", c.Rows)
	}
}

func TestFieldsAreThoseOfTheResults(t *testing.T) {
	c := Alone(batchOf("a", "city|expected_city|expected_answer_cost|expected_hq_town|Expected first name|expected_sales|expected_other|expected_answer",
		`x|Oslo|1|t|f|1,200|z|z|{"city":"oslo","cost":2,"status":1,"hq":{"town":"T"},"firstName":"F","sales":{"value":1200,"source":"s","quote":"q"}}`))
	wantFields(t, c, "city: 0 changed, [1] of 1", "answer_cost: 0 changed, [0] of 1, wrong 0>1", "answer_status: 0 changed, [0] of 0",
		"hq_town: 0 changed, [1] of 1", "firstName: 0 changed, [1] of 1",
		"sales: 0 changed, [1] of 1", "sales_source: 0 changed, [0] of 0", "sales_quote: 0 changed, [0] of 0")
	if got := fmt.Sprint(c.UnusedColumns); got != "[expected_other expected_answer]" {
		t.Errorf("unused are %s", got)
	}
	wantFields(t, Batches(batchOf("a", "k|expected_old", `x|1|{"old":1,"id":1}`), batchOf("b", "k|id", `x|7|{"id":1,"new":1}`)),
		"old: 1 changed, [1 0] of 1, regressed 1>1", "answer_id: 0 changed, [0 0] of 0", "new: 1 changed, [0 0] of 0, changed 1>1")
}

func TestThresholds(t *testing.T) {
	const header = "city|expected_a|expected_b"
	good := batchOf("good", header, `x|1|1|{"a":1,"b":1,"c":1}`, `y|1|1|{"a":1,"b":2}`, `z|||{}`)
	least := func(field string, share float64) Thresholds {
		return Thresholds{MinCorrect: map[string]float64{field: share}}
	}
	noRegression := Thresholds{NoRegression: true}
	unscored := batchOf("plain", "city", "x|1")
	for _, test := range []struct {
		Comparison
		Thresholds
		want string
	}{
		{Alone(unscored), Thresholds{}, ""},
		{Alone(good), least(EveryField, 0.5), ""},
		{Alone(good), least(EveryField, 0.57), "b is right in 1/2 (50%), below 57%"},
		{Alone(good), least("A", 1), ""},
		{Alone(good), Thresholds{MinCorrect: map[string]float64{EveryField: 1, "b": 0.5}}, ""},
		{Alone(good), least("c", 0), "has a value in expected_c"},
		{Alone(good), least("d", 0), "there is no field d"},
		{Alone(unscored), least(EveryField, 0), "nothing to score"},
		{Alone(batchOf("lost", header, `x|1|1|{"a":1}`)), least(EveryField, 1), "expected_b names no field"},
		{Alone(batchOf("open", header, `x|1|1|{"a":1,"b":1}`, "y|1|1|?")), least(EveryField, 1), "1 of 2 rows of open have no result"},
		{Batches(good, batchOf("grown", header, `x|1|1|{"a":1}`, `new|1|1|{"a":2}`)), least("a", 1), "a is right in 1/2"},
		{Batches(good, good), noRegression, ""},
		{Batches(good, batchOf("worse", "city", `x|{"a":1,"b":2}`, `y|{"a":1,"b":1}`)), noRegression, "b regressed in 1 of 2 rows"},
		{Batches(good, batchOf("broken", "city", `x|{"a":1,"b":1}`, "z|!no")), noRegression, "failed only in broken"},
		{Batches(unscored, unscored), noRegression, "regressions cannot be found"},
		{Alone(good), noRegression, "no earlier batch"},
	} {
		err := test.Check(test.Thresholds)
		if (err == nil) != (test.want == "") || !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%+v: got %v, want %q", test.Thresholds, err, test.want)
		}
	}
}

func TestFailuresAreGroupedByCause(t *testing.T) {
	const gaveUp = "!the skill failed at s.dml:%d, in agent_main/1:\n  task(%s)\nbecause the model gave up: %[2]s is unknown"
	batch := batchOf("b", "city",
		"a|!HTTP 401: bad key sk-1",
		"Oslo|!no port in Oslo\n  at s.dml:2",
		"b|fine",
		"New York|!no port in New York",
		"port|!no port in Rome",
		"Rome|!no port in Rome",
		"Bern|!no port in Bern",
		"c|!HTTP 500: request req_81 failed after 2.5s",
		"d|!HTTP 500: request req_97 failed after 31s",
		"e|"+fmt.Sprintf(gaveUp, 3, "Narnia"), "f|"+fmt.Sprintf(gaveUp, 3, "Mordor"), "g|"+fmt.Sprintf(gaveUp, 4, "Oz"),
		"h|!HTTP 400: bad key sk-1")
	batch.Results[4].Error = "HTTP 401: bad key sk-1"
	missing := api.Problem{Tool: "url_fetch", Reason: "HTTP 404 Not Found", Count: 2}
	batch.Results[0].Problems = api.Problems{{Tool: "url_fetch", Reason: `Get "https://a.example/x": lookup a.example: no such host`, Count: 1}, missing, missing}
	batch.Results[2].Problems = api.Problems{{Tool: "url_fetch", Reason: `Get "https://b.example/": lookup b.example: no such host`, Count: 1}, {Reason: "other reasons", Count: 3}}
	report := ReportOn(batch)
	var got []string
	for _, cause := range append(report.Failures, report.Problems...) {
		got = append(got, fmt.Sprintf("%d %s %s %d %s", cause.Count, cause.Rows, cause.Example.Run, cause.Calls, cause.Cause))
	}
	want := `4 2,4,6-7 b@2 0 no port in …
2 1,5 b@1 0 HTTP 401: bad key sk-1
2 8-9 b@8 0 HTTP 500: request … failed after …
2 10-11 b@10 0 the skill failed at s.dml:3, in agent_main/1, because the model gave up
1 12 b@12 0 the skill failed at s.dml:4, in agent_main/1, because the model gave up
1 13 b@13 0 HTTP 400: bad key sk-1
2 1,3 b@1 2 url_fetch: Get "…": lookup …: no such host
1 1 b@1 4 url_fetch: HTTP 404 Not Found
1 3 b@3 3 other reasons`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestACellThatIsAWordOfACommonErrorDoesNotSplitIt(t *testing.T) {
	if causes := ReportOn(batchOf("b", "word", "key|!no key", "lock|!no key", "no|!no key")).Failures; len(causes) != 1 || causes[0].Cause != "no key" {
		t.Errorf("got %+v", causes)
	}
}

func TestQuotedTextIsADetailOnlyWhereEachRowHasItsOwn(t *testing.T) {
	var got []string
	for _, cause := range ReportOn(batchOf("b", "k", `1|!bad("up")`, `2|!bad("down")`, `3|!bad("key")`, `4|!bad("key")`, `5|!threw: "cold"`, `6|!threw: "wet"`)).Failures {
		got = append(got, cause.Rows+" "+cause.Cause)
	}
	if want := `1-2 bad("…"), 3-4 bad("key"), 5 threw: "cold", 6 threw: "wet"`; strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}

// largeBatch has five fields, of which two are scored. Between versions, the rows' order and one value in ten differ.
func largeBatch(count, version int) Batch {
	lines := make([]string, count)
	for i := range lines {
		n := (i + version*count/2) % count
		lines[i] = fmt.Sprintf(`Firm %d|%d,000|1 March 2024|{"sales":{"value":%d000,"source":"https://a.example/%[1]d","quote":"q"},"since":"2024-03-01","tags":["a","b"]}`,
			n, n%900+1, n%900+1+version*(n%10/9))
	}
	return batchOf("b", "firm|expected_sales|expected_since", lines...)
}

func BenchmarkCompare(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			earlier := largeBatch(count, 0)
			later := largeBatch(count, 1)
			b.ReportAllocs()
			for b.Loop() {
				if got := Batches(earlier, later).Fields["sales"].Regressed; got != count/10 {
					b.Fatalf("%d regressed", got)
				}
			}
		})
	}
}

// In BenchmarkShow every row has failed, each with an error and a problem of its own.
func BenchmarkShow(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			batch := largeBatch(count, 0)
			for i := range batch.Results {
				batch.Results[i].Status = event.Failed
				batch.Results[i].Error = fmt.Sprintf("HTTP 50%d: the request req_%d for Firm %[2]d has failed", i%2, i)
				batch.Results[i].Problems = api.Problems{{Tool: "url_fetch", Reason: fmt.Sprintf("lookup firm%d.example: no such host", i), Count: 1}}
			}
			b.ReportAllocs()
			for b.Loop() {
				if report := ReportOn(batch); len(report.Failures) != 2 || len(report.Problems) != 1 {
					b.Fatalf("%d and %d causes", len(report.Failures), len(report.Problems))
				}
			}
		})
	}
}
