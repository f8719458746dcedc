package replay

import (
	"time"

	"github.com/durableclause/durableclause/engine/effect"
)

// Sleeps orders the requests of a skill that runs in one process, where no timers do. It holds when each sleeping branch wakes.
type Sleeps map[string]time.Time

// Next returns the oldest request that takes no time, or else the sleep that ends first. It is due at the time returned.
func (s Sleeps) Next(requests []*effect.Request, now time.Time) (next *effect.Request, due time.Time) {
	for _, request := range requests {
		if request.Kind != effect.SleepKind {
			return request, now
		}
		if _, isAsleep := s[request.Branch]; !isAsleep {
			s[request.Branch] = now.Add(request.Sleep)
		}
		if next == nil || s[request.Branch].Before(due) {
			next = request
			due = s[request.Branch]
		}
	}
	delete(s, next.Branch)
	return next, due
}
