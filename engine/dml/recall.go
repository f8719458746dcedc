package dml

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/jsonterm"
)

// The bounds of one recall, in bytes.
const (
	maxRecallBytes = 8000
	maxQueryBytes  = 200
	maxSearchBytes = 4 << 20
	excerptBytes   = 200
)

// recallSource is the history or the notes, as numbered texts.
type recallSource struct {
	count int
	// item returns the members of a JSON object that name one, and its text.
	item func(index int) (label, text string)
	// find returns the index of the one with this id, or one out of range.
	find func(id string) int
}

func (a *archive) historySource() recallSource {
	return recallSource{
		count: len(a.history),
		item: func(i int) (string, string) {
			message := lastMessage(a.history[i]).Message
			// A search would otherwise find its own query.
			message.Calls = slices.DeleteFunc(slices.Clone(message.Calls), func(call effect.Call) bool { return isContextTool(call.Name) })
			return fmt.Sprintf(`"id":"%d","window":%d,"role":%q`, i+1, sort.SearchInts(a.starts, i+1)+1, message.Role), withCalls(message)
		},
		find: func(id string) int {
			number, _ := strconv.Atoi(id)
			return number - 1
		},
	}
}

func (a *archive) notesSource() recallSource {
	return recallSource{
		count: len(a.notes),
		item: func(i int) (string, string) {
			return fmt.Sprintf(`"id":%s,"version":%d`, jsonterm.Quote(a.notes[i].name), a.notes[i].version), a.notes[i].text
		},
		find: func(id string) int { return slices.IndexFunc(a.notes, func(n note) bool { return n.name == id }) },
	}
}

func (s *Session) recall(t *task, argument func(string) string) (result json.RawMessage, mistake string) {
	const windowPercent = 10
	maxBytes := int(min(percentOf(cmp.Or(t.window, MaxWindow), windowPercent)*effect.BytesPerToken, maxRecallBytes))
	offset, err := strconv.Atoi(cmp.Or(argument("offset"), "0"))
	if err != nil || offset < 0 {
		return nil, "the offset is a whole number from 0"
	}
	from := t.archive.historySource()
	if source := argument("source"); source == "notes" {
		from = t.archive.notesSource()
	} else if source != "" && source != "history" {
		return nil, "the source is history or notes"
	}
	switch argument("action") {
	case "read":
		return s.readFrom(from, argument("id"), offset, maxBytes)
	case "list":
		return s.searchIn(from, regexp.MustCompile(`^`), offset, maxBytes), ""
	case "search":
		query := argument("query")
		if query == "" || len(query) > maxQueryBytes {
			return nil, fmt.Sprintf("a search needs a query of at most %d bytes", maxQueryBytes)
		}
		return s.searchIn(from, regexp.MustCompile("(?i)"+regexp.QuoteMeta(strings.ToValidUTF8(query, ""))), offset, maxBytes), ""
	}
	return nil, "the action is list, read or search"
}

func (s *Session) readFrom(from recallSource, id string, offset, maxBytes int) (result json.RawMessage, mistake string) {
	index := from.find(id)
	if index < 0 || index >= from.count {
		return nil, fmt.Sprintf("that source has nothing with the id %q; list or search it", effect.Headline(id))
	}
	label, text := from.item(index)
	s.Scan(len(text))
	start := len(prefixOf(text, offset))
	page := prefixOf(text[start:], maxBytes)
	return fmt.Appendf(nil, `{%s,"text":%s,"next":%s}`, label, jsonterm.Quote(page), nextOffset(start+len(page), len(text))), ""
}

// searchIn returns an excerpt of each text that matches, oldest first. Its "at" is the offset to read on from.
func (s *Session) searchIn(from recallSource, pattern *regexp.Regexp, index, maxBytes int) json.RawMessage {
	var found []string
	for scanned := 0; index < from.count && maxBytes > excerptBytes && scanned < maxSearchBytes; index++ {
		label, text := from.item(index)
		s.Spend(1 + len(text))
		scanned += len(text)
		if match := pattern.FindStringIndex(text); match != nil && text != "" {
			at := len(prefixOf(text, max(match[0]-excerptBytes/3, 0)))
			excerpt := jsonterm.Quote(prefixOf(text[at:], excerptBytes))
			found = append(found, fmt.Sprintf(`{%s,"bytes":%d,"at":%d,"excerpt":%s}`, label, len(text), at, excerpt))
			maxBytes -= len(found[len(found)-1])
		}
	}
	return fmt.Appendf(nil, `{"found":[%s],"next":%s}`, strings.Join(found, ","), nextOffset(index, from.count))
}

func nextOffset(next, end int) string {
	if next >= end {
		return "null"
	}
	return strconv.Itoa(next)
}
