package machine

import (
	"github.com/durableclause/durableclause/engine/term"
)

const (
	// maxIndexes bounds those of a predicate, since each takes time and memory for every clause.
	maxIndexes      = 32
	indexEntryBytes = 8
	indexKeyBytes   = 96
)

// maxJoinedPaths is how many parts of a head one index can look at together.
const maxJoinedPaths = 4

// indexedParts are the paths that an index looks at. Those not in use are empty.
type indexedParts [maxJoinedPaths]argumentPath

// index finds a predicate's clauses by some parts of their heads.
type index struct {
	parts indexedParts
	byKey map[indexKey]*bucket
	// unbound holds the clauses in which one of the parts is unbound, and which any key may match.
	unbound bucket
}

var firstArgument = indexedParts{argumentPath{}.child(0)}

func newIndex(s *term.Store, parts indexedParts, clauses *bucket) *index {
	s.Spend(clauses.live * term.WorkPerGas)
	x := &index{parts: parts, byKey: map[indexKey]*bucket{}}
	for _, clause := range clauses.liveClauses() {
		x.add(s, clause, false)
	}
	return x
}

func (x *index) keyOf(s *term.Store, code *Code) indexKey {
	key := code.keyAt(s, x.parts[0])
	for _, path := range x.parts[1:] {
		if path.depth > 0 {
			key = joinKeys(key, code.keyAt(s, path))
		}
	}
	return key
}

func (x *index) add(s *term.Store, clause *Clause, atFront bool) {
	s.Spend(term.WorkPerGas / 2)
	s.Allocated(indexEntryBytes)
	b := &x.unbound
	if key := x.keyOf(s, clause.code); key != anyKey {
		b = x.byKey[key]
		if b == nil {
			s.Allocated(indexKeyBytes)
			b = newBucket()
			x.byKey[key] = b
		}
	}
	b.add(clause, atFront)
}

func (x *index) noteErased(s *term.Store, clause *Clause) {
	s.Spend(term.WorkPerGas / 2)
	key := x.keyOf(s, clause.code)
	if key == anyKey {
		x.unbound.noteErased()
		return
	}
	b := x.byKey[key]
	b.noteErased()
	if b.live == 0 {
		delete(x.byKey, key)
	}
}

// candidates holds all the clauses that may match a call.
type candidates struct{ keyed, unbound *bucket }

var noClauses bucket

func (c candidates) size() int { return c.keyed.live + c.unbound.live }

func (x *index) find(key indexKey) candidates {
	if b := x.byKey[key]; b != nil {
		return candidates{keyed: b, unbound: &x.unbound}
	}
	return candidates{keyed: &noClauses, unbound: &x.unbound}
}

// indexOn makes an index when a call first needs it. It returns nil if there are too many.
func (p *Predicate) indexOn(s *term.Store, parts indexedParts) *index {
	for _, x := range p.indexes {
		if x.parts == parts {
			return x
		}
	}
	if len(p.indexes) == maxIndexes {
		return nil
	}
	p.indexes = append(p.indexes, newIndex(s, parts, &p.all))
	return p.indexes[len(p.indexes)-1]
}

// indexBytes leaves out the index on the first argument, which each clause has paid for.
func (p *Predicate) indexBytes() (bytes int) {
	if o := p.overlay; o != nil {
		bytes = o.ahead.indexBytes() + o.behind.indexBytes()
		if o.copied > 0 {
			bytes += o.inherited.indexBytes()
		}
	}
	for _, x := range p.indexes {
		if x.parts != firstArgument {
			bytes += p.all.live*indexEntryBytes + len(x.byKey)*indexKeyBytes
		}
	}
	return bytes
}
