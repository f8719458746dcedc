package term

import "testing"

func TestAVarMapKeepsEveryVariableApart(t *testing.T) {
	store := NewStore(Unlimited)
	// A branch gives out the same numbers as its parent.
	branch := store.Branch(0, 0)
	var (
		table VarMap
		pairs []varPair
	)
	for range 1000 {
		for _, from := range []*Var{store.NewVar(), branch.NewVar()} {
			if table.Get(from) != nil {
				t.Fatalf("%s is mapped before it is added", from.Name())
			}
			pairs = append(pairs, varPair{from: from, to: &Var{}})
			table.Add(from, pairs[len(pairs)-1].to)
		}
		if first := pairs[0]; table.Get(first.from) != first.to {
			t.Fatalf("the first variable is lost among %d", table.Len())
		}
	}
	for _, pair := range pairs {
		if table.Get(pair.from) != pair.to {
			t.Fatalf("%s is lost", pair.from.Name())
		}
	}
}
