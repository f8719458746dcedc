package main

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/worker"
)

func measureMemory(r *testbed) []row {
	count := r.file("count.dml", source("count"))
	added := r.watchEval(count, 10_000_000).peakMB - r.watchEval(count, 1).peakMB
	return []row{
		under("Memory added by counting to 10,000,000", added, 50, "MB"),
		under("Heap left by 10,000 runs that each make a different 50 KB atom", heapLeftByAtoms(), 5, "MB"),
		measureLargeRuns(r),
	}
}

func heapLeftByAtoms() float64 {
	program, err := engine.Load(engine.Skill{Name: "s", Files: map[string]string{"s": `
		agent_main(Text) :- atom_string(Atom, Text), assertz(seen(Atom)), seen(Atom), atom_length(Atom, Length), answer(Length).`}})
	must(err)
	heapMB := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	before := heapMB()
	for i := range 10_000 {
		text := fmt.Sprintf(`"%05d%s"`, i, strings.Repeat("a", 49_995))
		run, err := program.Start(engine.Inputs{Args: []json.RawMessage{[]byte(text)}})
		must(err)
		if outcome := run.Advance(engine.DefaultGas).Outcome; outcome.Answer == nil || *outcome.Answer != "50000" {
			panic(outcome.Error)
		}
	}
	return max(heapMB()-before, 0)
}

// measureLargeRuns starts more large runs than fit: some that hold 300 MB across a model call, and some that grow until they are stopped.
func measureLargeRuns(r *testbed) row {
	const holders, growers, items = 12, 4, 4_000_000
	holder := r.file("hold.dml", fmt.Sprintf(`agent_main :- numlist(1, %d, L), task("In R.", _R), length(L, N), answer(N).`, items))
	grower := r.file("grow.dml", `deep :- deep, fail. agent_main :- deep.`)
	var ids []string
	for i := range holders + growers {
		skill := holder
		if i >= holders {
			skill = grower
		}
		ids = append(ids, r.dcctl("submit", skill, "--detach").output)
	}
	for i, id := range ids {
		result, err := r.try(r.program, "result", id)
		if i < holders && result.output != strconv.Itoa(items) || i >= holders && !strings.Contains(fmt.Sprint(err), "Memory exhausted") {
			panic(fmt.Sprintf("%s ended with %q, %v", id, result.output, err))
		}
	}
	return under("The stack's peak with 12 runs of 300 MB and 4 that grow without end, all at once", r.stackPeakMB(), worker.DefaultMemory>>20, "MB")
}
