package main

import (
	"fmt"
	"math/rand/v2"
	"time"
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
	// pastHeartbeat is long enough for Temporal to give a frozen worker's calls to another.
	pastHeartbeat = 11 * time.Second
)

// plan spreads the faults evenly among the jobs, and leaves some jobs for the last fault to meet.
func (z size) plan() (moves []move) {
	random := rand.New(rand.NewPCG(z.seed, 0))
	nextSkill, nextKind := dealer(random, chosenOr(z.skills, skillNames)), dealer(random, chosenOr(z.kinds, faultKinds))
	nextWorker := dealer(random, []int{0, 1, 2})
	for runs, faults := 0, 0; runs < z.runs; {
		j := &job{skill: nextSkill()}
		if j.id = fmt.Sprint(j.skill, "-", runs+1); j.skill == rowSkill {
			j.rows = min(rowsInBatch, z.runs-runs)
		}
		moves, runs = append(moves, move{job: j}), runs+max(j.rows, 1)
		for ; faults < z.faults && (faults+1)*z.runs <= runs*(z.faults+1); faults++ {
			f := &fault{faultKind: nextKind(), length: z.longest/10 + time.Duration(random.Int64N(int64(z.longest*9/10)))}
			if f.target == aWorker {
				f.worker = nextWorker()
			}
			if f.faultKind == (faultKind{aWorker, freeze}) {
				f.length = max(f.length, pastHeartbeat)
			}
			moves = append(moves, move{fault: f})
		}
	}
	return moves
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
