package main

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"time"

	"github.com/durableclause/durableclause/internal/sleep"
	"github.com/durableclause/durableclause/internal/testkit/cpuload"
	"github.com/durableclause/durableclause/test/chaos/cluster"
	"github.com/durableclause/durableclause/test/chaos/verdict"
)

// A target has one fault at a time.
type target string

const (
	aWorker      target = "worker"
	temporal     target = "Temporal"
	temporalLink target = "link to Temporal"
	postgres     target = "PostgreSQL"
	nats         target = "NATS"
	seaweedFS    target = "SeaweedFS"
	blobStore    target = "blob store"
	theModel     target = "model"
	theCores     target = "cores"
)

type faultMode string

const (
	kill      faultMode = "SIGKILL"
	terminate faultMode = "SIGTERM"
	freeze    faultMode = "SIGSTOP"
	// longFreeze lasts until the worker's calls have gone to another.
	longFreeze faultMode = "out of reach"
	// cutOff lasts until Temporal has given up on the worker's attempts. The worker still reaches the blob store.
	cutOff   faultMode = "cut off from Temporal"
	wipe     faultMode = "back empty"
	lock     faultMode = "locked"
	slow     faultMode = "slow"
	overload faultMode = "busy"
	errs     faultMode = "errors"
	gives429 faultMode = "429"
	gives500 faultMode = "500"
	cuts     faultMode = "cut streams"
)

type faultKind struct {
	target    target
	faultMode faultMode
}

func (k faultKind) String() string { return string(k.target) + " " + string(k.faultMode) }

// faultKinds has a worker's kill twice, since that is what happens most.
var faultKinds = []faultKind{
	{target: aWorker, faultMode: kill},
	{target: aWorker, faultMode: kill},
	{target: aWorker, faultMode: terminate},
	{target: aWorker, faultMode: freeze},
	{target: aWorker, faultMode: longFreeze},
	{target: aWorker, faultMode: cutOff},
	{target: temporal, faultMode: kill},
	{target: temporal, faultMode: terminate},
	{target: temporal, faultMode: freeze},
	{target: temporalLink, faultMode: slow},
	{target: postgres, faultMode: kill},
	{target: postgres, faultMode: terminate},
	{target: postgres, faultMode: freeze},
	{target: postgres, faultMode: lock},
	{target: nats, faultMode: kill},
	{target: nats, faultMode: terminate},
	{target: nats, faultMode: freeze},
	{target: nats, faultMode: wipe},
	{target: seaweedFS, faultMode: kill},
	{target: seaweedFS, faultMode: terminate},
	{target: seaweedFS, faultMode: freeze},
	{target: blobStore, faultMode: errs},
	{target: blobStore, faultMode: slow},
	{target: theModel, faultMode: gives429},
	{target: theModel, faultMode: gives500},
	{target: theModel, faultMode: cuts},
	{target: theCores, faultMode: overload},
}

// isLong reports whether the fault outlasts the stated time, the 30 s after which Temporal gives up on a silent worker.
func (k faultKind) isLong() bool { return k.faultMode == longFreeze || k.faultMode == cutOff }

type fault struct {
	faultKind
	// worker is the index of the one that is meant.
	worker int
	length time.Duration
}

const (
	// linkDelay is in each direction.
	linkDelay = 1500 * time.Millisecond
	blobDelay = 3 * time.Second
	// loopsPerCore is how many busy processes share each core with the cluster.
	loopsPerCore = 3
)

// inject returns once the fault is over.
func (s *suite) inject(ctx context.Context, f fault) error {
	if f.target == aWorker {
		return s.disruptWorker(ctx, f)
	}
	if f.target == theModel {
		s.logFault(f, "")
		s.recorder.failWith(map[faultMode]http.HandlerFunc{gives429: rateLimited, gives500: serverError, cuts: cutStream}[f.faultMode])
		defer s.recorder.failWith(nil)
		waitForFailures(ctx, f.length, s.recorder.failed)
		return nil
	}
	s.recorder.holdCalls(ctx, f.length, "")
	s.logFault(f, "")
	return s.disruptServers(ctx, f)
}

// waitForFailures waits for the length, and then a while longer if no call has met the fault, as when another has stalled every run.
func waitForFailures(ctx context.Context, length time.Duration, failures func() int) {
	const longestWait = 20 * time.Second
	before := failures()
	sleep.For(ctx, length)
	for started := time.Now(); failures() == before && time.Since(started) < longestWait && ctx.Err() == nil; {
		sleep.For(ctx, callTime)
	}
}

func (s *suite) disruptServers(ctx context.Context, f fault) error {
	c := s.cluster
	switch f.target {
	case temporal:
		return s.disruptTemporal(ctx, f)
	case postgres:
		return s.disruptPostgres(ctx, f)
	case nats:
		return s.disruptNATS(ctx, f)
	case seaweedFS:
		return disruptProcess(ctx, c.SeaweedFS, f)
	case temporalLink:
		slowLinks(ctx, c.Workers, f.length)
		return nil
	case blobStore:
		s.disruptBlobStore(ctx, f)
		return nil
	case theCores:
		return s.keepCoresBusy(ctx, f.length)
	default:
		return fmt.Errorf("the suite has no fault %q", f.faultKind)
	}
}

