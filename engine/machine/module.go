package machine

import (
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// User is the module of a skill that declares none. It is zero, so that a Key without a module is user's.
const User term.Atom = 0

var (
	// System is the module that every module sees after user.
	System = term.Intern("system")
	// LibraryModule is what a module imports the library's predicates from.
	LibraryModule = term.Intern("$library")

	userName = term.Intern("user")
)

// In returns the key of the same name and arity in a module.
func (k Key) In(module term.Atom) Key {
	k.Module = module
	return k
}

// ModuleNamed returns the module that t, already dereferenced, names. It throws unless t is an atom.
func ModuleNamed(s *term.Store, t term.Term) term.Atom {
	switch name := t.(type) {
	case term.UninternedAtom:
		return s.Functor(string(name))
	case term.Atom:
		if name == userName {
			return User
		}
		return name
	}
	panic(s.TypeError("module", t))
}

// ModuleName returns a module as a term.
func ModuleName(s *term.Store, module term.Atom) term.Term {
	if module == User {
		return userName
	}
	return s.NameOf(module)
}

// StripModule returns t, dereferenced, without any Module: in front, and the innermost of those modules, or else context.
func StripModule(s *term.Store, context term.Atom, t term.Term) (term.Atom, term.Term) {
	var spine term.Spine
	for {
		t = term.Deref(t)
		c, ok := t.(*term.Compound)
		if !ok || !c.Is(term.Colon, 2) || !term.IsAtom(term.Deref(c.Args[0])) {
			return context, t
		}
		if !s.Version.Has(version.Modules) {
			return context, WithoutModule(t)
		}
		s.Follow(&spine, c)
		context = ModuleNamed(s, term.Deref(c.Args[0]))
		t = c.Args[1]
	}
}

// Qualify returns Module:t, or t alone for user.
func Qualify(s *term.Store, module term.Atom, t term.Term) term.Term {
	if module == User {
		return t
	}
	return s.New(term.Colon, s.NameOf(module), t)
}

// QualifiedIndicator returns Name/Arity, with the module in front unless that is user.
func QualifiedIndicator(s *term.Store, key Key) term.Term {
	return Qualify(s, key.Module, s.Indicator(key.Name, key.Arity))
}

// QualifiedHead is Callable for a head that may have a module in front.
func QualifiedHead(s *term.Store, context term.Atom, head term.Term) (Key, []term.Term) {
	module, head := StripModule(s, context, head)
	if args, ok := term.Match(head, term.Colon, 2); ok && s.Version.Has(version.Modules) {
		panic(s.TypeError("module", term.Deref(args[0])))
	}
	key, args := Callable(s, head)
	return key.In(module), args
}

// compileQualified compiles a clause in which the whole, the head or both may have a module in front.
// The clause goes to the predicate that owner gives for its head.
func compileQualified(s *term.Store, links *links, clause term.Term, owner func(Key) Key) *Code {
	bodyModule, clause := StripModule(s, User, clause)
	head, body := SplitClause(clause)
	key, _ := QualifiedHead(s, bodyModule, head)
	key = owner(key)
	_, bare := StripModule(s, User, head)
	if key.Module != bodyModule && body != term.True {
		clause = s.New(term.Neck, bare, s.New(term.Colon, ModuleName(s, bodyModule), body))
	} else if bare != head {
		clause = s.New(term.Neck, bare, body)
	}
	return compileClause(s, links, key, clause)
}

// enterModule returns a goal without the Module: in front that the compiler can resolve, and sets the scope's module.
func (c *compiler) enterModule(goal term.Term, within *scope) (term.Term, bool) {
	args, ok := term.Match(goal, term.Colon, 2)
	if _, inLibrary := c.linker.(*Library); !ok || inLibrary || !c.store.Version.Has(version.Modules) {
		return goal, false
	}
	name := term.Deref(args[0])
	inner, _ := WithoutSite(args[1])
	if !term.IsAtom(name) || !term.IsCallable(inner) {
		return goal, false
	}
	within.module = ModuleNamed(c.store, name)
	return args[1], true
}

// qualifying returns a predicate that puts Module: in front of the arguments at these positions, and then calls target.
// Calls that need no such thing, as from user to the library, never go through one.
func qualifying(target *Predicate, module term.Atom, positions []int) *Predicate {
	qualify := func(m *Machine, args []term.Term) bool {
		for _, i := range positions {
			_, isCompiled := args[i].(*closure)
			if _, isQualified := term.Match(args[i], term.Colon, 2); isQualified {
				args[i] = withInnermostModule(m.Store, args[i])
			} else if !isCompiled {
				args[i] = m.New(term.Colon, ModuleName(m.Store, module), args[i])
			}
		}
		m.callee = target
		return true
	}
	return &Predicate{Key: target.Key, builtin: qualify, library: target.library, defined: true, target: target.unwrapped()}
}

// withInnermostModule turns a:b:Goal into b:Goal.
func withInnermostModule(s *term.Store, qualified term.Term) term.Term {
	module, bare := StripModule(s, User, qualified)
	if bare == qualified || bare == term.Deref(qualified.(*term.Compound).Args[1]) {
		return qualified
	}
	return s.New(term.Colon, ModuleName(s, module), bare)
}

// unwrapped returns the predicate that holds the clauses or the builtin. It is nil for nil.
func (p *Predicate) unwrapped() *Predicate {
	if p != nil && p.target != nil {
		return p.target
	}
	return p
}
