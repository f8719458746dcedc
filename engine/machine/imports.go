package machine

import (
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

// moduleTable is one layer of a program's imports and declarations. It is empty in a program without modules.
type moduleTable struct {
	imports map[Key]Import
	// imported has the keys of imports, oldest first.
	imported []Key
	// libraries holds those that each module other than user has loaded whole.
	libraries map[term.Atom][]*exportList
	// meta holds the head that meta_predicate/1 gave for a predicate.
	meta map[Key]MetaDeclaration
	det  map[Key]bool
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

func put[V bool | Import | MetaDeclaration | []Key](table *map[Key]V, key Key, value V) {
	if *table == nil {
		*table = map[Key]V{}
	}
	(*table)[key] = value
}

func (l *links) usesModules() bool {
	for ; l != nil; l = l.outer {
		if l.modules.dependents != nil || l.modules.meta != nil || l.modules.det != nil {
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
	for layer := l; layer != nil; layer = layer.outer {
		if imported, ok := layer.modules.imports[key]; ok {
			return imported
		}
	}
	for layer := l; layer != nil; layer = layer.outer {
		for _, exports := range layer.modules.libraries[key.Module] {
			if exports.has[key.In(User)] {
				return Import{From: key.In(LibraryModule), Strength: FromLibrary}
			}
		}
	}
	return Import{}
}

// ImportedKeys returns those given to SetImport, oldest first.
func (l *links) ImportedKeys() []Key {
	if l == nil {
		return nil
	}
	return slices.Concat(l.outer.ImportedKeys(), l.modules.imported)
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
		if l.isDet(p.Key) {
			p = callingDet(p)
		}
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
	if _, isKnown := m.modules.imports[key]; !isKnown {
		m.modules.imported = append(m.modules.imported, key)
	}
	put(&m.modules.imports, key, imported)
	m.addDependent(imported.From, key)
	m.NoteChange()
	m.relink(key)
}

// ImportLibrary makes a module see the predicates of library(path) even where user has its own of the same names.
func (m *Machine) ImportLibrary(module term.Atom, path string) {
	exports := m.library.modules.exports[path]
	if module == User || exports == nil || slices.Contains(m.modules.libraries[module], exports) {
		return
	}
	m.clauseBytes += clauseBytes
	m.Charge(clauseBytes)
	m.Spend(len(exports.keys))
	if m.modules.libraries == nil {
		m.modules.libraries = map[term.Atom][]*exportList{}
	}
	m.modules.libraries[module] = append(m.modules.libraries[module], exports)
	for _, key := range exports.keys {
		if _, isLinked := m.find(key.In(module)); isLinked {
			m.relink(key.In(module))
		}
	}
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
