package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/config"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/test/chaos/cluster"
	"github.com/durableclause/durableclause/test/chaos/verdict"
)

const (
	// jobsAtOnce leaves room for new jobs while others wait out a dead worker or a lost task.
	jobsAtOnce   = 100
	faultsAtOnce = 2
)

// suite is one playing of a plan.
type suite struct {
	dir      string
	progress io.Writer
	witness  *witness
	cluster  *cluster.Cluster
	client   *durableclause.Client
	// vault has the results that are too large for a history.
	vault blob.KeyedVault

	// workerFaults has a lock for each worker, which a fault holds.
	workerFaults [cluster.WorkerCount]sync.Mutex
	// database keeps PostgreSQL's faults apart from Temporal's starts, which fail without it.
	database sync.Mutex

	mutex    sync.Mutex
	evidence verdict.Evidence
}

// playInNewFolder builds the programs unless it is given them. It keeps the folder, for its logs, only if it returns an error.
func playInNewFolder(ctx context.Context, z size, programs cluster.Programs, progress io.Writer) (r report, err error) {
	dir, err := os.MkdirTemp("", "dcctl-chaos-")
	if err == nil && programs == (cluster.Programs{}) {
		programs, err = build(ctx, dir)
	}
	if err == nil {
		r, err = play(ctx, z, dir, programs, progress)
	}
	if err == nil && len(r.verdict) > 0 {
		err = errors.New("a guarantee is broken")
	}
	if err != nil {
		return r, fmt.Errorf("%w; the logs are in %s", err, dir)
	}
	return r, os.RemoveAll(dir)
}

// play starts a cluster in dir, carries out the plan, and stops all that it started.
func play(ctx context.Context, z size, dir string, programs cluster.Programs, progress io.Writer) (r report, err error) {
	s := &suite{dir: dir, progress: progress, witness: startWitness()}
	defer s.witness.close()
	s.cluster, err = cluster.Start(ctx, dir, programs, s.witness.model.URL)
	if err != nil {
		return r, err
	}
	defer s.cluster.Stop()
	s.client, err = s.dial(ctx)
	if err != nil {
		return r, err
	}
	defer s.client.Close()
	options := s.client.Options()
	s.vault, err = blob.OpenWithKeys(ctx, options.Blobs, options.Temporal.Namespace, options.EncryptionKeys)
	if err != nil {
		return r, err
	}
	if err := s.warmUp(ctx); err != nil {
		return r, fmt.Errorf("the first run, before any fault: %w", err)
	}

	started, moves := time.Now(), z.plan()
	if err := s.carryOut(ctx, moves); err != nil {
		return r, err
	}
	s.evidence.Calls = s.witness.testimony()
	for _, outage := range s.cluster.Blobs.Outages() {
		s.noteStoreDelay(outage.From, outage.To)
	}
	s.evidence.Exits = s.unaskedExits()
	return s.report(z, moves, time.Since(started)), nil
}

func (s *suite) unaskedExits() (exits []verdict.Exit) {
	for _, p := range s.cluster.Processes() {
		for _, exit := range p.OwnExits() {
			status := "exit status 0"
			if exit.Err != nil {
				status = exit.Err.Error()
			}
			exits = append(exits, verdict.Exit{Process: p.Name, Status: status, At: exit.At})
		}
	}
	return exits
}

// dial connects as dcctl would, with the cluster's settings in place of any that this process has.
func (s *suite) dial(ctx context.Context) (*durableclause.Client, error) {
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if product, _, _ := strings.Cut(name, "_"); product == "DCCTL" || product == "TEMPORAL" || product == "NATS" || product == "OTEL" {
			_ = os.Unsetenv(name) // It fails on no system that the suite runs on.
		}
	}
	home := filepath.Join(s.dir, "submitter")
	for _, setting := range append(s.cluster.Env, "DCCTL_MODEL=scripted", "DCCTL_HOME="+home, "XDG_CONFIG_HOME="+home) {
		name, value, _ := strings.Cut(setting, "=")
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	return config.Dial(ctx)
}

// warmUp waits for a run to get through, since a new namespace takes Temporal some seconds.
func (s *suite) warmUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return persist(ctx, func() error {
		run, err := s.client.SubmitSource(ctx, "agent_main :- answer(ready).", durableclause.RunOptions{ID: "warm-up"})
		if err == nil {
			_, err = run.Result(ctx)
		}
		return err
	})
}

// carryOut starts the moves in order, each once there is room for it. So no fault is spent on an idle cluster, however slow the machine.
func (s *suite) carryOut(ctx context.Context, moves []move) error {
	all, ctx := errgroup.WithContext(ctx)
	jobs := make(room, jobsAtOnce)
	rooms := newFaultRooms()
	var faults sync.WaitGroup
	for _, m := range moves {
		if ctx.Err() != nil {
			break
		}
		if m.job != nil {
			jobs.enter()
			all.Go(func() error {
				defer jobs.leave()
				return s.do(ctx, *m.job)
			})
			continue
		}
		leave := rooms.enter(m.fault.faultKind)
		faults.Add(1)
		all.Go(func() error {
			defer faults.Done()
			defer leave()
			return s.inflict(ctx, *m.fault)
		})
	}
	faults.Wait()
	close(s.witness.faultsOver)
	s.log("the faults are over, with %d jobs open", len(jobs))
	all.Go(ctx.Err)
	return all.Wait()
}

// faultRooms bounds the faults that overlap.
type faultRooms struct {
	all      room
	byTarget map[target]room
	// long faults count only against their own kind, since each lasts as long as many others.
	long map[faultKind]room
}

func newFaultRooms() faultRooms {
	rooms := faultRooms{all: make(room, faultsAtOnce), byTarget: map[target]room{}, long: map[faultKind]room{}}
	for _, kind := range faultKinds {
		if kind.isLong() {
			rooms.long[kind] = make(room, 1)
		} else {
			rooms.byTarget[kind.target] = make(room, 1)
		}
	}
	return rooms
}

func (r faultRooms) enter(kind faultKind) (leave func()) {
	if kind.isLong() {
		r.long[kind].enter()
		return r.long[kind].leave
	}
	r.byTarget[kind.target].enter()
	r.all.enter()
	return func() {
		r.all.leave()
		r.byTarget[kind.target].leave()
	}
}

// room holds as many at once as its capacity.
type room chan struct{}

func (r room) enter() { r <- struct{}{} }
func (r room) leave() { <-r }

// tell logs the start of a fault. If that meets one worker, only its calls count.
func (s *suite) tell(f fault, worker string) {
	var ended int
	s.note(func(e *verdict.Evidence) { ended = len(e.Runs) })
	what := fmt.Sprint(f.faultKind, " for ", f.length.Round(100*time.Millisecond))
	if worker != "" {
		what += ", on " + worker
	}
	s.log("%4d runs ended, %2d calls in flight: %s", ended, s.witness.inFlight(worker), what)
}

func (s *suite) log(format string, args ...any) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	fmt.Fprintf(s.progress, "%s  %s\n", time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}

func (s *suite) noteStoreDelay(from, to time.Time) {
	s.note(func(e *verdict.Evidence) { e.StoreDelays = append(e.StoreDelays, verdict.Span{From: from, To: to}) })
}

func (s *suite) note(add func(*verdict.Evidence)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	add(&s.evidence)
}
