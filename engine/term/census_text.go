package term

import (
	"cmp"
	"slices"
	"sort"
	"unsafe"
)

// sharedTextBytes is the length from which a text is counted.
const sharedTextBytes = maxInternedAtom + 1

// AddText counts text. Bytes that several texts share are counted once.
func (c *Census) AddText(text string) {
	if len(text) >= sharedTextBytes {
		c.texts = append(c.texts, text)
	}
}

type cachedText struct {
	text  string
	extra int
	drop  func()
}

// AddCachedText counts a text that a cache holds, and the cache's extra bytes, if the run
// still uses any part of that text. If not, it calls drop, which must let go of both.
func (c *Census) AddCachedText(text string, extra int, drop func()) {
	c.cached = append(c.cached, cachedText{text: text, extra: extra, drop: drop})
}

// span is a range of addresses. What spans add up to does not depend on where
// the texts lie, since only parts of one allocation can overlap.
type span struct{ start, end uintptr }

func spanOf(text string) span {
	start := uintptr(unsafe.Pointer(unsafe.StringData(text)))
	return span{start: start, end: start + uintptr(len(text))}
}

// merged returns the addresses that the spans cover, in order.
func merged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	covered := spans[:0]
	for _, s := range spans {
		if last := len(covered) - 1; last >= 0 && s.start < covered[last].end {
			covered[last].end = max(covered[last].end, s.end)
		} else {
			covered = append(covered, s)
		}
	}
	return covered
}

func (c *Census) textBytes() (bytes int64) {
	spans := make([]span, len(c.texts))
	for i, text := range c.texts {
		spans[i] = spanOf(text)
	}
	used := merged(spans)
	var kept []span
	for _, cached := range c.cached {
		s := spanOf(cached.text)
		at := sort.Search(len(used), func(i int) bool { return used[i].end > s.start })
		if cached.text == "" || at == len(used) || used[at].start >= s.end {
			cached.drop()
			continue
		}
		kept = append(kept, s)
		bytes += int64(cached.extra)
	}
	for _, s := range merged(append(used, kept...)) {
		bytes += int64(s.end - s.start)
	}
	return bytes
}
