package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/clip"
	"github.com/durableclause/durableclause/internal/sheet"
)

// Report is where a batch stands, and what has gone wrong in it.
type Report struct {
	ID string `json:"id"`
	api.BatchState
	// Failures are those of the rows that failed, and Problems the tool calls that failed or were refused in
	// rows that have ended. The cause with most rows comes first.
	Failures []Cause `json:"failures"`
	Problems []Cause `json:"problems"`
	// Cancelled has the rows that were stopped.
	Cancelled []Cause `json:"cancelled,omitempty"`
}

// Cause is what some rows have in common.
type Cause struct {
	// Cause has … in place of what differs between them.
	Cause string `json:"cause"`
	// Count is the number of rows, and Rows has them as ranges, such as 2,4-9.
	Count int    `json:"count"`
	Rows  string `json:"rows"`
	// Calls counts the tool calls of a problem.
	Calls   int     `json:"calls,omitempty"`
	Example Example `json:"example"`
}

// Example is the first row that has a Cause, with its whole error or its problem.
type Example struct {
	Row  int    `json:"row"`
	Run  string `json:"run"`
	Text string `json:"text"`
}

// ReportOn groups a batch's failures and problems by cause.
func ReportOn(batch Batch) Report {
	var failures, cancelled, problems grouping
	for i, result := range batch.Results {
		isIncomplete := result.Status == event.Failed || result.Status == event.Cancelled
		if !isIncomplete && len(result.Problems) == 0 {
			continue
		}
		var cells []string
		for _, column := range batch.Read {
			cells = append(cells, sheet.ValueOf(batch.Rows.Rows[i].Cells[column]).Text)
		}
		example := Example{Row: i + 1, Run: result.Run, Text: result.Error}
		if result.Status == event.Cancelled {
			cancelled.add(headingOf(result.Error), cells, example, 0)
		} else if isIncomplete {
			failures.add(headingOf(result.Error), cells, example, 0)
		}
		for _, problem := range result.Problems {
			heading := strings.TrimPrefix(problem.Tool+": "+problem.Reason, ": ")
			problems.add(heading, cells, Example{Row: i + 1, Run: result.Run, Text: problem.String()}, problem.Count)
		}
	}
	return Report{ID: batch.ID, BatchState: batch.State, Failures: failures.causes(), Problems: problems.causes(), Cancelled: cancelled.causes()}
}

const longestHeading = 300

// headingOf returns an error's first line. For a goal that failed, it adds the kind of reason, without the model's own words.
func headingOf(text string) string {
	heading, rest, _ := strings.Cut(text, "\n")
	heading = clip.Text(strings.TrimSuffix(heading, ":"), longestHeading)
	if _, reason, ok := strings.Cut(rest, "\nbecause "); ok {
		reason, _, _ = strings.Cut(reason, "\n")
		reason, _, _ = strings.Cut(reason, ": ")
		heading += ", because " + clip.Text(reason, longestHeading)
	}
	return heading
}

const gap = "…"

var (
	// telling are the numbers that set causes apart: a status, and a place in the skill.
	telling = regexp.MustCompile(`\b(?:HTTP|status|exited with) \d{1,3}\b|[\w-]+\.dml:\d+|\w/\d\d?\b(?:[^/]|$)`)
	// details are addresses, names of hosts and files, and words with digits.
	details = regexp.MustCompile(`https?://[^\s"')]*[^\s"'):,]|[\w-]+(?:[./][\w-]+)+|[\w-]*\d[\w-]*`)
)

// withoutDetails is the same for two headings of one cause.
func withoutDetails(heading string) string {
	kept := telling.FindAllStringIndex(heading, -1)
	var text strings.Builder
	end := 0
	for _, detail := range details.FindAllStringIndex(heading, -1) {
		word := heading[detail[0]:detail[1]]
		isText := strings.Contains(word, ":") || strings.Contains(word, ".") && !strings.HasSuffix(word, ".dml")
		if isText || !slices.ContainsFunc(kept, func(span []int) bool { return span[0] < detail[1] && detail[0] < span[1] }) {
			text.WriteString(heading[end:detail[0]] + gap)
			end = detail[1]
		}
	}
	return text.String() + heading[end:]
}

