// Command dbos is the agent of bench/peer, written for DBOS Transact on SQLite. It is a module of its own, so that
// programs which depend on Durable Clause do not get DBOS. For the same reason it shares no code with bench/peer.
//
// Each line of its standard input has a number of runs and a number of tasks. It does that many runs at once, and
// prints a line when all have ended.
package main

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite"
)

func main() {
	log.SetFlags(0)
	modelURL := flag.String("model", "", "the base URL of the scripted model")
	path := flag.String("database", "", "the SQLite file")
	synchronous := flag.String("synchronous", "normal", "when SQLite syncs: normal, which is DBOS's default, at checkpoints; full at each commit")
	flag.Parse()
	database, err := openDatabase(*path, *synchronous)
	if err != nil {
		log.Fatal(err)
	}
	if err := serve(database, newAgent(*modelURL)); err != nil {
		log.Fatal(err)
	}
}

// openDatabase gives the pragmas that DBOS itself would. With DBOS's own pool of eight connections, writers
// sleep while they wait for each other, so one connection is quicker.
func openDatabase(path, synchronous string) (*sql.DB, error) {
	settings := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(5000)", "foreign_keys(on)", "journal_mode(wal)", "synchronous(" + synchronous + ")"},
	}
	database, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String())
	if err != nil {
		return nil, err
	}
	database.SetMaxOpenConns(1)
	return database, nil
}

// serve returns at the end of standard input.
func serve(database *sql.DB, agent *agent) error {
	warnings := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	ctx, err := dbos.NewContext(context.Background(), dbos.Config{AppName: "bench", SQLiteSystemDB: database, Logger: warnings})
	if err != nil {
		return err
	}
	dbos.RegisterWorkflow(ctx, agent.run)
	if err := dbos.Launch(ctx); err != nil {
		return err
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var runs, tasks int
		if _, err := fmt.Sscan(lines.Text(), &runs, &tasks); err != nil {
			return err
		}
		if err := runAtOnce(ctx, agent, runs, tasks); err != nil {
			return err
		}
		fmt.Println("done")
	}
	return dbos.Shutdown(ctx, 5*time.Second)
}

func runAtOnce(ctx dbos.Context, agent *agent, runs, tasks int) error {
	failures := make([]error, runs)
	var running sync.WaitGroup
	for i := range runs {
		running.Go(func() {
			run, err := dbos.RunWorkflow(ctx, agent.run, tasks)
			if err == nil {
				_, err = run.GetResult()
			}
			failures[i] = err
		})
	}
	running.Wait()
	return errors.Join(failures...)
}
