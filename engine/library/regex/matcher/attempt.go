package matcher

import (
	"strings"

	"github.com/durableclause/durableclause/engine/library/regex/pattern"
)

// attempt reports whether a match starts at a position.
func (s *search) attempt(start int) bool {
	s.start = start
	s.registers[matchStart] = int32(start)
	at, position := s.program.entry, start
	for !s.advance(at, position) {
		at, position = s.backtrack()
		if position == none {
			s.undo(0)
			return false
		}
	}
	return true
}

// advance runs instructions until the pattern has matched or one of them fails.
func (s *search) advance(at address, position int) bool {
	code := s.program.code
	for {
		in := &code[at]
		s.work += workPerStep
		if s.work > workPerPayment {
			s.furthest = max(s.furthest, position)
			s.pay()
		}
		if s.usesMemo && in.memo != 0 && s.isRevisit(in, in.memo, position) {
			return false
		}
		next, after := in.next, position
		switch in.op {
		case opLiteral:
			after = s.passText(in.text, position)
		case opClass:
			after = s.passMember(in.set, position)
		case opRun:
			after = s.greedyRun(at, position)
		case opLazyRun:
			after = s.lazyRun(at, position)
		case opSplit:
			b := s.byteAt(position)
			if !code[next].first.has(b) {
				next = in.other
			} else if code[in.other].first.has(b) {
				s.push(at, position, 0)
			}
		case opSave:
			s.set(in.register, position)
		case opClose:
			s.set(2*in.group, int(s.registers[in.register]))
			s.set(2*in.group+1, position)
		case opAssert:
			if !s.isAt(in, position) {
				after = none
			}
		case opMatch:
			s.registers[matchEnd] = int32(position)
			return s.mayEnd(position)
		default:
			next, after = s.rareStep(at, position)
		}
		if after == none {
			s.furthest = max(s.furthest, position)
			return false
		}
		at = next
		position = after
	}
}

// rareStep runs an instruction that plain patterns do not have, and returns the next one and its position.
func (s *search) rareStep(at address, position int) (address, int) {
	in := &s.program.code[at]
	holds := true
	switch in.op {
	case opLoopCheck:
		holds = int(s.registers[in.register]) != position
	case opIfSet:
		holds = s.firstSet(in.groups) != none
	case opIfInCall:
		holds = s.isInCall(in.groups)
	case opMark:
		s.set(in.register, len(s.choices))
	case opCut:
		s.choices = s.choices[:s.registers[in.register]]
	case opRewind:
		position = int(s.registers[in.register])
	case opBack:
		position = s.stepBack(position, in.min)
	case opReference:
		position = s.passReference(in, position)
	case opGrapheme:
		position = s.passGrapheme(position)
	case opCall:
		return s.call(at, position), position
	case opReturn:
		return s.leaveCall(), position
	case opPrune, opSkip:
		s.push(at, position, 0)
	case opFail:
		position = none
	}
	if !holds {
		return in.other, position
	}
	return in.next, position
}

// backtrack returns the instruction and position of the newest way not yet tried. The position is none if there is none.
func (s *search) backtrack() (address, int) {
	for len(s.choices) > 0 {
		last := len(s.choices) - 1
		c := s.choices[last]
		s.choices = s.choices[:last]
		s.undo(c.trail)
		in, position := &s.program.code[c.at], int(c.position)
		switch in.op {
		case opSplit:
			return in.other, position
		case opRun:
			return s.afterRun(in, s.giveBack(c.at, s.before(position), int(c.limit)))
		case opLazyRun:
			return s.afterRun(in, s.takeMore(c.at, position, int(c.limit), true))
		case opPrune:
			s.abandon(0)
		case opSkip:
			s.abandon(position)
		}
	}
	return failure, none
}

func (s *search) afterRun(in *instruction, end int) (address, int) {
	if end == none {
		return failure, s.start
	}
	return in.next, end
}

func (s *search) passText(text string, position int) int {
	s.work += len(text) / soughtBytesPerWork
	if strings.HasPrefix(s.text[position:], text) {
		return position + len(text)
	}
	return none
}

// mayEnd reports whether the options allow a match that ends at a position.
func (s *search) mayEnd(position int) bool {
	flags := s.program.Flags
	if flags.Has(pattern.EndAnchored) && position < len(s.text) {
		return false
	}
	isEmpty := position == int(s.registers[matchStart])
	return !isEmpty || !flags.Has(pattern.NotEmpty) && (position > s.from || !flags.Has(pattern.NotEmptyAtStart))
}
