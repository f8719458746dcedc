package dml

import (
	"time"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const maxSleep = 10 * 365 * 24 * time.Hour

func defineTime(l *machine.Library) {
	define(l, "get_time", 1, func(s *Session, args []term.Term) bool {
		return s.await(effect.Request{Kind: effect.ClockKind}, func(result effect.Result) bool {
			return s.Unify(args[0], term.Float(arith.ToFloat(s.Store, arith.Eval(s.Store, s.fromJSON(result.Value)))))
		})
	})
	define(l, "sleep", 1, (*Session).sleep)
}

// sleep takes milliseconds, as all of DML's times are, where SWI-Prolog's takes seconds.
func (s *Session) sleep(args []term.Term) bool {
	milliseconds := arith.ToFloat(s.Store, arith.Eval(s.Store, args[0]))
	if !(milliseconds <= float64(maxSleep.Milliseconds())) {
		panic(s.DomainError("milliseconds_under_ten_years", args[0]))
	}
	duration := time.Duration(max(milliseconds, 0) * float64(time.Millisecond))
	return duration == 0 || s.await(effect.Request{Kind: effect.SleepKind, Sleep: duration}, func(effect.Result) bool { return true })
}
