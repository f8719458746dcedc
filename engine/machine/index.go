package machine

import (
	"math"

	"github.com/durableclause/durableclause/engine/term"
)

const (
	// maxIndexes bounds those of a predicate, since each takes time and memory for every clause.
	maxIndexes      = 32
	indexEntryBytes = 8
	indexKeyBytes   = 96
)

// index finds a predicate's clauses by one part of their heads.
type index struct {
	path  argumentPath
	byKey map[indexKey]*bucket
	// unbound holds the clauses in which that part is unbound, and which any key may match.
	unbound bucket
}

var firstArgument = argumentPath{}.child(0)

func newIndex(s *term.Store, path argumentPath, clauses *bucket) *index {
	s.Spend(clauses.live * term.WorkPerGas)
	x := &index{path: path, byKey: map[indexKey]*bucket{}}
	for _, clause := range clauses.liveClauses() {
		x.add(s, clause, false)
	}
	return x
}

func (x *index) add(s *term.Store, clause *Clause, atFront bool) {
	s.Spend(term.WorkPerGas / 2)
	s.Allocated(indexEntryBytes)
	b := &x.unbound
	if key := clause.code.keyAt(s, x.path); key != anyKey {
		b = x.byKey[key]
		if b == nil {
			s.Allocated(indexKeyBytes)
			b = &bucket{}
			x.byKey[key] = b
		}
	}
	b.add(clause, atFront)
}

func (x *index) noteErased(s *term.Store, clause *Clause) {
	s.Spend(term.WorkPerGas / 2)
	key := clause.code.keyAt(s, x.path)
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
func (p *Predicate) indexOn(s *term.Store, path argumentPath) *index {
	for _, x := range p.indexes {
		if x.path == path {
			return x
		}
	}
	if len(p.indexes) == maxIndexes {
		return nil
	}
	p.indexes = append(p.indexes, newIndex(s, path, &p.all))
	return p.indexes[len(p.indexes)-1]
}

// narrow looks for fewer candidates than best by the parts of a call at one path, and then by what is inside them.
func (p *Predicate) narrow(s *term.Store, best candidates, within argumentPath, parts []term.Term) candidates {
	var room [4]int
	crowded := room[:0]
	for i := 0; i < len(parts) && i <= math.MaxUint8 && best.size() > fewClauses; i++ {
		s.Spend(1)
		key := keyOf(s, parts[i])
		if key == anyKey {
			continue
		}
		x := p.indexOn(s, within.child(i))
		if x == nil {
			continue
		}
		found := x.find(key)
		if found.size() < best.size() {
			best = found
		}
		if found.keyed.live > fewClauses && x.path.depth < maxPathDepth {
			crowded = append(crowded, i)
		}
	}
	for _, i := range crowded {
		if best.size() > fewClauses {
			best = p.narrow(s, best, within.child(i), partsOf(s, parts[i]))
		}
	}
	return best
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
		if x.path != firstArgument {
			bytes += p.all.live*indexEntryBytes + len(x.byKey)*indexKeyBytes
		}
	}
	return bytes
}