// withoutCells takes a row's own cells out of a heading, where they stand as words. One that is a detail anyway stays.
func withoutCells(heading string, cells []string) string {
	isInWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
	for _, cell := range cells {
		if !strings.ContainsFunc(cell, unicode.IsLetter) {
			continue
		}
		parts := strings.Split(heading, cell)
		var text strings.Builder
		for i, part := range parts[:len(parts)-1] {
			before, _ := utf8.DecodeLastRuneInString(part)
			after, _ := utf8.DecodeRuneInString(parts[i+1])
			if isInWord(before) || isInWord(after) {
				text.WriteString(part + cell)
			} else {
				text.WriteString(part + gap)
			}
		}
		heading = text.String() + parts[len(parts)-1]
	}
	return heading
}

// group has the rows whose headings are the same without their details.
type group struct {
	// heading is that of all its rows if they have but one, and key what they have in common.
	heading, key string
	// wider is the key without the rows' cells, if that is the same for all. Otherwise, a cell has only happened to be a word of the heading.
	wider   string
	rows    RowNumbers
	calls   int
	example Example
}

type grouping struct {
	groups []*group
	byKey  map[string]*group
	// keys spares work on a heading that many rows have.
	keys map[string]string
}

func (g *grouping) keyOf(heading string) string {
	key, ok := g.keys[heading]
	if !ok {
		key = withoutDetails(heading)
		g.keys[heading] = key
	}
	return key
}

func (g *grouping) add(heading string, cells []string, example Example, calls int) {
	if g.byKey == nil {
		g.byKey = map[string]*group{}
		g.keys = map[string]string{}
	}
	key := g.keyOf(heading)
	wider := g.keyOf(withoutCells(heading, cells))
	found := g.byKey[key]
	if found == nil {
		found = &group{heading: heading, key: key, wider: wider, example: example}
		g.byKey[key] = found
		g.groups = append(g.groups, found)
	}
	if heading != found.heading {
		found.heading = key
	}
	if wider != found.wider {
		found.wider = key
	}
	found.rows = append(found.rows, example.Row)
	found.calls += calls
}

// quoted is a value in a message. One that follows a colon is the message itself.
var quoted = regexp.MustCompile(`(: )?"(?:[^"\\]|\\.)*"`)

// keyWithoutQuotes joins the rows that each have a value of their own. Quoted text that rows share may be their cause.
func (g *group) keyWithoutQuotes() string {
	if g.rows[0] != g.rows[len(g.rows)-1] {
		return g.wider
	}
	return quoted.ReplaceAllStringFunc(g.wider, func(text string) string {
		if strings.HasPrefix(text, ":") {
			return text
		}
		return `"` + gap + `"`
	})
}

// join makes one group of those that have the same key.
func join(groups []*group, keyOf func(*group) string) (joined []*group) {
	byKey := map[string]*group{}
	for _, next := range groups {
		key := keyOf(next)
		first := byKey[key]
		if first == nil {
			byKey[key] = next
			joined = append(joined, next)
			continue
		}
		first.heading = key
		first.rows = append(first.rows, next.rows...)
		first.calls += next.calls
	}
	return joined
}

func (g *grouping) causes() []Cause {
	joined := join(g.groups, func(next *group) string { return next.wider })
	joined = join(joined, (*group).keyWithoutQuotes)
	causes := make([]Cause, len(joined))
	for i, found := range joined {
		slices.Sort(found.rows)
		rows := slices.Compact(found.rows)
		causes[i] = Cause{Cause: found.heading, Count: len(rows), Rows: rows.String(), Calls: found.calls, Example: found.example}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.Count, a.Count) })
	return causes
}
