package machine

import (
	"maps"
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

// links gives each predicate that a program mentions a slot, which is what its code calls.
type links struct {
	library *Library
	slots   map[Key]int
	// outer has the slots and modules that a branch started with.
	outer *links
	// predicates holds, by slot, what a call enters: see Library.Resolve. It is nil for an unknown predicate.
	predicates []*Predicate
	modules    moduleTable
}

func (l *links) find(key Key) (slot int, ok bool) {
	for ; l != nil && !ok; l = l.outer {
		slot, ok = l.slots[key]
	}
	return slot, ok
}

func (l *links) slot(key Key) int {
	slot, ok := l.find(key)
	if ok {
		return slot
	}
	if l.slots == nil {
		l.slots = map[Key]int{}
	}
	slot = len(l.predicates)
	l.slots[key] = slot
	l.predicates = append(l.predicates, l.library.lookUp(key))
	if key.Module != User {
		l.addDependent(key.In(User), key)
		l.predicates[slot] = l.entry(key)
	}
	return slot
}

func (l *links) link(in *instruction, key Key) { in.slot = l.slot(key) }

func (l *links) inLibrary(key Key) *Predicate { return l.library.inLibrary(key) }

func (l *links) goalArguments(key Key) []MetaArg { return l.library.goalArguments(key) }

// Program compiles clauses once for all the machines that run them.
type Program struct{ links }

// NewProgram returns an empty program that can call the library.
func NewProgram(library *Library) *Program {
	return &Program{links: links{library: library, slots: map[Key]int{}}}
}

// Compile compiles a clause for Machine.Install. It throws if the clause is malformed.
func (p *Program) Compile(s *term.Store, clause term.Term) *Code {
	return compileQualified(s, &p.links, clause, func(key Key) Key { return key })
}

// database is one machine's predicates. All are dynamic.
type database struct {
	links
	own         []*Predicate
	generation  uint64
	added       int64
	clauseBytes int
	layer       *layer
	// otherChanges counts the calls of NoteChange.
	otherChanges int64
}

func newDatabase(p *Program) database {
	d := database{links: links{library: p.library, slots: maps.Clone(p.slots), predicates: slices.Clone(p.predicates)}}
	if p.usesModules() {
		d.outer = &links{modules: p.modules}
	}
	return d
}

// Library returns the library that the machine's program can call.
func (m *Machine) Library() *Library { return m.library }

// Predicate returns what a call to key would run, or nil. Control constructs are not predicates.
func (m *Machine) Predicate(key Key) *Predicate {
	if slot, ok := m.find(key); ok {
		return m.predicates[slot].unwrapped()
	}
	if key.Module != User {
		return m.resolve(key)
	}
	return m.library.lookUp(key)
}

// OwnPredicates returns the program's predicates, oldest first.
func (m *Machine) OwnPredicates() []*Predicate { return m.own }

// Owner returns the predicate that changes to key go to: its module's own, or the one that the module imports from another.
func (m *Machine) Owner(key Key) Key {
	if !m.usesModules() {
		return key
	}
	if origin := Origin(m, key); origin.Module != LibraryModule {
		return origin
	}
	return key
}

// Declare returns the program's own predicate of this key, making an empty one, which hides
// an imported one and the library's, if need be. It throws for a reserved predicate.
func (m *Machine) Declare(key Key) *Predicate {
	p := m.definition(key)
	switch {
	case p != nil && p.layer == m.layer:
		return p
	case p != nil:
		p = m.newOverlay(p)
	case m.library.Reserved(key.In(User)):
		panic(m.PermissionError("modify", "static_procedure", m.Indicator(key.Name, key.Arity)))
	default:
		p = &Predicate{Key: key, defined: true, layer: m.layer}
		m.own = append(m.own, p)
		m.clauseBytes += clauseBytes
	}
	slot := m.slot(key)
	m.predicates[slot] = p
	if m.usesModules() {
		m.relink(key)
	}
	return p
}

// indexBytes counts each predicate once, though several modules may have it in a slot.
func (m *Machine) indexBytes() (bytes int) {
	for _, first := range m.own {
		if p := m.definition(first.Key); p.layer == m.layer {
			bytes += p.indexBytes()
		}
	}
	return bytes
}

// NoteChange says that a builtin has changed something, other than clauses, that backtracking does not restore.
func (m *Machine) NoteChange() { m.otherChanges++ }

// Changes returns a number that grows with each change that backtracking does not undo.
func (m *Machine) Changes() int64 {
	return int64(m.generation) + m.added + int64(len(m.own)) + m.otherChanges
}

// Install adds a clause of the machine's Program at the end of its predicate.
func (m *Machine) Install(code *Code) { m.insert(code, false) }

// Assert compiles a clause and adds it to the Owner of its head.
func (m *Machine) Assert(clause term.Term, atFront bool) *Clause {
	return m.insert(compileQualified(m.Store, &m.links, clause, m.Owner), atFront)
}

func (m *Machine) insert(code *Code, atFront bool) *Clause {
	p := m.Declare(code.Key)
	if o := p.overlay; o != nil && atFront {
		p = o.ahead
	} else if o != nil {
		p = o.behind
	}
	m.added++
	clause := &Clause{code: code, first: code.first, order: m.added, owner: p}
	if atFront {
		clause.order = -m.added
	}
	p.add(m.Store, clause, atFront)
	m.clauseBytes += code.bytes
	return clause
}

// Has reports whether a clause of the program's own is in this machine's database.
func (m *Machine) Has(clause *Clause) bool {
	return !clause.erased() && m.layer.descendsFrom(clause.owner.layer) && !m.layer.hides(clause, lastGeneration)
}

// Erase removes a clause of the program's own. Calls already under way still see it.
func (m *Machine) Erase(clause *Clause) {
	if !m.Has(clause) {
		return
	}
	m.generation++
	if clause.owner.layer != m.layer {
		m.hide(clause)
		return
	}
	clause.erasedAt = m.generation
	clause.owner.noteErased(m.Store, clause)
	m.clauseBytes -= clause.code.bytes
}

// Clauses walks a predicate's clauses as they were when it was made.
type Clauses struct {
	store  *term.Store
	cursor cursor
}

// Clauses returns the clauses of p that may match a head with these arguments.
func (m *Machine) Clauses(p *Predicate, args []term.Term) *Clauses {
	clauses := &Clauses{store: m.Store}
	p.open(&clauses.cursor, m, args)
	return clauses
}

// More reports whether Next has a clause to return.
func (c *Clauses) More() bool { return !c.cursor.done() }

// Next returns the next clause.
func (c *Clauses) Next() *Clause { return c.cursor.take(c.store) }
