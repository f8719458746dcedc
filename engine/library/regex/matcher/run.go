package matcher

import (
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/regex/charset"
)

// passMember returns the position after a character of the set, or none.
func (s *search) passMember(set *charset.Set, position int) int {
	if position == len(s.text) {
		return none
	}
	c, size := rune(s.text[position]), 1
	if c >= utf8.RuneSelf {
		c, size = utf8.DecodeRuneInString(s.text[position:])
	}
	if set.Has(c) {
		return position + size
	}
	return none
}

// passMembers passes up to so many characters of the set, and returns where it stopped and how many it passed.
func (s *search) passMembers(set *charset.Set, position, most int) (end, count int) {
	text := s.text
	for end = position; count < most && end < len(text); count++ {
		c, size := rune(text[end]), 1
		if c >= utf8.RuneSelf {
			c, size = utf8.DecodeRuneInString(text[end:])
		}
		if !set.Has(c) {
			break
		}
		end += size
	}
	s.work += (end - position) / 2
	return end, count
}

// passRequired passes the least that a run must take.
func (s *search) passRequired(in *instruction, position int) int {
	switch in.min {
	case 0:
		return position
	case 1:
		return s.passMember(in.set, position)
	}
	end, count := s.passMembers(in.set, position, int(in.min))
	if count < int(in.min) {
		return none
	}
	return end
}

// optional returns how many characters a run may take beyond its least.
func (in *instruction) optional() int { return int(in.max - in.min) }

func (s *search) greedyRun(at address, position int) int {
	in := &s.program.code[at]
	least := s.passRequired(in, position)
	if least == none {
		return none
	}
	var end int
	switch {
	case s.usesMemo && in.runMemo != 0:
		end = s.passUnvisited(in, least)
	case in.wholeText:
		end = len(s.text)
	case in.wholeLine:
		end = s.index(least, "\n")
		if end == none {
			end = len(s.text)
		}
	default:
		end, _ = s.passMembers(in.set, least, in.optional())
	}
	s.furthest = max(s.furthest, end)
	if in.leads {
		s.resume = max(s.resume, end)
	}
	if in.possessive {
		return end
	}
	return s.giveBack(at, end, least)
}

// passUnvisited returns the last end of a run that has not been tried, or none.
func (s *search) passUnvisited(in *instruction, position int) int {
	end := none
	for position != none {
		if s.isRevisit(in, in.runMemo, position) {
			if in.possessive {
				return none
			}
			break
		}
		end = position
		position = s.passMember(in.set, position)
	}
	return end
}

// giveBack returns the last position from end down to least at which the code after a run may match, or none.
func (s *search) giveBack(at address, end, least int) int {
	code := s.program.code
	following := &code[code[at].next].first
	position := end
	for position >= least && (!following.has(s.byteAt(position)) || !utf8.RuneStart(s.byteAt(position))) {
		position--
	}
	s.work += (end - position) / 2
	if position < least {
		return none
	}
	if position > least {
		s.push(at, position, least)
	}
	return position
}

func (s *search) lazyRun(at address, position int) int {
	in := &s.program.code[at]
	least := s.passRequired(in, position)
	if least == none {
		return none
	}
	return s.takeMore(at, least, in.optional(), false)
}

// takeMore returns the first position at which the code after a lazy run may match, or none.
// The run may take so many more characters. With wasTried, it must take one.
func (s *search) takeMore(at address, position, most int, wasTried bool) int {
	in := &s.program.code[at]
	following := &s.program.code[in.next].first
	for ; ; most-- {
		s.work++
		if !wasTried {
			if s.usesMemo && in.runMemo != 0 && s.isRevisit(in, in.runMemo, position) {
				break
			}
			if following.has(s.byteAt(position)) {
				s.push(at, position, most)
				return position
			}
		}
		wasTried = false
		next := s.passMember(in.set, position)
		if next == none || most == 0 {
			break
		}
		position = next
	}
	s.furthest = max(s.furthest, position)
	if in.leads {
		s.resume = max(s.resume, position)
	}
	return none
}

// before returns where the character before a position starts.
func (s *search) before(position int) int {
	position--
	for !utf8.RuneStart(s.text[position]) {
		position--
	}
	return position
}

func (s *search) stepBack(position int, characters int32) int {
	s.work += int(characters)
	for range characters {
		if position == 0 {
			return none
		}
		position = s.before(position)
	}
	return position
}
