package main

import (
	"context"
	"net/http"
	"time"

	"github.com/durableclause/durableclause/chaos/cluster"
	"github.com/durableclause/durableclause/chaos/verdict"
)

// A target has one fault at a time.
type target string

const (
	aWorker   target = "worker"
	temporal  target = "Temporal"
	postgres  target = "PostgreSQL"
	nats      target = "NATS"
	seaweedFS target = "SeaweedFS"
	blobStore target = "blob store"
	theModel  target = "model"
)

type harm string

const (
	kill      harm = "SIGKILL"
	terminate harm = "SIGTERM"
	freeze    harm = "SIGSTOP"
	wipe      harm = "back empty"
	errs      harm = "errors"
	gives429  harm = "429"
	gives500  harm = "500"
	cuts      harm = "cut streams"
)

type faultKind struct {
	target target
	harm   harm
}

func (k faultKind) String() string { return string(k.target) + " " + string(k.harm) }

// faultKinds has a worker's kill twice, since that is what happens most.
var faultKinds = []faultKind{
	{aWorker, kill}, {aWorker, kill}, {aWorker, terminate}, {aWorker, freeze},
	{temporal, kill}, {temporal, terminate}, {temporal, freeze},
	{postgres, kill}, {postgres, terminate}, {postgres, freeze},
	{nats, kill}, {nats, terminate}, {nats, freeze}, {nats, wipe},
	{seaweedFS, kill}, {seaweedFS, terminate}, {seaweedFS, freeze}, {blobStore, errs},
	{theModel, gives429}, {theModel, gives500}, {theModel, cuts},
}

type fault struct {
	faultKind
	// worker is the index of the one that is meant.
	worker int
	length time.Duration
}

// gathering is how long calls are held before a process is harmed.
const gathering = time.Second

// inflict returns once the fault is over.
func (s *suite) inflict(ctx context.Context, f fault) error {
	switch f.target {
	case blobStore:
		defer s.cluster.Blobs.Fail()()
		lastUntilFelt(ctx, f.length, s.cluster.Blobs.Failed)
	case theModel:
		s.witness.failWith(map[harm]http.HandlerFunc{gives429: rateLimited, gives500: serverError, cuts: cutStream}[f.harm])
		defer s.witness.failWith(nil)
		lastUntilFelt(ctx, f.length, s.witness.failed)
	default:
		s.witness.hold(gathering + callTime)
		pause(ctx, gathering)
		return s.harmProcess(ctx, f)
	}
	return nil
}

// lastUntilFelt waits for the length, and then a while longer if no call has met the fault, as when another has stalled every run.
func lastUntilFelt(ctx context.Context, length time.Duration, failures func() int) {
	const longestWait = 20 * time.Second
	before := failures()
	pause(ctx, length)
	for started := time.Now(); failures() == before && time.Since(started) < longestWait && ctx.Err() == nil; {
		pause(ctx, callTime)
	}
}

func (s *suite) harmProcess(ctx context.Context, f fault) error {
	c := s.cluster
	victim := map[target]*cluster.Process{
		aWorker: c.Workers[f.worker%len(c.Workers)], temporal: c.Temporal, postgres: c.Postgres, nats: c.NATS, seaweedFS: c.SeaweedFS,
	}[f.target]
	switch f.harm {
	case freeze:
		resume := victim.Pause()
		defer resume()
		from := time.Now()
		if pause(ctx, f.length); f.target == aWorker {
			s.note(func(e *verdict.Evidence) { e.Freezes = append(e.Freezes, verdict.Freeze{From: from, To: time.Now()}) })
		}
		return nil
	case terminate:
		victim.Terminate(ctx)
	default:
		victim.Kill()
	}
	if f.harm == wipe {
		if err := c.EmptyNATS(); err != nil {
			return err
		}
	}
	pause(ctx, f.length)
	return victim.Start(ctx)
}
