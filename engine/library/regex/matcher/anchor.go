package matcher

import (
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/regex/charset"
	"github.com/durableclause/durableclause/engine/library/regex/pattern"
)

// isAt reports whether a position is at the anchor of an opAssert.
func (s *search) isAt(in *instruction, position int) bool {
	flags := s.program.Flags
	isEnd := position == len(s.text)
	switch in.anchor {
	case pattern.Boundary, pattern.NoBoundary:
		isBoundary := s.follows(in.set, position) != (s.passMember(in.set, position) != none)
		return isBoundary == (in.anchor == pattern.Boundary)
	case pattern.TextStart:
		return position == 0
	case pattern.SearchStart:
		return position == s.from
	case pattern.FirstLineStart, pattern.LineStart:
		if position == 0 {
			return !flags.Has(pattern.NotLineStart)
		}
		return in.anchor == pattern.LineStart && s.followsNewline(position) && (!isEnd || flags.Has(pattern.CircumflexAtEnd))
	case pattern.TextEnd:
		return isEnd
	case pattern.TextEndOrBreak:
		return position+s.newlineAt(position) == len(s.text)
	case pattern.LastLineEnd:
		return position+s.newlineAt(position) == len(s.text) && !flags.Has(pattern.NotLineEnd)
	case pattern.StrictLineEnd:
		return isEnd && !flags.Has(pattern.NotLineEnd)
	case pattern.LineEnd:
		return s.newlineAt(position) > 0 || isEnd && !flags.Has(pattern.NotLineEnd)
	}
	panic("matcher: unknown anchor")
}

// follows reports whether the character before a position is in the set.
func (s *search) follows(set *charset.Set, position int) bool {
	if position == 0 {
		return false
	}
	c := rune(s.text[position-1])
	if c >= utf8.RuneSelf {
		c, _ = utf8.DecodeLastRuneInString(s.text[:position])
	}
	return set.Has(c)
}

// newlineAt returns the length of the line ending at a position, or 0.
func (s *search) newlineAt(position int) int {
	newline := s.program.Newline
	switch {
	case newline.HasPair() && strings.HasPrefix(s.text[position:], "\r\n"):
		return len("\r\n")
	case !utf8.RuneStart(s.byteAt(position)):
		return 0
	}
	return max(s.passMember(newline.Characters(), position)-position, 0)
}

func (s *search) followsNewline(position int) bool {
	newline := s.program.Newline
	return s.follows(newline.Characters(), position) || newline.HasPair() && strings.HasSuffix(s.text[:position], "\r\n")
}
