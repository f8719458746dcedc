package fd

import (
	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

// event is a kind of change to a domain. Each implies the later ones.
type event int

// A variable's attribute is a compound with a list of propagators for each event, and then its domain.
const (
	onValue event = iota
	onBounds
	onDomain

	domainArg  = int(onDomain) + 1
	stateArity = domainArg + 1
)

const (
	domainBytes = 128
	// An infinite domain can shrink for ever, as in X #> Y, Y #> X, X #> 0. After this many
	// changes in one round it wakes nothing more. Large bounds may double in length each time.
	maxRevisions, maxLargeRevisions = 32, 3
)

var (
	moduleName = term.Intern("clpfd")
	stateName  = term.Intern("$fd")
	attName    = term.Intern("att")
)

// domainObject is the values that a variable may still take: two or more.
type domainObject struct {
	term.Handle
	values set
	bounds span
	bytes  int
	// revisions counts the changes that led to this domain in its round.
	round, revisions int
}

func (d *domainObject) Count(c *term.Census) { c.AddBytes(domainBytes + d.bytes) }

var unconstrained = &domainObject{
	Handle: term.Handle{Kind: "domain"},
	values: set{intset.Everything},
	bounds: intset.Everything,
}

func (s *solver) asState(t term.Term) []term.Term {
	state, ok := term.Match(t, stateName, stateArity)
	if !ok {
		panic(s.corrupt(t))
	}
	return state
}

// state returns the arguments of v's attribute, which it adds if there is none.
func (s *solver) state(v *term.Var) []term.Term {
	if attribute, ok := v.Attribute(moduleName); ok {
		return s.asState(attribute)
	}
	s.Spend(6 * term.WorkPerGas)
	state := s.New(stateName, s.newSlot(term.Nil), s.newSlot(term.Nil), s.newSlot(term.Nil), s.newSlot(unconstrained))
	s.PutAttribute(v, moduleName, state)
	return state.Args
}

// newSlot wraps a value in a new variable, so that assigning over it leaves no trail entry for older choice
// points.
func (s *solver) newSlot(value term.Term) term.Term {
	slot := s.NewVar()
	s.Bind(slot, value)
	return slot
}

func (s *solver) domainIn(state []term.Term) *domainObject {
	d, ok := term.Deref(state[domainArg]).(*domainObject)
	if !ok {
		panic(s.corrupt(state[domainArg]))
	}
	s.Spend(3 + (d.bounds.Lo.ExtraBytes()+d.bounds.Hi.ExtraBytes())/8)
	return d
}

// read returns the domain of a variable, or nil and the value of an integer. It throws for anything else.
func (s *solver) read(x term.Term) (*domainObject, num) {
	v, ok := term.Deref(x).(*term.Var)
	if !ok {
		return nil, s.integer(x)
	}
	if attribute, ok := v.Attribute(moduleName); ok {
		return s.domainIn(s.asState(attribute)), num{}
	}
	s.Spend(1)
	return unconstrained, num{}
}

func (s *solver) integer(x term.Term) num {
	n, ok := intset.FromTerm(term.Deref(x))
	if !ok {
		panic(s.TypeError("integer", x))
	}
	s.Spend(1 + n.ExtraBytes()/8)
	return n
}

// value returns the value of x, if it has one yet.
func (s *solver) value(x term.Term) (num, bool) {
	if term.IsVar(x) {
		return num{}, false
	}
	return s.integer(x), true
}

func (s *solver) bounds(x term.Term) span {
	d, n := s.read(x)
	if d == nil {
		return intset.Point(n)
	}
	return d.bounds
}

// domain returns the values of x, and pays for a few passes over them.
func (s *solver) domain(x term.Term) set {
	d, n := s.read(x)
	if d == nil {
		s.Spend(term.WorkPerGas / 2)
		return set{intset.Point(n)}
	}
	s.Spend(d.bytes / 8)
	return d.values
}

func (s *solver) size(x term.Term) num { return s.domain(x).Size() }

// allows reports whether x may be n.
func (s *solver) allows(x term.Term, n num) bool {
	d, value := s.read(x)
	if d == nil {
		return value.Equal(n)
	}
	return d.values.Contains(n)
}

// declare makes x a constrained variable, unless it is an integer.
func (s *solver) declare(x term.Term) {
	if v, ok := term.Deref(x).(*term.Var); ok {
		s.state(v)
	} else {
		s.integer(x)
	}
}

// variables returns the items of a list of variables and integers.
func (s *solver) variables(list term.Term) []term.Term {
	items := s.Items(list)
	for _, x := range items {
		s.read(x)
	}
	return items
}

func (s *solver) subscribe(x term.Term, on event, p term.Term) {
	if v, ok := term.Deref(x).(*term.Var); ok {
		s.Spend(2 * term.WorkPerGas)
		list := &s.state(v)[on]
		s.Assign(list, s.Cons(p, term.Deref(*list)))
	}
}

func (s *solver) wake(state []term.Term, happened event) {
	for on := happened; on <= onDomain; on++ {
		s.scheduleAll(state[on])
	}
}

// bind binds v so that only the hooks of other libraries run.
func (s *solver) bind(v *term.Var, value term.Term) {
	s.Spend(2 * term.WorkPerGas)
	if att, ok := term.Match(v.Attributes(), attName, 3); ok && term.Deref(att[0]) == moduleName && term.Deref(att[2]) == term.Nil {
		woken := len(s.Woken)
		s.Bind(v, value)
		s.Woken = s.Woken[:woken]
		return
	}
	if v.Attributed() {
		s.PutAttribute(v, moduleName, nil)
	}
	s.Bind(v, value)
}

// fix makes x equal n.
func (s *solver) fix(x term.Term, n num) bool {
	if !s.allows(x, n) {
		return false
	}
	if v, ok := term.Deref(x).(*term.Var); ok {
		if attribute, ok := v.Attribute(moduleName); ok {
			s.wake(s.asState(attribute), onValue)
		}
		s.bind(v, n.Term())
	}
	return true
}

// shrink replaces the domain of the variable x by a proper subset.
func (s *solver) shrink(x term.Term, old *domainObject, values set) bool {
	if len(values) == 0 {
		return false
	}
	bounds := values.Bounds()
	if bounds.Single() {
		return s.fix(x, bounds.Lo)
	}
	d := &domainObject{
		Handle: s.NewHandle("domain"),
		values: values,
		bounds: bounds,
		bytes:  values.Bytes(),
		round:  s.round,
	}
	if old.round == s.round {
		d.revisions = old.revisions + 1
	}
	s.Charge(domainBytes + d.bytes)
	s.Spend(4*term.WorkPerGas + d.bytes/8)
	state := s.state(term.Deref(x).(*term.Var))
	s.Assign(&state[domainArg], d)
	switch {
	case d.diverging():
	case bounds.Lo.Equal(old.bounds.Lo) && bounds.Hi.Equal(old.bounds.Hi):
		s.wake(state, onDomain)
	default:
		s.wake(state, onBounds)
	}
	return true
}

func (d *domainObject) diverging() bool {
	large := d.bounds.Lo.ExtraBytes()+d.bounds.Hi.ExtraBytes() > 0
	return !d.bounds.Finite() && (d.revisions > maxRevisions || large && d.revisions > maxLargeRevisions)
}

// clamp keeps x within a span.
func (s *solver) clamp(x term.Term, within span) bool {
	d, n := s.read(x)
	switch {
	case d == nil:
		return within.Contains(n)
	case within.Contains(d.bounds.Lo) && within.Contains(d.bounds.Hi):
		return true
	}
	return s.shrink(x, d, d.values.Intersect(set{within}))
}

func atLeast(n num) span { return intset.Between(n, intset.Sup) }

func atMost(n num) span { return intset.Between(intset.Inf, n) }

// restrict keeps x within a set.
func (s *solver) restrict(x term.Term, within set) bool {
	d, n := s.read(x)
	if d == nil {
		return within.Contains(n)
	}
	s.Spend(term.WorkPerGas + (d.bytes+within.Bytes())/8)
	values := d.values.Intersect(within)
	return values.Equal(d.values) || s.shrink(x, d, values)
}

// avoid keeps x out of a span.
func (s *solver) avoid(x term.Term, gap span) bool {
	d, n := s.read(x)
	if d == nil {
		return !gap.Contains(n)
	}
	return gap.Empty() || !d.values.Touches(gap) || s.shrink(x, d, d.values.Without(gap))
}

func (s *solver) exclude(x term.Term, n num) bool { return s.avoid(x, intset.Point(n)) }

// equate unifies two variables or integers.
func (s *solver) equate(x, y term.Term) bool {
	if n, ok := s.value(x); ok {
		return s.fix(y, n)
	}
	if n, ok := s.value(y); ok {
		return s.fix(x, n)
	}
	younger := term.Deref(x).(*term.Var)
	older := term.Deref(y).(*term.Var)
	if younger.Serial() < older.Serial() {
		younger, older = older, younger
	}
	state := s.state(younger)
	if younger == older {
		return true
	}
	s.bind(younger, older)
	return s.merge(state, older)
}

// merge passes the constraints of a variable that has been bound on to its value.
func (s *solver) merge(state []term.Term, value term.Term) bool {
	if v, ok := term.Deref(value).(*term.Var); ok {
		s.aliased = true
		s.declare(v)
		for on := onValue; on <= onDomain; on++ {
			s.EachItem(state[on], func(p term.Term) bool {
				if !retired(s.propagator(p)) {
					s.subscribe(v, on, p)
				}
				return true
			})
		}
	}
	s.wake(state, onValue)
	return s.restrict(value, s.domainIn(state).values)
}

// unified is the hook that runs when something else has bound a constrained variable.
func unified(s *solver, args []term.Term) bool { return s.merge(s.asState(args[0]), args[1]) }

func same(x, y term.Term) bool { return term.Deref(x) == term.Deref(y) }
