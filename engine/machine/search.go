package machine

import (
	"math"

	"github.com/durableclause/durableclause/engine/term"
)

// search looks for the index that leaves a call the fewest clauses.
type search struct {
	store     *term.Store
	predicate *Predicate
	best      candidates
	// partial holds the parts of the call that rule out some clauses and leave many, and partialKey their joined key.
	partial      indexedParts
	partialCount int
	partialKey   indexKey
}

// search returns the clauses that may match a call.
func (p *Predicate) search(m *Machine, args []term.Term) candidates {
	s := search{store: m.Store, predicate: p, best: candidates{keyed: &p.all, unbound: &noClauses}}
	s.narrow(argumentPath{}, args)
	if s.partialCount > 1 && !s.isDone() && m.library.looksAhead {
		s.try(s.partial, s.partialKey)
	}
	return s.best
}

func (s *search) isDone() bool { return s.best.size() <= fewClauses }

// try looks a key up, and keeps what it finds if that is less. It returns false if the predicate has too many indexes.
func (s *search) try(parts indexedParts, key indexKey) (found candidates, ok bool) {
	x := s.predicate.indexOn(s.store, parts)
	if x == nil {
		return found, false
	}
	found = x.find(key)
	if found.size() < s.best.size() {
		s.best = found
	}
	return found, true
}

// narrow tries the parts of a call at one path, and then what is inside them.
func (s *search) narrow(within argumentPath, parts []term.Term) {
	var room [4]int
	crowded := room[:0]
	for i := 0; i < len(parts) && i <= math.MaxUint8 && !s.isDone(); i++ {
		s.store.Spend(1)
		key := keyOf(s.store, parts[i])
		if key == anyKey {
			continue
		}
		path := within.child(i)
		found, ok := s.try(indexedParts{path}, key)
		if !ok || found.keyed.live <= fewClauses {
			continue
		}
		if found.size() < s.predicate.all.live {
			s.addPartial(path, key)
		}
		if path.depth < maxPathDepth {
			crowded = append(crowded, i)
		}
	}
	for _, i := range crowded {
		if !s.isDone() {
			s.narrow(within.child(i), partsOf(s.store, parts[i]))
		}
	}
}

func (s *search) addPartial(path argumentPath, key indexKey) {
	if s.partialCount == maxJoinedPaths {
		return
	}
	if s.partialCount > 0 {
		key = joinKeys(s.partialKey, key)
	}
	s.partialKey = key
	s.partial[s.partialCount] = path
	s.partialCount++
}
