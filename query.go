package durableclause

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// This file writes the terms of Temporal's visibility queries. However a text is escaped, Temporal's SQL stores
// get some characters wrong, so those stay out of the query and the client compares the results itself.

// sqliteSeparator is what Temporal puts between the keywords of a list in SQLite.
const sqliteSeparator = "♡"

// searchablePrefix returns the start of a text that every store can look for. Temporal escapes double quotes, backslashes
// and control characters as only MySQL reads them, drops single quotes at either end, and on PostgreSQL takes ? for a parameter.
func searchablePrefix(text string) string {
	if strings.HasPrefix(text, "'") {
		return ""
	}
	end := strings.IndexFunc(text, func(r rune) bool {
		return strings.ContainsRune(`"\?`+sqliteSeparator, r) || unicode.IsControl(r) || r == utf8.RuneError
	})
	if end >= 0 {
		text = text[:end]
	}
	return strings.TrimRight(text, "'")
}

func isSearchable(text string) bool { return searchablePrefix(text) == text }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// equals is for a value that is searchable, as our own constants are. For a user's text there is mayEqual.
func equals(attribute, value string) string { return attribute + " = " + literal(value) }

// mayEqual holds wherever a keyword has the value. If that is not searchable, it also holds for some others.
func mayEqual(attribute, value string) string {
	switch prefix := searchablePrefix(value); prefix {
	case value:
		return equals(attribute, value)
	case "":
		return attribute + " IS NOT NULL"
	default:
		return attribute + " STARTS_WITH " + literal(prefix)
	}
}

func compareTime(attribute, operator string, t time.Time) string {
	return fmt.Sprintf("%s %s '%s'", attribute, operator, t.UTC().Format(time.RFC3339Nano))
}

// hasKeyword also finds a keyword that SQLite has split at its separator.
func hasKeyword(list []string, keyword string) bool {
	parts := strings.Split(keyword, sqliteSeparator)
	for i := range list {
		if list[i] == keyword || slices.Equal(list[i:min(i+len(parts), len(list))], parts) {
			return true
		}
	}
	return false
}
