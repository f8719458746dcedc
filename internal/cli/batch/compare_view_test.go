package batch

import (
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/compare"
)

func TestTheTableOmitsSourcesAndQuotesThatSayNothing(t *testing.T) {
	v := &comparisonView{Comparison: compare.Comparison{
		Batches:    []compare.BatchSummary{{ID: "a"}, {ID: "b"}},
		FieldOrder: []string{"staff", "staff_source", "staff_quote", "power_source"},
		Fields:     map[string]*compare.Field{"staff": {}, "staff_source": {}, "staff_quote": {Changed: 1}, "power_source": {}},
	}}
	v.writeFields()
	var got []string
	for line := range strings.Lines(v.text.String()) {
		got = append(got, strings.Fields(line)[0])
	}
	if want := []string{"FIELD", "staff", "staff_quote", "power_source"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
