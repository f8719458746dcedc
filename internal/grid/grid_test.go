package grid

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/sheet"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// memory is a store that counts its reads.
type memory struct {
	blob.Store
	mutex sync.Mutex
	blobs map[string][]byte
	reads int
}

func (m *memory) Put(_ context.Context, data []byte) (string, error) {
	m.blobs[blob.Hash(data)] = data
	return blob.Hash(data), nil
}

func (m *memory) Get(_ context.Context, hash string) ([]byte, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.reads++
	return m.blobs[hash], nil
}

// fixture is a batch whose one column has the number of each row.
type fixture struct {
	testing.TB
	Batch
	store *memory
	cache Cache
}

func newFixture(t testing.TB, count int) *fixture {
	f := &fixture{TB: t, store: &memory{blobs: map[string][]byte{}}}
	table := sheet.Table{Columns: []string{"number"}}
	for i := range count {
		table.Rows = append(table.Rows, sheet.Row{Cells: []json.RawMessage{fmt.Appendf(nil, `"%d"`, i+1)}})
	}
	hash, err := jobs.PutTable(t.Context(), f.store, table, nil)
	f.must(err)
	f.Batch = Batch{ID: "b", Snapshot: api.BatchInput{Table: hash, Rows: count}, Blobs: f.store}
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// end adds a result, and stores each full page as the workflow does.
func (f *fixture) end(result api.RowResult) {
	progress := &f.Snapshot.Progress
	progress.Results.Rows = append(progress.Results.Rows, result)
	if len(progress.Results.Rows) < jobs.RowsPerPage {
		return
	}
	page := api.IndexedPage{First: result.Row}
	for _, stored := range progress.Results.Rows {
		page.First = min(page.First, stored.Row)
		page.Last = max(page.Last, stored.Row)
	}
	var err error
	page.Hash, err = jobs.Put(f.Context(), f.store, progress.Results)
	f.must(err)
	progress.Index.Add(progress.Results.Previous, page)
	progress.Results = api.ResultPage{Previous: page.Hash}
}

func (f *fixture) complete(row int, answer string) {
	f.end(api.RowResult{Row: row, Status: event.Completed, Answer: &answer, Usage: api.Spending{Calls: 1, Cost: 1 / float64(row)}})
}

func (f *fixture) read(query Query) Page {
	f.Helper()
	page, err := Read(f.Context(), &f.cache, f.Batch, query)
	f.must(err)
	return page
}

func numbersOf(page Page) string {
	var numbers []string
	for _, row := range page.Rows {
		numbers = append(numbers, row.Cells[0].Text)
	}
	return strings.Join(numbers, " ")
}

// Rows end in any order and more than once, and the first pages are from before the batch had an index.
func TestEveryPageHasTheResultsThatTheWholeBatchHas(t *testing.T) {
	const count = 730
	random := rand.New(rand.NewPCG(1, 2))
	f := newFixture(t, count)
	for ended := 1; ended <= 1200; ended++ {
		row := min(ended, count) - random.IntN(min(ended, 150))
		if random.IntN(4) == 0 {
			f.end(api.RowResult{Row: row, Status: event.Failed, Error: fmt.Sprint("error ", ended), Usage: api.Spending{Calls: random.IntN(3)}})
		} else {
			f.complete(row, fmt.Sprint("answer ", ended))
		}
		if ended <= 250 {
			f.Snapshot.Progress.Index = api.ResultIndex{}
		}
		if ended%70 != 0 {
			continue
		}
		f.Snapshot.Progress.Running = []api.RowAttempt{{Row: row, Try: 2}}
		all, err := jobs.AllResults(t.Context(), f.store, f.Snapshot.Progress.Results)
		f.must(err)
		want := jobs.ResultsOfRows(f.ID, f.Snapshot, slices.Values(all), 1, f.Snapshot.Rows)
		for _, query := range []Query{{}, {Sort: "input:number"}} {
			query.Offset = max(row-random.IntN(200), 0)
			query.Count = 120
			page := f.read(query)
			if len(page.Rows) != min(query.Count, count-query.Offset) || page.Matching != count {
				t.Fatalf("after %d results, %+v gives %d of %d rows", ended, query, len(page.Rows), page.Matching)
			}
			for i, got := range page.Rows {
				if !reflect.DeepEqual(got.RowResult, want[query.Offset+i]) {
					t.Fatalf("after %d results, %+v gives %+v, want %+v", ended, query, got.RowResult, want[query.Offset+i])
				}
			}
		}
		if found := f.read(Query{Search: "answer", Count: count}); found.Matching != countCompleted(want) {
			t.Fatalf("after %d results, a search finds %d rows, want %d", ended, found.Matching, countCompleted(want))
		}
	}
}

func countCompleted(results []api.RowResult) (count int) {
	for _, result := range results {
		if result.Status == event.Completed {
			count++
		}
	}
	return count
}

func TestAPageReadsFewBlobsAndALaterSortOnlyNewOnes(t *testing.T) {
	f := newFixture(t, 5000)
	for row := 1; row <= 4000; row++ {
		f.complete(row, "a")
	}
	readsOf := func(query Query) int {
		f.store.reads = 0
		f.read(query)
		return f.store.reads
	}
	if reads := readsOf(Query{Offset: 2000, Count: 100}); reads > 4 {
		t.Errorf("a page reads %d blobs", reads)
	}
	f.read(Query{Descending: true})
	for row := 4001; row <= 4100; row++ {
		f.complete(row, "a")
	}
	if reads := readsOf(Query{Sort: CostKey, Count: 100}); reads > 5 {
		t.Errorf("a later sort reads %d blobs", reads)
	}
}

func TestRowsAreFilteredAndSorted(t *testing.T) {
	f := newFixture(t, 7)
	f.complete(1, `{"size":10,"name":"Østfold"}`)
	f.complete(2, `{"size":9,"name":"bergen"}`)
	f.complete(3, `{"size":"unknown","name":"Bergen Harbour"}`)
	f.end(api.RowResult{Row: 4, Status: event.Failed, Error: "No harbour"})
	f.end(api.RowResult{Row: 5, Status: event.Cancelled, Problems: api.Problems{{Tool: "url_fetch", Reason: "HTTP 403"}}})
	f.complete(6, `{"size":-2.5}`)
	for want, query := range map[string]Query{
		"6 2 1 3 4 5 7": {Sort: "answer:size"},
		"3 1 2 6 4 5 7": {Sort: "answer:size", Descending: true},
		"2 3 1 4 5 6 7": {Sort: "answer:name"},
		"7 6 5 4 3 2 1": {Descending: true},
		"1 2 3 4 5 6 7": {Sort: "answer:gone"},
		"6 3 2 1":       {Sort: CostKey, Status: event.Completed},
		"3 4":           {Search: "HARBOUR"},
		"3":             {Search: " harbour  bergen "},
		"1":             {Search: "østfold"},
		"4":             {Status: event.Failed},
		"5":             {HasProblems: true, Search: "403"},
		"7":             {Status: jobs.Pending},
		"6 7":           {Offset: 5},
		"":              {Offset: 99, Descending: true},
	} {
		query.Count = 10
		if got := numbersOf(f.read(query)); got != want {
			t.Errorf("%+v gives the rows %q, want %q", query, got, want)
		}
	}
}

func TestACellHasTheCitationsOfWhatItShows(t *testing.T) {
	f := newFixture(t, 1)
	f.complete(1, `{"one":{"value":1,"source":"s","quote":"q"},"plain":2,"many":[{"value":3,"source":"t","quote":"r"},{"value":4,"source":"u","quote":"p"}]}`)
	page := f.read(Query{Count: 1})
	var got []string
	for i, cell := range page.Rows[0].Cells {
		got = append(got, fmt.Sprintf("%s=%q%v", page.Columns[i].Name, cell.Text, cell.Citations))
	}
	if want := `number="1"[] answer=""[] one="1"[{1 s q}] plain="2"[] many="3\n4"[{3 t r} {4 u p}]`; strings.Join(got, " ") != want {
		t.Errorf("the cells are %s, want %s", got, want)
	}
}

func BenchmarkSort(b *testing.B) {
	f := newFixture(b, 100_000)
	for row := range f.Snapshot.Rows {
		f.complete(row+1, fmt.Sprintf(`{"industry":"Sector %d","profile":%[2]q,"revenue":{"quote":%[2]q,"source":"https://firm.example/report","value":%d}}`,
			row%41, strings.Repeat("some words ", 8), row*7919%100_003))
	}
	query := Query{Sort: "answer:revenue", Count: 100}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			_, err := Read(b.Context(), &Cache{}, f.Batch, query)
			f.must(err)
		}
	})
	f.read(query)
	b.Run("later", func(b *testing.B) {
		for b.Loop() {
			f.read(query)
		}
	})
}
