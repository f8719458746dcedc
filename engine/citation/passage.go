package citation

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"sort"
	"strings"
)

// passage is a stretch of a source that was read without a gap, in one part or several.
type passage struct {
	parts []string
	// next is the offset of the part that would continue it, or zero.
	next int
	// mayStartInWord says that it starts at an offset which the run chose.
	mayStartInWord bool
	// plain is the same without its asides, and is made when a quote is not found. In that, original has the text as it was read.
	plain    *passage
	original string

	// folded is made when a quote is first looked for. partStarts has where each part that is in it begins.
	folded     folded
	partStarts []partStart
}

// partStart is the state from which a part was folded.
type partStart struct {
	at   int
	last kind
	gap  gap
}

func (p *passage) fold() {
	unfolded := p.parts[len(p.partStarts):]
	size := 0
	for _, part := range unfolded {
		size += len(part)
	}
	p.folded.text = slices.Grow(p.folded.text, size)
	for _, part := range unfolded {
		p.partStarts = append(p.partStarts, partStart{at: len(p.folded.text), last: p.folded.last, gap: p.folded.gap})
		p.folded.add(part, nil)
	}
}

func (p *passage) withoutAsides() *passage {
	if p.plain == nil {
		text := strings.Join(p.parts, "")
		p.plain = &passage{parts: []string{withoutAsides(text)}, original: text, mayStartInWord: p.mayStartInWord}
	}
	return p.plain
}

// mostCutMatches bounds the search in a text that has the quote again and again, and each time within a longer word.
const mostCutMatches = 10_000

// find returns where a folded quote stands in the passage as whole words, or -1.
func (p *passage) find(quote []byte) int {
	p.fold()
	from := 0
	for range mostCutMatches {
		at := index(p.folded.text[from:], quote)
		if at < 0 {
			break
		}
		at += from
		if (at > 0 || !p.mayStartInWord) && p.folded.startsAt(at) && p.folded.startsAt(at+len(quote)) {
			return at
		}
		from = at + 1
	}
	return -1
}

// nearest returns where the most pieces of a folded quote stand close together, and how many those are.
func (p *passage) nearest(quote []byte) (at, pieces int) {
	const (
		pieceBytes  = 6
		mostPieces  = 16
		mostMatches = 256
	)
	p.fold()
	type match struct{ start, piece int }
	var matches []match
	step := max(len(quote)/mostPieces, pieceBytes/2)
	for offset := 0; offset+pieceBytes <= len(quote); offset += step {
		from := 0
		for range mostMatches {
			found := bytes.Index(p.folded.text[from:], quote[offset:offset+pieceBytes])
			if found < 0 {
				break
			}
			matches = append(matches, match{start: max(from+found-offset, 0), piece: offset / step})
			from += found + pieceBytes
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return a.start - b.start })
	for i, first := range matches {
		var near uint64
		for _, other := range matches[i:min(len(matches), i+4*mostPieces)] {
			if other.start-first.start <= len(quote) {
				near |= 1 << other.piece
			}
		}
		if count := bits.OnesCount64(near); count > pieces {
			at = first.start
			pieces = count
		}
	}
	return at, pieces
}

// Excerpt is a stretch of a source as it was read, with some of the text on each side.
type Excerpt struct {
	Before string `json:"before"`
	Text   string `json:"text"`
	After  string `json:"after"`
}

// excerpt returns what a stretch of the folded text was made from.
func (p *passage) excerpt(start, end int) Excerpt {
	const contextBytes = 120
	return p.inParts(start, end, false).Within(contextBytes)
}

// inParts returns the stretch with the rest of the parts that it lies in, or of all parts.
func (p *passage) inParts(start, end int, wantsAll bool) Excerpt {
	end = min(end, len(p.folded.text))
	first := p.partAt(start)
	last := p.partAt(end - 1)
	from, _ := p.unfold(first, start)
	_, to := p.unfold(last, end-1)
	text := strings.Join(p.parts[first:last+1], "")
	to += len(text) - len(p.parts[last])
	text = cmp.Or(p.original, text)
	found := Excerpt{Before: text[:from], Text: text[from:to], After: text[to:]}
	if wantsAll {
		found.Before = strings.Join(p.parts[:first], "") + found.Before
		found.After += strings.Join(p.parts[last+1:], "")
	}
	return found
}

// Within returns the excerpt with at most so many bytes on each side.
func (e Excerpt) Within(bytes int) Excerpt {
	return Excerpt{
		Before: strings.ToValidUTF8(e.Before[max(len(e.Before)-bytes, 0):], ""),
		Text:   e.Text,
		After:  strings.ToValidUTF8(e.After[:min(bytes, len(e.After))], ""),
	}
}

func (p *passage) partAt(foldedAt int) int {
	return sort.Search(len(p.partStarts), func(i int) bool { return p.partStarts[i].at > foldedAt }) - 1
}

// unfold returns the piece of a part that a byte of the folded text came from.
func (p *passage) unfold(part, foldedAt int) (from, to int) {
	start := p.partStarts[part]
	to = len(p.parts[part])
	again := folded{last: start.last, gap: start.gap}
	again.add(p.parts[part], func(length, at int) {
		if start.at+length <= foldedAt {
			from = at
		} else {
			to = min(to, at)
		}
	})
	return from, to
}
