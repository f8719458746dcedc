// Package loader turns the source of a skill into compiled clauses, tools and
// directives, and gives DML's goals what only the source knows: the variables
// that text mentions, the names of outputs, and their lines.
package loader

import (
	"errors"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// MaxSourceBytes bounds a skill together with the files it consults.
const MaxSourceBytes = 4 << 20

// limits bound the work of loading, which the size of the source alone does not.
var limits = term.Limits{Gas: 50_000_000, Memory: 1 << 30}

// Opener returns the text of a file, named by its path from the skill's folder.
type Opener func(name string) (string, error)

// Unit is a loaded skill. It never changes, so runs share it.
type Unit struct {
	Program *machine.Program
	// Files holds the skill's own file first, then those it consults.
	Files []*File
	// Syntax is as the last directive left it for user, and ModuleOps has the operators of modules that have their own.
	Syntax    syntax.Options
	ModuleOps map[term.Atom]*syntax.Ops
	// Modules are the libraries that the skill loads.
	Modules []string
	Params  []Param
	// Scripts are the files that script_file/2 links, by their paths in the workspace.
	Scripts         []string
	RequiresSandbox bool
	// Defined holds the predicates that the skill has clauses for or declares dynamic.
	Defined  map[machine.Key]bool
	Problems Problems
	// Unread holds the lines of the clauses with syntax errors.
	Unread []string

	library *library.Library
	ownMeta map[machine.Key][]machine.MetaArg
	// declaredMeta holds those of ownMeta that meta_predicate/1 names.
	declaredMeta map[machine.Key]bool
	names
	// probed holds the files that exists_source/1 has found.
	probed map[string]bool
}

// File is one source file.
type File struct {
	Source *syntax.Source
	// Clauses has those of included files too, which have none of their own.
	Clauses []*Clause
	// Module is the one that the file declares, if IsModule, or else the one that it was loaded into.
	Module   term.Atom
	IsModule bool
}

// Clause is a clause, tool or directive.
type Clause struct {
	// Written is the clause as read, but for what interpolation changes in place.
	Written syntax.Clause
	File    *File
	// Head is nil for a directive. Body has its goals marked by machine.At.
	Head, Body term.Term
	// Key is the predicate of Head, which has no module in front. Module is where the names in Body are looked up.
	Key    machine.Key
	Module term.Atom
	// Code is nil for a directive that has had all its effect on loading.
	Code *machine.Code
	Tool *Tool
	// Goal runs a directive. If Deferred, it waits for the end of the file.
	Goal     term.Term
	Deferred bool
	Site     *machine.Site

	// isVerbatim marks a directive that the loader has made, whose arguments are data.
	isVerbatim bool
	// isRepeat marks a directive that repeats in a run what a condition or a hook has done while loading.
	isRepeat bool
}

// Param is a parameter that the skill declares.
type Param struct {
	Name, Doc string
	// Default is nil if there is none. Runs share it, so they must copy it.
	Default term.Term
	// File and Offset say where it is declared.
	File   string
	Offset int
}

type loader struct {
	*Unit
	store      *term.Store
	open       Opener
	bytes      int
	tools      map[string]*Clause
	directives int

	// in is the file being read.
	in *reading
	operators
	declarations
	// laterConsults are the goals that load a file only once the skill has loaded.
	laterConsults []laterConsult
	evaluation
}

// Load reads the skill in the named file. The unit can run unless one of its Problems is an error.
func Load(lib *library.Library, name string, open Opener) *Unit {
	l := &loader{
		Unit: &Unit{
			Program:      machine.NewProgram(lib.Library),
			Syntax:       syntax.Options{Layout: true, ProgramText: true},
			ModuleOps:    map[term.Atom]*syntax.Ops{},
			Defined:      map[machine.Key]bool{},
			library:      lib,
			ownMeta:      map[machine.Key][]machine.MetaArg{},
			declaredMeta: map[machine.Key]bool{},
			names:        names{imports: map[machine.Key]machine.Import{}, inSomeModule: map[machine.Key]machine.Key{}},
			probed:       map[string]bool{},
		},
		store:        term.NewStore(limits),
		open:         open,
		tools:        map[string]*Clause{},
		operators:    operators{ownOps: map[moduleOperator]bool{}},
		declarations: declarations{modules: map[term.Atom]*module{}, declared: map[machine.Key]bool{}},
	}
	l.store.Version = lib.Version()
	if l.has(version.Modules) {
		l.resolver = l.Unit
	}
	if err := term.Try(func() { l.load(name) }); err != nil {
		l.Problems = append(l.Problems, Problem{
			File:     name,
			Severity: Error,
			Message:  "the skill is too large or too deeply nested to load",
		})
	}
	l.Syntax.Ops = l.userOps
	l.Syntax.Layout = false
	l.Syntax.ProgramText = false
	return l.Unit
}

// load reads every file before it expands any clause, because how a goal is expanded depends on what the skill defines.
func (l *loader) load(name string) {
	if _, err := l.read(name, machine.User); err != nil {
		l.Problems = append(l.Problems, Problem{File: name, Severity: Error, Message: err.Error()})
	}
	l.readLaterConsults()
	if l.has(version.Modules) {
		l.checkModules()
	}
	l.inferMetaArguments()
	l.linkScripts()
	for _, clause := range l.Clauses() {
		l.attempt(clause, func() { l.compile(clause) })
	}
}

func (l *loader) has(change version.Change) bool { return l.store.Version.Has(change) }

// Clauses returns the clauses of all files.
func (u *Unit) Clauses() (clauses []*Clause) {
	for _, file := range u.Files {
		clauses = append(clauses, file.Clauses...)
	}
	return clauses
}

// File returns the file of this name, or nil.
func (u *Unit) File(name string) *File {
	for _, file := range u.Files {
		if file.Source.Name == name {
			return file
		}
	}
	return nil
}

// Library returns the library that the skill was loaded against.
func (u *Unit) Library() *library.Library { return u.library }

// attempt reports whether work ran without throwing, and makes a problem of what it threw.
func (l *loader) attempt(clause *Clause, work func()) bool {
	err := term.Try(work)
	if thrown, ok := errors.AsType[*term.Thrown](err); ok {
		l.report(clause, clause.Written.Span, Error, library.Describe(l.store, thrown.Ball))
	} else if err != nil {
		panic(err)
	}
	return err == nil
}

func (l *loader) report(clause *Clause, at syntax.Span, severity Severity, message string) {
	l.Problems = append(l.Problems, NewProblem(clause.File.Source, at.Start, severity, message))
}

// reject and warn report a whole clause.
func (l *loader) reject(clause *Clause, message string) {
	l.report(clause, clause.Written.Span, Error, message)
}

func (l *loader) warn(clause *Clause, message string) {
	l.report(clause, clause.Written.Span, Warning, message)
}

var directiveName = term.Intern("$directive")

func (l *loader) compile(clause *Clause) {
	if clause.Body == nil {
		return
	}
	x := l.newExpander(clause)
	clause.Site = x.site(clause.Written.Span)
	if !clause.isVerbatim {
		x.rewriteDML(clause.Body, 0, 0)
	}
	head := clause.Head
	if head == nil {
		l.directives++
		head = l.store.New(directiveName, term.Integer(l.directives))
		clause.Goal = head
	}
	head = x.expand(head)
	if clause.Tool != nil {
		head = l.toolHead(clause, head)
	}
	clause.Code = l.Program.Compile(l.store, clause.withModules(l.store, head, sourceModule))
}

// withModules returns the clause as the compiler takes it. Name gives the term for a module.
func (c *Clause) withModules(s *term.Store, head term.Term, name func(term.Atom) term.Term) term.Term {
	body := c.Body
	if c.Module != c.Key.Module && body != term.True {
		body = s.New(term.Colon, name(c.Module), body)
	}
	rule := s.New(term.Neck, head, body)
	if c.Key.Module == machine.User {
		return rule
	}
	return s.New(term.Colon, name(c.Key.Module), rule)
}

func (c *Clause) bodySpan() syntax.Span {
	if rule, ok := c.Written.Term.(*term.Compound); ok {
		return c.ArgSpan(rule, len(rule.Args)-1, c.Written.Span)
	}
	return c.Written.Span
}

// ArgSpan returns where an argument of a compound was written, or else around.
func (c *Clause) ArgSpan(parent *term.Compound, index int, around syntax.Span) syntax.Span {
	if layout := c.Written.Layout[parent]; index >= 0 && index < len(layout.Args) {
		return layout.Args[index]
	}
	return around
}

// VarName returns what the source calls a variable, or "".
func (c *Clause) VarName(t term.Term) string {
	for _, named := range c.Written.Vars {
		if named.Var == t {
			return named.Name
		}
	}
	return ""
}

// DirectiveOwner is the Owner of a directive.
const DirectiveOwner = "a directive"

// Owner names what the clause belongs to, for messages.
func (c *Clause) Owner() string {
	switch {
	case c.Head == nil:
		return DirectiveOwner
	case c.Tool != nil:
		return "tool " + c.Tool.Name
	}
	return c.Key.String()
}
