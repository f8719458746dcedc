package machine

import (
	"slices"

	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// MetaArg says how a library predicate uses an argument. A positive value is a
// closure that it calls with that many more arguments.
type MetaArg int

const (
	// CalledGoal is a goal that the predicate does nothing with but call. It may
	// arrive compiled, as an object that only call/1 understands.
	CalledGoal MetaArg = -iota
	// Data is not a goal.
	Data
	// InspectedGoal is a goal that the predicate also takes apart, copies or stores.
	InspectedGoal
	// GrammarBody is the body of a grammar rule.
	GrammarBody
)

// Library is the predicates that every program starts with. It is built once
// and then only read, and its own calls never reach a program's predicates.
type Library struct {
	store      *term.Store
	predicates map[Key]*Predicate
	order      []*Predicate
	// is and comparisons are the predicates that the solver runs in place, for the context of their errors.
	is          *Predicate
	comparisons [isNonvar + 1]*Predicate
	// looksAhead is version.FewerChoices, which every call needs.
	looksAhead bool
	reserved   map[Key]bool
	modules    libraryModules

	definesInterruptible bool
}

// NewLibrary returns a library of only the control predicates, for one version of the engine.
func NewLibrary(number version.Number) *Library {
	l := &Library{store: term.NewStore(term.Unlimited), predicates: map[Key]*Predicate{}, reserved: map[Key]bool{}}
	l.store.Version = number
	l.looksAhead = number.Has(version.FewerChoices)
	l.modules = newLibraryModules()
	defineControl(l)
	return l
}

// Version returns the version of the engine that the library's programs keep to.
func (l *Library) Version() version.Number { return l.store.Version }

func (l *Library) predicate(key Key) *Predicate {
	if l.predicates[key] == nil {
		l.predicates[key] = &Predicate{Key: key, library: true}
		l.order = append(l.order, l.predicates[key])
	}
	return l.predicates[key]
}

// Define adds a predicate written in Go.
func (l *Library) Define(name string, arity int, builtin Builtin) {
	p := l.predicate(Key{Name: term.Intern(name), Arity: arity})
	if p.defined {
		panic("machine: " + p.String() + " is defined twice")
	}
	p.builtin = builtin
	p.interruptible = l.definesInterruptible
	p.defined = true
}

// DeclareMeta says which arguments of a predicate are goals. Declare it before compiling its callers.
func (l *Library) DeclareMeta(name term.Atom, args ...MetaArg) {
	l.predicate(Key{Name: name, Arity: len(args)}).meta = args
}

// DefineTypeTest adds a predicate of one argument that only looks at it, dereferenced. The solver runs it without a call.
func (l *Library) DefineTypeTest(name string, holds func(term.Term) bool) {
	l.Define(name, 1, func(_ *Machine, args []term.Term) bool { return holds(args[0]) })
	p := l.predicate(Key{Name: term.Intern(name), Arity: 1})
	p.typeTest = holds
	p.stateless = true
}

// DeclareStateless says that a builtin holds on to no term once it has returned for the last time,
// unless it has copied it. The solver may then reuse that term's memory after backtracking.
func (l *Library) DeclareStateless(key Key) {
	if p := l.lookUp(key); p != nil {
		p.stateless = true
	}
}

// Reserve forbids programs to define a predicate.
func (l *Library) Reserve(key Key) { l.reserved[key] = true }

// Reserved reports whether programs are forbidden to define a predicate.
func (l *Library) Reserved(key Key) bool { return l.reserved[key] || l.isControl(key) || isInline(key) }

func (l *Library) isControl(key Key) bool { return constructIn(l.Version(), key) != 0 }

// AddClause adds a clause written in Prolog.
func (l *Library) AddClause(clause term.Term) {
	head, _ := SplitClause(clause)
	key, _ := Callable(l.store, head)
	code := compileClause(l.store, l, key, clause)
	p := l.predicate(code.Key)
	if p.builtin != nil {
		panic("machine: " + p.String() + " is defined twice")
	}
	p.add(l.store, &Clause{code: code, first: code.first, order: int64(p.all.live)}, false)
	if p.all.live > fewClauses && p.Arity > 0 {
		p.indexOn(l.store, firstArgument)
	}
}

// Has reports whether the library defines a predicate.
func (l *Library) Has(key Key) bool { return l.lookUp(key) != nil || l.isControl(key) || isInline(key) }

// Meta returns how a library predicate uses its arguments, or nil if none is a goal.
func (l *Library) Meta(key Key) []MetaArg {
	if l.isControl(key) {
		return slices.Repeat([]MetaArg{CalledGoal}, key.Arity)
	}
	return l.goalArguments(key)
}

// Keys returns the predicates that the library defines, and those it calls but lacks.
func (l *Library) Keys() (defined, missing []Key) {
	for _, p := range l.order {
		if p.defined {
			defined = append(defined, p.Key)
		} else {
			missing = append(missing, p.Key)
		}
	}
	return append(defined, compiledInPlace()...), missing
}

func (l *Library) lookUp(key Key) *Predicate {
	if p := l.predicates[key]; p != nil && p.defined {
		return p
	}
	return nil
}

func (l *Library) link(in *instruction, key Key) { in.callee = l.predicate(key) }

func (l *Library) inLibrary(key Key) *Predicate { return l.predicates[key] }

func (l *Library) goalArguments(key Key) []MetaArg {
	if p := l.predicates[key]; p != nil {
		return p.meta
	}
	return nil
}
