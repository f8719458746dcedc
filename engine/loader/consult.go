package loader

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/modules"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// request is what a goal such as use_module/2 asks for.
type request struct {
	name           string
	specs, imports term.Term
	into           term.Atom
	reexports      bool
	// isCertain says that every run makes it, so that a mistake in it is an error.
	isCertain bool
}

type laterConsult struct {
	clause *Clause
	goal   Goal
}

// mostConsultArguments has the names of the predicates that load files.
var mostConsultArguments = map[term.Atom]int{
	term.Intern("consult"):       1,
	term.Intern("ensure_loaded"): 1,
	term.Intern("include"):       1,
	term.Intern("use_module"):    2,
	term.Intern("reexport"):      2,
	term.Intern("autoload"):      2,
}

var existsSourceKey = machine.Key{Name: term.Intern("exists_source"), Arity: 1}

// Candidates returns the files that consulting spec from a file may mean, best first.
func Candidates(from, spec string) (names []string) {
	for _, folder := range []string{path.Dir(from), "."} {
		name := path.Join(folder, spec)
		if path.IsAbs(spec) {
			name = path.Clean(spec)
		}
		if path.Ext(name) == "" {
			names = append(names, name+".dml", name+".pl")
		}
		names = append(names, name)
	}
	return names
}

// SpecText returns the path that a text or a term such as folder/file stands for.
func SpecText(s *term.Store, spec term.Term) (string, bool) {
	var (
		parts []string
		spine term.Spine
	)
	for c, ok := term.Deref(spec).(*term.Compound); ok && c.Is(term.Slash, 2); c, ok = term.Deref(spec).(*term.Compound) {
		s.Follow(&spine, c)
		part, isText := term.Text(c.Args[1])
		if !isText {
			return "", false
		}
		parts = append(parts, part)
		spec = c.Args[0]
	}
	first, isText := term.Text(spec)
	parts = append(parts, first)
	slices.Reverse(parts)
	return path.Join(parts...), isText
}

// Find returns the file that consulting spec from another means, or nil.
func (u *Unit) Find(from, spec string) *File {
	for _, name := range Candidates(from, spec) {
		if file := u.File(name); file != nil {
			return file
		}
	}
	return nil
}

// HasSource reports whether the loader has come across the file that spec means.
func (u *Unit) HasSource(from, spec string) bool {
	return u.Find(from, spec) != nil || slices.ContainsFunc(Candidates(from, spec), func(name string) bool { return u.probed[name] })
}

// probe looks for a file without loading it. It is captured all the same, so that the skill loads alike everywhere.
func (l *loader) probe(from, spec string) {
	for _, name := range Candidates(from, spec) {
		if l.probed[name] || l.File(name) != nil {
			return
		}
		_, err := l.readText(name)
		if err == nil {
			l.probed[name] = true
			return
		}
	}
}

func (l *loader) requestOf(goal Goal) (request, bool) {
	key, _ := goal.Key()
	if _, isList := term.Match(goal.Term, term.ConsName, 2); isList && goal.Extra == 0 {
		return request{specs: goal.Term, imports: modules.Everything, into: goal.module}, true
	}
	if key.Arity == 0 || key.Arity > mostConsultArguments[key.Name] || goal.Extra > 0 || l.Defined[key] {
		return request{}, false
	}
	name, args := key.Name.String(), goal.Args()
	how := request{name: name, specs: args[0], imports: modules.Everything, into: goal.module, reexports: name == "reexport"}
	if len(args) == 2 {
		how.imports = args[1]
	}
	return how, true
}

// noteConsults finds the files that a rule may load. They are read after the skill, as in a run, and captured with it.
func (l *loader) noteConsults(clause *Clause) {
	if !l.has(version.Modules) {
		l.consultsVersion1(clause)
		return
	}
	for goal := range l.Goals(clause) {
		key, _ := goal.Key()
		if _, isRequest := l.requestOf(goal); isRequest || key == existsSourceKey {
			l.laterConsults = append(l.laterConsults, laterConsult{clause: clause, goal: goal})
		}
	}
}

func (l *loader) readLaterConsults() {
	for ; len(l.laterConsults) > 0; l.laterConsults = l.laterConsults[1:] {
		later := l.laterConsults[0]
		l.mayConsult(later.clause, later.goal)
	}
}

