package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/durableclause/durableclause/test/chaos/cluster"
)

// parameters are what a plan is made from. The same ones give the same plan; what each fault meets is up to the machine's timing.
type parameters struct {
	seed         uint64
	runs, faults int
	// longest bounds the time that a fault lasts.
	longest time.Duration
	// kinds and skills, unless empty, are drawn from in place of all.
	kinds  []faultKind
	skills []string
}

// job is one run, or with rows a batch.
type job struct {
	id, skill string
	rows      int
}

// action is a job or a fault.
type action struct {
	job   *job
	fault *fault
}

const (
	rowsInBatch = 5
	// shortFreeze outlasts a workflow task's timeout, and must still repeat no call.
	shortFreeze = 14 * time.Second
	// longFault is well past the 30 s after which Temporal gives a silent worker's calls to another.
	longFault = 45 * time.Second
	// headStart is the most runs that start before the first fault.
	headStart = 20
)

// plan spreads the faults evenly among the jobs, and leaves some jobs for the first and the last fault to meet.
func (params parameters) plan() (actions []action) {
	random := rand.New(rand.NewPCG(params.seed, 0))
	faults := params.drawFaults(random)
	nextSkill := shuffledCycle(random, chosenOr(params.skills, skillNames))
	first := min(headStart, params.runs/4)
	planned := 0
	for runs := 0; runs < params.runs; {
		j := &job{skill: nextSkill()}
		j.id = fmt.Sprint(j.skill, "-", runs+1)
		if j.skill == rowSkill {
			j.rows = min(rowsInBatch, params.runs-runs)
		}
		actions = append(actions, action{job: j})
		runs += max(j.rows, 1)
		for planned < params.faults && runs >= first+planned*(params.runs-first)/params.faults {
			actions = append(actions, action{fault: &faults[planned]})
			planned++
		}
	}
	return actions
}

func (params parameters) drawFaults(random *rand.Rand) []fault {
	kinds := chosenOr(params.kinds, faultKinds)
	nextKind := shuffledCycle(random, kinds)
	nextWorker := map[faultKind]func() int{}
	faults := make([]fault, params.faults)
	for i := range faults {
		f := &faults[i]
		f.faultKind = nextKind()
		f.length = params.longest/10 + time.Duration(random.Int64N(int64(params.longest*9/10)))
		if f.target != aWorker {
			continue
		}
		if nextWorker[f.faultKind] == nil {
			nextWorker[f.faultKind] = workerCycle(random, f.faultKind)
		}
		f.worker = nextWorker[f.faultKind]()
		switch f.faultMode {
		case freeze:
			f.length = shortFreeze
		case longFreeze, cutOff:
			f.length = longFault
		}
	}
	// In the last round, the long faults come first, so that the others fill their time.
	lastRound := faults[max(len(faults)-len(kinds), 0):]
	early := slices.DeleteFunc(slices.Clone(lastRound), func(f fault) bool { return !f.isLong() })
	late := slices.DeleteFunc(slices.Clone(lastRound), fault.isLong)
	copy(lastRound, slices.Concat(early, late))
	return faults
}

// workerCycle goes round the workers, and starts at one that makes calls.
// A long fault spares the worker that makes none, so that workflows go on.
func workerCycle(random *rand.Rand, kind faultKind) func() int {
	count := cluster.WorkerCount
	if kind.isLong() {
		count = cluster.CallingWorkerCount
	}
	next := random.IntN(cluster.CallingWorkerCount)
	return func() int {
		worker := next
		next = (next + 1) % count
		return worker
	}
}

func chosenOr[T any](chosen, all []T) []T {
	if len(chosen) > 0 {
		return chosen
	}
	return all
}

// shuffledCycle returns the items in random order, each once before any comes again.
func shuffledCycle[T any](random *rand.Rand, items []T) func() T {
	var order []int
	return func() T {
		if len(order) == 0 {
			order = random.Perm(len(items))
		}
		item := items[order[0]]
		order = order[1:]
		return item
	}
}
