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
	longestRecall = 8000
	longestQuery  = 200
	longestSearch = 4 << 20
	excerptBytes  = 200
)

// shelf is the history or the notes, as numbered texts.
type shelf struct {
	count int
	// item returns the members of a JSON object that name one, and its text.
	item func(index int) (label, text string)
	// find returns the index of the one with this id, or one out of range.
	find func(id string) int
}

func (a *archive) historyShelf() shelf {
	return shelf{
		count: len(a.history),
		item: func(i int) (string, string) {
			message := lastLine(a.history[i]).Message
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

func (a *archive) notesShelf() shelf {
	return shelf{
		count: len(a.notes),
		item: func(i int) (string, string) {
			return fmt.Sprintf(`"id":%s,"version":%d`, jsonterm.Quote(a.notes[i].name), a.notes[i].version), a.notes[i].text
		},
		find: func(id string) int { return slices.IndexFunc(a.notes, func(n note) bool { return n.name == id }) },
	}
}

func (s *Session) recall(t *task, argument func(string) string) (result json.RawMessage, mistake string) {
	const windowPercent = 10
	most := int(min(share(cmp.Or(t.window, MaxWindow), windowPercent)*effect.BytesPerToken, longestRecall))
	offset, err := strconv.Atoi(cmp.Or(argument("offset"), "0"))
	if err != nil || offset < 0 {
		return nil, "the offset is a whole number from 0"
	}
	from := t.archive.historyShelf()
	if source := argument("source"); source == "notes" {
		from = t.archive.notesShelf()
	} else if source != "" && source != "history" {
		return nil, "the source is history or notes"
	}
	switch argument("action") {
	case "read":
		return s.readFrom(from, argument("id"), offset, most)
	case "list":
		return s.searchIn(from, regexp.MustCompile(`^`), offset, most), ""
	case "search":
		query := argument("query")
		if query == "" || len(query) > longestQuery {
			return nil, fmt.Sprintf("a search needs a query of at most %d bytes", longestQuery)
		}
		return s.searchIn(from, regexp.MustCompile("(?i)"+regexp.QuoteMeta(strings.ToValidUTF8(query, ""))), offset, most), ""
	}
	return nil, "the action is list, read or search"
}

func (s *Session) readFrom(from shelf, id string, offset, most int) (result json.RawMessage, mistake string) {
	index := from.find(id)
	if index < 0 || index >= from.count {
		return nil, fmt.Sprintf("that source has nothing with the id %q; list or search it", effect.Headline(id))
	}
	label, text := from.item(index)
	s.Scan(len(text))
	start := len(startOf(text, offset))
	page := startOf(text[start:], most)
	return fmt.Appendf(nil, `{%s,"text":%s,"next":%s}`, label, jsonterm.Quote(page), nextOffset(start+len(page), len(text))), ""
}

// searchIn returns an excerpt of each text that matches, oldest first. Its "at" is the offset to read on from.
func (s *Session) searchIn(from shelf, pattern *regexp.Regexp, index, most int) json.RawMessage {
	var found []string
	for scanned := 0; index < from.count && most > excerptBytes && scanned < longestSearch; index++ {
		label, text := from.item(index)
		s.Spend(1 + len(text))
		scanned += len(text)
		if match := pattern.FindStringIndex(text); match != nil && text != "" {
			at := len(startOf(text, max(match[0]-excerptBytes/3, 0)))
			found = append(found, fmt.Sprintf(`{%s,"bytes":%d,"at":%d,"excerpt":%s}`, label, len(text), at, jsonterm.Quote(startOf(text[at:], excerptBytes))))
			most -= len(found[len(found)-1])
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
