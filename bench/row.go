package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// row is one line of the table.
type row struct {
	what, result, target string
	met                  bool
}

func (r row) String() string {
	if !r.met {
		r.target += " (missed)"
	}
	return fmt.Sprintf("| %s | %s | %s |", r.what, r.result, r.target)
}

func amount(value float64, unit string) string {
	decimals := 2
	if value >= 20 {
		decimals = 0
	} else if value < 0.1 {
		decimals = 3
	}
	return strings.TrimSpace(fmt.Sprintf("%.*f %s", decimals, value, unit))
}

func under(what string, value, limit float64, unit string) row {
	return row{what: what, result: amount(value, unit), target: fmt.Sprintf("under %g %s", limit, unit), met: value < limit}
}

func atMost(what string, value, limit float64) row {
	return row{what: what, result: amount(value, "×"), target: fmt.Sprintf("at most %g ×", limit), met: value <= limit}
}

func atLeast(what string, value, limit float64) row {
	return row{what: what, result: amount(value, "×"), target: fmt.Sprintf("at least %g ×", limit), met: value >= limit}
}

func exactly(what string, count, want int) row {
	return row{what: what, result: fmt.Sprint(count), target: fmt.Sprint("exactly ", want), met: count == want}
}

func medianOf[T any](items []T, value func(T) float64) T {
	return slices.SortedFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(value(a), value(b)) })[len(items)/2]
}

func median(runs int, measure func() float64) float64 {
	values := make([]float64, runs)
	for i := range values {
		values[i] = measure()
	}
	return medianOf(values, func(value float64) float64 { return value })
}
