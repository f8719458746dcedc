// Package simplex solves linear constraints over the rationals, exactly and one at a time.
//
// It is the bounded-variable simplex of Dutertre and de Moura, with one change:
// every bound is treated as strict, so the current solution lies inside the
// feasible region. When no such solution exists, the bounds that forbid it can
// only hold as equations, which are then solved. So a variable has only one
// possible value exactly when its row is a constant.
package simplex

import (
	"math/big"
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

const columnBytes = 64

// side is lower or upper.
type side int

const (
	lower side = iota
	upper
)

// towards returns the side that a change of this sign approaches.
func towards(sign int) side {
	if sign < 0 {
		return lower
	}
	return upper
}

func (s side) sign() int { return 2*int(s) - 1 }

type bound struct {
	// inside is the bound, nudged into the feasible region.
	inside point
	strict bool
}

type column struct {
	// row gives a basic variable in terms of the others, and is nil for those.
	row    *Sum
	value  point
	bounds [2]*bound
	// excess is -1 while the value is below its bounds, and 1 while above.
	excess  int
	nonzero bool
}

// Tableau is a satisfiable set of constraints. After a method has returned false it must be dropped.
type Tableau struct {
	Field
	columns []column
	// Fixed lists the variables that have come down to one value since Clone.
	Fixed []int
}

// New returns a tableau without variables.
func New(s *term.Store) *Tableau { return &Tableau{Field: Field{Store: s}} }

// Clone returns a tableau that can change without affecting t.
func (t *Tableau) Clone() *Tableau {
	t.Spend(term.WorkPerGas + 6*len(t.columns))
	return &Tableau{Field: t.Field, columns: append(make([]column, 0, len(t.columns)+2), t.columns...)}
}

// Len returns the number of variables.
func (t *Tableau) Len() int { return len(t.columns) }

// Bytes returns the memory that t holds, some of it shared with its clones.
func (t *Tableau) Bytes() int {
	t.Spend(len(t.columns) / 2)
	bytes := len(t.columns) * columnBytes
	for i := range t.columns {
		if row := t.columns[i].row; row != nil {
			bytes += row.bytes
		}
	}
	return bytes
}

// Count implements term.Holder.
func (t *Tableau) Count(c *term.Census) {
	c.AddBytes(len(t.columns) * columnBytes)
	for i := range t.columns {
		if row := t.columns[i].row; row != nil {
			c.AddHolder(row)
		}
	}
}

// NewVariable adds a variable that may have any value.
func (t *Tableau) NewVariable() int {
	t.columns = append(t.columns, column{value: point{real: Zero, delta: Zero}})
	return len(t.columns) - 1
}

// Absorb adds the variables and constraints of other, and returns what it added to their numbers.
func (t *Tableau) Absorb(other *Tableau) (offset int) {
	offset = len(t.columns)
	for _, c := range other.columns {
		t.Spend(term.WorkPerGas)
		if c.row != nil {
			terms := slices.Clone(c.row.Terms)
			for i := range terms {
				terms[i].Variable += offset
			}
			c.row = t.newSum(terms, c.row.Constant)
		}
		t.columns = append(t.columns, c)
	}
	return offset
}

// Value returns what e is in the current solution, which may lie on a strict bound.
func (t *Tableau) Value(e *Sum) *big.Rat { return t.evaluate(e).real }

func (t *Tableau) evaluate(e *Sum) point {
	value := point{real: e.Constant, delta: Zero}
	for _, each := range e.Terms {
		value = t.addScaled(value, each.Coefficient, t.columns[each.Variable].value)
	}
	return value
}

// expand returns e in terms of variables that are not basic.
func (t *Tableau) expand(e *Sum) *Sum {
	terms, constant := make([]Term, 0, len(e.Terms)), e.Constant
	for _, each := range e.Terms {
		row := t.columns[each.Variable].row
		if row == nil {
			terms = append(terms, each)
			continue
		}
		constant = t.Add(constant, t.Mul(each.Coefficient, row.Constant))
		for _, inner := range row.Terms {
			terms = append(terms, Term{Variable: inner.Variable, Coefficient: t.Mul(each.Coefficient, inner.Coefficient)})
		}
	}
	return t.Collect(terms, constant)
}

// name adds a basic variable that equals an expanded sum.
func (t *Tableau) name(row *Sum) int {
	t.columns = append(t.columns, column{row: row, value: t.evaluate(row)})
	return len(t.columns) - 1
}

func (t *Tableau) setValue(v int, value point) {
	c := &t.columns[v]
	c.value = value
	c.excess = 0
	for _, s := range [...]side{lower, upper} {
		if b := c.bounds[s]; b != nil && t.order(value, b.inside) == s.sign() {
			c.excess = s.sign()
		}
	}
}

// move adds to the value of a variable that is not basic, and keeps the rows true.
func (t *Tableau) move(v int, by point) {
	t.Spend(2 * len(t.columns))
	t.setValue(v, t.addScaled(t.columns[v].value, One, by))
	for i := range t.columns {
		if coefficient := t.columns[i].row.coefficient(v); coefficient != nil {
			t.setValue(i, t.addScaled(t.columns[i].value, coefficient, by))
		}
	}
}

// solveFor makes v basic by an expanded sum that is zero, and returns the rows that this makes constant.
func (t *Tableau) solveFor(v int, zero *Sum) (constant []int) {
	t.Spend(2 * len(t.columns))
	// What this adds to a row cancels v there.
	cancel := t.Scale(t.Neg(t.Inv(zero.coefficient(v))), zero)
	t.columns[v].row = t.Variable(v)
	bytes := 0
	for i := range t.columns {
		c := &t.columns[i]
		if coefficient := c.row.coefficient(v); coefficient != nil {
			c.row = t.combine(c.row, coefficient, cancel)
			bytes += c.row.bytes
			t.Reserve(bytes)
			if len(c.row.Terms) == 0 {
				constant = append(constant, i)
			}
		}
	}
	return constant
}

// pivot makes a variable basic in place of one whose row has it. No value changes.
func (t *Tableau) pivot(leaving, entering int) {
	zero := t.combine(t.columns[leaving].row, MinusOne, t.Variable(leaving))
	t.columns[leaving].row = nil
	t.solveFor(entering, zero)
}

// canMove reports whether a variable that is not basic has room in the direction of this sign.
func (t *Tableau) canMove(v, sign int) bool {
	b := t.columns[v].bounds[towards(sign)]
	return b == nil || t.order(t.columns[v].value, b.inside) != 0
}
