package term

import (
	"reflect"
	"unsafe"
)

// Holder is an Object, or other part of a run, that keeps terms or much memory alive.
type Holder interface {
	// Count adds what it holds to the census.
	Count(c *Census)
}

// Census is a walk of the heap that adds up the memory that a run can still reach.
type Census struct {
	bytes   int64
	queue   []Term
	holders []Holder
	counted addressSet
	texts   []string
	cached  []cachedText
}

// NewCensus returns an empty census.
func NewCensus() *Census { return &Census{} }

// AddTrail counts what a store keeps in order to undo bindings.
func (c *Census) AddTrail(s *Store) {
	// What lies beyond the trail's end is dead, and must not keep garbage alive uncounted.
	clear(s.trail[len(s.trail):cap(s.trail)])
	c.AddBytes(len(s.trail) * trailEntryBytes)
	for _, entry := range s.trail {
		c.Add(entry.old, *entry.slot)
	}
}

// Add counts terms. Nil ones are skipped.
func (c *Census) Add(terms ...Term) {
	for _, t := range terms {
		switch t.(type) {
		case nil, Atom, EmptyList, Integer, Float:
		default:
			c.queue = append(c.queue, t)
		}
	}
}

// AddHolder counts h, a pointer, unless it has been counted.
func (c *Census) AddHolder(h Holder) {
	if c.counted.add(reflect.ValueOf(h).Pointer()) {
		c.holders = append(c.holders, h)
	}
}

// AddBytes counts memory that holds no term.
func (c *Census) AddBytes(bytes int) { c.bytes += int64(bytes) }

// Total follows everything added, and returns its size.
func (c *Census) Total() int64 {
	for {
		if last := len(c.queue) - 1; last >= 0 {
			t := c.queue[last]
			c.queue = c.queue[:last]
			c.visit(t)
		} else if last := len(c.holders) - 1; last >= 0 {
			h := c.holders[last]
			c.holders = c.holders[:last]
			h.Count(c)
		} else {
			return c.bytes + c.textBytes()
		}
	}
}

// visit follows last arguments itself, which spares a long list the queue.
func (c *Census) visit(t Term) {
	for {
		if v, ok := t.(*Var); ok {
			c.AddBytes(varBytes)
			if v.attributes != nil {
				c.AddHolder(v.attributes)
			}
			t = v.ref
			continue
		}
		x, ok := t.(*Compound)
		if !ok {
			c.visitLeaf(t)
			return
		}
		if !c.counted.add(uintptr(unsafe.Pointer(x))) {
			return
		}
		c.AddBytes(compoundBytes + slotBytes*len(x.Args))
		last := len(x.Args) - 1
		if last < 0 {
			return
		}
		c.Add(x.Args[:last]...)
		t = x.Args[last]
	}
}

func (c *Census) visitLeaf(t Term) {
	switch t := t.(type) {
	case nil, Atom, EmptyList, Integer, Float:
	case String:
		c.AddBytes(slotBytes)
		c.AddText(string(t))
	case UninternedAtom:
		c.AddText(string(t))
	case *BigInt:
		c.AddBytes(t.Int.BitLen() / 8)
	case *Rational:
		c.AddBytes((t.Rat.Num().BitLen() + t.Rat.Denom().BitLen()) / 8)
	case Holder:
		c.AddHolder(t)
	}
}

// addressSet has a bit for each word of the heap, where objects do not move.
// A map of pointers would take ten times as long, and nearly as much memory as it counted.
type addressSet struct {
	pages map[uintptr]*addressPage
	// recent spares most calls the map.
	recent [64]recentPage
}

type recentPage struct {
	base uintptr
	page *addressPage
}

const pageBytes, wordBytes = 1 << 15, 8

type addressPage [pageBytes / wordBytes / 64]uint64

// add reports whether the address is new.
func (s *addressSet) add(address uintptr) bool {
	base := address / pageBytes
	recent := &s.recent[base%uintptr(len(s.recent))]
	if recent.base != base || recent.page == nil {
		if s.pages == nil {
			s.pages = map[uintptr]*addressPage{}
		}
		if s.pages[base] == nil {
			s.pages[base] = &addressPage{}
		}
		*recent = recentPage{base: base, page: s.pages[base]}
	}
	word := address % pageBytes / wordBytes
	bits, bit := &recent.page[word/64], uint64(1)<<(word%64)
	isNew := *bits&bit == 0
	*bits |= bit
	return isNew
}

// LongAtomBytes returns the memory that an atom's text counts for. A short one
// counts for none, because on another worker it may be interned.
func LongAtomBytes(a UninternedAtom) int {
	if len(a) > maxInternedAtom {
		return len(a)
	}
	return 0
}
