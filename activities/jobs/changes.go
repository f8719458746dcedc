package jobs

import (
	"context"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/clip"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/sheet"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// This file says how a firing differs from the schedule's earlier ones.

// sheetChanges returns those that are known before any row has run.
func sheetChanges(side jobs.Side, recalled jobs.RecalledRows) *api.Changes {
	changes := &api.Changes{IsFirst: recalled.IsFirst, Count: len(recalled.Added) + len(recalled.Gone)}
	for _, i := range recalled.Added {
		cells := jobs.CellsOf(side.Rows.Columns, side.Read, side.Rows.Rows[i].Cells)
		changes.Added.Add(api.ChangedRow{Row: i + 1, Name: nameOfRow(cells)})
	}
	for _, gone := range recalled.Gone {
		changes.Gone.Add(api.ChangedRow{Row: gone.Row, Name: nameOfRow(gone.Cells)})
	}
	return changes
}

func nameOfRow(cells []jobs.Cell) string {
	const longestName = 100
	var texts []string
	for _, cell := range cells {
		if text := strings.Join(strings.Fields(clip.Text(cell.Text, longestName)), " "); text != "" {
			texts = append(texts, text)
		}
	}
	return clip.Text(strings.Join(texts, ", "), longestName)
}

// FindChanges compares a run's answer, or those of a batch's rows, with the previous ones.
func (s Schedules) FindChanges(ctx context.Context, in api.FindChangesInput) (api.Changes, error) {
	if in.Batch != nil {
		changes, err := batchChanges(ctx, s.Client.Blobs().For(attempt.WorkflowID(ctx)), *in.Batch)
		return changes, giveUpIfPermanent(err)
	}
	fields := sheet.ChangedFields(nil, jobs.AnswerShape(in.Skill), in.Old, in.New)
	return api.Changes{Count: len(fields), Fields: listFields(fields)}, nil
}

func batchChanges(ctx context.Context, blobs blob.Store, batch api.BatchInput) (api.Changes, error) {
	changes := *batch.Run.Job.Changes
	results, err := jobs.AllResults(ctx, blobs, batch.Progress.Results)
	if err != nil {
		return changes, err
	}
	latest := make([]*string, batch.Rows)
	for _, result := range slices.Backward(results) {
		latest[result.Row-1] = result.Answer
	}
	table, err := jobs.Get[jobs.Table](ctx, blobs, batch.Table)
	if err != nil {
		return changes, err
	}
	shape := jobs.AnswerShape(batch.Run.Skill)
	read := jobs.SideOf(batch.BatchSettings, sheet.Table{Columns: table.Columns}).Read
	number := 0
	for _, hash := range table.Pages {
		page, err := jobs.Get[[]jobs.Row](ctx, blobs, hash)
		if err != nil {
			return changes, err
		}
		for _, row := range page {
			given := latest[number]
			number++
			if given == nil || row.IsAdded {
				continue
			}
			// A row that has only failed so far has no previous answer, and its first is news.
			var previous string
			if row.Previous != nil {
				previous = *row.Previous
			}
			if fields := sheet.ChangedFields(table.Columns, shape, previous, *given); fields != nil {
				name := nameOfRow(jobs.CellsOf(table.Columns, read, row.Cells))
				changes.Changed.Add(api.ChangedRow{Row: number, Name: name, Fields: listFields(fields), Count: len(fields)})
			}
		}
	}
	changes.Count += changes.Changed.Count
	return changes, nil
}

func listFields(fields []sheet.FieldChange) (listed []api.FieldChange) {
	for _, field := range fields[:min(len(fields), api.MaxChangedFields)] {
		earlier, later := clip.Differing(field.Earlier, field.Later, api.MaxChangedText)
		listed = append(listed, api.FieldChange{Name: clip.Text(field.Name, api.MaxChangedText), Old: earlier, New: later})
	}
	return listed
}
