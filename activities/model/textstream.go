package model

import (
	"strings"
	"sync"
	"time"

	"github.com/durableclause/durableclause/event"
)

// streamEvery is how long streamed text gathers before it is published.
const streamEvery = 40 * time.Millisecond

// textStream gathers a model's text into fewer events than it has tokens.
type textStream struct {
	publish func(event.Event)

	mutex   sync.Mutex
	pending strings.Builder
	started bool
}

func (s *textStream) add(text string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.pending.Len() == 0 {
		time.AfterFunc(streamEvery, func() { s.flush(false) })
	}
	s.started = true
	s.pending.WriteString(text)
}

// flush publishes what has gathered. Only the text of an attempt that gave a reply is marked as done.
func (s *textStream) flush(done bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.pending.Len() > 0 || done && s.started {
		s.publish(event.Event{Type: event.Stream, Content: s.pending.String(), Done: done})
		s.pending.Reset()
	}
}
