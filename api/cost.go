package api

import (
	"cmp"
	"math"
	"strconv"
)

// Pricing says how much of what some calls cost is known.
type Pricing string

// The kinds of Pricing.
const (
	// Priced is a whole cost, which may be zero.
	Priced Pricing = "priced"
	// PartlyPriced is a cost that leaves out the calls of a model whose price is not known.
	PartlyPriced Pricing = "partly"
	// Unpriced is a cost that is not known at all.
	Unpriced Pricing = "unpriced"
)

// Pricing says what the Cost stands for.
func (t Tally) Pricing() Pricing {
	if t.Cost == 0 && t.Tokens > 0 {
		return cmp.Or(t.CostIs, Unpriced)
	}
	return cmp.Or(t.CostIs, Priced)
}

// CostText returns the cost as far as that is known.
func (t Tally) CostText() string {
	switch pricing := t.Pricing(); {
	case pricing == Priced:
		return FormatCost(t.Cost)
	case pricing == PartlyPriced && t.Cost > 0:
		return "unknown, at least " + FormatCost(t.Cost)
	}
	return "unknown"
}

// FormatCost writes an amount with two decimals, or with more if it needs them to show two digits.
func FormatCost(cost float64) string {
	if cost <= 0 {
		return "0"
	}
	firstDigit := -int(math.Floor(math.Log10(cost)))
	return strconv.FormatFloat(cost, 'f', max(2, firstDigit+1), 64)
}

func (t Tally) isNothing() bool { return t.Cost == 0 && t.Tokens == 0 }

// CostIsWith returns the CostIs of a sum of two tallies.
func (t Tally) CostIsWith(other Tally) Pricing {
	switch {
	case t.isNothing():
		return other.CostIs
	case other.isNothing():
		return t.CostIs
	case t.Pricing() != other.Pricing():
		return PartlyPriced
	case t.Pricing() == Priced && t.Cost+other.Cost > 0:
		return ""
	}
	return t.CostIs
}

// costIsOfPart returns the CostIs of some of the tally's calls.
func (t Tally) costIsOfPart(part Tally) Pricing {
	switch {
	case part.isNothing():
		return ""
	case t.Pricing() == Priced && part.Cost == 0:
		return Priced
	}
	return t.CostIs
}
