package billing

import (
	"hash/maphash"
	"strings"
)

// piece is a sentence or line of a prompt. The second copy in one prompt is another piece than the first.
type piece struct {
	id     pieceID
	tokens float64
}

type pieceID struct {
	text uint64
	copy int
}

var pieceSeed = maphash.MakeSeed()

// cutIntoPieces ignores roles, order and the bounds of blocks, so that a prompt's layout cannot hide what it repeats.
func cutIntoPieces(p *prompt) (pieces []piece) {
	copies := map[uint64]int{}
	for _, b := range p.blocks {
		for line := range strings.Lines(b.text) {
			for sentence := range strings.SplitAfterSeq(line, ". ") {
				text := maphash.String(pieceSeed, p.Model+strings.TrimSpace(sentence))
				copies[text]++
				share := float64(len(sentence)) / float64(len(b.text))
				pieces = append(pieces, piece{id: pieceID{text: text, copy: copies[text]}, tokens: share * float64(b.tokens)})
			}
		}
	}
	return pieces
}

// Least returns the bill that a perfect cache would give for what was billed: one that never expires, finds a sentence
// wherever it stands in a prompt, and knows what will be sent again. A sentence that is sent once costs the input
// price. Any other costs the cheapest write once, and the cached price after that. A prompt under the model's
// minimum cannot use the cache, and output costs what it did.
func (l Ledger) Least() (dollars float64) {
	billed := l.With(Billed)
	isCacheable := func(e Entry) bool { return e.Usage.AllInput() >= models[e.Model].minimum }
	uses := map[pieceID]int{}
	for _, entry := range billed.Where(isCacheable) {
		for _, p := range entry.pieces {
			uses[p.id]++
		}
	}
	isWritten := map[pieceID]bool{}
	for _, entry := range billed {
		m := models[entry.Model]
		inputFactor, outputFactor := m.factors(entry.Usage.AllInput(), entry.Job != "")
		dollars += float64(entry.Usage.Output) * m.output * outputFactor
		for _, p := range entry.pieces {
			price := m.read
			switch {
			case !isCacheable(entry) || uses[p.id] == 1:
				price = m.input
			case !isWritten[p.id]:
				price = m.writePrice()
				isWritten[p.id] = true
			}
			dollars += p.tokens * price * inputFactor
		}
	}
	return dollars
}

// Uncached returns the bill that the same requests would have with no cache, and all live.
func (l Ledger) Uncached() (dollars float64) {
	for _, entry := range l.With(Billed) {
		dollars += models[entry.Model].cost(Usage{Input: entry.Usage.AllInput(), Output: entry.Usage.Output}, false)
	}
	return dollars
}

// AtBatchPrice returns what a bill for live calls would be, if jobs billed the same tokens.
func AtBatchPrice(liveDollars float64) float64 { return liveDollars * batchFactor }
