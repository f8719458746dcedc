package machine

import (
	"path"
	"strings"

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

// Resolver says which predicate a key stands for, as far as a program's source tells.
type Resolver interface{ Resolve(key Key) Key }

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
	exports map[string]*exportList
	isName  map[term.Atom]bool
	// qualified holds the positions of the arguments that need their module though they are not declared as goals.
	qualified map[Key][]int
}

type exportList struct {
	keys []Key
	has  map[Key]bool
}

func newLibraryModules() libraryModules {
	return libraryModules{exports: map[string]*exportList{}, isName: map[term.Atom]bool{System: true}, qualified: map[Key][]int{}}
}

// AddModules says that library(Path) has these predicates, for each of the paths.
func (l *Library) AddModules(paths []string, keys []Key) {
	exports := &exportList{keys: keys, has: map[Key]bool{}}
	for _, key := range keys {
		exports.has[key] = true
	}
	for _, name := range paths {
		l.modules.exports[name] = exports
		// The module of library(http/json) is json, and that of library(dcg/basics) is dcg_basics.
		l.modules.isName[term.Intern(path.Base(name))] = true
		l.modules.isName[term.Intern(strings.ReplaceAll(name, "/", "_"))] = true
	}
}

// DefinedBy calls define, unless it is nil, and returns the predicates that it has added.
func (l *Library) DefinedBy(define func(*Library)) (keys []Key) {
	before := len(l.order)
	if define != nil {
		define(l)
	}
	for _, p := range l.order[before:] {
		keys = append(keys, p.Key)
	}
	return keys
}

// HasModule reports whether there is a library(path).
func (l *Library) HasModule(path string) bool { return l.modules.exports[path] != nil }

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
