package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func makeCopy(t *testing.T, parent, run string, number int) (path string) {
	folder := must(OpenCopy(t.Context(), parent, run, number))
	check(t, folder.Close())
	return folder.Path()
}

func wantOnDisk(t *testing.T, want map[string]bool) {
	t.Helper()
	for path, exists := range want {
		if _, err := os.Stat(path); (err == nil) != exists {
			t.Errorf("%s: it should exist is %v, and the error is %v", path, exists, err)
		}
	}
}

func TestCollectorDeletesOnlyTheIdleCopiesOfEndedRuns(t *testing.T) {
	parent := t.TempDir()
	busy := must(OpenCopy(t.Context(), parent, "ended", 2))
	defer busy.Close()
	nameless := makeCopy(t, parent, "old", 0)
	check(t, os.Remove(filepath.Join(filepath.Dir(nameless), runName)))
	other := filepath.Join(parent, prefixOf("not a copy"))
	check(t, os.Mkdir(other, 0o700))
	want := map[string]bool{
		makeCopy(t, parent, "ended", 0): false,
		makeCopy(t, parent, "ended", 1): false,
		makeCopy(t, parent, "open", 0):  true,
		busy.Path():                     true,
		nameless:                        false,
		other:                           true,
	}
	collector := Collector{Parent: parent, HasEnded: func(_ context.Context, run string) (bool, error) { return run == "ended", nil }}
	check(t, collector.Collect(t.Context(), 10))
	wantOnDisk(t, want)
}

func TestCollectorAsksAboutOpenRunsInTurn(t *testing.T) {
	parent := t.TempDir()
	runs := []string{"a", "b", "c", "d"}
	for _, run := range runs {
		makeCopy(t, parent, run, 0)
	}
	var asked []string
	collector := Collector{Parent: parent, HasEnded: func(_ context.Context, run string) (bool, error) {
		asked = append(asked, run)
		return false, nil
	}}
	check(t, collector.Collect(t.Context(), 2), collector.Collect(t.Context(), 2))
	slices.Sort(asked)
	if !slices.Equal(asked, runs) {
		t.Errorf("two passes of two asked about %v", asked)
	}
}

func TestCollectorKeepsCopiesWhileItCannotAsk(t *testing.T) {
	parent := t.TempDir()
	path := makeCopy(t, parent, "run", 0)
	outage := errors.New("no answer")
	collector := Collector{Parent: parent, HasEnded: func(context.Context, string) (bool, error) { return true, outage }}
	if err := collector.Collect(t.Context(), 10); !errors.Is(err, outage) {
		t.Errorf("the error is %v", err)
	}
	wantOnDisk(t, map[string]bool{path: true})
}

func TestRemoveCopiesTakesAllOfARunAndNoOthers(t *testing.T) {
	parent := t.TempDir()
	want := map[string]bool{makeCopy(t, parent, "a", 0): false, makeCopy(t, parent, "a", 3): false, makeCopy(t, parent, "a-3", 0): true}
	check(t, RemoveCopies(parent, "a"))
	wantOnDisk(t, want)
}
