package machine

import "github.com/durableclause/durableclause/engine/term"

// cursor walks the clauses that may match a call. It always rests on one that may, or is done.
type cursor struct {
	clauseList
	// mixed, if set, has more clauses, whose turns come between those of clauseList.
	mixed      *clauseList
	key        indexKey
	generation uint64
	// part is set in a call of an overlay, and is what clauseList is the rest of.
	part *part
}

func (c *cursor) take(s *term.Store) *Clause {
	clause := c.first()
	c.advance()
	c.settle(s)
	return clause
}

func (c *cursor) admits(clause *Clause) bool {
	return clause.mayMatch(c.key) && (clause.erasedAt == 0 || clause.erasedAt > c.generation)
}

// findNext makes the earliest clause left the first of clauseList, and reports whether there is one.
func (c *cursor) findNext() bool {
	if other := c.mixed; other != nil && !other.done() && (c.done() || other.first().order < c.first().order) {
		c.clauseList, *other = *other, c.clauseList
	}
	return !c.done()
}

func (c *cursor) settle(s *term.Store) {
	if c.part != nil {
		c.settleInParts(s)
		return
	}
	skipped := 0
	for ; c.findNext() && !c.admits(c.first()); c.advance() {
		skipped++
	}
	if skipped > fewClauses {
		s.Spend(skipped / 2)
	}
}
