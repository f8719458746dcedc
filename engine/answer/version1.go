package answer

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

var dictTag = regexp.MustCompile(`\w+\{`)

// IsSameList reports whether an answer of version 1, which wrote a list as a Prolog term, is the list that a later one gives as JSON.
func IsSameList(earlier, later string) bool {
	if !strings.HasPrefix(earlier, "[") || !strings.HasPrefix(later, "[") || json.Valid([]byte(earlier)) {
		return false
	}
	store := term.NewStore(term.Unlimited)
	var written string
	// What cannot be read or written is no such list.
	_ = term.Try(func() {
		if list, err := jsonterm.Decode(store, []byte(later)); err == nil {
			written = syntax.Write(store, list, syntax.WriteOptions{})
		}
	})
	return dictTag.ReplaceAllString(earlier, "{") == dictTag.ReplaceAllString(written, "{")
}
