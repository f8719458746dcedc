package machine

import (
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// linker resolves the predicates that compiled code calls.
type linker interface {
	link(in *instruction, key Key)
	goalArguments(key Key) []MetaArg
	inLibrary(key Key) *Predicate
}

// compiler turns a body into a graph of instructions.
type compiler struct {
	variables
	linker linker
	// called is the goal that call/1 compiles. It is the culprit in the error for a part that is not callable.
	called        term.Term
	isSingleSided bool
	// calls are those of the procedures being compiled, which do not know yet what follows them.
	calls []*instruction
	// holes are the unfilled links, to be backpatched with the next instruction.
	holes []**instruction
}

// scope is what a goal inherits from the goals around it.
type scope struct {
	// cutSlot is the slot of the condition that a cut is local to, or -1.
	cutSlot int
	site    *Site
	depth   int
	module  term.Atom
	// lastBranch is the goal that is all of the nearest construct's last branch.
	lastBranch term.Term
}

func (c *compiler) emit(in *instruction) *instruction {
	for _, hole := range c.holes {
		*hole = in
	}
	c.holes = append(c.holes[:0], &in.next)
	if in.site != nil && !c.atRunTime {
		in.site.instruction = in
	}
	return in
}

// procedure compiles a whole body, which returns to its caller and to which cut is local.
func (c *compiler) procedure(body term.Term, owner Key, within scope) *instruction {
	var first *instruction
	outer := c.holes
	outerCalls := len(c.calls)
	c.holes = []**instruction{&first}
	within.cutSlot = -1
	c.goal(body, within)
	c.emit(&instruction{op: opProceed, owner: owner})
	for _, in := range c.calls[outerCalls:] {
		in.lastFrom = lastCallDepth(in.owner, in.next, in.site)
	}
	c.calls = c.calls[:outerCalls]
	c.holes = outer
	return first
}

func (c *compiler) goal(t term.Term, within scope) {
	within.depth = c.store.Descend(within.depth)
	var spine term.Spine
	for {
		var site *Site
		t, site = WithoutSite(t)
		if site != nil {
			within.site = site
		}
		if site != nil && !c.atRunTime {
			c.goalAt(site, t, within)
			return
		}
		if inner, isQualified := c.enterModule(t, &within); isQualified {
			c.store.Follow(&spine, t.(*term.Compound))
			t = inner
			continue
		}
		both, ok := t.(*term.Compound)
		if !ok || !both.Is(term.Comma, 2) {
			break
		}
		c.store.Follow(&spine, both)
		c.goal(both.Args[0], within)
		t = both.Args[1]
		// $, Rest is a cut, after which the rest must succeed once.
		if first, _ := WithoutSite(both.Args[0]); first == dollarName && c.store.Version.Has(version.DeterminismMarks) {
			t = c.store.New(dollarName, t)
		}
	}
	c.store.Charge(instructionBytes)
	if _, isClosure := t.(*closure); isClosure || term.IsVar(t) {
		t = c.store.New(callName, t)
	}
	if c.called != nil && !term.IsCallable(t) {
		panic(c.store.TypeError("callable", c.called))
	}
	key, args := Callable(c.store, t)
	if !c.control(t, key, args, within) && !c.inline(key, args, within) {
		c.call(t, key, args, within)
	}
}

func (c *compiler) emitWithArgs(op opcode, args []term.Term, work int, within scope) *instruction {
	before := c.size
	patterns := c.patterns(args)
	return c.emit(&instruction{op: op, args: patterns, work: work + (c.size-before)/2, site: within.site})
}

func (c *compiler) call(goal term.Term, key Key, args []term.Term, within scope) {
	var meta []MetaArg
	if !c.atRunTime {
		meta = c.linker.goalArguments(key)
	}
	var goals []*instruction
	for i, kind := range meta {
		if arg, _ := WithoutSite(args[i]); kind != CalledGoal || !c.compilable(arg) {
			continue
		}
		if goals == nil {
			goals = make([]*instruction, len(args))
			unset, _ := c.unset(goal)
			c.initVariables(unset)
		}
		set := len(c.set)
		goals[i] = c.procedure(args[i], Key{}, within)
		c.forget(set)
	}
	in := c.emitWithArgs(opCall, args, term.WorkPerGas, within)
	in.owner = key.In(within.module)
	in.goals = goals
	in.plan = planArguments(in.args)
	c.calls = append(c.calls, in)
	if builtin := c.linker.inLibrary(key); builtin != nil {
		in.mayTestType = builtin.typeTest != nil && in.args[0].kind == boundSlot
		in.mayTakeShortcut = builtin.shortcut != nil && mayTakeShortcut(in.args)
	}
	c.linker.link(in, in.owner)
}

// compilable reports whether a goal argument can be compiled now. One that cannot must throw only when called.
func (c *compiler) compilable(goal term.Term) bool {
	if term.IsVar(goal) {
		return false
	}
	pending := []term.Term{goal}
	for len(pending) > 0 {
		t, _ := WithoutSite(pending[len(pending)-1])
		pending = pending[:len(pending)-1]
		if !term.IsVar(t) && !term.IsCallable(t) {
			return false
		}
		if compound, ok := t.(*term.Compound); ok && IsControl(Key{Name: compound.Name, Arity: len(compound.Args)}) {
			pending = append(pending, compound.Args...)
		}
	}
	return true
}

// initVariables gives variables their values now, where their first use may not be reached.
func (c *compiler) initVariables(unset []*variable) {
	for _, v := range unset {
		if v.uses > 1 {
			c.markSet(v)
			c.emit(&instruction{op: opFresh, slot: v.slot, work: 1})
		}
	}
}

// Callable returns the predicate and arguments of a goal or head, and throws if it is neither.
func Callable(s *term.Store, goal term.Term) (Key, []term.Term) {
	switch goal := term.Deref(goal).(type) {
	case term.Atom:
		return Key{Name: goal, Arity: 0}, nil
	case term.UninternedAtom:
		return Key{Name: s.Functor(string(goal)), Arity: 0}, nil
	case *term.Compound:
		if len(goal.Args) > MaxArity {
			panic(s.RepresentationError("max_procedure_arity"))
		}
		if goal.Name != term.DictName {
			return Key{Name: goal.Name, Arity: len(goal.Args)}, goal.Args
		}
	}
	panic(s.TypeError("callable", goal))
}
