package billing

import "time"

// Usage counts a request's tokens by their price.
type Usage struct {
	// Input is what was neither read from the cache nor written to it.
	Input, Read, Written, WrittenForHour int
	// Output includes Thinking.
	Output, Thinking int
}

// AllInput returns the size of the prompt.
func (u Usage) AllInput() int { return u.Input + u.Read + u.Written + u.WrittenForHour }

// Add counts another's tokens in.
func (u *Usage) Add(other Usage) {
	u.Input += other.Input
	u.Read += other.Read
	u.Written += other.Written
	u.WrittenForHour += other.WrittenForHour
	u.Output += other.Output
	u.Thinking += other.Thinking
}

type cacheEntry struct {
	used     time.Time
	lifetime time.Duration
}

// cache holds entries by the digests of their prefixes.
type cache map[string]cacheEntry

func (c cache) has(prefix string, now time.Time) bool {
	entry, isThere := c[prefix]
	return isThere && now.Sub(entry.used) < entry.lifetime
}

// lookUp returns the index of the last block of the longest prefix that can be read, or -1.
func (c cache) lookUp(p *prompt, now time.Time) int {
	for i := len(p.blocks) - 1; i >= 0; i-- {
		if p.blocks[i].isLookedUp && c.has(p.blocks[i].prefix, now) {
			return i
		}
	}
	return -1
}

// use renews the entry that was read, writes the prompt's own, and returns what its input comes to.
func (c cache) use(p *prompt, hit int, now time.Time) (u Usage) {
	if hit >= 0 {
		read := p.blocks[hit]
		u.Read = read.end
		c[read.prefix] = cacheEntry{used: now, lifetime: c[read.prefix].lifetime}
	}
	covered := u.Read
	for i, b := range p.blocks {
		if b.lifetime == 0 || b.end < p.model.minimum {
			continue
		}
		// An entry that costs nothing cannot outlast the one that was read in its place.
		lifetime := b.lifetime
		if i <= hit {
			lifetime = min(lifetime, c[p.blocks[hit].prefix].lifetime)
		}
		if c.has(b.prefix, now) {
			lifetime = max(lifetime, c[b.prefix].lifetime)
		}
		c[b.prefix] = cacheEntry{used: now, lifetime: lifetime}
		if i <= hit {
			continue
		}
		if b.lifetime == time.Hour {
			u.WrittenForHour += b.end - covered
		} else {
			u.Written += b.end - covered
		}
		covered = b.end
	}
	if !p.model.isClaude && !p.model.hasBreakpoints {
		u.Read -= u.Read % 128
		u.Written = 0
	}
	u.Input = p.last().end - u.AllInput()
	return u
}
