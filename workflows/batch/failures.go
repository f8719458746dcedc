package batch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/clip"
)

// This file tells the rows that failed from those that were cancelled, and keeps the first few reasons for the batch's details.

const (
	mostFailuresKept = 20
	longestReason    = 300
)

// noteFailure takes the result of the row that was last added to Failed.
func (b *batch) noteFailure(result api.RowResult) {
	if result.Status == event.Cancelled && b.countsCancelled {
		b.Failed[len(b.Failed)-1].IsCancelled = true
		b.Cancelled++
		return
	}
	if len(b.Failures) == mostFailuresKept {
		return
	}
	heading, _, _ := strings.Cut(result.Error, "\n")
	b.Failures = append(b.Failures, api.RowFailure{Row: result.Row, Run: result.Run, Reason: clip.Text(heading, longestReason)})
	slices.SortFunc(b.Failures, func(x, y api.RowFailure) int { return cmp.Compare(x.Row, y.Row) })
}

// forgetRequeued is for after rows have left Failed.
func (b *batch) forgetRequeued() {
	b.Cancelled = 0
	for _, failed := range b.Failed {
		if failed.IsCancelled {
			b.Cancelled++
		}
	}
	b.Failures = slices.DeleteFunc(b.Failures, func(failure api.RowFailure) bool {
		return !slices.ContainsFunc(b.Failed, func(failed api.RowAttempt) bool { return failed.Row == failure.Row })
	})
}

// describeIncomplete is the error of a batch whose rows have all ended, and not all completed.
func describeIncomplete(rows api.RowCounts) string {
	verb := "were"
	if rows.Cancelled == 1 {
		verb = "was"
	}
	switch {
	case rows.Cancelled == 0:
		return fmt.Sprintf("%d of %d rows failed", rows.Failed, rows.Total)
	case rows.Failed == 0:
		return fmt.Sprintf("%d of %d rows %s cancelled", rows.Cancelled, rows.Total, verb)
	}
	return fmt.Sprintf("%d of %d rows failed, and %d %s cancelled", rows.Failed, rows.Total, rows.Cancelled, verb)
}
