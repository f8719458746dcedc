package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/durableclause/durableclause/test/chaos/cluster"
)

// size is what a plan is made from. The same size gives the same plan; what each fault meets is up to the machine's timing.
type size struct {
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

// move is a job or a fault.
type move struct {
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
func (z size) plan() (moves []move) {
	random := rand.New(rand.NewPCG(z.seed, 0))
	faults := z.drawFaults(random)
	nextSkill := dealer(random, chosenOr(z.skills, skillNames))
	first := min(headStart, z.runs/4)
	planned := 0
	for runs := 0; runs < z.runs; {
		j := &job{skill: nextSkill()}
		j.id = fmt.Sprint(j.skill, "-", runs+1)
		if j.skill == rowSkill {
			j.rows = min(rowsInBatch, z.runs-runs)
		}
		moves = append(moves, move{job: j})
		runs += max(j.rows, 1)
		for planned < z.faults && runs >= first+planned*(z.runs-first)/z.faults {
			moves = append(moves, move{fault: &faults[planned]})
			planned++
		}
	}
	return moves
}

func (z size) drawFaults(random *rand.Rand) []fault {
	kinds := chosenOr(z.kinds, faultKinds)
	nextKind := dealer(random, kinds)
	nextWorker := map[faultKind]func() int{}
	faults := make([]fault, z.faults)
	for i := range faults {
		f := &faults[i]
		f.faultKind = nextKind()
		f.length = z.longest/10 + time.Duration(random.Int64N(int64(z.longest*9/10)))
		if f.target != aWorker {
			continue
		}
		if nextWorker[f.faultKind] == nil {
			nextWorker[f.faultKind] = workerDealer(random, f.faultKind)
		}
		f.worker = nextWorker[f.faultKind]()
		switch f.harm {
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

// workerDealer goes round the workers, and starts at one that makes calls.
// A long fault spares the worker that makes none, so that workflows go on.
func workerDealer(random *rand.Rand, kind faultKind) func() int {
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

// dealer deals every card once before any comes again.
func dealer[T any](random *rand.Rand, cards []T) func() T {
	var order []int
	return func() T {
		if len(order) == 0 {
			order = random.Perm(len(cards))
		}
		card := cards[order[0]]
		order = order[1:]
		return card
	}
}
