// Package visibility writes the terms of Temporal's list queries, and reads the search attributes in their results.
// However a text is escaped, Temporal's SQL stores get some characters wrong. So those stay out of the query,
// and the caller compares the results itself.
package visibility

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
)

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

// IsSearchable reports whether every store can look for the whole text.
func IsSearchable(text string) bool { return searchablePrefix(text) == text }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Equals is for a value that is searchable, as our own constants are. For a user's text there is MayEqual.
func Equals(attribute, value string) string { return attribute + " = " + literal(value) }

// In is Equals for any of some values.
func In(attribute string, values []string) string {
	literals := make([]string, len(values))
	for i, value := range values {
		literals[i] = literal(value)
	}
	return attribute + " IN (" + strings.Join(literals, ", ") + ")"
}

// NotIn holds where an attribute is set to none of the values.
func NotIn(attribute string, values []string) string { return In(attribute+" NOT", values) }

// MayEqual holds wherever a keyword has the value. If that is not searchable, it also holds for some others.
func MayEqual(attribute, value string) string {
	switch prefix := searchablePrefix(value); prefix {
	case value:
		return Equals(attribute, value)
	case "":
		return attribute + " IS NOT NULL"
	default:
		return attribute + " STARTS_WITH " + literal(prefix)
	}
}

// CompareTime takes the operator < or >.
func CompareTime(attribute, operator string, t time.Time) string {
	return fmt.Sprintf("%s %s '%s'", attribute, operator, t.UTC().Format(time.RFC3339Nano))
}

// HasKeyword also finds a keyword that SQLite has split at its separator.
func HasKeyword(list []string, keyword string) bool {
	parts := strings.Split(keyword, sqliteSeparator)
	for i := range list {
		if list[i] == keyword || slices.Equal(list[i:min(i+len(parts), len(list))], parts) {
			return true
		}
	}
	return false
}

func attribute[T string | []string](info *workflowpb.WorkflowExecutionInfo, key temporal.SearchAttributeKey) (value T) {
	// Most are optional.
	_ = converter.GetDefaultDataConverter().FromPayload(info.GetSearchAttributes().GetIndexedFields()[key.GetName()], &value)
	return value
}

// Keyword returns a workflow's search attribute, or "".
func Keyword(info *workflowpb.WorkflowExecutionInfo, key temporal.SearchAttributeKey) string {
	// SQLite gives a text with its separator back as a list.
	return cmp.Or(attribute[string](info, key), strings.Join(Keywords(info, key), sqliteSeparator))
}

// Keywords returns a search attribute that is a list.
func Keywords(info *workflowpb.WorkflowExecutionInfo, key temporal.SearchAttributeKey) []string {
	return attribute[[]string](info, key)
}
