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

// suite is one execution of a plan.
type suite struct {
	dir      string
	progress io.Writer
	recorder *recorder
	cluster  *cluster.Cluster
	client   *durableclause.Client
	// largeResults has the results that are too large for a history.
	largeResults blob.KeyedVault

	// workerFaults has a lock for each worker, which a fault holds.
	workerFaults [cluster.WorkerCount]sync.Mutex
	// database keeps PostgreSQL's faults apart from Temporal's starts, which fail without it.
	database sync.Mutex

	mutex    sync.Mutex
	evidence verdict.Evidence
}

// runInNewFolder builds the programs unless it is given them. It keeps the folder, for its logs, only if it returns an error.
func runInNewFolder(ctx context.Context, params parameters, programs cluster.Programs, progress io.Writer) (r report, err error) {
	dir, err := os.MkdirTemp("", "dcctl-chaos-")
	if err == nil && programs == (cluster.Programs{}) {
		programs, err = build(ctx, dir)
	}
	if err == nil {
		r, err = runSuite(ctx, params, dir, programs, progress)
	}
	if err == nil && len(r.verdict) > 0 {
		err = errors.New("a guarantee is broken")
	}
	if err != nil {
		return r, fmt.Errorf("%w; the logs are in %s", err, dir)
	}
	return r, os.RemoveAll(dir)
}

// runSuite starts a cluster in dir, carries out the plan, and stops all that it started.
func runSuite(ctx context.Context, params parameters, dir string, programs cluster.Programs, progress io.Writer) (r report, err error) {
	s := &suite{dir: dir, progress: progress, recorder: startRecorder()}
	defer s.recorder.close()
	s.cluster, err = cluster.Start(ctx, dir, programs, s.recorder.model.URL)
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
	s.largeResults, err = blob.Open(ctx, options.Blobs, options.Temporal.Namespace, options.EncryptionKeys)
	if err != nil {
		return r, err
	}
	if err := s.warmUp(ctx); err != nil {
		return r, fmt.Errorf("the first run, before any fault: %w", err)
	}

	started, actions := time.Now(), params.plan()
	if err := s.runActions(ctx, actions); err != nil {
		return r, err
	}
	s.evidence.Calls = s.recorder.recordedCalls()
	for _, outage := range s.cluster.Blobs.Outages() {
		s.noteStoreDelay(outage.From, outage.To)
	}
	s.evidence.Exits = s.unaskedExits()
	return s.report(params, actions, time.Since(started)), nil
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
	ctx, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	return retry(ctx, func() error {
		run, err := s.client.SubmitSource(ctx, "agent_main :- answer(ready).", durableclause.RunOptions{ID: "warm-up"})
		if err == nil {
			_, err = run.Result(ctx)
		}
		return err
	})
}

// runActions starts the actions in order, each once it has a slot. So no fault is spent on an idle cluster, however slow the machine.
func (s *suite) runActions(ctx context.Context, actions []action) error {
	all, ctx := errgroup.WithContext(ctx)
	jobs := make(semaphore, jobsAtOnce)
	limits := newFaultLimits()
	var faults sync.WaitGroup
	for _, m := range actions {
		if ctx.Err() != nil {
			break
		}
		if m.job != nil {
			jobs.acquire()
			all.Go(func() error {
				defer jobs.releaseSlot()
				return s.runJob(ctx, *m.job)
			})
			continue
		}
		releaseSlot := limits.acquire(m.fault.faultKind)
		faults.Add(1)
		all.Go(func() error {
			defer faults.Done()
			defer releaseSlot()
			return s.inject(ctx, *m.fault)
		})
	}
	faults.Wait()
	close(s.recorder.faultsOver)
	s.log("the faults are over, with %d jobs open", len(jobs))
	all.Go(ctx.Err)
	return all.Wait()
}

// faultLimits bounds the faults that overlap.
type faultLimits struct {
	all      semaphore
	byTarget map[target]semaphore
	// long faults count only against their own kind, since each lasts as long as many others.
	long map[faultKind]semaphore
}

func newFaultLimits() faultLimits {
	limits := faultLimits{all: make(semaphore, faultsAtOnce), byTarget: map[target]semaphore{}, long: map[faultKind]semaphore{}}
	for _, kind := range faultKinds {
		if kind.isLong() {
			limits.long[kind] = make(semaphore, 1)
		} else {
			limits.byTarget[kind.target] = make(semaphore, 1)
		}
	}
	return limits
}

func (r faultLimits) acquire(kind faultKind) (releaseSlot func()) {
	if kind.isLong() {
		r.long[kind].acquire()
		return r.long[kind].releaseSlot
	}
	r.byTarget[kind.target].acquire()
	r.all.acquire()
	return func() {
		r.all.releaseSlot()
		r.byTarget[kind.target].releaseSlot()
	}
}

// semaphore holds as many at once as its capacity.
type semaphore chan struct{}

func (r semaphore) acquire()     { r <- struct{}{} }
func (r semaphore) releaseSlot() { <-r }

// logFault logs the start of a fault. If that meets one worker, only its calls count.
func (s *suite) logFault(f fault, worker string) {
	var ended int
	s.note(func(e *verdict.Evidence) { ended = len(e.Runs) })
	what := fmt.Sprint(f.faultKind, " for ", f.length.Round(100*time.Millisecond))
	if worker != "" {
		what += ", on " + worker
	}
	s.log("%4d runs ended, %2d calls in flight: %s", ended, s.recorder.inFlight(worker), what)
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
