package machine

// clauseList can grow at both ends without disturbing a copy taken earlier,
// which gives each call the clauses as they were when it began.
type clauseList struct {
	front *clauseLink
	back  []*Clause
}

type clauseLink struct {
	clause *Clause
	rest   *clauseLink
}

func (l *clauseList) done() bool { return l.front == nil && len(l.back) == 0 }

func (l *clauseList) first() *Clause {
	if l.front != nil {
		return l.front.clause
	}
	return l.back[0]
}

func (l *clauseList) advance() {
	if l.front != nil {
		l.front = l.front.rest
	} else {
		l.back = l.back[1:]
	}
}

// bucket is a clauseList that sheds erased clauses at a constant cost for each.
type bucket struct {
	clauseList
	live, dead int
}

// newBucket returns one that shares an allocation with the place of its first clause, which is often its only one.
func newBucket() *bucket {
	block := &struct {
		bucket
		first [1]*Clause
	}{}
	block.back = block.first[:0]
	return &block.bucket
}

func (b *bucket) add(clause *Clause, atFront bool) {
	b.live++
	if atFront {
		b.front = &clauseLink{clause: clause, rest: b.front}
	} else {
		b.back = append(b.back, clause)
	}
}

func (b *bucket) noteErased() {
	b.live--
	b.dead++
	for !b.done() && b.first().erased() {
		b.advance()
		b.dead--
	}
	if b.dead > b.live {
		b.clauseList = clauseList{back: b.liveClauses()}
		b.dead = 0
	}
}

func (b *bucket) liveClauses() []*Clause {
	clauses := make([]*Clause, 0, b.live)
	for rest := b.clauseList; !rest.done(); rest.advance() {
		if !rest.first().erased() {
			clauses = append(clauses, rest.first())
		}
	}
	return clauses
}
