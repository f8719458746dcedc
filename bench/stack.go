package main

import (
	"syscall"
	"time"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func measureStart(r *testbed) []row {
	submit := func() float64 { return r.dcctl("submit", r.file("hello.dml", `agent_main :- answer(hello).`)).wall }
	first := submit()
	stopped := median(5, func() float64 {
		r.dcctl("down")
		return submit()
	})
	return []row{
		under("A trivial skill, with no data folder yet", first, 2, "s"),
		under("A trivial skill, from a stopped stack", stopped, 2, "s"),
		under("A trivial skill, on a running stack", median(11, submit), 0.3, "s"),
	}
}

func measureCrash(r *testbed) []row {
	var worst float64
	for range 3 {
		r.model.Use(modeltest.InTurn(modeltest.Hang, modeltest.Finish(`"R":"r"`)))
		id := r.dcctl("submit", r.file("ask.dml", `agent_main :- task("In R.", R), answer(R).`), "--detach").output
		waitFor(func() bool { return len(r.model.Requests("")) == 1 })
		pid := r.stackPID()
		must(syscall.Kill(pid, syscall.SIGKILL))
		time.Sleep(200 * time.Millisecond)
		started := time.Now()
		r.dcctl("up")
		r.dcctl("result", id)
		worst = max(worst, time.Since(started).Seconds())
	}
	return []row{under("From `dcctl up` after `kill -9` in a model call, to the run's answer (worst of 3)", worst, 15, "s")}
}
