package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// spent is what some work took. CPU is that of the stack's process and this one together.
type spent struct{ seconds, cpu float64 }

// processCPU returns the seconds that a process has used so far.
func processCPU(pid int) (total float64) {
	const ticksPerSecond = 100
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	must(err)
	// User and system time are the 12th and 13th fields after the name.
	_, afterName, _ := strings.Cut(string(stat), ") ")
	for _, field := range strings.Fields(afterName)[11:13] {
		ticks, err := strconv.ParseFloat(field, 64)
		must(err)
		total += ticks / ticksPerSecond
	}
	return total
}

func (d *comparison) spend(work func()) spent {
	stack := d.stackPID()
	cpu := func() float64 { return processCPU(stack) + processCPU(os.Getpid()) }
	before := cpu()
	took := seconds(work)
	return spent{seconds: took, cpu: cpu() - before}
}

// inTurns measures two sides in pairs that take turns at going first, after one pair that only warms up.
func inTurns[T any](count int, first, second func() T) [][2]T {
	sides := [2]func() T{first, second}
	pairs := make([][2]T, 1+count)
	for i := range pairs {
		pairs[i][i%2] = sides[i%2]()
		pairs[i][1-i%2] = sides[1-i%2]()
	}
	return pairs[1:]
}

func medianByTime(pairs [][2]spent) (ours, theirs spent) {
	middle := medianOf(pairs, func(pair [2]spent) float64 { return pair[0].seconds / pair[1].seconds })
	return middle[0], middle[1]
}

// cpuForEach has no target. It says what a ratio of times is made of, and moves less with the host's load.
func cpuForEach(unit string, count float64, pairs [][2]spent) row {
	middle := medianOf(pairs, func(pair [2]spent) float64 { return pair[0].cpu / pair[1].cpu })
	return row{
		what:   fmt.Sprintf("CPU time for each %s, ours and the peer's", unit),
		result: fmt.Sprintf("%.1f and %.1f ms", 1000*middle[0].cpu/count, 1000*middle[1].cpu/count),
		met:    true,
	}
}
