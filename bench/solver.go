package main

import (
	"embed"
	"fmt"
	"math"
	"strconv"
	"strings"
)

//go:embed programs/*.dml
var programs embed.FS

func source(name string) string {
	text, err := programs.ReadFile("programs/" + name + ".dml")
	must(err)
	return string(text)
}

type benchmark struct {
	name string
	size int
	// runsOnStock says that stock ichiban/prolog has all that the program needs.
	runsOnStock bool
}

var (
	plainBenchmarks = []benchmark{
		{name: "nrev", size: 20000, runsOnStock: true},
		{name: "queens", size: 400, runsOnStock: true},
		{name: "count", size: 4000000, runsOnStock: true},
		{name: "facts", size: 200000, runsOnStock: true},
		{name: "strings", size: 100000},
		{name: "two_keys", size: 100000},
		{name: "tabling", size: 400},
		{name: "lambdas", size: 2000},
		{name: "patterns", size: 40},
	}
	clpBenchmarks = []benchmark{
		{name: "clp_queens", size: 80},
		{name: "clp_send", size: 600},
		{name: "clp_sudoku", size: 8},
	}
)

const (
	// stockShare is how many times smaller the input of stock ichiban/prolog is.
	stockShare = 200
	// leastSeconds stands for a time that is lost in the noise of starting.
	leastSeconds = 0.005
)

func measureSolver(r *testbed) (rows []row) {
	var stock []string
	product := 1.0
	for _, b := range plainBenchmarks {
		times := r.besideSWI(b)
		product *= times.ratio()
		rows = append(rows, atMost(b.title(), times.ratio(), 3))
		if b.runsOnStock {
			scaled := stockSeconds(b.name, b.size/stockShare) * stockShare
			stock = append(stock, fmt.Sprintf("`%s` %s", b.name, amount(scaled/times.swi, "×")))
		}
	}
	rows = append(rows,
		atMost("The geometric mean of those", math.Pow(product, 1/float64(len(plainBenchmarks))), 1.3),
		row{what: fmt.Sprintf("Stock ichiban/prolog on those it can run, scaled up from 1/%d of the size", stockShare), result: strings.Join(stock, ", "), met: true})
	for _, b := range clpBenchmarks {
		rows = append(rows, atMost(b.title(), r.besideSWI(b).ratio(), 0.33))
	}
	return rows
}

func (b benchmark) title() string { return fmt.Sprintf("`%s`, CPU time over SWI-Prolog's", b.name) }

// cpuTimes are in seconds, less the time on the smallest input.
type cpuTimes struct{ ours, swi float64 }

func (t cpuTimes) ratio() float64 { return t.ours / t.swi }

func evalArguments(skill string, size int) []string {
	return []string{"eval", skill, strconv.Itoa(size), "--gas", "2000000000"}
}

func (r *testbed) besideSWI(b benchmark) cpuTimes {
	skill := r.file("skill.dml", source(b.name))
	native := r.file("native.pl", source(b.name)+"\nanswer(X) :- writeln(X).\n")
	runOurs := func(size int) cost { return r.dcctl(evalArguments(skill, size)...) }
	runSWI := func(size int) cost {
		return r.run("swipl", "-q", "-g", fmt.Sprintf(`agent_main("%d")`, size), "-t", "halt", native)
	}
	pairs := make([]cpuTimes, 3)
	for i := range pairs {
		ours, swi := runOurs(b.size), runSWI(b.size)
		// Any placement of the queens is right.
		if ours.output != swi.output && b.name != "clp_queens" {
			panic(fmt.Sprintf("%s answered %s, and SWI-Prolog %s", b.name, ours.output, swi.output))
		}
		pairs[i] = cpuTimes{ours: max(ours.cpu-runOurs(1).cpu, leastSeconds), swi: swi.cpu - runSWI(1).cpu}
	}
	return medianOf(pairs, cpuTimes.ratio)
}
