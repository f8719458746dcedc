package loader

import (
	"fmt"
	"slices"

	"github.com/durableclause/durableclause/engine/library/modules"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

var (
	exportName = term.Intern("$export")
	importName = term.Intern("$import")
	importWord = term.Intern("import")

	// sharedKeys are the predicates that DML itself reads or fills. They are user's, whichever module has their clauses.
	sharedKeys = []machine.Key{
		{Name: term.Intern("schema"), Arity: 2},
		{Name: scriptFileName, Arity: 2},
		{Name: term.Intern("remembered"), Arity: 1},
	}
	entryName = term.Intern("agent_main")
	// gatheredNames are those of the predicates that are meant to have clauses in many files.
	gatheredNames = []string{"schema", "script_file", "doc", "module_doc", "term_expansion", "goal_expansion"}
)

// declarations is what the loader remembers in order to find mistakes once it has read every file.
type declarations struct {
	modules     map[term.Atom]*module
	moduleOrder []*module
	links       []declaredLink
	// declared holds the predicates that are declared dynamic, multifile or discontiguous.
	declared map[machine.Key]bool
}

type module struct {
	name      term.Atom
	directive *Clause
	exported  modules.Interface
	// shared holds the keys that the module has in common with user.
	shared []machine.Key
}

type declaredLink struct {
	modules.Link
	directive *Clause
}

// declareModule applies module/2, and returns the goal that does so in a run.
func (l *loader) declareModule(clause *Clause, name, exports term.Term) term.Term {
	file := l.in.owner
	declared := &module{name: machine.ModuleNamed(l.store, name), directive: clause, exported: modules.ReadInterface(l.store, exports)}
	if l.in.hasClauses || file.IsModule || file != clause.File {
		l.reject(clause, "module/2 must come before the first clause of its file, and only once")
		return term.True
	}
	if earlier := l.modules[declared.name]; earlier != nil {
		l.reject(clause, fmt.Sprintf("%s already declares the module %s; give each file its own", earlier.directive.File.Source.Name, modules.Name(declared.name)))
		return term.True
	}
	l.modules[declared.name] = declared
	l.moduleOrder = append(l.moduleOrder, declared)
	file.Module = declared.name
	file.IsModule = true
	l.in.module = declared.name
	l.usesModules = true
	l.Syntax.DoubleQuotes = syntax.QuotesString
	l.selectOperators()
	for _, op := range declared.exported.Operators {
		l.defineOperator(declared.name, op)
	}
	return l.store.New(term.Comma, l.store.New(exportName, name, exports), l.shareWithUser(declared, file == l.Files[0]))
}

// shareWithUser imports the sharedKeys into a module, and agent_main if it is the skill's own.
func (l *loader) shareWithUser(into *module, isSkill bool) term.Term {
	const mostArguments = 3
	into.shared = slices.Clone(sharedKeys)
	for arity := 0; isSkill && arity <= mostArguments; arity++ {
		into.shared = append(into.shared, machine.Key{Name: entryName, Arity: arity})
	}
	var indicators []term.Term
	for _, key := range into.shared {
		if into.name != machine.User {
			l.imports[key.In(into.name)] = machine.Import{From: key, Strength: machine.Strong}
		}
		indicators = append(indicators, l.store.New(term.Slash, key.Name, term.Integer(key.Arity)))
	}
	return l.store.New(importName, sourceModule(machine.User), sourceModule(into.name), l.store.List(indicators...), importWord)
}

// home returns the predicate that the source's clauses for key belong to.
func (l *loader) home(key machine.Key) machine.Key {
	if declared := l.modules[key.Module]; declared != nil && slices.Contains(declared.shared, key.In(machine.User)) {
		return key.In(machine.User)
	}
	return key
}

// importSkill gives user what the skill's own module exports, as loading any other module would.
func (l *loader) importSkill(file *File) {
	clause := l.madeDirective(l.modules[file.Module].directive, nil)
	clause.Body = l.store.New(importName, sourceModule(file.Module), sourceModule(machine.User), modules.Everything, importWord)
	l.attempt(clause, func() { l.importModule(clause, file.Module, request{into: machine.User, imports: modules.Everything}) })
	l.add(clause)
}

func (l *loader) importModule(clause *Clause, from term.Atom, how request) {
	var exported modules.Interface
	if declared := l.modules[from]; declared != nil {
		exported = declared.exported
	}
	l.applyImport(clause, modules.Select(l.store, from, how.into, exported, how.imports), how)
}

func (l *loader) applyImport(clause *Clause, selection modules.Selection, how request) {
	for _, op := range selection.Operators {
		l.defineOperator(how.into, op)
	}
	if declared := l.modules[how.into]; declared != nil && how.reexports {
		declared.exported.Reexport(selection)
	}
	for _, link := range selection.Links {
		if link.IsNew(l.store, l.Unit) {
			l.usesModules = true
			l.imports[link.Key] = link.Import
			l.links = append(l.links, declaredLink{Link: link, directive: clause})
		}
	}
}

func (l *loader) export(context term.Atom, specs term.Term) {
	for module, spec := range l.eachSpec(context, specs) {
		if declared := l.modules[module]; declared != nil {
			more := modules.ReadInterface(l.store, l.store.List(spec))
			declared.exported.Predicates = append(declared.exported.Predicates, more.Predicates...)
		}
	}
}

// checkModules reports what can be told only from all files together.
func (l *loader) checkModules() {
	l.exported = map[machine.Key]bool{}
	for _, declared := range l.moduleOrder {
		for _, key := range declared.exported.Predicates {
			own := key.In(declared.name)
			l.exported[own] = true
			if origin := machine.Origin(l.Unit, own); !l.Defined[origin] && origin == own {
				l.warn(declared.directive, fmt.Sprintf("the module %s exports %s, but does not define it", modules.Name(declared.name), key))
			}
		}
	}
	for _, link := range l.links {
		l.checkLink(link)
	}
	l.checkSplitPredicates()
}

func (l *loader) checkLink(link declaredLink) {
	plain, from := link.Key.In(machine.User), modules.Name(link.From.Module)
	switch {
	case link.Strength == machine.FromLibrary:
	case !l.Defined[link.Key] && !l.exported[link.From]:
		l.warn(link.directive, fmt.Sprintf("the module %s does not export %s", from, link.From.In(machine.User)))
	case !l.Defined[link.Key]:
	case link.Strength == machine.Strong:
		l.reject(link.directive, fmt.Sprintf("%s is imported from %s and also defined here; rename one, or drop it from the list", plain, from))
	default:
		l.warn(link.directive, fmt.Sprintf("%s is also defined here, which hides the one that %s exports; if that is meant, import with except([%[1]s])", plain, from))
	}
}

// checkSplitPredicates warns where two files define one predicate, since SWI-Prolog would keep only the later clauses.
func (l *loader) checkSplitPredicates() {
	if len(l.Files) < 2 {
		return
	}
	lastFile := map[machine.Key]*File{}
	for _, file := range l.Files {
		for _, clause := range file.Clauses {
			if clause.Head == nil || clause.Tool != nil {
				continue
			}
			other := lastFile[clause.Key]
			lastFile[clause.Key] = file
			if other != nil && other != file && !l.declared[clause.Key] && !slices.Contains(gatheredNames, clause.Key.Name.String()) {
				const message = "%s also has clauses in %s, and a call tries both; if that is meant, declare it multifile, or else make one file a module"
				l.warn(clause, fmt.Sprintf(message, clause.Key, other.Source.Name))
			}
		}
	}
}
