package stack

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWipeTracesTakesOnlyTheDeletedRunsFromLogsAndDumps(t *testing.T) {
	folder := Folder(t.TempDir())
	const history = "0b0c7a52-5c8e-4a55-9d51-3f0f6f1f2a10"
	kept := []string{
		`level=WARN msg="Activity error." run=q10 error="q1 is in the text"`,
		`level=WARN msg="NATS cannot be used"`,
	}
	log := strings.Join([]string{
		`level=ERROR msg="Activity error." run=q1 error="secret"`,
		kept[0],
		`level=ERROR run="a \"b\"" error="secret"`,
		`{"level":"error","wf-run-id":"` + history + `","error":"secret"}`,
		`{"level":"ERROR","run":"q1","error":"secret"}`,
		kept[1],
	}, "\n") + "\n"
	logs := []string{folder.Log(), folder.Log() + oldLogSuffix}
	for _, path := range logs {
		must(t, os.WriteFile(path, []byte(log), 0o600))
	}

	dump := t.TempDir()
	owner := &Ownership{folder: folder}
	must(t, owner.RecordDump(dump))
	must(t, owner.RecordDump(""))
	deleted := time.Now()
	dumps := []struct {
		name  string
		age   time.Duration
		stays bool
	}{
		{"20270102T080000.000-q1-3-AB2C.request.json", time.Hour, false},
		{"20270102T080000.000-a__b_-1-AB2C.response.txt", time.Hour, false},
		{"20270102T080000.000-q1-3-1-AB2C.request.json", time.Hour, true},
		{"20270102T100000.000-q1-1-AB2C.request.json", -time.Hour, true},
		{"notes-q1-1.txt", time.Hour, true},
	}
	for _, file := range dumps {
		path := filepath.Join(dump, file.name)
		must(t, os.WriteFile(path, nil, 0o600))
		must(t, os.Chtimes(path, time.Time{}, deleted.Add(-file.age)))
	}

	must(t, folder.WipeTraces([]Deletion{{ID: "q1", History: history, Time: deleted}, {ID: `a "b"`, Time: deleted}}))

	for _, path := range logs {
		got, err := os.ReadFile(path)
		must(t, err)
		if string(got) != strings.Join(kept, "\n")+"\n" {
			t.Errorf("%s has:\n%s", path, got)
		}
	}
	for _, file := range dumps {
		if _, err := os.Stat(filepath.Join(dump, file.name)); (err == nil) != file.stays {
			t.Errorf("%s: it should stay is %v, and the error is %v", file.name, file.stays, err)
		}
	}
}

func TestADeletionThatComesDuringAWipeWaitsForTheNext(t *testing.T) {
	folder := Folder(t.TempDir())
	wipe := func(meanwhile ...string) (ids []string) {
		deletions, err := folder.Deletions()
		must(t, err)
		for _, id := range meanwhile {
			must(t, folder.NoteDeletion(Deletion{ID: id, Time: time.Now()}))
		}
		must(t, folder.ForgetDeletions(deletions))
		for _, deletion := range deletions {
			ids = append(ids, deletion.ID)
		}
		return ids
	}
	must(t, os.WriteFile(folder.file(deletionsFile), []byte(`{"id":"cut sh`), 0o600))
	must(t, folder.NoteDeletion(Deletion{ID: "first", Time: time.Now()}))
	if got := wipe("second"); !slices.Equal(got, []string{"first"}) {
		t.Errorf("the first wipe took %v", got)
	}
	if got := wipe(); !slices.Equal(got, []string{"second"}) {
		t.Errorf("the second wipe took %v", got)
	}
	if _, pending := folder.LastDeletion(); pending {
		t.Error("a wipe is still pending")
	}
}
