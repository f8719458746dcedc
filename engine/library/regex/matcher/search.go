package matcher

import (
	"errors"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/regex/pattern"
)

// Errors of a search.
var (
	ErrEndlessCall = errors.New("a group calls itself without matching anything first")
	ErrBadStart    = errors.New(`\K moved the start of the match out of the text that was searched`)
	ErrTextTooLong = errors.New("the text is longer than 2 GiB")
)

const (
	none = -1

	// The registers of group 0.
	matchStart, matchEnd = 0, 1

	workPerStep         = 2
	workPerSearch       = 8
	scannedBytesPerWork = 4
	soughtBytesPerWork  = 16
	// workPerPayment is how much work is done between two calls of the meter.
	workPerPayment = 2048
	// patience is the work for each byte read from which a search uses the memo.
	patience = 24

	// keptEntries bounds the stacks that are kept for the next search.
	keptEntries = 1024
)

// Workspace is the memory for one search at a time. Its zero value is ready.
type Workspace struct{ search search }

// search is the state of a call of Find.
type search struct {
	program *Program
	meter   pattern.Meter
	text    string
	// from is where the search began, and start where the present attempt did.
	from, start int
	// resume is where the next attempt may start at the earliest.
	resume     int
	requiredAt int
	// furthest is the last position at which anything failed.
	furthest   int
	work, paid int
	usesMemo   bool
	memo       memo
	err        error

	registers []int32
	choices   []choicePoint
	trail     []change
	frames    []int32
}

// choicePoint is an instruction that has another way to go on.
type choicePoint struct {
	at       address
	position int32
	// limit is the first position that a greedy run may end at, or how many more characters a lazy one may take.
	limit int32
	trail int32
}

// change is what a register held before.
type change struct{ register, old int32 }

// Match is the result of a search. It is valid until the next in its Workspace.
type Match struct {
	// Groups has the byte at which each group starts and that at which it ends, or -1 twice. It is nil for no match.
	Groups []int32
	// Start is where the matching began, which \K makes differ from the start of group 0.
	Start int
}

// Find returns the first match that starts at the byte from or later. The text must be valid UTF-8.
func (p *Program) Find(w *Workspace, text string, from int, meter pattern.Meter) (Match, error) {
	if len(text) >= math.MaxInt32 {
		return Match{}, ErrTextTooLong
	}
	s := &w.search
	s.begin(p, text, from, meter)
	found := s.attemptEachStart()
	s.pay()
	s.release()
	switch {
	case !found:
		return Match{}, s.err
	case int(s.registers[matchStart]) < from || s.registers[matchStart] > s.registers[matchEnd]:
		return Match{}, ErrBadStart
	}
	return Match{Groups: s.registers[:2*len(p.names)], Start: s.start}, nil
}

func (s *search) begin(p *Program, text string, from int, meter pattern.Meter) {
	s.program = p
	s.registers = slices.Grow(s.registers[:0], int(p.registers))[:p.registers]
	s.meter = meter
	s.text = text
	s.from = from
	s.furthest = from
	s.requiredAt = none
	s.work = workPerSearch + len(s.registers)/scannedBytesPerWork
	s.paid = 0
	s.usesMemo = false
	s.err = nil
	s.choices = s.choices[:0]
	s.trail = s.trail[:0]
	for i := range s.registers {
		s.registers[i] = none
	}
}

// release lets go of all that is large.
func (s *search) release() {
	s.program = nil
	s.meter = nil
	s.text = ""
	s.frames = nil
	s.memo = memo{}
	if cap(s.choices)+cap(s.trail) > keptEntries {
		s.choices = nil
		s.trail = nil
	}
}

// pay hands the work done to the meter, and turns the memo on if the search has become slow.
func (s *search) pay() {
	s.meter.Spend(s.work)
	s.paid += s.work
	s.work = 0
	if s.paid < workPerPayment {
		return
	}
	s.meter.Reserve(16*len(s.choices) + 8*len(s.trail) + 4*len(s.frames) + s.memo.bytes)
	if s.paid > patience*(s.furthest-s.from) {
		s.usesMemo = s.program.memoSlots > 0
	}
}

func (s *search) attemptEachStart() bool {
	starts := &s.program.starts
	if starts.anchored {
		return s.attempt(s.from)
	}
	last := s.lastStart()
	for start := s.from; start <= last; {
		start = s.nextStart(start)
		if start == none || start > last {
			return false
		}
		s.resume = start + 1
		isInPair := starts.skipsInPair && start > s.from && s.text[start-1] == '\r' && s.byteAt(start) == '\n'
		if !isInPair && utf8.RuneStart(s.byteAt(start)) && s.attempt(start) {
			return true
		}
		start = s.resume
	}
	return false
}

func (s *search) lastStart() int {
	if !s.program.Flags.Has(pattern.FirstLine) {
		return len(s.text)
	}
	end := s.from
	for end < len(s.text) && s.newlineAt(end) == 0 {
		s.work++
		end++
	}
	return end
}

func (s *search) byteAt(position int) byte {
	if position < len(s.text) {
		return s.text[position]
	}
	return endOfText
}

func (s *search) set(register int32, value int) {
	s.trail = append(s.trail, change{register: register, old: s.registers[register]})
	s.registers[register] = int32(value)
}

func (s *search) undo(trail int32) {
	for i := len(s.trail) - 1; i >= int(trail); i-- {
		s.registers[s.trail[i].register] = s.trail[i].old
	}
	s.trail = s.trail[:trail]
}

func (s *search) push(at address, position, limit int) {
	s.choices = append(s.choices, choicePoint{at: at, position: int32(position), limit: int32(limit), trail: int32(len(s.trail))})
}

// abandon makes the present attempt fail, and the next one start no sooner than resume.
func (s *search) abandon(resume int) {
	s.choices = s.choices[:0]
	s.resume = max(s.resume, resume)
}
