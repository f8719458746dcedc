// Package citation keeps the sources that a run has read, and checks quotes against them.
package citation

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Source is a page or a file that a run has read.
type Source struct {
	// Name is its final address, or its path.
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	// Characters counts those that were read.
	Characters int `json:"characters"`

	passages []*passage
	bytes    int
}

// Part is what one call has read of a source.
type Part struct {
	// Names are the ways to cite the source, its own first.
	Names       []string
	Title, Text string
	// Offset is where the text starts in the source, and Next where the next part would, or zero.
	Offset, Next int
}

// Sources are those of one run.
type Sources struct {
	all []*Source
	// byName has each source under the key of each of its names.
	byName map[string]named
	bytes  int
}

type named struct {
	name   string
	source *Source
}

// All returns the sources in the order that they were first read.
func (s *Sources) All() []*Source { return s.all }

// Bytes returns the size of their text.
func (s *Sources) Bytes() int { return s.bytes }

// Add keeps a part, unless the source has it already.
func (s *Sources) Add(part Part) {
	if s.byName == nil {
		s.byName = map[string]named{}
	}
	source := s.byName[keyOf(part.Names[0])].source
	if source == nil {
		source = &Source{Name: part.Names[0]}
		s.all = append(s.all, source)
	}
	for _, name := range part.Names {
		s.byName[keyOf(name)] = named{name: name, source: source}
	}
	before := source.bytes
	if part.Title != "" && part.Title != source.Title {
		source.Title = part.Title
		source.passages = append(source.passages, &passage{parts: []string{part.Title}})
	}
	source.add(part)
	s.bytes += source.bytes - before
}

func (s *Source) add(part Part) {
	if slices.ContainsFunc(s.passages, func(p *passage) bool { return slices.Contains(p.parts, part.Text) }) {
		return
	}
	s.bytes += len(part.Text)
	s.Characters += utf8.RuneCountInString(part.Text)
	for _, p := range slices.Backward(s.passages) {
		if part.Offset > 0 && p.next == part.Offset {
			p.parts = append(p.parts, part.Text)
			p.next = part.Next
			p.plain = nil
			return
		}
	}
	s.passages = append(s.passages, &passage{parts: []string{part.Text}, next: part.Next, mayStartInWord: part.Offset > 0})
}

// keyOf leaves out what a model varies when it names an address or a path.
func keyOf(name string) string {
	name = strings.TrimSpace(name)
	_, address, isAddress := strings.Cut(name, "://")
	if !isAddress {
		return path.Clean(strings.TrimPrefix(name, "/workspace/"))
	}
	address, _, _ = strings.Cut(address, "#")
	if decoded, err := url.PathUnescape(address); err == nil {
		address = decoded
	}
	host, rest, _ := strings.Cut(address, "/")
	return "//" + strings.TrimPrefix(strings.ToLower(host), "www.") + "/" + strings.TrimSuffix(rest, "/")
}

func (s *Sources) find(name string) (_ named, isRead bool) {
	found, isRead := s.byName[keyOf(name)]
	if !isRead && !strings.Contains(name, "://") {
		found, isRead = s.byName[keyOf("https://"+name)]
	}
	return found, isRead
}

// A quote with less than this stands in too many texts to show anything.
const (
	leastWords   = 2
	leastLetters = 10
	// leastInCells is for a quote of a table's cells.
	leastInCells = 5
)

// MaxQuote is the most characters of a quote.
const MaxQuote = 2000

// Citation is a quote that stands in its source.
type Citation struct {
	// Source is the name by which From was cited, as the run read it.
	Source string
	From   *Source
	Quote  string

	passage    *passage
	start, end int
}

// Excerpt returns the quote as the source has it.
func (c Citation) Excerpt() Excerpt { return c.passage.excerpt(c.start, c.end) }

// InSource returns the quote with all that was read before and after it without a gap.
func (c Citation) InSource() Excerpt { return c.passage.inParts(c.start, c.end, true) }

