package simplex_test

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/durableclause/durableclause/engine/clp/simplex"
	"github.com/durableclause/durableclause/engine/term"
)

const variables = 3

// inequality says that a sum is at most zero, or below. The constant is last.
type inequality struct {
	coefficients [variables + 1]int64
	strict       bool
}

func (q inequality) opposite(strict bool) inequality {
	for i := range q.coefficients {
		q.coefficients[i] = -q.coefficients[i]
	}
	return inequality{q.coefficients, strict}
}

// satisfiable decides by eliminating one variable after another, which shares nothing with the simplex.
func satisfiable(all []inequality, more ...inequality) bool {
	all = slices.Concat(all, more)
	for v := range variables {
		var rest []inequality
		for _, p := range all {
			if p.coefficients[v] == 0 {
				rest = append(rest, p)
			}
			for _, q := range all {
				if a, b := p.coefficients[v], -q.coefficients[v]; a > 0 && b > 0 {
					sum := inequality{strict: p.strict || q.strict}
					for i := range sum.coefficients {
						sum.coefficients[i] = b*p.coefficients[i] + a*q.coefficients[i]
					}
					rest = append(rest, sum)
				}
			}
		}
		all = rest
	}
	return !slices.ContainsFunc(all, func(q inequality) bool {
		return q.coefficients[variables] > 0 || q.coefficients[variables] == 0 && q.strict
	})
}

// below returns the inequality that puts a sum strictly below a limit.
func below(sum inequality, limit *big.Rat) inequality {
	for i := range sum.coefficients {
		sum.coefficients[i] *= limit.Denom().Int64()
	}
	sum.coefficients[variables] -= limit.Num().Int64()
	return inequality{sum.coefficients, true}
}

func randomSum(random *rand.Rand) (q inequality) {
	for i := range q.coefficients {
		q.coefficients[i] = []int64{0, 0, 0, 1, -1, 1, -1, 2, -3}[random.IntN(9)]
	}
	return q
}

func toSum(t *simplex.Tableau, q inequality) *simplex.Sum {
	var terms []simplex.Term
	for v := range variables {
		terms = append(terms, simplex.Term{Variable: v, Coefficient: big.NewRat(q.coefficients[v], 1)})
	}
	return t.Collect(terms, big.NewRat(q.coefficients[variables], 1))
}

func TestAgreesWithElimination(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	store := term.NewStore(term.Unlimited)
	for range 1500 {
		tableau := simplex.New(store)
		for range variables {
			tableau.NewVariable()
		}
		var all []inequality
		for range 7 {
			q, relation := randomSum(random), simplex.NotPositive
			switch random.IntN(8) {
			case 0:
				all = append(all, q.opposite(false))
				relation = simplex.IsZero
			case 1:
				q.strict = true
				relation = simplex.Negative
			}
			all = append(all, q)
			got := tableau.Constrain(simplex.Constraint{Sum: toSum(tableau, q), Relation: relation})
			if want := satisfiable(all); got != want {
				t.Fatalf("%v: satisfiable is %v, want %v", all, got, want)
			}
			if !got {
				break
			}
			checkFixed(t, tableau, all)
			checkMinimum(t, tableau.Clone(), all, randomSum(random))
		}
	}
}

func checkFixed(t *testing.T, tableau *simplex.Tableau, all []inequality) {
	t.Helper()
	for v := range variables {
		var alone inequality
		alone.coefficients[v] = 1
		less := below(alone, tableau.Value(tableau.Variable(v)))
		want := !satisfiable(all, less) && !satisfiable(all, less.opposite(true))
		if got := slices.Contains(tableau.Fixed, v); got != want {
			t.Fatalf("%v: variable %d fixed is %v, want %v", all, v, got, want)
		}
	}
}

func checkMinimum(t *testing.T, tableau *simplex.Tableau, all []inequality, objective inequality) {
	t.Helper()
	least, bounded := tableau.Minimize(toSum(tableau, objective))
	if !bounded {
		if !satisfiable(all, below(objective, big.NewRat(-100_000, 1))) {
			t.Fatalf("%v: %v has a lower limit", all, objective)
		}
		return
	}
	closure := append(slices.Clone(all), below(objective, least))
	for i := range closure {
		closure[i].strict = false
	}
	if satisfiable(all, below(objective, least)) || !satisfiable(closure) {
		t.Fatalf("%v: the infimum of %v is not %v", all, objective, least)
	}
}
