package jobs

import (
	"reflect"
	"testing"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

func TestSkimmingReadsWhatDecodingDoes(t *testing.T) {
	usage := api.Spending{Usage: effect.Usage{TotalTokens: 9400}, Calls: 3, Cost: 0.033}
	stored := []api.RowResult{
		{Row: 1, Status: event.Completed, Answer: new("{\"a\":\"<Ø>\\n\u2028😀\x00\"}"), Usage: usage},
		{Row: 2, Status: event.Completed, Answer: new("")},
		{Row: 3, Status: event.Failed, Error: `no "row":7`, Problems: api.Problems{{Tool: "url_fetch", Reason: "HTTP 403"}}},
	}
	blobs := blob.Folder(t.TempDir())
	hash, err := Put(t.Context(), blobs, api.ResultPage{Previous: "earlier", Rows: stored})
	if err != nil {
		t.Fatal(err)
	}
	skimmed, err := SkimResults(t.Context(), blobs, hash)
	if err != nil || len(skimmed) != len(stored) {
		t.Fatalf("got %d results and %v", len(skimmed), err)
	}
	for i, want := range stored {
		outline := skimmed[i].Outline()
		outline.Usage = skimmed[i].Totals()
		whole, err := skimmed[i].Decode()
		if err != nil || !reflect.DeepEqual(outline, want) || !reflect.DeepEqual(whole, want) {
			t.Errorf("got %+v and %+v, %v; want %+v", outline, whole, err, want)
		}
	}
}

func TestSkimmingRefusesALaterFormat(t *testing.T) {
	blobs := blob.Folder(t.TempDir())
	hash, err := blobs.Put(t.Context(), []byte(`{"format":99,"value":[]}`))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := SkimCells(t.Context(), blobs, hash); err == nil {
		t.Error("a page of format 99 was read")
	}
}
