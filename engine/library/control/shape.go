package control

import (
	"encoding/binary"
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// maxTokens bounds a closure that is worth compiling. Its predicate has fewer arguments than that.
const maxTokens = machine.MaxArity - 16

// fewFree is how many free variables are quicker to scan than to look up.
const fewFree = 8

// A token is one subterm of a shape, in prefix order. Its top bits are its kind.
type token uint64

const (
	// atomToken has the atom, and compoundToken the name above the arity.
	atomToken token = iota << 62
	compoundToken
	// localToken has the number of a variable that each call gets a new one of.
	localToken
	// sharedToken stands for the next of the terms that each call gets as they are.
	sharedToken

	kindMask   token = 3 << 62
	arityBits        = 12
	tokenBytes       = 8
)

// shape is a closure without its data. Closures of one shape run the same compiled clause, which takes the data as arguments.
// Its tokens are the module, the number of parameters, a pattern for each, and the body.
//
// The methods that read a closure report whether it can be compiled. One that cannot is copied and called as it stands.
type shape struct {
	m      *machine.Machine
	tokens []byte
	// free are the variables that the closure shares with its caller, and locals its others.
	free, locals []*term.Var
	manyFree     map[*term.Var]bool
	shared       []term.Term
	localUses    int
}

func (s *shape) reset(m *machine.Machine) {
	*s = shape{m: m, tokens: s.tokens[:0], free: s.free[:0], locals: s.locals[:0], shared: s.shared[:0]}
}

func (s *shape) add(t token) bool {
	s.m.Spend(1)
	s.tokens = binary.LittleEndian.AppendUint64(s.tokens, uint64(t))
	return len(s.tokens) <= maxTokens*tokenBytes
}

func (s *shape) addFunctor(name term.Atom, arity int) bool {
	return arity < maxTokens && s.add(compoundToken|token(name)<<arityBits|token(arity))
}

func (s *shape) addShared(t term.Term) bool {
	s.shared = append(s.shared, t)
	return s.add(sharedToken)
}

// addPassed adds variables for the arguments that go to the body's goal. They are numbered after all others.
func (s *shape) addPassed(count int) bool {
	for i := range count {
		if !s.add(localToken | token(maxTokens+i)) {
			return false
		}
	}
	return true
}

func (s *shape) setFree(free term.Term) {
	s.m.Walk(free, func(sub term.Term) bool {
		if v, isVar := sub.(*term.Var); isVar && !s.isFree(v) {
			s.addFree(v)
		}
		return true
	})
}

func (s *shape) addFree(v *term.Var) {
	s.free = append(s.free, v)
	if len(s.free) <= fewFree {
		return
	}
	if s.manyFree == nil {
		s.manyFree = map[*term.Var]bool{}
	}
	for _, v := range s.free[len(s.manyFree):] {
		s.manyFree[v] = true
	}
}

func (s *shape) isFree(v *term.Var) bool {
	if s.manyFree != nil {
		return s.manyFree[v]
	}
	return slices.Contains(s.free, v)
}

// closure reads Name(Args...), to be called in a module with extra more arguments.
func (s *shape) closure(module, name term.Atom, args []term.Term, extra int) bool {
	switch {
	case name == lambdaName && len(args) == 2:
		return s.arrow(module, args[0], args[1], extra)
	case name == term.Slash && len(args) == 2:
		s.setFree(args[0])
		return s.clause(module, nil, args[1], extra)
	case name == '\\' && len(args) == 1:
		return s.hats(module, args[0], extra)
	}
	return false
}

// arrow reads Free/Parameters>>Body.
func (s *shape) arrow(module term.Atom, list, body term.Term, extra int) bool {
	list = machine.WithoutModule(list)
	if both, ok := term.Match(list, term.Slash, 2); ok {
		s.setFree(both[0])
		list = both[1]
	}
	parameters := make([]term.Term, 0, maxLambdaArguments)
	for cell, ok := term.Match(list, term.ConsName, 2); ok && len(parameters) < extra; cell, ok = term.Match(list, term.ConsName, 2) {
		parameters = append(parameters, cell[0])
		list = cell[1]
	}
	return term.Deref(list) == term.Nil && s.clause(module, parameters, body, extra)
}

// hats reads X^Y^Body. Hooks run between its parameters, so only the last may bind anything.
func (s *shape) hats(module term.Atom, body term.Term, extra int) bool {
	parameters := make([]term.Term, 0, maxLambdaArguments)
	mayBind := false
	for len(parameters) < extra {
		module, body = machine.StripModule(s.m.Store, module, body)
		hat, ok := term.Match(body, '^', 2)
		if !ok {
			break
		}
		if mayBind || !isInLibrary(s.m, machine.Key{Name: '^', Arity: 2 + extra - len(parameters), Module: module}) {
			return false
		}
		parameter := term.Deref(hat[0])
		mayBind = !term.IsVar(parameter) || slices.Contains(parameters, parameter)
		parameters = append(parameters, parameter)
		body = hat[1]
	}
	return s.clause(module, parameters, body, extra)
}

func isInLibrary(m *machine.Machine, key machine.Key) bool {
	p := m.Predicate(key)
	return p != nil && p.InLibrary()
}

func (s *shape) clause(module term.Atom, parameters []term.Term, body term.Term, extra int) bool {
	module, body = machine.StripModule(s.m.Store, module, body)
	s.add(token(module))
	s.add(token(extra))
	for _, parameter := range parameters {
		if !s.data(parameter) {
			return false
		}
	}
	passed := extra - len(parameters)
	return s.addPassed(passed) && s.goal(body, passed)
}

// goal reads a goal that gets passed more arguments. A variable will not do, since it may become a cut or a condition.
func (s *shape) goal(t term.Term, passed int) bool {
	var args []term.Term
	name, isAtom := s.nameOf(t)
	c, isCompound := term.Deref(t).(*term.Compound)
	switch {
	case isCompound:
		name = c.Name
		args = c.Args
	case !isAtom:
		return false
	case passed == 0:
		return s.add(atomToken | token(name))
	}
	key := machine.Key{Name: name, Arity: len(args) + passed}
	isControl := machine.IsControl(key)
	if name == term.DictName || isControl && passed > 0 || !s.addFunctor(name, key.Arity) {
		return false
	}
	if name == term.Colon {
		return s.qualified(args, passed)
	}
	var meta []machine.MetaArg
	if !isControl {
		meta = s.m.Library().Meta(key)
	}
	for i, arg := range args {
		isGoal := isControl || meta != nil && meta[i] == machine.CalledGoal && !term.IsVar(arg)
		if isGoal && !s.goal(arg, 0) || !isGoal && !s.data(arg) {
			return false
		}
	}
	return s.addPassed(passed)
}

func (s *shape) qualified(args []term.Term, passed int) bool {
	if len(args) != 2 || passed > 0 {
		return false
	}
	module, isAtom := s.nameOf(args[0])
	return isAtom && s.add(atomToken|token(module)) && s.goal(args[1], 0)
}

// nameOf reads the name of a goal or module. Whether the process has interned it must not decide how a closure is run.
func (s *shape) nameOf(t term.Term) (name term.Atom, ok bool) {
	t = term.Deref(t)
	if text, isUninterned := t.(term.UninternedAtom); isUninterned && term.LongAtomBytes(text) == 0 {
		return s.m.Functor(string(text)), true
	}
	name, ok = t.(term.Atom)
	return name, ok
}

func (s *shape) data(t term.Term) bool {
	switch x := term.Deref(t).(type) {
	case *term.Var:
		if s.isFree(x) {
			return s.addShared(x)
		}
		number := slices.Index(s.locals, x)
		if number < 0 {
			number = len(s.locals)
			s.locals = append(s.locals, x)
		}
		s.localUses++
		return s.add(localToken | token(number))
	case *term.Compound:
		if s.hasLocal(x) {
			return s.structure(x)
		}
		return s.addShared(x)
	default:
		return s.addShared(x)
	}
}

// structure reads a compound that has a local variable.
func (s *shape) structure(c *term.Compound) bool {
	if !s.addFunctor(c.Name, len(c.Args)) {
		return false
	}
	last, before := len(c.Args)-1, s.localUses
	for _, arg := range c.Args[:last] {
		if !s.data(arg) {
			return false
		}
	}
	// Searching the rest of a list again at each item would be quadratic.
	if rest, ok := term.Deref(c.Args[last]).(*term.Compound); ok && s.localUses == before {
		return s.structure(rest)
	}
	return s.data(c.Args[last])
}

func (s *shape) hasLocal(c *term.Compound) bool {
	return !s.m.Walk(c, func(sub term.Term) bool {
		v, isVar := sub.(*term.Var)
		return !isVar || s.isFree(v)
	})
}

// clauseBuilder turns a shape's tokens into a clause.
type clauseBuilder struct {
	store  *term.Store
	tokens []byte
	locals map[token]term.Term
	shared []term.Term
}

func (s *shape) toClause() (module term.Atom, clause term.Term) {
	b := clauseBuilder{store: s.m.Store, tokens: s.tokens, locals: map[token]term.Term{}}
	module = term.Atom(b.next())
	parameters := b.terms(int(b.next()))
	body := b.term()
	return module, s.m.New(term.Neck, s.m.New(lambdaName, append(b.shared, parameters...)...), body)
}

func (b *clauseBuilder) next() token {
	t := token(binary.LittleEndian.Uint64(b.tokens))
	b.tokens = b.tokens[tokenBytes:]
	return t
}

func (b *clauseBuilder) terms(count int) []term.Term {
	terms := make([]term.Term, count)
	for i := range terms {
		terms[i] = b.term()
	}
	return terms
}

func (b *clauseBuilder) term() term.Term {
	t := b.next()
	switch value := t &^ kindMask; t & kindMask {
	case atomToken:
		return b.store.NameOf(term.Atom(value))
	case compoundToken:
		return b.store.New(term.Atom(value>>arityBits), b.terms(int(value&(1<<arityBits-1)))...)
	case localToken:
		if b.locals[t] == nil {
			b.locals[t] = b.store.NewVar()
		}
		return b.locals[t]
	default:
		v := b.store.NewVar()
		b.shared = append(b.shared, v)
		return v
	}
}
