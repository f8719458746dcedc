package term

import (
	"sync"
	"sync/atomic"
	"unicode/utf8"

	prolog "github.com/ichiban/prolog/engine"
)

// UninternedAtom is an atom that is not interned, so the garbage collector frees it.
type UninternedAtom string

const (
	// maxInternedAtom keeps long quoted text out of the table even when a program holds it.
	maxInternedAtom = 64
	maxFunctorName  = 255
	// MaxNewFunctors is how many different names a run may give to compounds it builds from text.
	MaxNewFunctors = 10_000
)

type internedAtom struct {
	atom   Atom
	serial int
}

// interned mirrors ichiban's table, which cannot be asked without adding to it.
// What it holds changes how a run represents an atom, never what the run computes.
var interned = struct {
	sync.RWMutex
	byName map[string]internedAtom
}{byName: map[string]internedAtom{}}

// names holds those of the interned atoms from firstNamed on. Reading it takes no lock, unlike ichiban's table.
var names atomic.Pointer[[]string]

const firstNamed Atom = utf8.MaxRune + 1

// Atoms that more than one package needs.
var (
	True      = Intern("true")
	False     = Intern("false")
	ConsName  = Intern("[|]")
	Curly     = Intern("{}")
	Neck      = Intern(":-")
	ErrorName = Intern("error")
	// DictName is the name of the compound that holds a dict.
	DictName = Intern("C'dict'")
)

// An atom of one character is that character, and needs no table.
const (
	Comma     Atom = ','
	Semicolon Atom = ';'
	Minus     Atom = '-'
	Slash     Atom = '/'
	Equals    Atom = '='
	Colon     Atom = ':'
	// Dot is the name of Dict.Key as read.
	Dot Atom = '.'
)

// Intern returns the Atom of this name, which is never freed. It is for
// package-level variables and for the names of compounds in program text.
// While a run is going, use Store.Atom or Store.Functor.
func Intern(name string) Atom {
	if entry, ok := lookUp(name); ok {
		return entry.atom
	}
	interned.Lock()
	defer interned.Unlock()
	entry, ok := interned.byName[name]
	if !ok {
		entry = internedAtom{atom: prolog.NewAtom(name), serial: len(interned.byName) + 1}
		interned.byName[name] = entry
		extendNames(entry.atom)
	}
	return entry.atom
}

func extendNames(last Atom) {
	var known []string
	if old := names.Load(); old != nil {
		known = *old
	}
	for next := firstNamed + Atom(len(known)); next <= last; next++ {
		known = append(known, next.String())
	}
	names.Store(&known)
}

var asciiNames = func() (table [utf8.RuneSelf]string) {
	for r := range rune(utf8.RuneSelf) {
		table[r] = string(r)
	}
	return table
}()

// Spelling is Atom.String for code that a run spends time in.
func Spelling(a Atom) string {
	if a < utf8.RuneSelf {
		return asciiNames[a]
	}
	if known := *names.Load(); a >= firstNamed && a-firstNamed < Atom(len(known)) {
		return known[a-firstNamed]
	}
	return a.String()
}

// SourceAtom returns the atom for a name in program text. Only a Store made
// afterwards agrees with it.
func SourceAtom(name string) Term {
	if len(name) > maxInternedAtom {
		return UninternedAtom(name)
	}
	return Intern(name)
}

func lookUp(name string) (internedAtom, bool) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) && r != utf8.RuneError {
		return internedAtom{atom: Atom(r)}, true
	}
	interned.RLock()
	defer interned.RUnlock()
	entry, ok := interned.byName[name]
	return entry, ok
}

func internedSoFar() int {
	interned.RLock()
	defer interned.RUnlock()
	return len(interned.byName)
}

// Atom returns the atom of this name without interning it. It is an Atom if the
// name was interned before the store was made, and an UninternedAtom otherwise: each
// name has one form for a whole run, so == compares atoms.
func (s *Store) Atom(name string) Term {
	t := s.ParsedAtom(name)
	if atom, isInterned := t.(Atom); isInterned {
		s.madeFromText.add(atom)
	}
	return t
}

// ParsedAtom is Atom for a name in the text of a Prolog term, which IsMadeFromText does not count.
func (s *Store) ParsedAtom(name string) Term {
	s.Charge(len(name))
	return s.atomOf(name)
}

// IsMadeFromText reports whether the run has made this atom from text, as it does of a CSV cell.
// The atom must have been interned before any run started.
func (s *Store) IsMadeFromText(atom Atom) bool { return s.madeFromText.has(atom) }

func (s *Store) atomOf(name string) Term {
	if len(name) <= maxInternedAtom {
		if entry, ok := lookUp(name); ok && entry.serial <= s.atomsAtStart {
			return entry.atom
		}
	}
	return UninternedAtom(name)
}

// NameOf returns the name of a compound or predicate as a term.
func (s *Store) NameOf(name Atom) Term {
	s.Spend(1)
	recent := &s.recentNames[name%Atom(len(s.recentNames))]
	if atom, ok := (*recent).(Atom); !ok || atom != name {
		*recent = s.atomOf(Spelling(name))
	}
	return *recent
}

// Functor interns a name that a run wants to give to a compound or predicate.
func (s *Store) Functor(name string) Atom {
	if atom, ok := s.functors[name]; ok {
		return atom
	}
	if len(name) > maxFunctorName {
		panic(s.RepresentationError("max_functor_name_length"))
	}
	// Names are counted whether or not the table has them, since that varies between workers.
	if len(s.functors) >= MaxNewFunctors {
		panic(s.ResourceError("functor_names"))
	}
	if s.functors == nil {
		s.functors = map[string]Atom{}
	}
	s.functors[name] = Intern(name)
	return s.functors[name]
}

// AtomText returns the name of t, already dereferenced, if it is an atom.
func AtomText(t Term) (string, bool) {
	switch t := t.(type) {
	case Atom:
		return Spelling(t), true
	case UninternedAtom:
		return string(t), true
	}
	return "", false
}

// IsAtom reports whether t, already dereferenced, is an atom.
func IsAtom(t Term) bool {
	switch t.(type) {
	case Atom, UninternedAtom:
		return true
	}
	return false
}

// Text returns the characters of t if it is an atom or a string.
func Text(t Term) (string, bool) {
	t = Deref(t)
	if s, ok := t.(String); ok {
		return string(s), true
	}
	return AtomText(t)
}

// Bool returns the atom true or false.
func Bool(b bool) Term {
	if b {
		return True
	}
	return False
}
