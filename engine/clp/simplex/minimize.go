package simplex

import "math/big"

// Minimize moves the current solution to where e is least, and returns that
// infimum. It reports false, and leaves t usable, if e has no lower limit.
func (t *Tableau) Minimize(e *Sum) (*big.Rat, bool) {
	objective := t.name(t.expand(e))
	defer func() { t.columns = t.columns[:objective] }()
	for stalled := false; ; {
		entering, found := t.improving(t.columns[objective].row, stalled)
		if !found {
			return t.columns[objective].value.real, true
		}
		direction := [...]*big.Rat{lower: MinusOne, upper: One}[towards(-entering.Coefficient.Sign())]
		blocker, distance := t.firstBlocker(entering.Variable, direction)
		if blocker < 0 {
			return nil, false
		}
		t.move(entering.Variable, t.addScaled(point{real: Zero, delta: Zero}, direction, distance))
		if blocker != entering.Variable {
			t.pivot(blocker, entering.Variable)
		}
		stalled = distance.real.Sign() == 0
	}
}

// improving returns the steepest term by which a row can fall, or when stalled the first, which prevents cycles.
func (t *Tableau) improving(row *Sum, stalled bool) (best Term, found bool) {
	steepest := Zero
	for _, each := range row.Terms {
		slope := each.Coefficient
		if !t.canMove(each.Variable, -slope.Sign()) {
			continue
		}
		if stalled {
			return each, true
		}
		if slope.Sign() < 0 {
			slope = t.Neg(slope)
		}
		if t.Cmp(slope, steepest) > 0 {
			best = each
			steepest = slope
			found = true
		}
	}
	return best, found
}

// firstBlocker returns the variable that first meets a bound as v moves, or -1, and how far v has moved by then.
func (t *Tableau) firstBlocker(v int, direction *big.Rat) (blocker int, distance point) {
	t.Spend(2 * len(t.columns))
	blocker = -1
	for i, c := range t.columns {
		rate := c.row.coefficient(v)
		if i == v {
			rate = One
		}
		if rate == nil {
			continue
		}
		if b := c.bounds[towards(rate.Sign()*direction.Sign())]; b != nil {
			if room := t.gap(c.value, b.inside, t.Inv(t.Mul(rate, direction))); blocker < 0 || t.order(room, distance) < 0 {
				blocker = i
				distance = room
			}
		}
	}
	return blocker, distance
}
