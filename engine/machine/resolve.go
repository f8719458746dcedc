package machine

import (
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

// maxImportChain is how many modules a predicate may be handed through. It also ends a circle of imports.
const maxImportChain = 64

// Strength says what an import gives way to.
type Strength int

const (
	// NotImported is the strength of the zero Import.
	NotImported Strength = iota
	// FromLibrary gives way to any other import or definition.
	FromLibrary
	// Weak is that of use_module/1. It gives way to a definition in the source.
	Weak
	// Strong is that of a name in an import list.
	Strong
)

// Import says which predicate a name in a module stands for.
type Import struct {
	From     Key
	Strength Strength
}

// Names are the definitions and imports of a program's modules.
type Names interface {
	Defines(key Key) bool
	Imported(key Key) Import
}

// Origin follows a key's imports to their end.
func Origin(names Names, key Key) Key {
	for range maxImportChain {
		imported := names.Imported(key)
		if imported.Strength == NotImported || names.Defines(key) {
			break
		}
		key = imported.From
	}
	return key
}

// Resolve returns the predicate that a call to key runs: the module's own or imported one, else user's, else system's.
// If the program defines none of them, it returns the key to look for in the library, and false.
func (l *Library) Resolve(names Names, key Key) (found Key, isOwn bool) {
	if l.modules.isName[key.Module] && !names.Defines(Origin(names, key)) && l.Has(key.In(User)) {
		return key.In(User), false
	}
	for _, module := range [...]term.Atom{key.Module, User, System} {
		origin := Origin(names, key.In(module))
		if names.Defines(origin) {
			return origin, true
		}
		if origin != key.In(module) {
			return origin.In(User), false
		}
	}
	return key.In(User), false
}

// libraryModules is what the library knows of modules.
type libraryModules struct {
	// exports holds the predicates of each library(Path), and isName the qualifiers that mean the library, as in lists:append/3.
	exports map[string][]Key
	isName  map[term.Atom]bool
	// qualified holds the positions of the arguments that need their module though they are not declared as goals.
	qualified map[Key][]int
}

func newLibraryModules() libraryModules {
	return libraryModules{exports: map[string][]Key{}, isName: map[term.Atom]bool{System: true}, qualified: map[Key][]int{}}
}

// AddModule says which predicates library(path) has, and by which names Module:Goal knows it.
func (l *Library) AddModule(path string, exports []Key, names ...string) {
	l.modules.exports[path] = exports
	for _, name := range names {
		l.modules.isName[term.Intern(name)] = true
	}
}

// Exports returns the predicates of library(path), and whether there is such a library.
func (l *Library) Exports(path string) ([]Key, bool) {
	exports, ok := l.modules.exports[path]
	return exports, ok
}

// DeclareQualified makes a call from a module other than user pass these arguments as Module:Argument.
// Arguments that are declared as goals are passed so anyway.
func (l *Library) DeclareQualified(key Key, positions ...int) { l.modules.qualified[key] = positions }

func (l *Library) qualifiedArguments(key Key) []int {
	if positions, ok := l.modules.qualified[key]; ok {
		return positions
	}
	var positions []int
	for i, kind := range l.goalArguments(key) {
		if kind != Data {
			positions = append(positions, i)
		}
	}
	return positions
}

// moduleTable is one layer of a program's imports and declarations. It is empty in a program without modules.
type moduleTable struct {
	imports map[Key]Import
	// meta holds the head that meta_predicate/1 gave for a predicate.
	meta map[Key]MetaDeclaration
	// dependents holds, for a key, the keys that may stand for its predicate.
	dependents map[Key][]Key
}

// MetaDeclaration holds the argument specifiers of a meta_predicate/1 declaration.
type MetaDeclaration []term.Term

// qualifiedArguments returns the positions of the specifiers 0 to 9, :, ^ and //.
func (d MetaDeclaration) qualifiedArguments() (positions []int) {
	for i, specifier := range d {
		name, _ := term.AtomText(specifier)
		if term.IsInteger(specifier) || slices.Contains([]string{":", "^", "//"}, name) {
			positions = append(positions, i)
		}
	}
	return positions
}

func put[V Import | MetaDeclaration | []Key](table *map[Key]V, key Key, value V) {
	if *table == nil {
		*table = map[Key]V{}
	}
	(*table)[key] = value
}

func (l *links) usesModules() bool {
	for ; l != nil; l = l.outer {
		if l.modules.dependents != nil || l.modules.meta != nil {
			return true
		}
	}
	return false
}

// Defines implements Names.
func (l *links) Defines(key Key) bool { return l.definition(key) != nil }

// definition returns the program's own predicate of exactly this key, or nil.
func (l *links) definition(key Key) *Predicate {
	if slot, ok := l.find(key); ok {
		if p := l.predicates[slot].unwrapped(); p != nil && !p.library && p.Key == key {
			return p
		}
	}
	return nil
}

// Imported implements Names.
func (l *links) Imported(key Key) Import {
	for ; l != nil; l = l.outer {
		if imported, ok := l.modules.imports[key]; ok {
			return imported
		}
	}
	return Import{}
}

// DeclaredMeta returns the declaration of one of the program's own predicates, or nil.
func (l *links) DeclaredMeta(key Key) MetaDeclaration {
	for ; l != nil; l = l.outer {
		if declaration, ok := l.modules.meta[key]; ok {
			return declaration
		}
	}
	return nil
}

func (l *links) addDependent(key, dependent Key) {
	put(&l.modules.dependents, key, append(l.modules.dependents[key], dependent))
}

func (l *links) resolve(key Key) *Predicate {
	found, isOwn := l.library.Resolve(l, key)
	if isOwn {
		return l.definition(found)
	}
	return l.library.lookUp(found)
}

// entry returns what the slot of a key holds.
func (l *links) entry(key Key) *Predicate {
	p := l.resolve(key)
	var positions []int
	switch {
	case p == nil:
	case !p.library:
		positions = l.DeclaredMeta(p.Key).qualifiedArguments()
	case key.Module != User:
		positions = l.library.qualifiedArguments(p.Key)
	}
	if positions == nil {
		return p
	}
	return qualifying(p, key.Module, positions)
}

// relink brings up to date the slot of a key whose meaning has changed, and those that depend on it.
func (m *Machine) relink(changed Key) {
	pending := []Key{changed}
	if changed.Module == System {
		pending = append(pending, changed.In(User))
	}
	seen := map[Key]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		key := pending[0]
		m.Spend(term.WorkPerGas)
		if seen[key] {
			continue
		}
		seen[key] = true
		slot := m.slot(key)
		m.predicates[slot] = m.entry(key)
		for l := &m.links; l != nil; l = l.outer {
			pending = append(pending, l.modules.dependents[key]...)
		}
	}
}

// SetImport makes a key stand for another module's predicate, unless its own module defines it.
func (m *Machine) SetImport(key Key, imported Import) {
	m.clauseBytes += clauseBytes
	m.Allocated(clauseBytes)
	put(&m.modules.imports, key, imported)
	m.addDependent(imported.From, key)
	m.NoteChange()
	m.relink(key)
}

// DeclareMeta makes calls to one of the program's own predicates pass its goals as Module:Goal.
func (m *Machine) DeclareMeta(key Key, declaration MetaDeclaration) {
	if m.DeclaredMeta(key) == nil {
		m.clauseBytes += clauseBytes + slotBytes*len(declaration)
		m.Allocated(clauseBytes)
	}
	put(&m.modules.meta, key, declaration)
	m.NoteChange()
	m.relink(key)
}

// calleeOf returns what a call to key enters, or nil.
func (m *Machine) calleeOf(key Key) *Predicate {
	slot, ok := m.find(key)
	switch {
	case ok:
	case key.Module == User:
		return m.library.lookUp(key)
	default:
		m.clauseBytes += clauseBytes
		m.Charge(clauseBytes)
		slot = m.slot(key)
	}
	return m.predicates[slot]
}
