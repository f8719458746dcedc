package control

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Under a depth limit, a predicate of the library takes one level, and the goals that it calls go on below it.

func keyOf(name string, arity int) machine.Key {
	return machine.Key{Name: term.Intern(name), Arity: arity}
}

// followed are the exceptions, which take a level for each item of a list. They can make ever longer lists, which the limit must end.
var followed = func() map[machine.Key]bool {
	keys := map[machine.Key]bool{}
	for _, key := range []machine.Key{
		keyOf("member", 2), keyOf("member_", 3), keyOf("append", 3), keyOf("select", 3), keyOf("select_", 4), keyOf("last", 2), keyOf("last_", 3),
		keyOf("include", 3), keyOf("include_", 3), keyOf("exclude", 3), keyOf("exclude_", 3),
	} {
		keys[key] = true
	}
	for lists := 1; lists <= 4; lists++ {
		keys[keyOf("maplist", 1+lists)] = true
		keys[keyOf("maplist_", 1+lists)] = true
		keys[keyOf("foldl", 3+lists)] = true
		keys[keyOf("foldl_", 3+lists)] = true
	}
	return keys
}()

var (
	depthGrammarName = term.Intern("$depth_grammar")
	lengthKey        = keyOf("length", 2)
	depthLengthName  = term.Intern("$depth_length")
)

// levelsToGoal is how far below a predicate SWI-Prolog calls its goal, where that is not one level.
var levelsToGoal = map[machine.Key]int{
	keyOf("findall", 3):       5,
	keyOf("findall", 4):       4,
	keyOf("bagof", 3):         6,
	keyOf("setof", 3):         6,
	keyOf("aggregate_all", 3): 2,
	keyOf("phrase", 2):        3,
	keyOf("phrase", 3):        2,
}

// unlimited are the predicates that keep a goal for later, run it elsewhere, or must see it as it is.
var unlimited = []string{"freeze", "when", "pmap", "swarm", "tnot", "call_with_depth_limit"}

// limitGoalsIn returns a call of the library in which the goals keep to the limit.
func (s *depthScope) limitGoalsIn(m *machine.Machine, key machine.Key, goal term.Term, args []term.Term) term.Term {
	if key == lengthKey {
		return m.New(depthLengthName, s, args[0], args[1])
	}
	kinds := m.Library().Meta(key)
	if at := lambdaBody(key); at >= 0 {
		kinds = append(slices.Repeat([]machine.MetaArg{machine.Data}, at), machine.CalledGoal)
	}
	if len(kinds) == 0 || slices.Contains(unlimited, term.Spelling(key.Name)) {
		return goal
	}
	levels := term.Integer(max(levelsToGoal[key], 1))
	limited := m.New(key.Name, args...)
	for i, kind := range kinds {
		switch kind {
		case machine.Data:
		case machine.GrammarBody:
			limited.Args[i] = m.New(depthGrammarName, s, levels, args[i])
		case machine.InspectedGoal:
			limited.Args[i] = underHats(m, args[i], func(inner term.Term) term.Term { return m.New(depthGoalName, s, levels, inner) })
		default:
			limited.Args[i] = m.New(depthGoalName, s, levels, args[i])
		}
	}
	return limited
}

// underHats changes a goal and keeps the Bound^ in front of it, which bagof/3 must see.
func underHats(m *machine.Machine, goal term.Term, change func(term.Term) term.Term) term.Term {
	var (
		spine term.Spine
		bound []term.Term
	)
	module, goal := machine.StripModule(m.Store, machine.User, goal)
	for hat, ok := goal.(*term.Compound); ok && hat.Is('^', 2); hat, ok = goal.(*term.Compound) {
		m.Follow(&spine, hat)
		bound = append(bound, hat.Args[0])
		module, goal = machine.StripModule(m.Store, module, hat.Args[1])
	}
	changed := change(machine.Qualify(m.Store, module, goal))
	if bound == nil {
		return changed
	}
	return m.New('^', m.List(bound...), changed)
}
