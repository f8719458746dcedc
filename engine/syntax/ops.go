package syntax

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Priorities that the grammar fixes.
const (
	MaxPriority      = 1200
	argumentPriority = 999
)

// Kind is where an operator stands and how it associates.
type Kind uint8

// The kinds of operator, as op/3 names them.
const (
	XFX Kind = iota
	XFY
	YFX
	FY
	FX
	XF
	YF
)

var kindNames = [...]string{"xfx", "xfy", "yfx", "fy", "fx", "xf", "yf"}

// ParseKind returns the kind of this name.
func ParseKind(name string) (Kind, bool) {
	i := slices.Index(kindNames[:], name)
	return Kind(max(i, 0)), i >= 0
}

func (k Kind) String() string { return kindNames[k] }

// fixity is where an operator stands. A name may have one definition for each.
type fixity uint8

const (
	prefix fixity = iota
	infix
	postfix
)

func (k Kind) fixity() fixity {
	switch k {
	case FY, FX:
		return prefix
	case XF, YF:
		return postfix
	}
	return infix
}

// Op is one definition of an operator.
type Op struct {
	Priority int
	Kind     Kind
	Name     string
}

// binding is an Op without its name. Priority 0 means that there is none.
type binding struct {
	priority int16
	kind     Kind
}

func (b binding) defined() bool { return b.priority > 0 }

// left returns the highest priority that the left operand may have.
func (b binding) left() int {
	if b.kind == YFX || b.kind == YF {
		return int(b.priority)
	}
	return int(b.priority) - 1
}

// right returns the highest priority that the right operand may have.
func (b binding) right() int {
	if b.kind == XFY || b.kind == FY {
		return int(b.priority)
	}
	return int(b.priority) - 1
}

type bindings [postfix + 1]binding

// Ops is a table of operators. A nil *Ops reads as the default table.
type Ops struct{ byName map[string]bindings }

// standardOps is never changed.
var standardOps = func() *Ops {
	ops := &Ops{}
	for _, row := range []Op{
		{1200, XFX, ":- --> =>"},
		{1200, FX, ":- ?-"},
		{1150, FX, "discontiguous dynamic initialization meta_predicate module_transparent multifile"},
		{1150, FX, "public table thread_initialization thread_local volatile"},
		{1105, XFY, "|"},
		{1100, XFY, ";"},
		{1050, XFY, "-> *->"},
		{1000, XFY, ","},
		{900, FY, `\+`},
		{800, XFX, ":="},
		{700, XFX, `= \= == \== =@= \=@= =.. =:= =\= < =< > >= @< @=< @> @>= :< >:< as is`},
		{600, XFY, ":"},
		{500, YFX, `+ - /\ \/`},
		{400, YFX, "* / // << >> div mod rdiv rem xor"},
		{200, XFX, "**"},
		{200, XFY, "^"},
		{200, FY, `+ - \`},
		{100, YFX, "."},
		{1, FX, "$"},
	} {
		for name := range strings.FieldsSeq(row.Name) {
			ops.Define(row.Priority, row.Kind, name)
		}
	}
	return ops
}()

// DefaultOps returns a fresh copy of SWI-Prolog's table.
func DefaultOps() *Ops { return standardOps.Clone() }

// Clone returns a copy that can be changed on its own.
func (o *Ops) Clone() *Ops { return &Ops{byName: maps.Clone(o.table())} }

func (o *Ops) table() map[string]bindings {
	if o == nil {
		return standardOps.byName
	}
	return o.byName
}

// Define adds or replaces an operator; priority 0 removes it. The checks of op/3 are the caller's.
func (o *Ops) Define(priority int, kind Kind, name string) {
	entry := o.byName[name]
	entry[kind.fixity()] = binding{}
	if priority > 0 {
		entry[kind.fixity()] = binding{priority: int16(min(priority, MaxPriority)), kind: kind}
	}
	if entry == (bindings{}) {
		delete(o.byName, name)
		return
	}
	if o.byName == nil {
		o.byName = map[string]bindings{}
	}
	o.byName[name] = entry
}

// Prefix returns the prefix operator of this name.
func (o *Ops) Prefix(name string) (Op, bool) { return o.find(name, prefix) }

// Infix returns the infix operator of this name.
func (o *Ops) Infix(name string) (Op, bool) { return o.find(name, infix) }

// Postfix returns the postfix operator of this name.
func (o *Ops) Postfix(name string) (Op, bool) { return o.find(name, postfix) }

// IsOp reports whether the name is an operator of any kind.
func (o *Ops) IsOp(name string) bool { return o.table()[name] != bindings{} }

func (o *Ops) find(name string, place fixity) (Op, bool) {
	b := o.table()[name][place]
	return Op{Priority: int(b.priority), Kind: b.kind, Name: name}, b.defined()
}

// All returns every operator, by name and then by kind.
func (o *Ops) All() []Op {
	var all []Op
	for name, entry := range o.table() {
		for _, b := range entry {
			if b.defined() {
				all = append(all, Op{Priority: int(b.priority), Kind: b.kind, Name: name})
			}
		}
	}
	slices.SortFunc(all, func(a, b Op) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind)) })
	return all
}
