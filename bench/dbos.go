package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// dbosProgram is the path of the build of bench/dbos.
var dbosProgram string

// dbosPeer is that program at work, with a database of its own.
type dbosPeer struct {
	process *exec.Cmd
	orders  io.WriteCloser
	replies *bufio.Scanner
}

// startDBOS takes a value of SQLite's pragma synchronous.
func (r *testbed) startDBOS(synchronous string) *dbosPeer {
	database := filepath.Join(r.dir, "dbos-"+synchronous+".db")
	process := exec.Command(dbosProgram, "-model", r.model.URL, "-database", database, "-synchronous", synchronous)
	process.Env = r.env
	process.Stderr = os.Stderr
	orders, err := process.StdinPipe()
	must(err)
	replies, err := process.StdoutPipe()
	must(err)
	must(process.Start())
	return &dbosPeer{process: process, orders: orders, replies: bufio.NewScanner(replies)}
}

func (p *dbosPeer) stop() {
	_ = p.orders.Close() // A program that has failed has said why.
	must(p.process.Wait())
}

// runTasks does so many runs at once of twentyTasks.
func (p *dbosPeer) runTasks(atOnce int) {
	_, err := fmt.Fprintln(p.orders, atOnce, twentyTasks.Tasks)
	must(err)
	if !p.replies.Scan() {
		panic("the DBOS peer has ended")
	}
}

// measureDBOS gives DBOS the jobs of the groups throughput and latency. By default it syncs less often than
// the local stack does, and with a sync at each commit it loses less to a power cut, so both are shown.
func measureDBOS(r *testbed) []row {
	const (
		atOnce    = 50
		callTakes = 2 * time.Second
	)
	d := r.startComparison()
	defer d.close()
	usual := r.startDBOS("normal")
	defer usual.stop()
	syncing := r.startDBOS("full")
	defer syncing.stop()

	runOurs := func(runs int) { runAtOnce(runs, func() { mustComplete(d.startOurs(twentyTasks)) }) }
	timeOf := func(run func(int), runs int, callTakes time.Duration) float64 {
		return withTasksAnswered(r.model, runs, callTakes, func() float64 { return seconds(func() { run(runs) }) })
	}
	timePairs := func(peer *dbosPeer, count, runs int) (ours, theirs float64) {
		pairs := inTurns(count, func() float64 { return timeOf(runOurs, runs, 0) }, func() float64 { return timeOf(peer.runTasks, runs, 0) })
		middle := medianOf(pairs, func(pair [2]float64) float64 { return pair[0] / pair[1] })
		return middle[0], middle[1]
	}
	rate := func(what string, peer *dbosPeer) row {
		ours, theirs := timePairs(peer, 5, atOnce)
		steps := float64(atOnce * twentyTasks.Tasks)
		return row{what: fmt.Sprintf("%s (%.0f and %.0f)", what, steps/ours, steps/theirs), result: amount(theirs/ours, "×"), met: true}
	}
	step := func(what string, peer *dbosPeer) row {
		ours, theirs := timePairs(peer, 41, 1)
		perStep := 1000 / float64(twentyTasks.Tasks)
		return row{what: fmt.Sprintf("%s (%.1f and %.2f ms)", what, ours*perStep, theirs*perStep), result: amount(ours/theirs, "×"), met: true}
	}
	rows := []row{
		rate("50 runs at once of 20 typed tasks: steps a second, over DBOS's", usual),
		rate("The same, if DBOS syncs each commit", syncing),
		step("One such run: time a step, over DBOS's", usual),
		step("The same, if DBOS syncs each commit", syncing),
	}
	ours, theirs := timeOf(runOurs, atOnce, callTakes), timeOf(usual.runTasks, atOnce, callTakes)
	what := fmt.Sprintf("50 such runs at once, with model calls of %.0f s: time over DBOS's (%.1f and %.1f s)", callTakes.Seconds(), ours, theirs)
	return append(rows, row{what: what, result: amount(ours/theirs, "×"), met: true})
}
