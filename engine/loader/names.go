package loader

import (
	"github.com/durableclause/durableclause/engine/library/modules"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// anyModule stands for the module of Module:Goal where only a run knows it.
var anyModule = term.Intern("$any_module")

// names is what the source says about the meaning of names in modules. A run works that out again as it loads the files.
type names struct {
	// resolver is nil in the versions without modules.
	resolver    machine.Resolver
	usesModules bool
	imports     map[machine.Key]machine.Import
	// inSomeModule holds, by name and arity, the first such predicate of a module other than user.
	inSomeModule map[machine.Key]machine.Key
	exported     map[machine.Key]bool
}

// Defines implements machine.Names.
func (u *Unit) Defines(key machine.Key) bool { return u.Defined[key] }

// Imported implements machine.Names.
func (u *Unit) Imported(key machine.Key) machine.Import { return u.imports[key] }

// Resolve returns the skill's or the library's predicate that a call to key runs, or key if there is none.
func (u *Unit) Resolve(key machine.Key) machine.Key {
	if key.Module == anyModule {
		key.Module = u.inSomeModule[key.In(machine.User)].Module
	}
	if !u.usesModules && key.Module == machine.User {
		return key
	}
	if found, isOwn := u.library.Resolve(u, key); isOwn || u.library.Has(found) {
		return found
	}
	return key
}

// Namesake returns a predicate of key's name and arity that a module other than user defines, and whether that exports it.
func (u *Unit) Namesake(key machine.Key) (found machine.Key, isExported, ok bool) {
	found, ok = u.inSomeModule[key.In(machine.User)]
	return found, u.exported[found], ok
}

func (u *Unit) define(key machine.Key) {
	u.Defined[key] = true
	if key.Module == machine.User {
		return
	}
	u.usesModules = true
	if _, isKnown := u.inSomeModule[key.In(machine.User)]; !isKnown {
		u.inSomeModule[key.In(machine.User)] = key
	}
}

// moduleOf returns the module that a term of the source names.
func moduleOf(t term.Term) term.Atom {
	if name, ok := term.Deref(t).(term.Atom); ok {
		return machine.ModuleNamed(nil, name)
	}
	return anyModule
}

// sourceModule is the opposite of moduleOf.
func sourceModule(module term.Atom) term.Term { return term.SourceAtom(modules.Name(module)) }
