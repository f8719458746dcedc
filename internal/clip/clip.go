// Package clip shortens text for display. It is pure, so the engine and workflows may use it.
package clip

// Text returns text if it has at most so many characters, and otherwise that many and an ellipsis.
// A byte that is not UTF-8 counts as one character.
func Text(text string, characters int) string {
	count := 0
	for offset := range text {
		if count == characters {
			return text[:offset] + "…"
		}
		count++
	}
	return text
}
