package live

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/durableclause/durableclause/event"
)

const (
	// throughHeader is on every message: the seq of the run's newest numbered event in the stream.
	throughHeader = "Dml-Through"
	formatHeader  = "Dml-Format"
	// headerRoom is what a message's headers may take of the server's limit.
	headerRoom = 4096

	retryEvery = time.Second
	// giveUpAfter bounds the wait for NATS to return. A run's next event starts a new one.
	giveUpAfter = time.Hour
)

// EventSource returns a run's numbered events after a seq, from the journal.
type EventSource func(ctx context.Context, run string, after int64) ([]event.Event, error)

// Publisher puts each run's numbered events in the stream once and in order. It
// asks the stream how far it is, skips what it has, and fills any gap from the EventSource.
type Publisher struct {
	bus    *Bus
	source EventSource
	log    *slog.Logger
	stream atomic.Pointer[jetstream.Stream]

	ctx    context.Context
	cancel context.CancelFunc

	mutex  sync.Mutex
	queues map[string]*queue
	recent recentPositions
}

type queue struct {
	events  []event.Event
	drained chan struct{}
}

// NewPublisher returns a publisher that works in the background until Close.
func NewPublisher(bus *Bus, source EventSource, log *slog.Logger) *Publisher {
	ctx, cancel := context.WithCancel(context.Background())
	return &Publisher{bus: bus, source: source, log: log, ctx: ctx, cancel: cancel, queues: map[string]*queue{}}
}

// Close drops what is still queued.
func (p *Publisher) Close() { p.cancel() }

// Publish queues events of one run, and returns at once.
func (p *Publisher) Publish(events ...event.Event) {
	if len(events) == 0 {
		return
	}
	run := events[0].Run
	p.mutex.Lock()
	defer p.mutex.Unlock()
	q := p.queues[run]
	if q == nil {
		q = &queue{drained: make(chan struct{})}
		p.queues[run] = q
		go p.drain(run, q)
	}
	q.events = append(q.events, events...)
}

// Flush waits until a run's queued events are published, ctx ends, or at once if NATS is away.
func (p *Publisher) Flush(ctx context.Context, run string) {
	p.mutex.Lock()
	q := p.queues[run]
	p.mutex.Unlock()
	if q != nil && p.bus.conn.IsConnected() {
		select {
		case <-q.drained:
		case <-ctx.Done():
		}
	}
}

func (p *Publisher) drain(run string, q *queue) {
	defer close(q.drained)
	var unsent []event.Event
	for lastSuccess := time.Now(); ; {
		batch := p.take(run, q, unsent)
		if len(batch) == 0 {
			return
		}
		unsent = nil
		err := p.send(run, batch)
		if err == nil {
			lastSuccess = time.Now()
			continue
		}
		p.stream.Store(nil)
		p.log.Debug("events are waiting for NATS", "run", run, "error", err)
		if p.ctx.Err() == nil && time.Since(lastSuccess) < giveUpAfter {
			unsent = newestNumbered(batch)
			time.Sleep(retryEvery)
		}
	}
}

// take empties the queue. If there is nothing to send, it retires the queue in the same step.
func (p *Publisher) take(run string, q *queue, unsent []event.Event) []event.Event {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	batch := slices.Concat(unsent, q.events)
	q.events = nil
	if len(batch) == 0 {
		delete(p.queues, run)
	}
	return batch
}

// newestNumbered is all that needs keeping while NATS is away, since the gap before it gets filled.
func newestNumbered(events []event.Event) (newest []event.Event) {
	for _, e := range events {
		if e.Seq > 0 && (newest == nil || e.Seq > newest[0].Seq) {
			newest = []event.Event{e}
		}
	}
	return newest
}

func (p *Publisher) send(run string, batch []event.Event) error {
	through, finished, err := p.startFor(run, batch[0])
	if err != nil || finished {
		return err
	}
	for _, e := range batch {
		if e.IsReminder() {
			through, finished, err = p.fetch(run, through, e.Seq)
			if err != nil || finished {
				return err
			}
			continue
		}
		if e.Seq > through+1 {
			if err := p.fillGap(run, through, e.Seq); err != nil {
				return err
			}
		} else if e.Seq != 0 && e.Seq <= through {
			continue
		}
		through = max(through, e.Seq)
		if err := p.put(e, through); err != nil || e.Type == event.Finished {
			return err
		}
	}
	p.recent.put(run, through, p.bus.conn.Stats().Reconnects)
	return nil
}

// startFor is position, but does not ask the stream if the event comes right after one that this publisher has just sent.
func (p *Publisher) startFor(run string, first event.Event) (through int64, finished bool, err error) {
	if through, ok := p.recent.take(run, p.bus.conn.Stats().Reconnects); ok && first.Seq == through+1 && !first.IsReminder() {
		return through, false, nil
	}
	return p.position(run)
}

// position returns how far the stream has come with a run.
func (p *Publisher) position(run string) (through int64, finished bool, err error) {
	stream := p.stream.Load()
	if stream == nil {
		found, err := p.bus.EnsureStream(p.ctx)
		if err != nil {
			return 0, false, err
		}
		stream = &found
		p.stream.Store(stream)
	}
	last, err := (*stream).GetLastMsgForSubject(p.ctx, Subject(run, "*"))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return 0, false, nil
	}
	if err != nil {
		return 0, false, err
	}
	through, err = strconv.ParseInt(last.Header.Get(throughHeader), 10, 64)
	return through, last.Subject == Subject(run, event.Finished), err
}

// fetch publishes all that the journal has, unless the stream has come as far as was wanted. It may have less, after a task was done again.
func (p *Publisher) fetch(run string, through, wanted int64) (_ int64, finished bool, err error) {
	if wanted <= through {
		return through, false, nil
	}
	recorded, err := p.source(p.ctx, run, through)
	for _, e := range recorded {
		if err := p.put(e, e.Seq); err != nil {
			return through, false, err
		}
		through = e.Seq
		finished = e.Type == event.Finished
	}
	return through, finished, err
}

func (p *Publisher) fillGap(run string, after, before int64) error {
	missing, err := p.source(p.ctx, run, after)
	if err != nil {
		return err
	}
	count := int(before - after - 1)
	if len(missing) < count {
		return fmt.Errorf("the journal does not have event %d yet", before-1)
	}
	for _, e := range missing[:count] {
		if err := p.put(e, e.Seq); err != nil {
			return err
		}
	}
	return nil
}

func (p *Publisher) put(e event.Event, through int64) error {
	data, err := p.bus.encode(e)
	if err != nil {
		return err
	}
	message := &nats.Msg{Subject: Subject(e.Run, e.Type), Data: data, Header: nats.Header{formatHeader: {event.Format}, throughHeader: {strconv.FormatInt(through, 10)}}}
	if e.Seq > 0 {
		// Two workers may both find the same event missing.
		// The time tells it from the event of a deleted run that had the same id.
		message.Header.Set(jetstream.MsgIDHeader, Subject(e.Run, event.Type(fmt.Sprint(e.Seq, "@", e.Time.UnixNano()))))
	}
	_, err = p.bus.js.PublishMsg(p.ctx, message)
	return err
}
