// Package jobs keeps the rows, results and definitions of batches and schedules in the blob store.
package jobs

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Format is the version of the encoding of all that this package stores.
const Format = 1

type storable interface {
	Table | []Row | []string | api.ResultPage | api.BatchInput | Scheduled | Answers | MemoryPage | Sources | []Source | CopiedPage
}

type envelope[T storable] struct {
	Format int `json:"format"`
	Value  T   `json:"value"`
}

// Put stores a value, and returns its hash.
func Put[T storable](ctx context.Context, blobs blob.Store, value T) (string, error) {
	data, err := json.Marshal(envelope[T]{Format: Format, Value: value})
	if err != nil {
		return "", err
	}
	return blobs.Put(ctx, data)
}

// Get reads what Put has stored.
func Get[T storable](ctx context.Context, blobs blob.Store, hash string) (T, error) {
	var stored envelope[T]
	data, err := blobs.Get(ctx, hash)
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if stored.Format > Format {
		err = newerFormat(stored.Format)
	}
	return stored.Value, err
}

func newerFormat(format int) error {
	return fmt.Errorf("a batch or schedule was stored in format %d, and this build reads format %d", format, Format)
}

// FilesOf names the blobs of the workspace of a batch or a schedule's owner. They stand apart, since each run is given all of them.
func FilesOf(owner string) string { return owner + "@0" }

// AllResults returns every result of a batch, newest first, from its latest page.
func AllResults(ctx context.Context, blobs blob.Store, page api.ResultPage) (results []api.RowResult, err error) {
	for {
		for i := len(page.Rows) - 1; i >= 0; i-- {
			results = append(results, page.Rows[i])
		}
		if page.Previous == "" {
			return results, nil
		}
		page, err = Get[api.ResultPage](ctx, blobs, page.Previous)
		if err != nil {
			return nil, err
		}
	}
}
