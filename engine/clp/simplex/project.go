package simplex

import (
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

// Definition says that a variable equals a sum of others.
type Definition struct {
	Variable int
	Sum      *Sum
}

// Project says what the constraints imply for some of the variables, without
// mentioning the others. A disequation that needs the others is left out. It uses t up.
func (t *Tableau) Project(targets []int) (definitions []Definition, constraints []Constraint) {
	kept := make([]bool, len(t.columns))
	for _, v := range targets {
		kept[v] = true
	}
	hidden := func(each Term) bool { return !kept[each.Variable] }
	for v := range t.columns {
		if row := t.columns[v].row; kept[v] && row != nil {
			if at := slices.IndexFunc(row.Terms, hidden); at >= 0 {
				t.pivot(v, row.Terms[at].Variable)
			} else {
				definitions = append(definitions, Definition{Variable: v, Sum: row})
			}
		}
	}
	constraints = t.irredundant(t.inequalities())
	for v := range t.columns {
		t.Spend(1 + len(constraints))
		if !kept[v] && slices.ContainsFunc(constraints, func(c Constraint) bool { return c.Sum.coefficient(v) != nil }) {
			constraints = t.irredundant(t.without(v, constraints))
		}
	}
	for v, c := range t.columns {
		if !c.nonzero {
			continue
		}
		if e := t.expand(t.Variable(v)); len(e.Terms) > 0 && !slices.ContainsFunc(e.Terms, hidden) {
			constraints = append(constraints, Constraint{Sum: e, Relation: NotZero})
		}
	}
	return definitions, constraints
}

func inequality(e *Sum, strict bool) Constraint {
	if strict {
		return Constraint{Sum: e, Relation: Negative}
	}
	return Constraint{Sum: e, Relation: NotPositive}
}

// inequalities returns the bounds, in terms of the variables that are not basic.
func (t *Tableau) inequalities() (all []Constraint) {
	for v, c := range t.columns {
		for s, b := range c.bounds {
			if b == nil {
				continue
			}
			e := t.expand(t.Minus(t.Variable(v), b.inside.real))
			if side(s) == lower {
				e = t.Scale(MinusOne, e)
			}
			all = append(all, inequality(e, b.strict))
		}
	}
	return all
}

// without removes a variable from inequalities by Fourier and Motzkin's method.
func (f Field) without(v int, all []Constraint) (rest []Constraint) {
	bytes := 0
	for _, above := range all {
		a := above.Sum.coefficient(v)
		if a == nil {
			rest = append(rest, above)
		}
		if a == nil || a.Sign() < 0 {
			continue
		}
		f.Spend(len(all))
		for _, below := range all {
			if b := below.Sum.coefficient(v); b != nil && b.Sign() < 0 {
				e := f.combine(above.Sum, f.Neg(f.Mul(a, f.Inv(b))), below.Sum)
				rest = append(rest, inequality(e, above.Relation == Negative || below.Relation == Negative))
				bytes += e.bytes
				f.Reserve(bytes)
			}
		}
	}
	return rest
}

// irredundant drops each inequality that the others imply.
func (t *Tableau) irredundant(all []Constraint) []Constraint {
	for i := len(all) - 1; i >= 0; i-- {
		t.Spend(term.WorkPerGas + 4*len(t.columns))
		trial := New(t.Store)
		for range t.columns {
			trial.NewVariable()
		}
		needed := trial.Constrain(inequality(t.Scale(MinusOne, all[i].Sum), all[i].Relation != Negative))
		for j, other := range all {
			needed = needed && (j == i || trial.Constrain(other))
		}
		if !needed {
			all = slices.Delete(all, i, i+1)
		}
	}
	return all
}