// findConsults reads the files that a goal of a directive may load. It rejects what would come too late to change how the source is read.
func (l *loader) findConsults(clause *Clause, outermost Goal) {
	for goal := range l.goalsIn(outermost) {
		key, _ := goal.Key()
		switch indicator := key.String(); {
		case l.Defined[key] || goal.Extra > 0:
		case indicator == "set_prolog_flag/2" && isQuotesFlag(goal.Args()[0]),
			indicator == "initialization/1", indicator == "initialization/2", indicator == "include/1":
			l.reject(clause, indicator+" must be a directive of its own here; for a condition, put it between :- if(Goal) and :- endif")
		default:
			l.mayConsult(clause, goal)
		}
	}
}

// mayConsult handles a goal that a run may never reach, or may catch an error from.
func (l *loader) mayConsult(clause *Clause, goal Goal) {
	if key, _ := goal.Key(); key == existsSourceKey && goal.Extra == 0 {
		if spec, ok := SpecText(l.store, goal.Args()[0]); ok {
			l.probe(clause.File.Source.Name, spec)
		}
	}
	how, isRequest := l.requestOf(goal)
	if !isRequest {
		return
	}
	// A run throws the same error if it comes here.
	err := term.Try(func() { l.loadAll(clause, how) })
	if limit, ok := errors.AsType[*term.LimitError](err); ok {
		panic(limit)
	}
}

func (l *loader) loadAll(clause *Clause, how request) {
	if term.IsVar(how.imports) {
		how.imports = modules.Everything
	}
	if how.into == anyModule {
		how.into = machine.User
	}
	for module, spec := range l.eachSpec(how.into, how.specs) {
		one := how
		one.into = module
		if args, isLibrary := term.Match(spec, libraryName, 1); isLibrary {
			l.useLibrary(clause, modules.LibraryPath(l.store, args[0]), one)
		} else if name, isPath := SpecText(l.store, spec); isPath {
			l.useFile(clause, name, one)
		} else {
			l.complain(clause, how, fmt.Sprintf("cannot load %s; name a file by its path, or a library as library(Name)", library.Brief(l.store, spec)))
		}
	}
}

func (l *loader) complain(clause *Clause, how request, message string) {
	if how.isCertain {
		l.reject(clause, message)
	} else {
		l.warn(clause, message)
	}
}

func (l *loader) useLibrary(clause *Clause, name string, how request) {
	switch modules.StatusOf(l.library.Library, name) {
	case modules.Unknown:
		l.complain(clause, how, fmt.Sprintf("DML has no library(%s)", name))
	case modules.Absent:
		l.warn(clause, fmt.Sprintf("DML has no library(%s), so this loads nothing", name))
	case modules.Present, modules.Needless:
	}
	l.Modules = append(l.Modules, name)
	selection := modules.Select(l.store, machine.LibraryModule, how.into, modules.Interface{}, how.imports)
	selection.Operators, _ = l.library.Module(name)
	l.applyImport(clause, selection, how)
}

func (l *loader) useFile(clause *Clause, spec string, how request) {
	file := l.consult(clause, spec, how)
	switch {
	case file == nil:
	case file.IsModule:
		l.importModule(clause, file.Module, how)
	case file.Module != how.into && file.Module != machine.User:
		const message = "%s is already loaded into the module %s; make it a module, or use include/1"
		l.complain(clause, how, fmt.Sprintf(message, file.Source.Name, modules.Name(file.Module)))
	}
}

// consult returns the file that spec means, reading it if it is new, or nil.
func (l *loader) consult(clause *Clause, spec string, how request) (file *File) {
	l.withFile(clause, spec, how, func(name string) (err error) {
		file = l.File(name)
		if file == nil {
			file, err = l.read(name, how.into)
		}
		return err
	})
	return file
}

// withFile calls use with each name that spec may mean, until there is such a file.
func (l *loader) withFile(clause *Clause, spec string, how request, use func(name string) error) {
	for _, name := range Candidates(clause.File.Source.Name, spec) {
		l.store.Spend(len(l.Files))
		err := use(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			l.reject(clause, fmt.Sprintf("cannot consult %s: %v", spec, err))
		}
		return
	}
	l.complain(clause, how, fmt.Sprintf("there is no file %s beside the skill or in its workspace", spec))
}
