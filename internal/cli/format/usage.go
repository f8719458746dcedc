package format

import (
	"fmt"

	"github.com/durableclause/durableclause/api"
)

// Tally returns an amount of model calls, with its cost.
func Tally(used api.Tally) string {
	return fmt.Sprintf("%s, %d tokens", Plural(used.Calls, "call"), used.Tokens) + Cost(", ", used)
}

// Cost returns a separator and the cost, as far as that is known, or nothing if no token was used.
func Cost(separator string, used api.Tally) string {
	if used.Tokens == 0 && used.Cost == 0 {
		return ""
	}
	return separator + "cost " + used.CostText()
}

// PaidAndReused returns a sentence on the usage of a fork.
func PaidAndReused(usage api.Usage) string {
	return fmt.Sprintf("Paid: %s. Reused: %s.", Tally(usage.Tally()), Tally(usage.Reused.Tally()))
}
