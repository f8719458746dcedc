package machine

import (
	"errors"

	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// Uncaught is an exception that no catch/3 took.
type Uncaught struct {
	Ball term.Term
	// Stack is the program's goals in progress when it was thrown, innermost first.
	Stack []Goal
}

func (*Uncaught) Error() string { return "uncaught exception" }

// pendingException is an exception put aside while a cleanup runs.
type pendingException struct {
	term.Handle
	Uncaught
}

func newPendingException(ball term.Term, stack []Goal) *pendingException {
	return &pendingException{Handle: term.Handle{Kind: "exception"}, Uncaught: Uncaught{Ball: ball, Stack: stack}}
}

var throwName = term.Intern("throw")

func throw(m *Machine, args []term.Term) bool {
	if term.IsVar(args[0]) {
		panic(m.InstantiationError())
	}
	// A panic would take several times as long.
	m.ball = args[0]
	return false
}

// catch runs its goal under a frame of its own. That frame is in the continuation
// exactly while the goal runs, so a catch that has exited catches nothing.
func catch(m *Machine, args []term.Term) bool {
	f := m.newFrame(2)
	copy(f.vars, args[1:])
	m.enterFrame(f, leaveCatchInstruction)
	f.catches = true
	m.push(inertChoice)
	return m.Call(args[0])
}

// unwind arranges for the machine to go on at the catch/3 that takes ball, or returns the error that ends the run.
func (m *Machine) unwind(ball term.Term) error {
	m.addContext(ball)
	m.running = nil
	m.callee = nil
	m.callSite = nil
	m.suspended = false
	for {
		var uncaught *Uncaught
		err := term.Try(func() { uncaught = m.findHandler(m.exception(ball)) })
		if thrown, ok := errors.AsType[*term.Thrown](err); ok {
			// The ball itself was too deep to copy.
			ball = thrown.Ball
			continue
		}
		if uncaught != nil {
			return uncaught
		}
		if m.tracing != nil {
			m.traceThrow()
		}
		return err
	}
}

var (
	contextName = term.Intern("context")
	systemName  = term.Intern("system")
)

// addContext names the builtin that has made an error, as in error(_, context(system:atom_length/2, _)).
func (m *Machine) addContext(ball term.Term) {
	args, isError := term.Match(ball, term.ErrorName, 2)
	if !isError || m.running == nil || m.running.IsPrivate() || !m.running.library || !m.Version.Has(version.ErrorContexts) {
		return
	}
	// The run may have no gas left, so these few cells are not charged for.
	compound := func(name term.Atom, args ...term.Term) *term.Compound { return &term.Compound{Name: name, Args: args} }
	culprit := compound(term.Colon, systemName, compound(term.Slash, m.running.Name, term.Integer(m.running.Arity)))
	if context, isExplained := term.Match(args[1], contextName, 2); isExplained && term.IsVar(context[0]) {
		context[0] = culprit
	} else if term.IsVar(args[1]) {
		args[1] = compound(contextName, culprit, args[1])
	}
}

func (m *Machine) exception(ball term.Term) *pendingException {
	if resumed, ok := ball.(*pendingException); ok {
		return resumed
	}
	// Most exceptions are panics, which are slow in Go, and the gas says so.
	m.Spend(16 * term.WorkPerGas)
	ball = m.CopyWithAttributes(ball)
	if m.isSureToBeCaught(ball) {
		return newPendingException(ball, nil)
	}
	withValues := m.mayExamine()
	if withValues {
		m.countExamined()
	}
	return newPendingException(ball, m.stack(withValues))
}

// isSureToBeCaught reports whether the nearest catch/3 is near, and takes the ball even before its bindings are undone.
func (m *Machine) isSureToBeCaught(ball term.Term) bool {
	const nearFrames = 8
	f := m.frame
	for range nearFrames {
		if f.catches {
			return m.Unifiable(f.vars[0], ball)
		}
		if f.parent != nil {
			f = f.parent
		}
	}
	return false
}

func (m *Machine) findHandler(e *pendingException) *Uncaught {
	for f := m.frame; ; f = f.parent {
		m.Spend(1)
		if f.parent != nil && !f.catches {
			continue
		}
		if at := m.newestCleanup(int(f.cut)); at >= 0 {
			m.Undo(m.choices[at].mark)
			goal := m.New(term.Comma, m.takeCleanup(at), m.New(throwName, e))
			m.frame = f
			m.next = failInstruction
			m.resume = func() bool { return m.Call(goal) }
			return nil
		}
		if !f.catches {
			return &e.Uncaught
		}
		m.Undo(m.choices[f.cut].mark)
		m.drop(int(f.cut))
		m.frame = f.parent
		m.next = f.next
		if catcher, recovery := f.vars[0], f.vars[1]; m.Unifiable(catcher, e.Ball) {
			m.resume = func() bool { return m.Unify(catcher, e.Ball) && m.Call(recovery) }
			return nil
		}
	}
}
