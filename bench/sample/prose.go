// Package sample makes the texts and files that the benchmarks read.
package sample

import (
	"math/rand/v2"
	"strings"
)

var vocabulary = strings.Fields(`annual board buyer capital claim contract customer demand evidence export figure filing growth
	income ledger margin market notice order owner patent plant policy price quarter record region report review risk sales
	source staff supply survey tender trade value volume year`)

// Prose returns sentences that no other seed gives, of about this many bytes in all. Only the seed's first 32 bytes count.
func Prose(seed string, size int) string {
	var key [32]byte
	copy(key[:], seed)
	random := rand.New(rand.NewChaCha8(key))
	var text strings.Builder
	for text.Len() < size {
		text.WriteString("The")
		for range 10 {
			text.WriteString(" " + vocabulary[random.IntN(len(vocabulary))])
		}
		text.WriteString(". ")
	}
	return strings.TrimSpace(text.String())
}
