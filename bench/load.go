package main

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"

	"github.com/durableclause/durableclause/engine"
)

func measureLoad(*testbed) []row {
	text := source("long_skill")
	load := func() *engine.Program {
		program, err := engine.Load(engine.SkillOf(text))
		must(err)
		return program
	}
	program := load()
	start := func() *engine.Run {
		run, err := program.Start(engine.Inputs{Args: []json.RawMessage{[]byte(`"tides"`)}})
		must(err)
		return run
	}
	loading, _ := costOfEach(100, func() { load() })
	starting, startingKB := costOfEach(10_000, func() { start() })
	asking, askingKB := costOfEach(2_000, func() {
		run := start()
		if step := run.Advance(engine.DefaultGas); !run.Waits() {
			panic(step.Outcome.Error)
		}
	})
	return []row{
		under(fmt.Sprintf("Loading a skill of %d lines", strings.Count(text, "\n")), loading*1e3, 5, "ms"),
		combineRows("A new machine for it", under("", starting*1e6, 50, "µs"), under("", startingKB, 50, "KB")),
		{what: "The same, up to its first request", result: amount(asking*1e6, "µs") + ", " + amount(askingKB, "KB"), met: true},
	}
}

// costOfEach returns the CPU time of work, collection included, and what it allocates: the median of 5 rounds' means.
func costOfEach(times int, work func()) (seconds, kilobytes float64) {
	const rounds = 5
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	seconds = median(rounds, func() float64 {
		started := ownCPUSeconds()
		for range times {
			work()
		}
		return (ownCPUSeconds() - started) / float64(times)
	})
	runtime.ReadMemStats(&after)
	return seconds, float64(after.TotalAlloc-before.TotalAlloc) / float64(rounds*times) / 1e3
}

// combineRows makes one row of two figures.
func combineRows(what string, a, b row) row {
	return row{what: what, result: a.result + ", " + b.result, target: a.target + ", " + b.target, met: a.met && b.met}
}
