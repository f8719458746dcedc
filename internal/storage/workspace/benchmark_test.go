package workspace

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/internal/testkit/s3test"
)

// BenchmarkStep changes one file among 10,000 that hold 200 MB.
func BenchmarkStep(b *testing.B) {
	flat := func(i int) string { return fmt.Sprintf("file-%d.txt", i) }
	nested := func(i int) string { return fmt.Sprintf("%d/%d/%d/file-%d.txt", i/1000, i/100%10, i/10%10, i) }
	b.Run("flat", func(b *testing.B) { benchmarkStep(b, blob.Folder(b.TempDir()), flat) })
	b.Run("nested", func(b *testing.B) { benchmarkStep(b, blob.Folder(b.TempDir()), nested) })
	b.Run("nested on S3", func(b *testing.B) {
		location, env := s3test.Start(b)
		for _, setting := range env {
			name, value, _ := strings.Cut(setting, "=")
			b.Setenv(name, value)
		}
		benchmarkStep(b, must(blob.Open(b.Context(), location, "default", encryption.Keyring{})).For("run"), nested)
	})
}

func benchmarkStep(b *testing.B, store blob.Store, pathOf func(i int) string) {
	const count, size = 10_000, 20_000
	ctx := b.Context()
	source := b.TempDir()
	workDir := b.TempDir()
	random := rand.NewChaCha8([32]byte{})
	data := make([]byte, size)
	write := func(dir string, i int) {
		must(random.Read(data))
		path := filepath.Join(dir, pathOf(i))
		check(b, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
	}
	for i := range count {
		write(source, i)
	}

	started := time.Now()
	tree, _, err := Source{Dir: source}.Capture(ctx, store)
	check(b, err)
	capture := time.Since(started)

	metered := &meteredStore{Store: store}
	step := func(i int) {
		folder := must(OpenFolder(ctx, workDir))
		check(b, folder.Checkout(ctx, tree))
		write(folder.Path(), i*37%count)
		tree = must(folder.Save(ctx, metered))
		check(b, folder.Close())
	}
	started = time.Now()
	step(0)
	firstStep := time.Since(started)

	metered.bytes.Store(0)
	for i := 1; b.Loop(); i++ {
		step(i)
	}
	b.ReportMetric(float64(metered.bytes.Load())/float64(b.N), "stored-B/op")
	b.ReportMetric(capture.Seconds(), "capture-s")
	b.ReportMetric(firstStep.Seconds(), "first-step-s")
}

type meteredStore struct {
	blob.Store
	bytes atomic.Int64
}

func (s *meteredStore) Put(ctx context.Context, data []byte) (string, error) {
	s.bytes.Add(int64(len(data)))
	return s.Store.Put(ctx, data)
}
