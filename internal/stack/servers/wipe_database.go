package servers

import (
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	persistencespb "go.temporal.io/server/api/persistence/v1"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/common/primitives"
	"google.golang.org/protobuf/proto"

	"github.com/durableclause/durableclause/internal/stack"
)

// database reaches Temporal's file while the server runs.
type database struct {
	path string
	// writer is the server's own single connection. With a second one, the server's writes would fail instead of waiting.
	writer sqlplugin.AdminDB
	reader *sql.DB
}

func openDatabase(path string) (*database, error) {
	settings := serverDatabase(path)
	writer, err := sharedConnection(settings)
	if err != nil {
		return nil, err
	}
	reader, err := sql.Open("sqlite", "file:"+settings.DatabaseName+"?mode=ro&_pragma=busy_timeout=5000")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	return &database{path: path, writer: writer, reader: reader}, nil
}

func (d *database) close() {
	_ = d.reader.Close()
	_ = d.writer.Close() // The server keeps the connection.
}

// column returns the values of a query's only column.
func (d *database) column(ctx context.Context, query string) (values []string, err error) {
	rows, err := d.reader.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// storedHistories has the ids of histories by what is stored of them. Temporal drops the parts one after another.
type storedHistories struct {
	executions, events, listed map[string]bool
}

func (s storedHistories) hasAnyOf(history string) bool {
	return s.executions[history] || s.events[history] || s.listed[history]
}

func (d *database) histories(ctx context.Context) (storedHistories, error) {
	var failures error
	read := func(query string, isBinary bool) map[string]bool {
		ids, err := d.column(ctx, query)
		failures = errors.Join(failures, err)
		set := make(map[string]bool, len(ids))
		for _, id := range ids {
			if isBinary {
				id = primitives.UUID(id).String()
			}
			set[id] = true
		}
		return set
	}
	stored := storedHistories{
		executions: read("SELECT run_id FROM executions", true),
		events:     read("SELECT tree_id FROM history_tree", true),
		listed:     read("SELECT run_id FROM executions_visibility", false),
	}
	return stored, failures
}

// unusedIDs returns those of the ids that no workflow has.
func (d *database) unusedIDs(ctx context.Context, ids []string) (unused []string, err error) {
	current, err := d.column(ctx, "SELECT workflow_id FROM current_executions")
	used := make(map[string]bool, len(current))
	for _, id := range current {
		used[id] = true
	}
	for _, id := range ids {
		if !used[id] {
			unused = append(unused, id)
		}
	}
	return unused, err
}

// wipe writes the database anew. SQLite's secure_delete would not do: it misses the copies of rows that have moved between pages.
func (d *database) wipe(ctx context.Context, folder stack.Folder) error {
	before, err := os.Stat(d.path)
	if err != nil {
		return err
	}
	// One copy is temporary, and one goes through the log.
	if err := folder.CheckRoomFor(2 * before.Size()); err != nil {
		return err
	}
	if err := d.dropOrphanTasks(ctx); err != nil {
		return err
	}
	// The index of labels keeps deleted words until it is rebuilt.
	const statements = `
		INSERT INTO executions_visibility_fts_keyword_list (executions_visibility_fts_keyword_list) VALUES ('rebuild');
		INSERT INTO executions_visibility_fts_text (executions_visibility_fts_text) VALUES ('rebuild');
		VACUUM;
		PRAGMA wal_checkpoint(TRUNCATE);`
	if err := d.writer.Exec(statements); err != nil {
		return fmt.Errorf("rewriting %s: %w", d.path, err)
	}
	// A reader makes the checkpoint give up without an error, and the log then still holds the whole database.
	after, err := os.Stat(d.path)
	if err != nil {
		return err
	}
	if commits, err := os.Stat(string(commitLogOf(d.path))); err == nil && commits.Size() >= after.Size() {
		return fmt.Errorf("another program is reading %s", d.path)
	}
	return nil
}

// taskTables are Temporal's queues, each with the way to read the history that a row is about. That is "" for a row that cannot be read.
var taskTables = map[string]func(data []byte) string{
	"timer_tasks":      func(data []byte) string { return decode(data, &persistencespb.TimerTaskInfo{}).GetRunId() },
	"transfer_tasks":   func(data []byte) string { return decode(data, &persistencespb.TransferTaskInfo{}).GetRunId() },
	"visibility_tasks": func(data []byte) string { return decode(data, &persistencespb.VisibilityTaskInfo{}).GetRunId() },
	"tasks":            historyOfQueued,
	"tasks_v2":         historyOfQueued,
}

func historyOfQueued(data []byte) string {
	return decode(data, &persistencespb.AllocatedTaskInfo{}).GetData().GetRunId()
}

func decode[T proto.Message](data []byte, into T) T {
	if proto.Unmarshal(data, into) != nil {
		proto.Reset(into)
	}
	return into
}

// dropOrphanTasks deletes the tasks of histories that are gone. They hold ids, and some would
// stay for good: each history has a timer for the end of its retention, which never comes.
func (d *database) dropOrphanTasks(ctx context.Context) error {
	tasks := map[string][]string{}
	for table := range taskTables {
		rows, err := d.column(ctx, "SELECT data FROM "+table)
		if err != nil {
			return err
		}
		tasks[table] = rows
	}
	// This is read second, so it has the history of each task above unless that is gone.
	stored, err := d.histories(ctx)
	if err != nil {
		return err
	}
	for table, historyOf := range taskTables {
		orphans := []string{}
		for _, data := range tasks[table] {
			if history := historyOf([]byte(data)); history != "" && !stored.hasAnyOf(history) {
				orphans = append(orphans, hex.EncodeToString([]byte(data)))
			}
		}
		list, err := json.Marshal(orphans)
		if err != nil {
			return err
		}
		if err := d.writer.Exec("DELETE FROM "+table+" WHERE data IN (SELECT unhex(value) FROM json_each(?))", string(list)); err != nil {
			return err
		}
	}
	return nil
}
