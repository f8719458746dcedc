package check

import (
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// visitCalls shows visit each goal of these clauses and of those that they may call, a task's tools among them.
// It looks inside a goal only if visit returns true.
func (c *checker) visitCalls(roots []*loader.Clause, visit func(clause *loader.Clause, goal loader.Goal) bool) {
	pending := append([]*loader.Clause{}, roots...)
	seen := map[machine.Key]bool{}
	hasTools := false
	for i := 0; i < len(pending); i++ {
		clause := pending[i]
		for goals := []loader.Goal{loader.NewGoal(clause.Body, 0, clause.Site)}; len(goals) > 0; {
			goal := goals[len(goals)-1]
			goals = goals[:len(goals)-1]
			c.store.Spend(term.WorkPerGas)
			if !visit(clause, goal) {
				continue
			}
			goals = append(goals, c.unit.Subgoals(goal)...)
			if key, _ := goal.Key(); !seen[key] {
				seen[key] = true
				pending = append(pending, c.rules[key]...)
			}
			if c.builtinName(goal) == "task" && !hasTools {
				hasTools = true
				pending = append(pending, c.toolClauses...)
			}
		}
	}
}

// entryClauses returns those of agent_main.
func (c *checker) entryClauses() (clauses []*loader.Clause) {
	for arity := range 4 {
		clauses = append(clauses, c.rules[machine.Key{Name: entryName, Arity: arity}]...)
	}
	return clauses
}
