package check

import "strings"

// suggest returns a question about the nearest spelling, or otherwise.
func (c *checker) suggest(word string, candidates []string, otherwise string) string {
	if near := c.nearest(word, candidates); near != "" {
		return "did you mean " + near + "?"
	}
	return otherwise
}

// nearest returns the candidate that word is most likely a slip for, or "".
func (c *checker) nearest(word string, candidates []string) (best string) {
	fold := func(text string) []rune { return []rune(strings.ToLower(strings.ReplaceAll(text, "_", ""))) }
	folded := fold(word)
	allowed := min(len(folded)/3, 3)
	for _, candidate := range candidates {
		other := fold(candidate)
		if candidate == word || len(other) > len(folded)+allowed || len(folded) > len(other)+allowed {
			continue
		}
		c.store.Spend(len(folded) * len(other))
		if edits := editDistance(folded, other); edits <= allowed {
			best = candidate
			allowed = edits - 1
		}
	}
	return best
}

// editDistance counts insertions, deletions, replacements, and swaps of neighbours.
func editDistance(a, b []rune) int {
	var twoBack, previous []int
	for i := range len(a) + 1 {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = previous[j-1]
			default:
				row[j] = 1 + min(previous[j], row[j-1], previous[j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					row[j] = min(row[j], 1+twoBack[j-2])
				}
			}
		}
		twoBack = previous
		previous = row
	}
	return previous[len(b)]
}
