package machine

import "github.com/durableclause/durableclause/engine/term"

// Builtin is a predicate written in Go. It gets its arguments dereferenced,
// reports success, and throws by panicking with a *term.Thrown. It may end in
// one of Call, Solutions and Suspend. The args slice is the machine's own: it
// stays valid in a Solution and a Resume, and nowhere else.
type Builtin func(m *Machine, args []term.Term) bool

// Solution tries a builtin's next solution, and says whether there may be more.
// The bindings of one try are undone before the next.
type Solution func() (ok, more bool)

// Solutions makes a builtin succeed once for each solution. Bind nothing before calling it.
// Pass the builtin's args, which keep the terms that next uses counted as live.
func (m *Machine) Solutions(args []term.Term, next Solution) bool {
	m.pushWithArgs(builtinChoice, args...).retry = next
	return m.nextSolution()
}

func (m *Machine) nextSolution() bool {
	ok, more := m.top().retry()
	if !more {
		m.pop()
	}
	return ok
}

// Suspend makes Run return Suspended. The builtin's result is whatever Resume gives it.
func (m *Machine) Suspend() bool {
	m.suspended = true
	return true
}

// Call makes a builtin go on as goal, with extra arguments added. A cut in it is local.
func (m *Machine) Call(goal term.Term, extra ...term.Term) bool {
	goal = term.Deref(goal)
	if len(m.Woken) > 0 {
		// The goal may leave a choice, and backtracking to that would forget what was woken.
		goal = m.New(term.Comma, m.wakeUps(), m.New(callName, append([]term.Term{goal}, extra...)...))
		extra = nil
	}
	if compiled, ok := goal.(*closure); ok && len(extra) == 0 {
		m.enterClosure(compiled)
		return true
	}
	module, goal := StripModule(m.Store, User, goal)
	key, args := Callable(m.Store, goal)
	key.Arity += len(extra)
	if key.Arity > MaxArity {
		panic(m.RepresentationError("max_procedure_arity"))
	}
	copy(m.args[len(args):], extra)
	copy(m.args[:], args)
	m.callee = m.calleeOf(key.In(module))
	if m.callee != nil {
		return true
	}
	if !IsControl(key) {
		panic(m.unknownProcedure(key.In(module)))
	}
	if len(extra) > 0 {
		goal = m.New(key.Name, m.args[:key.Arity]...)
	}
	m.callControl(module, goal)
	return true
}

// WithoutModule returns t, dereferenced, without any Module: in front. Use StripModule where the module matters.
func WithoutModule(t term.Term) term.Term {
	const maxQualifiers = 8
	for range maxQualifiers {
		args, ok := term.Match(t, term.Colon, 2)
		if !ok || !term.IsAtom(term.Deref(args[0])) {
			break
		}
		t = args[1]
	}
	return term.Deref(t)
}

func (m *Machine) callControl(module term.Atom, goal term.Term) {
	// The first slot keeps the goal, whose terms the code uses, counted as live.
	c := compiler{variables: variables{store: m.Store, atRunTime: true, slots: 1}, linker: &m.links, called: goal}
	code := c.procedure(goal, Key{}, scope{module: module})
	f := m.newFrame(c.slots)
	f.vars[0] = goal
	m.enterFrame(f, code)
}

// closure is a goal argument compiled with its clause, and the frame that holds its variables.
type closure struct {
	term.Handle
	code  *instruction
	frame *frame
}

func (c *closure) Count(census *term.Census) { census.AddHolder(c.frame) }

// enterClosure runs a closure on a copy of its frame's slots. Sharing them would keep that frame and its callers alive, uncounted.
func (m *Machine) enterClosure(c *closure) {
	m.Spend(len(c.frame.vars) / 16)
	f := m.freeFrame(len(c.frame.vars))
	f.vars = append(f.vars[:0], c.frame.vars...)
	m.switchFrame(f, Key{})
	m.startCode(c.code)
}

func (m *Machine) buildWithClosures(in *instruction) {
	f := m.keepFrame()
	for i := range in.args {
		if code := in.goals[i]; code != nil {
			m.args[i] = &closure{Handle: term.Handle{Kind: "goal"}, code: code, frame: f}
		} else {
			m.args[i] = m.build(&in.args[i], f.vars)
		}
	}
}
