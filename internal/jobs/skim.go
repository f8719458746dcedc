package jobs

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// This file reads pages without decoding them whole, which is several times as quick. It is for going through all of a large batch.

// skim returns the items of the list at a path in a stored value.
func skim(ctx context.Context, blobs blob.Store, hash, path string) ([]gjson.Result, error) {
	data, err := blobs.Get(ctx, hash)
	if err != nil {
		return nil, err
	}
	text := string(data)
	if format := int(gjson.Get(text, "format").Int()); format > Format {
		return nil, newerFormat(format)
	}
	items := make([]gjson.Result, 0, RowsPerPage)
	for _, item := range gjson.Get(text, path).ForEach {
		items = append(items, item)
	}
	return items, nil
}

// SkimCells returns the Cells of each row in a page of a Table, as a JSON array.
func SkimCells(ctx context.Context, blobs blob.Store, hash string) ([]gjson.Result, error) {
	rows, err := skim(ctx, blobs, hash, "value")
	for i, row := range rows {
		rows[i] = row.Get("cells")
	}
	return rows, err
}

// SkimmedResult is a stored api.RowResult, of which only what is searched and sorted has been decoded.
type SkimmedResult struct {
	Row int

	status   event.Status
	answer   *string
	failure  string
	problems api.Problems
	// usage and whole are JSON.
	usage, whole string
}

// SkimResults returns the results in an api.ResultPage.
func SkimResults(ctx context.Context, blobs blob.Store, hash string) ([]SkimmedResult, error) {
	items, err := skim(ctx, blobs, hash, "value.rows")
	if err != nil {
		return nil, err
	}
	results := make([]SkimmedResult, len(items))
	for i, item := range items {
		if err := results[i].read(item); err != nil {
			return nil, fmt.Errorf("the results in blob %s: %w", hash, err)
		}
	}
	return results, nil
}

// SkimResult is for a result that has been decoded already.
func SkimResult(result api.RowResult) (skimmed SkimmedResult, err error) {
	encoded, err := json.Marshal(result)
	if err == nil {
		err = skimmed.read(gjson.ParseBytes(encoded))
	}
	return skimmed, err
}

func (r *SkimmedResult) read(item gjson.Result) (err error) {
	r.whole = item.Raw
	for key, value := range item.ForEach {
		switch key.Str {
		case "row":
			r.Row = int(value.Int())
		case "status":
			r.status = event.Status(value.Str)
		case "answer":
			r.answer = new(value.Str)
		case "error":
			r.failure = value.Str
		case "usage":
			r.usage = value.Raw
		case "problems":
			var problems api.Problems
			err = json.Unmarshal([]byte(value.Raw), &problems)
			r.problems = problems
		}
	}
	return err
}

// Outline returns the row, status, answer, error and problems.
func (r *SkimmedResult) Outline() api.RowResult {
	return api.RowResult{Row: r.Row, Status: r.status, Answer: r.answer, Error: r.failure, Problems: r.problems}
}

// Totals returns the calls, total tokens and cost of its usage.
func (r *SkimmedResult) Totals() api.Spending {
	usage := gjson.Parse(r.usage)
	return api.Spending{
		Usage: effect.Usage{TotalTokens: usage.Get("totalTokens").Int()},
		Calls: int(usage.Get("calls").Int()),
		Cost:  usage.Get("cost").Float(),
	}
}

// Decode returns all of it.
func (r *SkimmedResult) Decode() (result api.RowResult, err error) {
	err = json.Unmarshal([]byte(r.whole), &result)
	return result, err
}
