package control

import (
	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	// workPerInference is about what one of SWI-Prolog's inferences costs here, with its unification and arithmetic.
	workPerInference = 3 * term.WorkPerGas
	// alarmGrace pays for the goals that call_with_inference_limit/3 runs around the caller's.
	alarmGrace = 16 * term.WorkPerGas
	// gasPerSecond is the rate at which call_with_time_limit/2 counts time. What SWI-Prolog does in a second fits.
	gasPerSecond = 100_000_000
)

func defineAlarms(l *machine.Library) {
	l.Define("$gas_used", 1, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[0], term.Integer(m.OwnGasUsed()))
	})
	l.Define("$deadline", 1, func(m *machine.Machine, args []term.Term) bool {
		work := arith.ToFloat(m.Store, arith.Eval(m.Store, args[0])) * gasPerSecond * term.WorkPerGas
		m.SetDeadline(int64(min(work, float64(m.OwnWorkLeft()))))
		return true
	})
	l.Define("$end_deadline", 0, func(m *machine.Machine, _ []term.Term) bool {
		m.DropEndedDeadlines()
		return true
	})
	l.Define("$alarm_level", 1, func(m *machine.Machine, args []term.Term) bool {
		level := m.SetAlarm(0)
		m.SetAlarm(level)
		return m.Unify(args[0], term.Integer(level))
	})
	l.Define("$restore_alarm", 1, func(m *machine.Machine, args []term.Term) bool {
		m.SetAlarm(int64(library.Int(m, args[0])))
		return true
	})
	// '$start_alarm'(+Inferences, +Outer) never lets the goal run past the outer alarm.
	l.Define("$start_alarm", 2, func(m *machine.Machine, args []term.Term) bool {
		inferences := min(int64(library.Int(m, args[0])), m.OwnWorkLeft()/workPerInference)
		m.SetAlarm(max(m.OwnWorkLeft()-inferences*workPerInference-alarmGrace, int64(library.Int(m, args[1]))))
		return true
	})
}
