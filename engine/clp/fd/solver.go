package fd

import (
	"github.com/durableclause/durableclause/engine/clp/flow"
	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

type (
	num  = intset.Int
	span = intset.Span
	set  = intset.Set
)

// sliceWork is how long propagation runs before it lets the machine pause or count memory.
const sliceWork = 20_000 * term.WorkPerGas

// verdict is what a rule knows after it has narrowed its operands.
type verdict uint8

const (
	violated verdict = iota
	undecided
	entailed
)

func undecidedIf(consistent bool) verdict {
	if consistent {
		return undecided
	}
	return violated
}

func entailedIf(consistent bool) verdict {
	if consistent {
		return entailed
	}
	return violated
}

// rule is the immutable part of a constraint. It need not reach a fixed point,
// since its own changes wake it again, but it must be exact on integers.
type rule interface {
	propagate(s *solver, x []term.Term) verdict
}

// priority says in which queue a propagator waits.
type priority uint8

const (
	cheap priority = iota
	costly
	priorities
)

// ruleObject lets a term hold a rule.
type ruleObject struct {
	term.Handle
	rule     rule
	operands int
	priority priority
}

func (r *ruleObject) Count(c *term.Census) {
	c.AddBytes(ruleBytes)
	if holder, ok := r.rule.(term.Holder); ok {
		c.AddHolder(holder)
	}
}

// A propagator is a compound of these arguments.
const (
	ruleArg = iota
	// queuedArg is the solver's queueMark while the propagator is in a queue.
	queuedArg
	// retiredArg is bound once the constraint is entailed.
	retiredArg
	operandsArg
	propagatorArity

	ruleBytes = 64
)

var (
	propagatorName = term.Intern("$propagator")
	operandsName   = term.Intern("$operands")
	resumeName     = term.Intern("$fd_resume")
)

// solver is a run's working space. Nothing in it matters from one goal to the next.
type solver struct {
	*machine.Machine
	queues [priorities]queue
	// queueMark is made anew in each goal that needs it, so that a failure leaves no propagator marked as queued.
	queueMark term.Term
	goals     int
	// round identifies a propagation, which may take several goals.
	round int
	// aliased says that two variables have been unified in this round.
	aliased bool

	// fewVariables and fewCoefficients start off the sum of one comparison.
	fewVariables    [8]term.Term
	fewCoefficients [8]num

	open       []openTerm
	assignment flow.Assignment
	slots      map[num]int
}

// Count implements term.Holder.
func (*solver) Count(*term.Census) {}

var solvers = &machine.Local[*solver]{New: func(m *machine.Machine) *solver {
	return &solver{Machine: m, slots: map[num]int{}}
}}

func begin(m *machine.Machine) *solver {
	s := solvers.Of(m)
	for i := range s.queues {
		s.queues[i].reset()
	}
	s.goals++
	s.queueMark = nil
	s.round = s.goals
	s.aliased = false
	s.Spend(term.WorkPerGas)
	return s
}

type queue struct {
	items []*term.Compound
	head  int
}

func (q *queue) reset() {
	clear(q.items)
	q.items = q.items[:0]
	q.head = 0
}

// next takes the most urgent propagator from the queues, or returns nil.
func (s *solver) next() *term.Compound {
	for i := range s.queues {
		if q := &s.queues[i]; q.head < len(q.items) {
			p := q.items[q.head]
			q.head++
			if q.head == len(q.items) {
				q.reset()
			}
			p.Args[queuedArg] = term.Nil
			return p
		}
	}
	return nil
}

// corrupt is the error for an attribute that a program has put together itself.
func (s *solver) corrupt(t term.Term) *term.Thrown { return s.TypeError("clpfd_attribute", t) }

func (s *solver) propagator(t term.Term) *term.Compound {
	p, ok := term.Deref(t).(*term.Compound)
	if !ok || !p.Is(propagatorName, propagatorArity) {
		panic(s.corrupt(t))
	}
	return p
}

func (s *solver) parts(p *term.Compound) (*ruleObject, []term.Term) {
	r, isRule := p.Args[ruleArg].(*ruleObject)
	operands, ok := p.Args[operandsArg].(*term.Compound)
	if !isRule || !ok || len(operands.Args) != r.operands {
		panic(s.corrupt(p))
	}
	return r, operands.Args
}

func retired(p *term.Compound) bool { return !term.IsVar(p.Args[retiredArg]) }

func (s *solver) schedule(t term.Term) {
	if s.queueMark == nil {
		s.queueMark = term.Integer(s.goals)
	}
	if p := s.propagator(t); !retired(p) && p.Args[queuedArg] != s.queueMark {
		r, _ := s.parts(p)
		p.Args[queuedArg] = s.queueMark
		s.queues[r.priority].items = append(s.queues[r.priority].items, p)
	}
}

func (s *solver) scheduleAll(list term.Term) {
	s.EachItem(list, func(p term.Term) bool {
		s.Spend(2)
		s.schedule(p)
		return true
	})
}

// operands packs the variables and integers of a constraint.
func (s *solver) operands(x ...term.Term) *term.Compound {
	s.Spend(len(x))
	return s.New(operandsName, x...)
}

func (s *solver) newPropagator(r rule, urgency priority, operands *term.Compound) *term.Compound {
	s.Allocated(ruleBytes)
	s.Spend(5 * term.WorkPerGas)
	object := &ruleObject{Handle: s.NewHandle("rule"), rule: r, operands: len(operands.Args), priority: urgency}
	p := s.New(propagatorName, object, term.Nil, s.NewVar(), operands)
	s.schedule(p)
	return p
}

// post adds a constraint that runs now, and again on this event in any operand.
func (s *solver) post(r rule, on event, urgency priority, x ...term.Term) {
	p := s.newPropagator(r, urgency, s.operands(x...))
	for _, operand := range x {
		s.subscribe(operand, on, p)
	}
}

// propagateAll runs the queued propagators until none is left. It must be a builtin's last step.
func (s *solver) propagateAll() bool {
	// A long queue gets a long slice, which pays for handing the queue on.
	queued := len(s.queues[cheap].items) + len(s.queues[costly].items)
	pauseAt := s.WorkLeft() - sliceWork - int64(queued)*10*term.WorkPerGas
	for p := s.next(); p != nil; p = s.next() {
		if retired(p) {
			continue
		}
		if s.WorkLeft() < pauseAt {
			return s.postpone(p)
		}
		s.Spend(2 * term.WorkPerGas)
		r, x := s.parts(p)
		switch r.rule.propagate(s, x) {
		case violated:
			return false
		case entailed:
			s.Unify(p.Args[retiredArg], term.True)
		case undecided:
		}
	}
	return true
}

// postpone hands the rest of the propagation to the machine as a goal.
func (s *solver) postpone(first *term.Compound) bool {
	var pending []term.Term
	for p := first; p != nil; p = s.next() {
		pending = append(pending, p)
	}
	return s.Call(s.New(resumeName, term.Integer(s.round), s.List(pending...)))
}

func resume(s *solver, args []term.Term) bool {
	s.round = s.integer(args[0]).Clipped()
	s.scheduleAll(args[1])
	return true
}
