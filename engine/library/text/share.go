package text

import (
	"math/bits"
	"strings"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Long texts share their bytes, so that taking the rest of one or adding to its end does not copy it.
// The census counts the bytes that terms use, but a part keeps all of its allocation alive. So a part shares
// only with a text of the same size class, and is never much less than half of what it keeps alive.

// sizeClass is the same for the lengths from a power of two up to the next.
func sizeClass(length int) int { return bits.Len(uint(length)) }

// Slice is Make for the bytes from start to end of the text of a term.
func (f Form) Slice(m *machine.Machine, whole string, start, end int) term.Term {
	part := whole[start:end]
	if len(part) < longText || f != Atom && f != String {
		return f.Excerpt(m, part)
	}
	if sizeClass(len(part)) != sizeClass(len(whole)) {
		part = copies.Of(m).of(m, whole, start, end)
	}
	return f.reuse(m, part)
}

// reuse is Make for text that has been charged for.
func (f Form) reuse(m *machine.Machine, text string) term.Term {
	const headerBytes = 16
	if len(text) < longText || f != Atom && f != String {
		return f.Make(m, text)
	}
	m.Charge(headerBytes)
	if f == Atom {
		return term.UninternedAtom(text)
	}
	return term.String(text)
}

// convert is Make for the text of a term, which is new unless the term is an atom or a string.
func (f Form) convert(m *machine.Machine, from term.Term, text string) term.Term {
	if _, isShared := term.Text(from); isShared {
		return f.reuse(m, text)
	}
	return f.Make(m, text)
}

// recentCopies has the last long parts that were copied from one text. The next part may be cut from one of them.
type recentCopies struct {
	whole string
	parts [2]copiedPart
}

type copiedPart struct {
	start int
	text  string
}

var copies = &machine.Local[*recentCopies]{New: func(*machine.Machine) *recentCopies { return &recentCopies{} }}

func (r *recentCopies) Count(c *term.Census) {
	c.AddCachedText(r.whole, 0, func() { *r = recentCopies{} })
	for at, part := range r.parts {
		c.AddCachedText(part.text, 0, func() { r.parts[at] = copiedPart{} })
	}
}

func (r *recentCopies) of(m *machine.Machine, whole string, start, end int) string {
	if len(whole) != len(r.whole) || !sameStart(whole, r.whole) {
		*r = recentCopies{whole: whole}
	}
	class := sizeClass(end - start)
	from, to := start, end
	for at, known := range r.parts {
		knownEnd := known.start + len(known.text)
		switch {
		case sizeClass(len(known.text)) != class || knownEnd <= start || end <= known.start:
		case known.start <= start && end <= knownEnd:
			putFirst(r.parts[:at+1], known)
			return known.text[start-known.start : end-known.start]
		case start < known.start:
			// The parts are moving or growing, so copy as far that way as the size class allows.
			from = max(0, end-(1<<class-1))
			to = end
		default:
			from = start
			to = min(len(whole), start+(1<<class-1))
		}
	}
	m.Charge(to - from)
	copied := copiedPart{start: from, text: strings.Clone(whole[from:to])}
	putFirst(r.parts[:], copied)
	return copied.text[start-from : end-from]
}

// growingText is the result of joining, with room to add to it in place.
type growingText struct {
	strings.Builder
	// room is the capacity that was asked for. What Go gives may differ between builds.
	room int
}

// recentJoins has the last long texts that were made by adding to the end of another.
type recentJoins struct{ texts [3]*growingText }

var joins = &machine.Local[*recentJoins]{New: func(*machine.Machine) *recentJoins { return &recentJoins{} }}

func (r *recentJoins) Count(c *term.Census) {
	for at, known := range r.texts {
		if known != nil {
			c.AddCachedText(known.String(), known.room-known.Len(), func() { r.texts[at] = nil })
		}
	}
}

// Join is Make for texts with a separator between them.
func (f Form) Join(m *machine.Machine, texts []string, separator string) term.Term {
	size := max(len(texts)-1, 0) * len(separator)
	for _, text := range texts {
		size += len(text)
	}
	m.Reserve(size)
	if len(texts) < 2 || len(texts[0]) < longText || len(texts[0]) < size/2 {
		return f.Make(m, strings.Join(texts, separator))
	}
	out := joins.Of(m).startingWith(m, texts[0], size)
	m.Scan(size - len(texts[0]))
	for _, text := range texts[1:] {
		out.WriteString(separator)
		out.WriteString(text)
	}
	return f.reuse(m, out.String())
}

// startingWith returns a text that holds the front and has room to grow to a size.
func (r *recentJoins) startingWith(m *machine.Machine, front string, size int) *growingText {
	list := r.texts[:]
	room := size
	for at, known := range list {
		if known == nil || known.Len() != len(front) || !sameStart(known.String(), front) {
			continue
		}
		list = list[:at+1]
		if size <= known.room {
			putFirst(list, known)
			return known
		}
		// A text that is added to twice is likely to be added to again.
		room += min(size/4, maxSpareBytes)
		break
	}
	m.Charge(room)
	fresh := &growingText{room: room}
	fresh.Grow(room)
	fresh.WriteString(front)
	putFirst(list, fresh)
	return fresh
}

const maxSpareBytes = 4 << 20
