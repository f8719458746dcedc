package term

import (
	"fmt"
	"math"
)

// Limits bound a run. Both are counted by the engine, so a replay hits them at the same point.
type Limits struct {
	// Gas is about the number of predicate calls.
	Gas int64
	// Memory is the size of the live terms, clauses and stacks, in bytes.
	Memory int64
}

// Unlimited is for work whose size is bounded in some other way.
var Unlimited = Limits{Gas: math.MaxInt64 / (2 * WorkPerGas), Memory: math.MaxInt64 / 4}

const (
	// WorkPerGas is how many units of work, each about one visit to a subterm, cost as much as a call.
	WorkPerGas = 8
	// MaxDepth bounds nesting in any argument but the last, which lists use and which is unbounded.
	MaxDepth = 100_000

	// LargeFootprint is the memory from which a run matters to the process that holds it.
	LargeFootprint = 32 << 20

	minHeadroom        = 8 << 20
	bytesPerWork       = 16
	censusBytesPerWork = 16
	varBytes           = 32
	compoundBytes      = 32
	slotBytes          = 16
)

// LimitError ends a run. Prolog cannot catch it.
type LimitError struct {
	// Resource is "gas", "memory" or another limited thing.
	Resource string
	Message  string
}

func (e *LimitError) Error() string { return e.Message }

type meter struct {
	limits Limits
	work   int64
	// floor is the level of work at which Spend stops: zero, unless Interruptibly has raised it.
	floor int64
	// headroom is how much may be allocated before live memory must be counted again.
	headroom int64
	// ceiling is the last count of live memory, plus the headroom given then.
	ceiling int64

	// HasWrittenVariable says that the run has made text with the number of a variable in it, as in _G123.
	HasWrittenVariable bool

	// OnLarge, if set, is called once, just before the Footprint passes LargeFootprint. It may block or panic.
	OnLarge func()
}

func newMeter(limits Limits) meter {
	limits.Gas = min(limits.Gas, Unlimited.Gas)
	headroom := min(limits.Memory/4, minHeadroom)
	return meter{limits: limits, work: limits.Gas * WorkPerGas, headroom: headroom, ceiling: headroom}
}

// Spend uses up gas. Every loop whose length depends on a term must call it, or Charge.
func (m *meter) Spend(work int) {
	m.work -= int64(work)
	if m.work < m.floor {
		m.outOfGas()
	}
}

//go:noinline
func (m *meter) outOfGas() {
	if m.floor > 0 {
		m.interrupt()
	}
	panic(&LimitError{Resource: "gas", Message: fmt.Sprintf("Gas exhausted: the run used all of its %d gas", m.limits.Gas)})
}

// Scan spends the gas for reading this many bytes of text.
func (m *meter) Scan(bytes int) { m.Spend(1 + bytes/bytesPerWork) }

// Charge accounts for making a value of this size. If it may be large, call it first.
func (m *meter) Charge(bytes int) {
	m.Reserve(bytes)
	m.headroom -= int64(bytes)
	m.Scan(bytes)
}

// Reserve ends the run unless there may be room for this many more bytes. It charges nothing.
func (m *meter) Reserve(bytes int) {
	if bytes < 0 || int64(bytes) > m.limits.Memory+min(m.headroom, 0) {
		m.outOfMemory()
	}
	if m.OnLarge != nil && m.Footprint()+int64(bytes) > LargeFootprint {
		notify := m.OnLarge
		m.OnLarge = nil
		notify()
	}
}

// Footprint returns a bound on the run's live memory: the last count, and all allocated since.
func (m *meter) Footprint() int64 { return m.ceiling - m.headroom }

// Allocated accounts for a small piece of the solver's own memory.
func (m *meter) Allocated(bytes int) { m.headroom -= int64(bytes) }

func (m *meter) outOfMemory() {
	panic(&LimitError{Resource: "memory", Message: fmt.Sprintf("Memory exhausted: the run needs more than its %d MiB", m.limits.Memory>>20)})
}

// WorkLeft returns the remaining gas, in units of work.
func (m *meter) WorkLeft() int64 { return m.work }

// GasUsed returns the gas spent so far.
func (m *meter) GasUsed() int64 { return m.limits.Gas - max(m.work, 0)/WorkPerGas }

// CensusDue reports whether so much was allocated that live memory must be counted.
func (m *meter) CensusDue() bool { return m.headroom < 0 }

// SetLiveBytes takes the result of a census, and ends the run if it is over the limit.
func (m *meter) SetLiveBytes(live int64) {
	if live > m.limits.Memory {
		m.outOfMemory()
	}
	// A census costs in proportion to live memory, so the next one waits in proportion too.
	m.headroom = min(max(live, minHeadroom), max(m.limits.Memory-live, m.limits.Memory/4))
	m.ceiling = live + m.headroom
	m.Spend(int(live / censusBytesPerWork))
	m.Reserve(int(min(m.headroom, m.limits.Memory)))
}

// Descend returns depth+1, or throws if a term is nested too deeply to walk by recursion.
func (s *Store) Descend(depth int) int {
	if depth >= MaxDepth {
		s.tooDeep()
	}
	return depth + 1
}

//go:noinline
func (s *Store) tooDeep() {
	panic(s.Explain(s.ResourceError("term_depth"), fmt.Sprintf("a term is cyclic or nested more than %d deep", MaxDepth)))
}

// Spine guards a loop that follows last arguments. Its zero value is ready.
type Spine struct {
	seen  *Compound
	steps uint
}

// Cyclic reports whether the loop has come back to a compound it passed (Brent's method).
func (p *Spine) Cyclic(c *Compound) bool {
	if c == p.seen {
		return true
	}
	p.steps++
	if p.steps&(p.steps-1) == 0 {
		p.seen = c
	}
	return false
}

// Follow meters one step along a spine, and throws if the term is cyclic.
func (s *Store) Follow(p *Spine, c *Compound) {
	s.Spend(len(c.Args))
	if p.Cyclic(c) {
		panic(s.Explain(s.RepresentationError("acyclic_term"), "a term contains itself"))
	}
}
