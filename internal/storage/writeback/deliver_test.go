package writeback

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// memoryStore fails to read the blob named broken.
type memoryStore struct {
	blobs  sync.Map
	broken string
}

func (s *memoryStore) Put(_ context.Context, data []byte) (string, error) {
	s.blobs.Store(blob.Hash(data), slices.Clone(data))
	return blob.Hash(data), nil
}

func (s *memoryStore) Get(_ context.Context, hash string) ([]byte, error) {
	data, ok := s.blobs.Load(hash)
	if !ok || hash == s.broken {
		return nil, errors.New("the store is away")
	}
	return data.([]byte), nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// batch is runs that start from one empty folder.
type batch struct {
	*testing.T
	records Records
	dir     string
	store   *memoryStore
	base    workspace.Tree
}

func newBatch(t *testing.T) *batch {
	store := &memoryStore{}
	return &batch{T: t, records: RecordsIn(t.TempDir()), dir: t.TempDir(), store: store, base: workspace.Tree{Blobs: store}}
}

func (b *batch) ticket(run string) string {
	return must(b.records.Expect(Record{Run: run, Dir: b.dir}))
}

func (b *batch) appending(line string) workspace.Tree {
	return must(b.base.AppendFile(b.Context(), "out", []byte(line), time.Now()))
}

func (b *batch) deliver(run string, final workspace.Tree) error {
	_, err := b.records.Deliver(b.Context(), run, b.ticket(run), b.base, final)
	return err
}

func (b *batch) mustDeliver(run string, final workspace.Tree) {
	if err := b.deliver(run, final); err != nil {
		b.Error(err)
	}
}

func (b *batch) out() string { return string(must(os.ReadFile(filepath.Join(b.dir, "out")))) }

func TestRunsAtOnceEachAppendOnce(t *testing.T) {
	b := newBatch(t)
	var group sync.WaitGroup
	var want []string
	for row := range 20 {
		line := fmt.Sprint("line", row%5)
		want = append(want, line)
		for range 2 {
			group.Go(func() { b.mustDeliver(fmt.Sprint(row), b.appending(line+"\n")) })
		}
	}
	group.Wait()
	got := strings.Fields(b.out())
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestADeliveryThatFailedAppendsOnce(t *testing.T) {
	b := newBatch(t)
	final := must(b.appending("a\n").WriteFile(t.Context(), "other", []byte("other"), time.Now()))
	b.store.broken = blob.Hash([]byte("other"))
	if err := b.deliver("first", final); err == nil || b.out() != "a\n" {
		t.Fatalf("got %v", err)
	}
	b.store.broken = ""
	b.mustDeliver("second", b.appending("b\n"))
	b.mustDeliver("first", final)
	if b.out() != "a\nb\n" {
		t.Errorf("got %q", b.out())
	}
}

// stoppingLog ends a delivery just before it appends.
type stoppingLog struct{ appendLog }

func (l stoppingLog) Begin(appends []workspace.Append) error {
	return errors.Join(l.appendLog.Begin(appends), context.Canceled)
}

func TestADeliveryThatWasKilledAppendsOnce(t *testing.T) {
	for _, hasAppended := range []bool{false, true} {
		b := newBatch(t)
		final := b.appending("same\n")
		b.mustDeliver("earlier", final)
		var log workspace.AppendLog = appendLog{records: b.records, ticket: b.ticket("killed")}
		if !hasAppended {
			log = stoppingLog{log.(appendLog)}
		}
		if _, err := (workspace.Source{Dir: b.dir}).Return(t.Context(), b.base, final, log); (err == nil) != hasAppended {
			t.Fatal(err)
		}
		b.mustDeliver("later", final)
		b.mustDeliver("killed", final)
		if b.out() != "same\nsame\nsame\n" {
			t.Errorf("killed after appending is %v: got %q", hasAppended, b.out())
		}
	}
}

func TestATicketHandedOnElsewhereIsAdoptedOnlyForItsOwner(t *testing.T) {
	b := newBatch(t)
	first := b.ticket("job@0")
	ticket := must(Records("").HandOn("job@0", first, "job@1"))
	for _, belongs := range []bool{false, true} {
		if err := b.records.Adopt("job@1", ticket, func(owner string) bool { return belongs && owner == "job@0" }); err != nil {
			t.Fatal(err)
		}
		if record, isKnown := b.records.Find("job@1", ticket); isKnown != belongs || isKnown && record.Dir != b.dir {
			t.Errorf("got %+v, %v", record, isKnown)
		}
	}
	if err := b.records.Forget(first); err != nil || len(must(os.ReadDir(string(b.records)))) > 0 {
		t.Errorf("records are left: %v", err)
	}
}
