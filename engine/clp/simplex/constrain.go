package simplex

import (
	"math/big"
	"slices"
)

// Relation is how a sum compares with zero.
type Relation uint8

// The relations.
const (
	IsZero Relation = iota
	NotZero
	Negative
	NotPositive
)

// Holds reports whether a number of this sign stands in the relation to zero.
func (r Relation) Holds(sign int) bool {
	switch r {
	case IsZero:
		return sign == 0
	case NotZero:
		return sign != 0
	case Negative:
		return sign < 0
	}
	return sign <= 0
}

// Constraint relates a sum to zero.
type Constraint struct {
	Sum      *Sum
	Relation Relation
}

// Constrain adds a constraint, and reports whether there is still a solution.
func (t *Tableau) Constrain(c Constraint) bool {
	e := t.expand(c.Sum)
	switch {
	case len(e.Terms) == 0:
		return c.Relation.Holds(e.Constant.Sign())
	case c.Relation == IsZero:
		return t.eliminate(e) && t.repair()
	case c.Relation == NotZero:
		v := t.name(e)
		t.columns[v].nonzero = true
		return true
	case len(c.Sum.Terms) == 1:
		e = c.Sum
	case len(e.Terms) > 1:
		e = t.Variable(t.name(e))
	}
	only := e.Terms[0]
	limit := t.Mul(t.Neg(e.Constant), t.Inv(only.Coefficient))
	return t.tighten(only.Variable, towards(only.Coefficient.Sign()), limit, c.Relation == Negative) && t.repair()
}

func (t *Tableau) tighten(v int, s side, limit *big.Rat, strict bool) bool {
	c := &t.columns[v]
	if old := c.bounds[s]; old != nil {
		if looser := t.Cmp(limit, old.inside.real) * s.sign(); looser > 0 || looser == 0 && !strict {
			return true
		}
	}
	c.bounds[s] = &bound{inside: point{real: limit, delta: [...]*big.Rat{lower: One, upper: MinusOne}[s]}, strict: strict}
	if opposite := c.bounds[upper-s]; opposite != nil && t.Cmp(limit, opposite.inside.real) != s.sign() {
		return t.pin(v, limit)
	}
	t.setValue(v, c.value)
	if c.excess != 0 && c.row == nil {
		t.move(v, t.gap(c.value, c.bounds[s].inside, One))
	}
	return true
}

// pin gives a variable that is not yet fixed its only value.
func (t *Tableau) pin(v int, value *big.Rat) bool {
	return t.eliminate(t.expand(t.Minus(t.Variable(v), value)))
}

// eliminate solves an expanded sum that is zero for one of its variables.
func (t *Tableau) eliminate(zero *Sum) bool {
	// The newest variable is in the fewest rows, and one without bounds needs no repair.
	chosen := zero.Terms[len(zero.Terms)-1]
	for _, each := range zero.Terms {
		if t.columns[each.Variable].bounds == [2]*bound{} {
			chosen = each
		}
	}
	t.move(chosen.Variable, t.gap(t.evaluate(zero), point{real: Zero, delta: Zero}, t.Inv(chosen.Coefficient)))
	for _, v := range t.solveFor(chosen.Variable, zero) {
		if !t.retire(v) {
			return false
		}
	}
	return true
}

// retire checks a variable whose row has become constant against its true bounds, and drops them.
func (t *Tableau) retire(v int) bool {
	c := &t.columns[v]
	for s, b := range c.bounds {
		if b == nil {
			continue
		}
		if beyond := t.Cmp(c.row.Constant, b.inside.real) * side(s).sign(); beyond > 0 || beyond == 0 && b.strict {
			return false
		}
	}
	c.bounds = [2]*bound{}
	c.excess = 0
	t.Fixed = append(t.Fixed, v)
	return !c.nonzero || c.row.Constant.Sign() != 0
}

// repair brings every variable within its bounds. Taking the first candidate each time (Bland's rule) prevents cycles.
func (t *Tableau) repair() bool {
	for {
		t.Spend(len(t.columns))
		v := slices.IndexFunc(t.columns, func(c column) bool { return c.excess != 0 })
		if v < 0 {
			return true
		}
		c := t.columns[v]
		target := c.bounds[towards(c.excess)].inside
		at := slices.IndexFunc(c.row.Terms, func(each Term) bool { return t.canMove(each.Variable, -c.excess*each.Coefficient.Sign()) })
		if at >= 0 {
			entering := c.row.Terms[at]
			t.move(entering.Variable, t.gap(c.value, target, t.Inv(entering.Coefficient)))
			t.pivot(v, entering.Variable)
			continue
		}
		if t.Cmp(c.value.real, target.real) != 0 {
			return false
		}
		// The row just reaches its bound, and only with each of its variables on theirs.
		for _, each := range c.row.Terms {
			if !t.pin(each.Variable, t.columns[each.Variable].value.real) {
				return false
			}
		}
	}
}
