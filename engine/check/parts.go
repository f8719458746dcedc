package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/internal/ordered"
)

// This file reports a value from outside that is taken for a list or a dict and is none, and a key that a dict never has.

// listArguments has, for each library predicate on lists, the arguments that must be lists, counted from 1.
var listArguments = indexArguments(map[string][]int{
	"length/2 last/2 reverse/2 sort/2 msort/2 keysort/2 list_to_set/2 sum_list/2 sumlist/2 max_list/2 min_list/2 " +
		"append/2 atomic_list_concat/2 atomic_list_concat/3 delete/3 permutation/2 random_permutation/2 " +
		"pairs_keys/2 pairs_values/2 pairs_keys_values/3 list_to_assoc/2 list_to_ord_set/2 clumped/2": {1},
	"member/2 memberchk/2 nth0/3 nth1/3 nth0/4 nth1/4 select/3 selectchk/3 max_member/2 min_member/2 random_member/2 " +
		"include/3 exclude/3 partition/4 foldl/4 convlist/3 predsort/3 maplist/2 maplist/3 pmap/3 swarm/3 swarm/4": {2},
	"subtract/3 union/3 intersection/3 subset/2": {1, 2},
	"append/3":               {1, 2, 3},
	"maplist/4 foldl/5":      {2, 3},
	"choose/4 rate/4 sort/4": {3},
})

func indexArguments(groups map[string][]int) map[string][]int {
	index := map[string][]int{}
	for _, indicators := range ordered.Keys(groups) {
		for indicator := range strings.FieldsSeq(indicators) {
			index[indicator] = groups[indicators]
		}
	}
	return index
}

func (w *clauseWalk) checkLists(goal loader.Goal) {
	indicator := w.builtin(goal)
	for _, position := range listArguments[indicator] {
		arg := goal.Args()[position-1]
		v := w.valueOf(arg)
		if !w.isSecondWalk || !v.isFromOutside() || v.kinds&listKind != 0 {
			continue
		}
		fix := v.adviceForList()
		switch isText := v.kinds&(stringKind|atomKind) != 0; {
		case isText && indicator == "length/2":
			fix = "string_length/2 counts its characters; or " + fix
		case isText && strings.HasPrefix(indicator, "member") && isConstant(goal.Args()[0]):
			fix = "sub_string(Text, _, _, _, Part) looks for a part of it; or " + fix
		}
		w.warn(goal.Site, fmt.Sprintf("%s, and %s needs a list", isWhat(subject(goal, arg), v), indicator), fix)
	}
}

func (v *value) adviceForList() string {
	switch {
	case v.fields != nil:
		return "take one of its fields: " + strings.Join(v.fieldNames(), ", ")
	case v.kinds&dictKind != 0:
		return "take one of its fields, or list them with dict_pairs(Dict, _, Pairs)"
	case v.mayBeJSON && !v.isParam:
		return v.listAdvice + "; if a row of JSON gives a list, say so with must_be(list, Items)"
	case v.listAdvice != "":
		return v.listAdvice
	}
	return "ask for a list, or put the value in one, as in [Value]"
}

// fieldOf returns the value of Dict.key.
func (w *clauseWalk) fieldOf(goal loader.Goal, dict, key term.Term) *value {
	name, isName := term.AtomText(key)
	if !isName {
		return nil
	}
	return w.field(goal, subject(goal, dict), w.valueOf(dict), name)
}

func (w *clauseWalk) field(goal loader.Goal, name string, dict *value, key string) *value {
	if !dict.isFromOutside() || dict.mayBeJSON {
		return nil
	}
	found, isKnown := dict.fields[key]
	switch {
	case !w.isSecondWalk || isKnown:
	case dict.fields != nil:
		keys := dict.fieldNames()
		w.store.Spend(len(keys))
		w.warn(goal.Site, fmt.Sprintf("%s has no field %s", dict.owner, key), w.suggest(key, keys, "its fields are "+strings.Join(keys, ", ")))
	case dict.kinds&dictKind == 0:
		w.warn(goal.Site, fmt.Sprintf("%s, and has no field %s", isWhat(name, dict), key), dict.adviceForDict())
	}
	return found
}

func (v *value) adviceForDict() string {
	switch {
	case v.kinds&listKind != 0:
		return "take an item of it first, as with member(Item, List)"
	case v.isParam:
		return "give the parameter a dict as its default, and it is read as JSON"
	case v.origin == fromModel:
		return "ask the model for a dict, with an output such as schema(Name, Dict)"
	case v.listAdvice != splitAdvice && v.listAdvice != "":
		return v.listAdvice
	}
	return "parse JSON with json_text(Dict, Text)"
}

// checkHolePaths follows each {Dict.key} in a goal's text, as far as its first index.
func (w *clauseWalk) checkHolePaths(goal loader.Goal) {
	for _, arg := range goal.Args() {
		template := templateOf(arg)
		if template == nil {
			continue
		}
		variables, _ := w.store.AsList(arg.(*term.Compound).Args[1])
		holes := slices.DeleteFunc(slices.Clone(template.Holes), func(hole loader.Hole) bool { return !hole.IsVariable })
		for i, hole := range holes {
			v := w.valueOf(variables[i])
			name := hole.Name
			for _, key := range hole.Path {
				if strings.Trim(key, "0123456789") == "" {
					break
				}
				v = w.field(goal, name, v, key)
				name += "." + key
			}
		}
	}
}
