package modules

import (
	"maps"
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const exportBytes = 48

// registry holds what the modules that a run has loaded export.
type registry struct {
	exports map[term.Atom]Interface
	order   []term.Atom
}

var registries = &machine.Local[*registry]{
	New: func(*machine.Machine) *registry { return &registry{exports: map[term.Atom]Interface{}} },
	Inherit: func(parent *registry) *registry {
		inherited := &registry{exports: maps.Clone(parent.exports), order: slices.Clip(parent.order)}
		for _, module := range parent.order {
			exported := parent.exports[module]
			inherited.exports[module] = Interface{Predicates: slices.Clip(exported.Predicates), Operators: slices.Clip(exported.Operators)}
		}
		return inherited
	},
}

func (r *registry) Count(census *term.Census) {
	for _, module := range r.order {
		exported := r.exports[module]
		census.AddBytes(exportBytes * (1 + len(exported.Predicates) + len(exported.Operators)))
	}
}

func addExports(m *machine.Machine, module term.Atom, more Interface) {
	m.Charge(exportBytes * (1 + len(more.Predicates) + len(more.Operators)))
	m.NoteChange()
	r := registries.Of(m)
	exported, isKnown := r.exports[module]
	if !isKnown {
		r.order = append(r.order, module)
	}
	exported.Predicates = append(exported.Predicates, more.Predicates...)
	exported.Operators = append(exported.Operators, more.Operators...)
	r.exports[module] = exported
}

func defineRegistry(l *machine.Library) {
	// '$export'(+Module, +Exports)
	l.Define("$export", 2, func(m *machine.Machine, args []term.Term) bool {
		addExports(m, machine.ModuleNamed(m.Store, args[0]), ReadInterface(m.Store, args[1]))
		return true
	})
	l.Define("$import", 4, importModule)
	l.Define("$import_library", 4, importLibrary)
	l.Define("$exports", 3, listExports)
	l.Define("$modules", 1, listModules)
}

var reexportName = term.Intern("reexport")

// importModule is '$import'(+From, +Into, +Imports, +How), where How is import or reexport.
func importModule(m *machine.Machine, args []term.Term) bool {
	from, into := machine.ModuleNamed(m.Store, args[0]), machine.ModuleNamed(m.Store, args[1])
	apply(m, into, Select(m.Store, from, into, registries.Of(m).exports[from], args[2]), args[3])
	return true
}

// importLibrary is '$import_library'(+Path, +Into, +Imports, +How). It fails if there is no library(Path).
func importLibrary(m *machine.Machine, args []term.Term) bool {
	path := LibraryPath(m.Store, args[0])
	into := machine.ModuleNamed(m.Store, args[1])
	if StatusOf(m.Library(), path) == Unknown {
		return false
	}
	selection := Select(m.Store, machine.LibraryModule, into, Interface{}, args[2])
	if selection.IsWhole {
		m.ImportLibrary(into, path)
	}
	apply(m, into, selection, args[3])
	return true
}

func apply(m *machine.Machine, into term.Atom, selection Selection, how term.Term) {
	for _, link := range selection.Links {
		if link.IsNew(m.Store, m) {
			m.SetImport(link.Key, link.Import)
		}
	}
	if how == reexportName {
		var more Interface
		more.Reexport(selection)
		addExports(m, into, more)
	}
}

// listExports is '$exports'(+Module, -Indicators, -Operators).
func listExports(m *machine.Machine, args []term.Term) bool {
	exported := registries.Of(m).exports[machine.ModuleNamed(m.Store, args[0])]
	var indicators, operators []term.Term
	for _, key := range exported.Predicates {
		indicators = append(indicators, m.Indicator(key.Name, key.Arity))
	}
	for _, op := range exported.Operators {
		operators = append(operators, m.New(opName, term.Integer(op.Priority), m.Atom(op.Kind.String()), m.Atom(op.Name)))
	}
	return m.Unify(args[1], m.List(indicators...)) && m.Unify(args[2], m.List(operators...))
}

// listModules is '$modules'(-Names): those that were declared or have a predicate.
func listModules(m *machine.Machine, args []term.Term) bool {
	all := slices.Concat([]term.Atom{machine.User, machine.System}, registries.Of(m).order)
	for _, p := range m.OwnPredicates() {
		all = append(all, p.Module)
	}
	m.Spend(len(all) * term.WorkPerGas)
	var names []term.Term
	seen := map[term.Atom]bool{}
	for _, module := range all {
		if !seen[module] {
			seen[module] = true
			names = append(names, machine.ModuleName(m.Store, module))
		}
	}
	return m.Unify(args[0], m.List(names...))
}
