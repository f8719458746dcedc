package tabling

import "github.com/durableclause/durableclause/engine/term"

const (
	// fewRows is how many are quicker to scan than to look up.
	fewRows   = 8
	cellBytes = 16
	// rowBytes is for a row's hash and its share of the index.
	rowBytes = 32
)

// rows is a set of rows of stored terms, in the order added. No two are variants in the columns that they start with, their key.
type rows struct {
	width  int
	cells  []term.Term
	hashes []uint32
	// index is a hash table with linear probing.
	index []indexEntry
}

// indexEntry repeats a row's hash, which saves a look at the row. Its zero value is free.
type indexEntry struct{ hash, numberPlusOne uint32 }

func (r *rows) count() int { return len(r.hashes) }

func (r *rows) row(number int) []term.Term { return r.cells[number*r.width:][:r.width] }

// find returns the number of the row with a key, or -1. The key and its hash are those that v has started on.
func (r *rows) find(v *variants, hash uint32, key []term.Term) int {
	if r.index == nil {
		for number, known := range r.hashes {
			if known == hash && v.match(r.row(number), key) {
				return number
			}
		}
		return -1
	}
	mask := uint32(len(r.index) - 1)
	for at := hash & mask; r.index[at].numberPlusOne != 0; at = (at + 1) & mask {
		if number := int(r.index[at].numberPlusOne - 1); r.index[at].hash == hash && v.match(r.row(number), key) {
			return number
		}
	}
	return -1
}

// add stores the row that v is working on, and returns its number.
func (r *rows) add(v *variants, hash uint32, row []term.Term) int {
	v.store.Charge(rowBytes + cellBytes*r.width)
	// If copying throws, the rows must stay as they were.
	cells := r.cells
	for _, t := range row {
		cells = append(cells, v.freeze(t))
	}
	r.cells = cells
	return r.addHash(hash)
}

// addStored adds a row of another set.
func (r *rows) addStored(from *rows, number int) {
	r.cells = append(r.cells, from.row(number)...)
	r.addHash(from.hashes[number])
}

func (r *rows) addHash(hash uint32) int {
	number := len(r.hashes)
	r.hashes = append(r.hashes, hash)
	switch {
	case number < fewRows:
	case 2*number < len(r.index):
		r.enter(number)
	default:
		r.index = make([]indexEntry, max(2*len(r.index), 4*fewRows))
		for known := range r.hashes {
			r.enter(known)
		}
	}
	return number
}

func (r *rows) enter(number int) {
	mask := uint32(len(r.index) - 1)
	at := r.hashes[number] & mask
	for r.index[at].numberPlusOne != 0 {
		at = (at + 1) & mask
	}
	r.index[at] = indexEntry{hash: r.hashes[number], numberPlusOne: uint32(number + 1)}
}

func (r *rows) addTo(census *term.Census) {
	census.AddBytes(r.count() * (rowBytes + cellBytes*r.width))
	census.Add(r.cells...)
}
