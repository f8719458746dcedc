package grid

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/sheet"
)

// filter returns the places of the rows that match.
func (q Query) filter(results []api.RowResult, rows []searchedRow) (found []int) {
	words := strings.Fields(strings.ToLower(q.Search))
	for i := range results {
		if q.takes(&results[i]) && (len(words) == 0 || hasAll(words, &results[i], rows[i].words)) {
			found = append(found, i)
		}
	}
	return found
}

func (q Query) takes(result *api.RowResult) bool {
	hasStatus := q.Status == "" || q.Status == result.Status
	return hasStatus && (!q.HasProblems || len(result.Problems) > 0)
}

func hasAll(words []string, result *api.RowResult, cells string) bool {
	trouble := result.Error
	for _, problem := range result.Problems {
		trouble += "\n" + problem.String()
	}
	trouble = strings.ToLower(trouble)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(cells, word) && !strings.Contains(trouble, word) })
}

// sortKey is a cell as it is compared. Numbers come before text.
type sortKey struct {
	at       int
	isNumber bool
	number   float64
	text     string
}

func keyOf(value sheet.Value) sortKey {
	// A CSV file gives its numbers as text.
	if strings.IndexAny(value.Text, "-.0123456789") == 0 {
		if number, err := strconv.ParseFloat(value.Text, 64); err == nil {
			return sortKey{isNumber: true, number: number}
		}
	}
	return sortKey{text: strings.ToLower(strings.TrimSpace(value.Text))}
}

func (k sortKey) isEmpty() bool { return !k.isNumber && k.text == "" }

func (k sortKey) compare(other sortKey) int {
	switch {
	case k.isNumber && other.isNumber:
		return cmp.Compare(k.number, other.number)
	case k.isNumber:
		return -1
	case other.isNumber:
		return 1
	}
	return strings.Compare(k.text, other.text)
}

// sort orders places of rows by their keys, or with a nil keyAt by their numbers. Rows with equal keys keep their order.
func (q Query) sort(ctx context.Context, found []int, keyAt func(at int) sortKey) error {
	if keyAt == nil {
		if q.Descending {
			slices.Reverse(found)
		}
		return nil
	}
	keys := make([]sortKey, len(found))
	err := forEachInParallel(ctx, len(found), func(i int) {
		keys[i] = keyAt(found[i])
		keys[i].at = found[i]
	})
	if err != nil {
		return err
	}
	direction := 1
	if q.Descending {
		direction = -1
	}
	var empty []sortKey
	for _, key := range keys {
		if key.isEmpty() {
			empty = append(empty, key)
		}
	}
	keys = slices.DeleteFunc(keys, sortKey.isEmpty)
	slices.SortFunc(keys, func(a, b sortKey) int { return cmp.Or(direction*a.compare(b), a.at-b.at) })
	for i, key := range append(keys, empty...) {
		found[i] = key.at
	}
	return nil
}
