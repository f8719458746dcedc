// Package timeline reads a run's steps for people: a page of them in one line each, and one with all that was asked and answered.
package timeline

import (
	"context"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/segments"
)

// Page is a stretch of a run's steps.
type Page struct {
	Steps []api.TimelineStep `json:"steps"`
	// Total counts all the run's steps, with those in progress.
	Total int `json:"total"`
	// InProgress counts those. They come last.
	InProgress int `json:"inProgress"`
}

// ReadPage returns up to count steps after the first offset. A negative offset counts from the end.
func ReadPage(ctx context.Context, blobs blob.Store, end api.TimelineEnd, offset, count int) (Page, error) {
	page := Page{Steps: []api.TimelineStep{}, Total: end.Sealed + len(end.Steps)}
	for _, step := range end.Steps {
		if step.InProgress {
			page.InProgress++
		}
	}
	if offset < 0 {
		offset = max(page.Total+offset, 0)
	}
	if count <= 0 || offset >= page.Total {
		return page, nil
	}
	last := offset + min(count, page.Total-offset)
	if offset < end.Sealed {
		entries, err := segments.Range(ctx, blobs, end.Journal, offset+1, last)
		if err != nil {
			return Page{}, err
		}
		for _, entry := range entries {
			page.Steps = append(page.Steps, replay.TimelineStepOf(entry))
		}
	}
	if last > end.Sealed {
		page.Steps = append(page.Steps, end.Steps[max(offset-end.Sealed, 0):last-end.Sealed]...)
	}
	return page, nil
}