// Check returns the citation, or what is wrong with it, in words for the model that made it. Scanned is about how many bytes it has read.
func (s *Sources) Check(name, quote string) (_ Citation, mistake string, scanned int) {
	if utf8.RuneCountInString(quote) > MaxQuote {
		return Citation{}, fmt.Sprintf("the quote has more than %d characters; give only the sentence or row that says it", MaxQuote), 0
	}
	wanted, isLongEnough := foldQuote(quote)
	if !isLongEnough {
		return Citation{}, "the quote is too short to show anything; give the whole sentence or row", 0
	}
	found, isRead := s.find(name)
	if isRead {
		cited, isThere := found.source.cite(wanted)
		if !isThere {
			cited, isThere = found.source.citeWithoutAsides(quote)
		}
		if isThere && !cited.hasCellsOf(quote) {
			return Citation{}, "the source has these words in other cells; copy the row with its empty cells" + found.source.nearest(wanted), found.source.bytes
		}
		if isThere {
			cited.Source = found.name
			cited.From = found.source
			cited.Quote = quote
			return cited, "", found.source.bytes
		}
	}
	for _, other := range s.all {
		if _, isThere := other.cite(wanted); isThere {
			return Citation{}, fmt.Sprintf("the quote is not from %.300q, but from %.300q", name, other.Name), s.bytes
		}
	}
	if !isRead {
		return Citation{}, fmt.Sprintf("%.300q has not been read; open it first, since a search result is no source", name), s.bytes
	}
	return Citation{}, "the source does not have this quote; copy its words exactly, and leave none out" + found.source.nearest(wanted), s.bytes
}

// foldQuote drops the marks that people put around a quote.
func foldQuote(quote string) (_ []byte, isLongEnough bool) {
	var f folded
	f.add(quote, nil)
	words := 0
	letters := 0
	for at, r := range string(f.text) {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			continue
		}
		letters++
		if r >= firstThai && f.startsAt(at) {
			// An ideograph says as much as a few letters do.
			letters++
		}
		if f.startsAt(at) {
			words++
		}
	}
	wanted := strings.TrimRight(string(f.text), "'.,;:。")
	wanted = strings.TrimPrefix(strings.TrimLeft(wanted, "'"), "...")
	return []byte(wanted), words >= leastWords && (letters >= leastLetters || letters >= leastInCells && bordersIn(quote) > 0)
}

// bordersIn counts those between the cells of a row.
func bordersIn(row string) int { return strings.Count(strings.Trim(row, "| \n"), "|") }

// hasCellsOf reports whether a quote that shows a row's cells has as many as the source, since an empty one decides a figure's column.
func (c Citation) hasCellsOf(quote string) bool {
	if bordersIn(quote) == 0 {
		return true
	}
	row := c.Excerpt().Text
	return strings.Contains(row, "\n") || bordersIn(row) == bordersIn(quote)
}

func (s *Source) citeWithoutAsides(quote string) (_ Citation, isThere bool) {
	wanted, isLongEnough := foldQuote(withoutAsides(quote))
	if !isLongEnough {
		return Citation{}, false
	}
	plain := &Source{}
	for _, p := range s.passages {
		plain.passages = append(plain.passages, p.withoutAsides())
	}
	return plain.cite(wanted)
}

func (s *Source) cite(quote []byte) (_ Citation, isThere bool) {
	for _, p := range s.passages {
		if at := p.find(quote); at >= 0 {
			return Citation{passage: p, start: at, end: at + len(quote)}, true
		}
	}
	return Citation{}, false
}

// nearest returns a sentence with the passage that is most like a quote, or "" if none is like it at all.
func (s *Source) nearest(quote []byte) string {
	var best Citation
	most := 0
	for _, p := range s.passages {
		if at, pieces := p.nearest(quote); pieces > most {
			best = Citation{passage: p, start: at, end: at + len(quote)}
			most = pieces
		}
	}
	if most == 0 {
		return ""
	}
	near := best.Excerpt()
	return fmt.Sprintf(". The nearest passage is: %.*s", MaxQuote, strings.Join(strings.Fields(near.Before+near.Text+near.After), " "))
}
