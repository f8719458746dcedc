package matcher

import (
	"math"
	"slices"
)

// A call has a frame in search.frames: these fields, and then the registers as they were at the call.
// A frame outlives its return, since backtracking may go into the call again.
const (
	frameCaller = iota
	framePosition
	frameOuter
	frameRegisters
)

// callRegisters counts the last registers: where the innermost frame starts, and where the frames in use end.
const callRegisters = 2

func (s *search) frameRegister() int32 { return s.program.registers - callRegisters }

// calledGroup returns the group that a frame is a call of.
func (s *search) calledGroup(frame int32) int {
	return s.program.code[s.frames[frame+frameCaller]].groups[0]
}

// call returns where the group of an opCall starts.
func (s *search) call(at address, position int) address {
	in := &s.program.code[at]
	current := s.frameRegister()
	for f := s.registers[current]; f != none && int(s.frames[f+framePosition]) == position; f = s.frames[f+frameOuter] {
		s.work++
		if s.calledGroup(f) == in.groups[0] {
			s.err = ErrEndlessCall
			s.abandon(math.MaxInt32)
			return failure
		}
	}
	s.work += len(s.registers)
	frame := max(s.registers[current+1], 0)
	s.frames = append(s.frames[:frame], at, int32(position), s.registers[current])
	s.frames = append(s.frames, s.registers[:current]...)
	s.set(current, int(frame))
	s.set(current+1, len(s.frames))
	return in.other
}

// leaveCall gives the groups the values that they had before the innermost call, and returns what follows it.
func (s *search) leaveCall() address {
	current := s.frameRegister()
	frame := s.frames[s.registers[current]:]
	s.work += len(s.registers)
	for register := int32(matchEnd + 1); register < current; register++ {
		if old := frame[frameRegisters+register]; old != s.registers[register] {
			s.set(register, int(old))
		}
	}
	s.set(current, int(frame[frameOuter]))
	return s.program.code[frame[frameCaller]].next
}

func (s *search) isInCall(groups []int) bool {
	s.work += len(groups)
	frame := s.registers[s.frameRegister()]
	return frame != none && (groups == nil || slices.Contains(groups, s.calledGroup(frame)))
}
