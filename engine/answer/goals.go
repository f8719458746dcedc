package answer

import (
	"fmt"
	"slices"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// This file knows what a goal binds its arguments to.

// copies lists, for the library's predicates that pass on values or a list's items, the arguments that
// each result comes from. The results are keyed by their place, from 0.
var copies = map[string]map[int][]int{
	"=/2": {0: {1}, 1: {0}}, ":</2": {0: {1}}, ">:</2": {0: {1}, 1: {0}}, "copy_term/2": {1: {0}},
	"findall/3": {2: {0}}, "bagof/3": {2: {0}}, "setof/3": {2: {0}},
	"member/2": {0: {1}}, "memberchk/2": {0: {1}}, "last/2": {1: {0}}, "nth0/3": {2: {1}}, "nth1/3": {2: {1}},
	"append/2": {1: {0}}, "append/3": {2: {0, 1}}, "flatten/2": {1: {0}}, "reverse/2": {1: {0}}, "list_to_set/2": {1: {0}},
	"sort/2": {1: {0}}, "msort/2": {1: {0}}, "sort/4": {3: {2}}, "predsort/3": {2: {1}},
	"include/3": {2: {1}}, "exclude/3": {2: {1}},
}

// boundBy returns the shape that a goal gives to a variable.
func (r *reader) boundBy(v term.Term, key machine.Key, args []term.Term, in *frame) (shape Shape) {
	name := key.Name
	if loader.HasOutputs(name) && !r.unit.Defined[key] && len(args) > 0 {
		for _, output := range args[1:] {
			typed, target := r.ofOutput(output)
			if path, ok := r.pathTo(v, target); ok {
				shape = r.union(shape, typed.at(path...))
			}
		}
		return shape
	}
	// Since a list has the shape of its items, to map a goal over lists is to call it with them.
	if slices.Contains([]string{"call", "maplist", "convlist", "pmap"}, name.String()) && !r.unit.Defined[key] && len(args) > 0 {
		return r.boundByClosure(v, args[0], args[1:], in)
	}
	for i, arg := range args {
		if path, ok := r.pathTo(v, arg); ok {
			shape = r.union(shape, r.result(key, args, i, in).at(path...))
		}
	}
	return shape
}

func (r *reader) boundByClosure(v, closure term.Term, args []term.Term, in *frame) Shape {
	goal := loader.NewGoal(closure, len(args), in.clause.Site)
	key, isKnown := goal.Key()
	if !isKnown {
		return Shape{IsOpen: slices.Contains(args, v)}
	}
	if key.Name != loader.LambdaName || len(goal.Args()) != 2 {
		return r.boundBy(v, key, slices.Concat(goal.Args(), args), in)
	}
	written := goal.Args()[0]
	if free, ok := term.Match(written, term.Slash, 2); ok {
		written = free[1]
	}
	parameters, _ := listItems(written)
	return r.union(r.passed(v, parameters, args, in), r.passed(v, args, parameters, in))
}

// result returns the shape that a predicate gives to one of its arguments.
func (r *reader) result(key machine.Key, args []term.Term, place int, in *frame) (shape Shape) {
	if rules := r.rules[key]; rules != nil {
		for _, rule := range rules {
			called := &frame{clause: rule.clause, caller: in, head: rule.args, args: args}
			if rule.isAsserted {
				called = &frame{clause: rule.clause}
			}
			shape = r.union(shape, r.of(rule.args[place], called))
		}
		return shape
	}
	indicator := fmt.Sprintf("%s/%d", key.Name, key.Arity)
	if results, isCopy := copies[indicator]; isCopy {
		for _, from := range results[place] {
			shape = r.union(shape, r.of(args[from], in))
		}
		return shape
	}
	if made, isDictGoal := r.dictResult(indicator, args, place, in); isDictGoal {
		return made
	}
	// Any other goal may bind any argument but its first, to anything.
	return Shape{IsOpen: place > 0}
}

// dictResult is result for the predicates that make and read dicts.
func (r *reader) dictResult(indicator string, args []term.Term, place int, in *frame) (_ Shape, isDictGoal bool) {
	var (
		resultPlace = len(args) - 1
		shape       func() Shape
	)
	switch indicator {
	case "./3", "$field/3", "dict_field/3":
		shape = func() Shape { return r.ofDot(args[0], args[1], in) }
	case "get_dict/3":
		shape = func() Shape { return r.ofDot(args[1], args[0], in) }
	case "put_dict/3":
		shape = func() Shape { return r.union(r.of(args[1], in).orOpen(), r.ofChanges(args[0], in)) }
	case "put_dict/4":
		shape = func() Shape { return r.union(r.of(args[1], in).orOpen(), r.ofEntry(args[0], args[2], in)) }
	case "del_dict/4":
		name, _ := term.Text(args[0])
		shape = func() Shape { return r.of(args[1], in).without(name) }
	case "schema_fill/3":
		shape = func() Shape { return r.union(r.ofSchema(args[0], nil), r.of(args[1], in)) }
	case "dict_pairs/3", "dict_create/3":
		resultPlace = 0
		shape = func() Shape { return r.ofPairs(args[2], in) }
	default:
		return Shape{}, false
	}
	if place != resultPlace {
		return Shape{}, true
	}
	return shape(), true
}

// ofDot returns the shape of Dict.Key, where the key may be a function such as put(New).
func (r *reader) ofDot(dict, key term.Term, in *frame) Shape {
	shape := r.of(dict, in).orOpen()
	if name, isNamed := term.Text(key); isNamed {
		return shape.at(name)
	}
	function, ok := term.Deref(key).(*term.Compound)
	if !ok {
		return open
	}
	switch args := function.Args; fmt.Sprintf("%s/%d", function.Name, len(args)) {
	case "put/1":
		return r.union(shape, r.ofChanges(args[0], in))
	case "put/2":
		return r.union(shape, r.ofEntry(args[0], args[1], in))
	case "get/1":
		return r.ofDot(dict, args[0], in)
	case "get/2":
		return r.union(r.ofDot(dict, args[0], in), r.of(args[1], in))
	}
	return open
}

// ofChanges returns the shape of what is put into a dict: another, or a list of pairs.
func (r *reader) ofChanges(changes term.Term, in *frame) Shape {
	if shape := r.of(changes, in); shape.Fields != nil {
		return shape
	}
	return r.ofPairs(changes, in)
}

// ofPairs returns the shape of a dict that is made of Key-Value or Key=Value pairs.
func (r *reader) ofPairs(list term.Term, in *frame) (shape Shape) {
	items, isWritten := listItems(list)
	shape.IsOpen = !isWritten
	for _, item := range items {
		pair, ok := item.(*term.Compound)
		if ok && len(pair.Args) == 2 {
			shape = r.union(shape, r.ofEntry(pair.Args[0], pair.Args[1], in))
		} else {
			shape.IsOpen = true
		}
	}
	return shape
}
