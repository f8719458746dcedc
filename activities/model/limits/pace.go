package limits

import (
	"math"
	"time"
)

const (
	// shortestPause is also that of a 429 without Retry-After.
	shortestPause = time.Second
	// After a pause, calls start firstGap apart. The gap halves quickly down to twice the one that was refused, and then slowly.
	firstGap     = 500 * time.Millisecond
	quickHalving = time.Second
	slowHalving  = 10 * time.Second
	widestGap    = 10 * time.Second
	// recovery is how long after a pause calls still go through the queue. By then the widest gap has all but closed.
	recovery = 2 * time.Minute
	// Each relapse doubles the recovery, which keeps a gate's signals, and so its history, few.
	mostDoublings = 9
)

// pace is how far a model's calls are slowed down after its refusals.
type pace struct {
	PausedUntil time.Time `json:"pausedUntil,omitzero"`
	// SafeGap is twice the gap between calls at the time of the last refusal.
	SafeGap time.Duration `json:"safeGap,omitempty"`
	// Recovered is when calls may go around the queue again, and Slowdowns how often they have had to stop doing so.
	Recovered time.Time `json:"recovered,omitzero"`
	Slowdowns int       `json:"spells,omitempty"`
}

// pause takes in a refusal. Those that come during a pause only lengthen it, since their calls were already under way.
func (p *pace) pause(now, until time.Time, limit Limit) {
	if !until.After(p.PausedUntil) {
		return
	}
	if now.After(p.PausedUntil) {
		p.SafeGap = min(2*p.gap(now, limit), widestGap)
	}
	if now.After(p.Recovered) {
		p.Slowdowns++
	}
	p.PausedUntil = until
	p.Recovered = until.Add(recovery << min(max(p.Slowdowns-1, 0), mostDoublings))
}

// gap returns the time from a call that starts at this moment to the next.
func (p *pace) gap(at time.Time, limit Limit) time.Duration {
	since := max(at.Sub(p.PausedUntil), 0)
	halved := func(gap, every time.Duration) time.Duration {
		return time.Duration(float64(gap) * math.Exp2(-since.Seconds()/every.Seconds()))
	}
	return max(limit.gap(), halved(firstGap, quickHalving), halved(p.SafeGap, slowHalving))
}

// learn takes in what the worker that serves the queue knows.
func (p *pace) learn(other pace) {
	if other.PausedUntil.After(p.PausedUntil) {
		p.PausedUntil = other.PausedUntil
		p.SafeGap = other.SafeGap
	}
	p.Recovered = latest(p.Recovered, other.Recovered)
	p.Slowdowns = max(p.Slowdowns, other.Slowdowns)
}

func latest(first time.Time, others ...time.Time) time.Time {
	for _, other := range others {
		if other.After(first) {
			first = other
		}
	}
	return first
}
