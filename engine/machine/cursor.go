package machine

import "github.com/durableclause/durableclause/engine/term"

// cursor walks the clauses that may match a call. It always rests on one that may, or is done.
type cursor struct {
	clauseList
	// interleaved, if set, has more clauses, which are merged with those of clauseList in clause order.
	interleaved *clauseList
	key         indexKey
	generation  uint64
	// part is set in a call of an overlay. clauseList is then the rest of that part.
	part *part
}

func (c *cursor) take(s *term.Store) *Clause {
	clause := c.first()
	c.advance()
	c.skipToMatch(s)
	return clause
}

func (c *cursor) accepts(clause *Clause) bool {
	return clause.mayMatch(c.key) && (clause.erasedAt == 0 || clause.erasedAt > c.generation)
}

// findNext makes the earliest clause left the first of clauseList, and reports whether there is one.
func (c *cursor) findNext() bool {
	if other := c.interleaved; other != nil && !other.done() && (c.done() || other.first().order < c.first().order) {
		c.clauseList, *other = *other, c.clauseList
	}
	return !c.done()
}

func (c *cursor) skipToMatch(s *term.Store) {
	if c.part != nil {
		c.skipToMatchInParts(s)
		return
	}
	skipped := 0
	for ; c.findNext() && !c.accepts(c.first()); c.advance() {
		skipped++
	}
	if skipped > fewClauses {
		s.Spend(skipped / 2)
	}
}