// disruptWorker notes when the worker may have lost its calls.
func (s *suite) disruptWorker(ctx context.Context, f fault) error {
	worker, release := s.reserveWorker(f.worker)
	defer release()
	if worker.MakesCalls {
		s.recorder.holdCallsOfWorker(ctx, f.length, worker.ID())
	} else {
		// Results then arrive as the fault begins, and make workflow tasks for it to meet.
		s.recorder.holdCalls(ctx, 0, "")
	}
	s.logFault(f, worker.ID())
	if f.faultMode == cutOff {
		worker.Link.Cut(f.length)
		sleep.For(ctx, f.length)
		return nil
	}
	absence := verdict.Absence{Worker: worker.ID()}
	absence.From = time.Now()
	switch f.faultMode {
	case kill:
		absence.Cause = verdict.Killed
		worker.Kill()
	case terminate:
		absence.Cause = verdict.HandedBack
		absence.From = absence.From.Add(cluster.Drain)
		worker.Terminate(ctx)
	default:
		absence.Cause = verdict.OutOfReach
		freezeFor(ctx, worker.Process, f.length)
	}
	absence.To = time.Now()
	// A worker that has ended within its drain has handed nothing back.
	if absence.To.After(absence.From) {
		s.note(func(e *verdict.Evidence) { e.Absences = append(e.Absences, absence) })
	}
	if absence.Cause == verdict.OutOfReach {
		return nil
	}
	sleep.For(ctx, f.length)
	return worker.Start(ctx)
}

// reserveWorker returns the worker of this index, or the first that is free if another fault has that one.
func (s *suite) reserveWorker(index int) (worker *cluster.Worker, release func()) {
	// At most three faults meet workers at once, so one of the first three is free.
	for _, candidate := range []int{index, 0, 1, 2} {
		isReserved := s.workerFaults[candidate].TryLock()
		if isReserved {
			return s.cluster.Workers[candidate], s.workerFaults[candidate].Unlock
		}
	}
	panic("more than three faults meet workers at once")
}

func (s *suite) disruptTemporal(ctx context.Context, f fault) error {
	if f.faultMode == freeze {
		return disruptProcess(ctx, s.cluster.Temporal, f)
	}
	stopFor(ctx, s.cluster.Temporal, f)
	s.database.Lock()
	defer s.database.Unlock()
	return s.cluster.Temporal.Start(ctx)
}

func (s *suite) disruptPostgres(ctx context.Context, f fault) error {
	s.database.Lock()
	defer s.database.Unlock()
	if f.faultMode == lock {
		return s.cluster.LockDatabase(f.length)
	}
	return disruptProcess(ctx, s.cluster.Postgres, f)
}

func (s *suite) disruptNATS(ctx context.Context, f fault) error {
	if f.faultMode != wipe {
		return disruptProcess(ctx, s.cluster.NATS, f)
	}
	stopFor(ctx, s.cluster.NATS, f)
	if err := s.cluster.EmptyNATS(); err != nil {
		return err
	}
	return s.cluster.NATS.Start(ctx)
}

func (s *suite) disruptBlobStore(ctx context.Context, f fault) {
	proxy := s.cluster.Blobs
	if f.faultMode == slow {
		defer proxy.Slow(blobDelay)()
		sleep.For(ctx, f.length)
		return
	}
	defer proxy.Fail()()
	waitForFailures(ctx, f.length, proxy.Failed)
}

func slowLinks(ctx context.Context, workers []*cluster.Worker, length time.Duration) {
	for _, worker := range workers {
		defer worker.Link.Slow(linkDelay)()
	}
	sleep.For(ctx, length)
}

func (s *suite) keepCoresBusy(ctx context.Context, length time.Duration) error {
	from := time.Now()
	stop, err := cpuload.Start(loopsPerCore * runtime.NumCPU())
	if err != nil {
		return err
	}
	sleep.For(ctx, length)
	stop()
	s.noteStoreDelay(from, time.Now())
	return nil
}

func disruptProcess(ctx context.Context, process *cluster.Process, f fault) error {
	if f.faultMode == freeze {
		freezeFor(ctx, process, f.length)
		return nil
	}
	stopFor(ctx, process, f)
	return process.Start(ctx)
}

func freezeFor(ctx context.Context, process *cluster.Process, length time.Duration) {
	resume := process.Pause()
	defer resume()
	sleep.For(ctx, length)
}

// stopFor ends a process, and returns when it is due to start again.
func stopFor(ctx context.Context, process *cluster.Process, f fault) {
	if f.faultMode == terminate {
		process.Terminate(ctx)
	} else {
		process.Kill()
	}
	sleep.For(ctx, f.length)
}
