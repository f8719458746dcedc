// Package prepared opens SQLite databases whose connections keep their statements compiled.
//
// Temporal sends the same few dozen statements over and over, and the driver would compile each of them anew.
package prepared

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"modernc.org/sqlite"
)

const (
	mostKept = 128
	// longestKept leaves out the inserts of many rows at once, which are large and seldom the same.
	longestKept = 8 << 10
)

// Open returns the database that a DSN of modernc.org/sqlite names.
func Open(dsn string) *sql.DB { return sql.OpenDB(connector(dsn)) }

// IsOpened reports whether a database comes from Open.
func IsOpened(db *sql.DB) bool {
	_, ok := db.Driver().(keepingDriver)
	return ok
}

type connector string

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.Driver().Open(string(c)) }

func (connector) Driver() driver.Driver { return keepingDriver{} }

type keepingDriver struct{}

func (keepingDriver) Open(dsn string) (driver.Conn, error) {
	opened, err := new(sqlite.Driver).Open(dsn)
	if err != nil {
		return nil, err
	}
	idle, _ := simplelru.NewLRU[string, statement](mostKept, nil) // It fails only for a size that is not positive.
	return &connection{sqliteConnection: opened.(sqliteConnection), idle: idle}, nil
}

type sqliteConnection interface {
	driver.Conn
	driver.ConnBeginTx
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// connection is used by one goroutine at a time, as database/sql promises.
type connection struct {
	sqliteConnection
	// idle has the statements that are not in use, by their text.
	idle *simplelru.LRU[string, statement]
}

// take returns a statement that nobody else has until it is put back.
func (c *connection) take(text string) (statement, error) {
	if kept, ok := c.idle.Peek(text); ok {
		c.idle.Remove(text)
		return kept, nil
	}
	// SQLite compiles a statement again whenever a parameter that is its whole limit is bound.
	compiled, err := c.Prepare(strings.ReplaceAll(text, "LIMIT ?", "LIMIT 0+?"))
	if err != nil {
		return nil, err
	}
	return compiled.(statement), nil
}

// putBack ignores the error of closing a statement, which only repeats that of its last use.
func (c *connection) putBack(text string, s statement) {
	if len(text) > longestKept || c.idle.Contains(text) {
		_ = s.Close()
		return
	}
	if c.idle.Len() == mostKept {
		_, oldest, _ := c.idle.RemoveOldest()
		_ = oldest.Close()
	}
	c.idle.Add(text, s)
}

// ExecContext lets a write that has begun finish. To interrupt it would take a goroutine for each, and cost the connection.
func (c *connection) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s, err := c.take(text)
	if err != nil {
		return nil, err
	}
	defer c.putBack(text, s)
	return s.ExecContext(context.WithoutCancel(ctx), args)
}

func (c *connection) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.take(text)
	if err != nil {
		return nil, err
	}
	found, err := s.QueryContext(ctx, args)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return &rows{Rows: found, release: func() { c.putBack(text, s) }}, nil
}

func (c *connection) Close() error {
	for _, s := range c.idle.Values() {
		_ = s.Close()
	}
	c.idle.Purge()
	return c.sqliteConnection.Close()
}

// rows hold their statement until they are closed.
type rows struct {
	driver.Rows
	release func()
}

func (r *rows) Close() error {
	defer r.release()
	return r.Rows.Close()
}
