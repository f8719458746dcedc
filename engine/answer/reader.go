package answer

import (
	"cmp"
	"slices"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// What the reader has not come to within these bounds is open.
const (
	mostWork  = 500_000
	mostDepth = 200
)

// reader follows a value back through the goals that may bind it.
type reader struct {
	unit    *loader.Unit
	schemas map[string]term.Term
	// rules holds the clauses of each predicate, with the facts that the skill asserts, and calls the goals that call it.
	rules, calls map[machine.Key][]use
	goals        map[*loader.Clause][]loader.Goal
	// following holds the variables that are being followed, so that a recursion ends.
	following map[term.Term]bool
	work      int
}

// use is a head or a goal, in its clause.
type use struct {
	args   []term.Term
	clause *loader.Clause
	// isAsserted marks a fact that the clause asserts, and that so has the clause's variables.
	isAsserted bool
}

// frame is a clause, and how it was called. Without a caller, any call in the skill may be the one.
type frame struct {
	clause     *loader.Clause
	caller     *frame
	head, args []term.Term
}

// ShapeOf returns the shape of all that a skill may give to answer/1.
func ShapeOf(unit *loader.Unit) Shape {
	r := &reader{
		unit:      unit,
		schemas:   map[string]term.Term{},
		rules:     map[machine.Key][]use{},
		calls:     map[machine.Key][]use{},
		goals:     map[*loader.Clause][]loader.Goal{},
		following: map[term.Term]bool{},
	}
	for _, clause := range unit.Clauses() {
		r.index(clause)
	}
	var shape Shape
	for _, call := range r.calls[machine.Key{Name: term.Intern("answer"), Arity: 1}] {
		answered := r.of(call.args[0], &frame{clause: call.clause})
		// Text may be JSON that the skill has put together, unless it is written out.
		if _, isWritten := term.Text(call.args[0]); answered.Fields == nil && !isWritten {
			answered.IsOpen = true
		}
		shape = r.union(shape, answered)
	}
	shape.IsOpen = shape.IsOpen || shape.Fields == nil
	return shape
}

func (r *reader) index(clause *loader.Clause) {
	r.indexRule(clause.Key, clause.Head, clause)
	r.goals[clause] = slices.Collect(r.unit.Goals(clause))
	for _, goal := range r.goals[clause] {
		key, ok := goal.Key()
		if !ok || goal.Extra > 0 {
			continue
		}
		r.calls[key] = append(r.calls[key], use{args: goal.Args(), clause: clause})
		if key.Arity == 1 && slices.Contains([]string{"assert", "asserta", "assertz"}, key.Name.String()) {
			asserted := goal.Inner(0, 0)
			key, _ := asserted.Key()
			r.indexRule(key, asserted.Term, clause)
		}
	}
}

func (r *reader) indexRule(key machine.Key, head term.Term, clause *loader.Clause) {
	c, ok := head.(*term.Compound)
	if !ok {
		return
	}
	r.rules[key] = append(r.rules[key], use{args: c.Args, clause: clause, isAsserted: head != clause.Head})
	if c.Is(term.Intern("schema"), 2) {
		if name, isNamed := term.Text(c.Args[0]); isNamed && r.schemas[name] == nil {
			r.schemas[name] = c.Args[1]
		}
	}
}

func (r *reader) spend() bool {
	r.work++
	return r.work <= mostWork && len(r.following) <= mostDepth
}

// union returns the shape of a value that has either, with the fields of a first.
func (r *reader) union(a, b Shape) Shape {
	both := Shape{
		Fields:   a.Fields,
		IsCited:  a.IsCited || b.IsCited,
		IsScalar: a.IsScalar || b.IsScalar,
		IsDate:   a.IsDate || b.IsDate,
		IsOpen:   a.IsOpen || b.IsOpen,
	}
	if len(b.Fields) > 0 {
		both.Fields = slices.Clone(a.Fields)
	}
	for _, field := range b.Fields {
		r.work += len(both.Fields) / 16
		if !r.spend() {
			both.IsOpen = true
			break
		}
		if at := both.indexOf(field.Name); at >= 0 {
			both.Fields[at].Shape = r.union(both.Fields[at].Shape, field.Shape)
		} else {
			both.Fields = append(both.Fields, field)
		}
	}
	return both
}

func dictOf(key string, value Shape) Shape {
	return Shape{Fields: []Field{{Name: key, Shape: value}}}
}

// of returns the shape of a term in a clause.
func (r *reader) of(t term.Term, in *frame) Shape {
	t = term.Deref(t)
	if !r.spend() {
		return open
	}
	if dict, ok := term.AsDict(t); ok {
		return r.ofDict(dict, in)
	}
	if cell, ok := term.Match(t, term.ConsName, 2); ok {
		return r.union(r.of(cell[0], in), r.of(cell[1], in))
	}
	switch {
	case term.IsVar(t):
		return r.ofVariable(t, in)
	case t == term.Nil, t == jsonterm.Null:
		return Shape{}
	}
	return scalar
}

func (r *reader) ofDict(dict term.Dict, in *frame) (shape Shape) {
	order := make([]int, dict.Len())
	for i := range order {
		order[i] = i
	}
	if spans := in.clause.Written.Layout[dict.Compound].Args; len(spans) == len(dict.Args) {
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(spans[1+2*a].Start, spans[1+2*b].Start) })
	}
	for _, i := range order {
		shape = r.union(shape, r.ofEntry(dict.At(i).Key, dict.At(i).Value, in))
	}
	return shape
}

// ofEntry returns the shape of a dict that has just this key.
func (r *reader) ofEntry(key, value term.Term, in *frame) Shape {
	name, isNamed := term.Text(key)
	if !isNamed {
		return open
	}
	return dictOf(name, r.of(value, in))
}

func (r *reader) ofVariable(v term.Term, in *frame) (shape Shape) {
	if r.following[v] {
		return Shape{}
	}
	r.following[v] = true
	defer delete(r.following, v)

	if in.caller != nil {
		shape = r.passed(v, in.head, in.args, in.caller)
	} else if head, ok := in.clause.Head.(*term.Compound); ok {
		for _, call := range r.calls[in.clause.Key] {
			shape = r.union(shape, r.passed(v, head.Args, call.args, &frame{clause: call.clause}))
		}
	}
	for _, goal := range r.goals[in.clause] {
		if key, ok := goal.Key(); ok && goal.Extra == 0 {
			shape = r.union(shape, r.boundBy(v, key, goal.Args(), in))
		}
	}
	return shape
}

// passed returns the shape that a variable among some parameters gets from the arguments.
func (r *reader) passed(v term.Term, parameters, args []term.Term, in *frame) (shape Shape) {
	for i := range min(len(parameters), len(args)) {
		if path, ok := r.pathTo(v, parameters[i]); ok {
			shape = r.union(shape, r.of(args[i], in).at(path...))
		}
	}
	return shape
}

// pathTo returns the keys that lead to a variable in a term, through its dicts and lists.
func (r *reader) pathTo(v, t term.Term) ([]string, bool) {
	if !r.spend() {
		return nil, false
	}
	if cell, ok := term.Match(t, term.ConsName, 2); ok {
		if path, ok := r.pathTo(v, cell[0]); ok {
			return path, true
		}
		return r.pathTo(v, cell[1])
	}
	dict, isDict := term.AsDict(t)
	for i := 0; isDict && i < dict.Len(); i++ {
		if path, ok := r.pathTo(v, dict.At(i).Value); ok {
			name, _ := term.Text(dict.At(i).Key)
			return append([]string{name}, path...), true
		}
	}
	return nil, term.Deref(t) == v
}
