package matcher

import "github.com/durableclause/durableclause/engine/library/regex/pattern"

// planMemo gives a slot to each instruction at which two ways through the pattern can meet.
//
// A second visit to one, at the same position, can only fail as the first did. That does not hold if the
// way there matters, as it does with back-references, conditions on groups, calls and verbs. Nor does it
// hold within an atomic group or a look-around, where the first visit may have got to the end.
func (c *compiler) planMemo() {
	wayMatters := c.has(verbKinds...) || c.has(pattern.Reference, pattern.IsSet, pattern.Call) ||
		c.has(pattern.ResetStart) && c.Flags.Has(pattern.NotEmpty|pattern.NotEmptyAtStart)
	if wayMatters {
		for at := range c.code {
			c.code[at].leads = false
		}
		return
	}
	ways := make([]int, len(c.code))
	ways[c.entry]++
	for _, in := range c.code {
		ways[in.next]++
		ways[in.other]++
		if in.max > in.min {
			ways[in.next]++
		}
	}
	// Slot 0 stands for none.
	c.memoSlots = 1
	for at := range c.code {
		in := &c.code[at]
		if in.inAtomic || in.op == opFail || in.op == opMatch {
			continue
		}
		if ways[at] > 1 {
			in.memo = c.newSlots(in)
		}
		if in.max == pattern.Unbounded {
			in.runMemo = c.newSlots(in)
		}
	}
}

// newSlots takes a slot for each number of loops around the instruction that may have matched nothing yet.
func (c *compiler) newSlots(in *instruction) int32 {
	first := c.memoSlots
	c.memoSlots += 1 + in.loop.nesting()
	return first
}

const (
	pagePositions = 64
	// maxMemoBytes is when the memo is emptied. That costs time, and changes no result.
	maxMemoBytes = 64 << 20
)

// memo has a bit for each slot at each position, in pages that are made on first use.
type memo struct {
	pages [][]uint64
	// firstPage is the number of pages[0] in the text.
	firstPage int
	bytes     int
}

// isRevisit marks a state as visited, and reports whether it had been.
func (s *search) isRevisit(in *instruction, slot int32, position int) bool {
	s.work += workPerStep
	for l := in.loop; l != nil && int(s.registers[l.register]) == position; l = l.outer {
		s.work++
		slot++
	}
	page := position/pagePositions - s.memo.firstPage
	if page >= len(s.memo.pages) || s.memo.pages[page] == nil {
		page = s.addPage(position)
	}
	word, bit := &s.memo.pages[page][slot], uint64(1)<<(position%pagePositions)
	visited := *word&bit != 0
	*word |= bit
	return visited
}

func (s *search) addPage(position int) (page int) {
	const sliceBytes = 24
	m := &s.memo
	if m.pages == nil || m.bytes > maxMemoBytes {
		*m = memo{firstPage: s.start / pagePositions}
	}
	page = position/pagePositions - m.firstPage
	added := max(0, page+1-len(m.pages))
	bytes := added*sliceBytes + 8*int(s.program.memoSlots)
	m.bytes += bytes
	s.work += bytes / soughtBytesPerWork
	s.pay()
	m.pages = append(m.pages, make([][]uint64, added)...)
	m.pages[page] = make([]uint64, s.program.memoSlots)
	return page
}
