package term

import "github.com/durableclause/durableclause/engine/version"

// Store holds what the terms of one run share: the numbering of variables, the
// trail that undoes bindings, and the meters for gas and memory.
type Store struct {
	meter

	// Version is the version of the engine that the run keeps to.
	Version version.Number

	serial uint64
	// atomsAtStart is how many atoms were interned when the store was made: see Atom.
	atomsAtStart int
	functors     map[string]Atom
	// madeFromText is shared with the run's branches, since atoms pass between them.
	madeFromText *atomSet
	randomState  uint64

	// recentNames spares NameOf a lock, a lookup and an allocation.
	recentNames [64]Term

	cells cells

	trail []trailEntry
	// choiceSerial is the serial at the newest choice point. Younger variables
	// are unreachable after backtracking, so their bindings need no trail.
	choiceSerial uint64
	// Variables up to pinnedSerial may be reachable after any backtracking: see CopyToKeep.
	pinnedSerial uint64

	// Woken lists the attributed variables bound since the solver last ran their hooks.
	Woken []*Var
	// Overwrites counts the arguments changed in place, as by setarg/3, for those who remember what a term held.
	Overwrites int64
}

// NewStore returns an empty store. Program text must have been read by now: see Store.Atom.
func NewStore(limits Limits) *Store {
	return &Store{meter: newMeter(limits), Version: version.Current, serial: 1, atomsAtStart: internedSoFar(), madeFromText: &atomSet{}}
}

// Branch returns a store for terms that are copied from s's. The two may not be used at once: see TakeMeter.
// Each number gives another sequence of random numbers for a seed.
func (s *Store) Branch(seed uint64, number int) *Store {
	if s.functors == nil {
		s.functors = map[string]Atom{}
	}
	b := &Store{
		meter:        s.meter,
		Version:      s.Version,
		serial:       s.serial,
		atomsAtStart: s.atomsAtStart,
		functors:     s.functors,
		madeFromText: s.madeFromText,
		randomState:  seed + uint64(number),
	}
	b.randomState = b.nextRandom()
	return b
}

// TakeMeter makes s go on counting gas and memory from where another store of its run has come.
func (s *Store) TakeMeter(from *Store) { s.meter = from.meter }

// NewVar returns an unbound variable.
func (s *Store) NewVar() *Var {
	s.headroom -= varBytes
	s.serial++
	return &Var{serial: s.serial}
}

// NewHandle returns the identity for a new Object.
func (s *Store) NewHandle(kind string) Handle {
	s.serial++
	return Handle{Kind: kind, Serial: s.serial}
}

// Alloc returns a compound whose arguments the caller must fill in.
func (s *Store) Alloc(name Atom, arity int) *Compound {
	s.headroom -= compoundBytes + slotBytes*int64(arity)
	// Small compounds share one allocation with their arguments.
	switch arity {
	case 1:
		block := &struct {
			Compound
			args [1]Term
		}{}
		block.Name = name
		block.Args = block.args[:]
		return &block.Compound
	case 2:
		block := &struct {
			Compound
			args [2]Term
		}{}
		block.Name = name
		block.Args = block.args[:]
		return &block.Compound
	case 3:
		block := &struct {
			Compound
			args [3]Term
		}{}
		block.Name = name
		block.Args = block.args[:]
		return &block.Compound
	case 4:
		block := &struct {
			Compound
			args [4]Term
		}{}
		block.Name = name
		block.Args = block.args[:]
		return &block.Compound
	}
	s.Reserve(slotBytes * arity)
	return &Compound{Name: name, Args: make([]Term, arity)}
}

// New returns name(args...).
func (s *Store) New(name Atom, args ...Term) *Compound {
	c := s.Alloc(name, len(args))
	copy(c.Args, args)
	s.Charge(0)
	return c
}

// String returns text, which must be valid UTF-8, as a string, and charges for it.
func (s *Store) String(text string) Term {
	s.Charge(len(text))
	return String(text)
}

// Indicator returns name/arity.
func (s *Store) Indicator(name Atom, arity int) Term {
	return s.New(Slash, s.NameOf(name), Integer(arity))
}
