package main

import (
	"fmt"
	"strings"
	"syscall"

	"github.com/ichiban/prolog"
)

// stockLacks is what the plain programs need of SWI-Prolog's library, apart from strings.
const stockLacks = `
forall(Condition, Action) :- \+ (Condition, \+ Action).
number_string(N, N).
numlist(Low, High, List) :- findall(N, between(Low, High, N), List).
aggregate_all(sum(X), Goal, Sum) :- findall(X, Goal, Xs), sum(Xs, 0, Sum).
sum([], Sum, Sum).
sum([X|Xs], SoFar, Sum) :- Next is SoFar + X, sum(Xs, Next, Sum).
answer(_).
`

// stockSeconds returns the CPU time that ichiban/prolog's own interpreter takes on a program.
func stockSeconds(name string, size int) float64 {
	interpreter := prolog.New(strings.NewReader(""), nil)
	must(interpreter.Exec(stockLacks + source(name)))
	before := ownCPUSeconds()
	must(interpreter.QuerySolution(fmt.Sprintf("agent_main(%d).", size)).Err())
	return ownCPUSeconds() - before
}

func ownCPUSeconds() float64 {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
