package matcher

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/library/regex/pattern"
)

// starts is what a search knows of where a match can start.
type starts struct {
	// anchored says that only the first position can, and afterLineFeed that any other follows a line feed.
	anchored, afterLineFeed bool
	// literal starts each match, and required is in each.
	literal, required string
	// excluded has, for each byte, a bit for each of the first depth offsets in a match at which it cannot be.
	excluded [256]uint8
	depth    int
	// skipsInPair says that no match starts between a carriage return and a line feed.
	skipsInPair bool
}

// maxSought keeps strings.Index linear.
const maxSought = 31

func sought(text string) string { return text[:min(len(text), maxSought)] }

func (c *compiler) planStarts() {
	root := c.tree.Root
	s := &c.starts
	s.skipsInPair = c.Newline.HasPair() && !c.tree.NamesLineBreak
	s.anchored = c.Flags.Has(pattern.Anchored) || startsAt(root, pattern.TextStart, pattern.FirstLineStart, pattern.SearchStart)
	if s.anchored || c.has(pattern.Accept) {
		return
	}
	s.afterLineFeed = c.Newline == pattern.LF && startsAt(root, pattern.LineStart)
	first := c.prefixOf(root)
	s.depth = first.shortest()
	if c.has(verbKinds...) {
		// An attempt that passes a verb has an effect even if it fails, so only the first byte may rule one out.
		s.depth = min(s.depth, 1)
	} else {
		s.required = sought(requiredText(root))
		if c.leading != nil && c.leading.Kind == pattern.Literal {
			s.literal = sought(c.leading.Text)
		}
	}
	for b := range s.excluded {
		s.excluded[b] = 1<<s.depth - 1
	}
	for offset := range s.depth {
		for word, members := range first.at[offset] {
			for ; members != 0; members &= members - 1 {
				s.excluded[64*word+bits.TrailingZeros64(members)] &^= 1 << offset
			}
		}
	}
}

// startsAt reports whether each way through n starts with one of the anchors.
func startsAt(n *pattern.Node, anchors ...pattern.Anchor) bool {
	switch n.Kind {
	case pattern.Assertion:
		return slices.Contains(anchors, n.Anchor)
	case pattern.Sequence, pattern.Capture, pattern.Atomic:
		return len(n.Subs) > 0 && startsAt(n.Subs[0], anchors...)
	case pattern.Alternation:
		return !slices.ContainsFunc(n.Subs, func(sub *pattern.Node) bool { return !startsAt(sub, anchors...) })
	}
	return false
}

// leadingNode returns the first node that takes characters, where only groups and assertions come before it.
func leadingNode(n *pattern.Node) *pattern.Node {
	switch n.Kind {
	case pattern.Sequence, pattern.Capture:
		for _, sub := range n.Subs {
			if sub.Kind != pattern.Assertion && sub.Kind != pattern.Look {
				return leadingNode(sub)
			}
		}
		return nil
	case pattern.Atomic:
		if body := n.Subs[0]; body.Kind == pattern.Repeat && !body.Lazy {
			return body
		}
	}
	return n
}

// requiredText returns the longest literal that each match of n contains.
func requiredText(n *pattern.Node) (longest string) {
	switch n.Kind {
	case pattern.Literal:
		return n.Text
	case pattern.Sequence, pattern.Capture, pattern.Atomic:
		for _, sub := range n.Subs {
			if text := requiredText(sub); len(text) > len(longest) {
				longest = text
			}
		}
	case pattern.Repeat:
		if n.Min > 0 {
			return requiredText(n.Subs[0])
		}
	}
	return longest
}

// nextStart returns the first position from this one at which a match may start, or none.
func (s *search) nextStart(from int) int {
	starts := &s.program.starts
	if starts.required != starts.literal && s.requiredAt < from {
		s.requiredAt = s.index(from, starts.required)
		if s.requiredAt == none {
			return none
		}
	}
	switch {
	case starts.afterLineFeed:
		return s.nextLine(from)
	case starts.literal != "":
		return s.index(from, starts.literal)
	case starts.depth > 0:
		return s.nextPrefix(from)
	}
	return from
}

func (s *search) nextLine(from int) int {
	if from == 0 {
		return 0
	}
	lineFeed := s.index(from-1, "\n")
	if lineFeed == none {
		return none
	}
	return lineFeed + 1
}

func (s *search) index(from int, text string) int {
	gap := strings.Index(s.text[from:], text)
	if gap < 0 {
		s.work += (len(s.text) - from) / soughtBytesPerWork
		return none
	}
	s.work += gap / soughtBytesPerWork
	return from + gap
}

// nextPrefix is the shift-or search: bit i of failed says that no match started i bytes ago.
func (s *search) nextPrefix(from int) int {
	starts := &s.program.starts
	excluded := &starts.excluded
	last := uint(1) << (starts.depth - 1)
	failed := ^uint(0)
	rest := s.text[from:]
	for i := range len(rest) {
		failed = failed<<1 | uint(excluded[rest[i]])
		if failed&last == 0 {
			s.work += i / scannedBytesPerWork
			return from + i + 1 - starts.depth
		}
	}
	s.work += len(rest) / scannedBytesPerWork
	return none
}
