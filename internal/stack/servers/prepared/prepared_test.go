package prepared

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"modernc.org/sqlite"
)

func openNumbers(t *testing.T) *sql.DB {
	db := Open("file:" + filepath.Join(t.TempDir(), "numbers.db"))
	db.SetMaxOpenConns(1)
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	mustExec(t, db, "CREATE TABLE numbers (n INTEGER PRIMARY KEY); INSERT INTO numbers VALUES (1), (2), (3)")
	return db
}

func mustExec(t *testing.T, db *sql.DB, text string, args ...any) {
	t.Helper()
	if _, err := db.Exec(text, args...); err != nil {
		t.Fatal(err)
	}
}

func wantNumber(t *testing.T, row *sql.Row, want int) {
	t.Helper()
	var got int
	if err := row.Scan(&got); err != nil || got != want {
		t.Errorf("got %d and %v, want %d", got, err, want)
	}
}

func keptBy(t *testing.T, db *sql.DB) (kept map[string]statement) {
	conn, err := db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	kept = map[string]statement{}
	_ = conn.Raw(func(raw any) error {
		idle := raw.(*connection).idle
		for _, text := range idle.Keys() {
			kept[text], _ = idle.Peek(text)
		}
		return nil
	})
	return kept
}

const (
	insert = "INSERT INTO numbers VALUES (?)"
	above  = "SELECT n FROM numbers WHERE n > ? ORDER BY n"
)

func TestAStatementIsCompiledOnce(t *testing.T) {
	db := openNumbers(t)
	mustExec(t, db, insert, 4)
	wantNumber(t, db.QueryRow(above, 3), 4)
	first := keptBy(t, db)
	mustExec(t, db, insert, 5)
	wantNumber(t, db.QueryRow(above, 4), 5)
	second := keptBy(t, db)
	for _, text := range []string{insert, above} {
		if first[text] == nil || first[text] != second[text] {
			t.Errorf("%q was compiled again", text)
		}
	}
}

func TestAStatementWorksAfterAnErrorAndAfterTheFileIsRewritten(t *testing.T) {
	db := openNumbers(t)
	_, err := db.Exec(insert, 1)
	if _, ok := errors.AsType[*sqlite.Error](err); !ok {
		t.Fatalf("a duplicate gave %v", err)
	}
	wantNumber(t, db.QueryRow(above, 0), 1)
	mustExec(t, db, "VACUUM")
	mustExec(t, db, insert, 4)
	wantNumber(t, db.QueryRow(above, 3), 4)
}

func TestOpenRowsKeepTheirStatement(t *testing.T) {
	tx, err := openNumbers(t).Begin()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tx.Rollback() }()
	wantNumber(t, tx.QueryRow(above, 0), 1)
	outer, err := tx.Query(above, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer outer.Close()
	var got []int
	for outer.Next() {
		var n int
		if err := outer.Scan(&n); err != nil {
			t.Fatal(err)
		}
		got = append(got, n)
		wantNumber(t, tx.QueryRow(above, 2), 3)
		for i := range mostKept + 1 {
			wantNumber(t, tx.QueryRow(fmt.Sprint("SELECT ", i)), i)
		}
	}
	if !slices.Equal(got, []int{1, 2, 3}) || outer.Err() != nil {
		t.Errorf("got %v and %v", got, outer.Err())
	}
}

func TestAKeptStatementTakesANewLimit(t *testing.T) {
	db := openNumbers(t)
	for limit := range 3 {
		wantNumber(t, db.QueryRow("SELECT count(*) FROM (SELECT n FROM numbers LIMIT ?)", limit), limit)
	}
}

func TestOnlySoManyAreKept(t *testing.T) {
	db := openNumbers(t)
	for i := range 2 * mostKept {
		wantNumber(t, db.QueryRow(fmt.Sprint("SELECT ", i)), i)
	}
	if kept := len(keptBy(t, db)); kept != mostKept {
		t.Errorf("%d are kept", kept)
	}
}

func TestAQueryCanBeCancelled(t *testing.T) {
	db := openNumbers(t)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	const endless = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT max(n) FROM up"
	if err := db.QueryRowContext(ctx, endless).Scan(new(int)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	wantNumber(t, db.QueryRow(above, 0), 1)
}
