package names

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var isubOptions = library.Options{Predicate: "isub", Supported: "normalize(Bool) zero_to_one(Bool) substring_threshold(Nonneg)"}

func isub(m *machine.Machine, args []term.Term) bool {
	// The older form is isub(Text1, Text2, Normalize, Similarity).
	result, normalize, zeroToOne, threshold := args[2], false, false, 2
	if args[2] == term.True || args[2] == term.False {
		result = args[3]
		normalize = args[2] == term.True
		zeroToOne = true
	} else {
		for name, value := range isubOptions.Read(m, args[3]) {
			switch name {
			case "normalize":
				normalize = library.Bool(m, value)
			case "zero_to_one":
				zeroToOne = library.Bool(m, value)
			case "substring_threshold":
				threshold = library.Int(m, value)
			}
		}
	}
	a, b := charactersOf(m, args[0], normalize), charactersOf(m, args[1], normalize)
	switch {
	case len(a) == 0 && len(b) == 0:
		return m.Unify(result, term.Float(1))
	case len(a) == 0 || len(b) == 0:
		return m.Unify(result, term.Float(0))
	}
	score := similarity(m, a, b, threshold)
	if zeroToOne {
		score = (score + 1) / 2
	}
	return m.Unify(result, term.Float(score))
}

func charactersOf(m *machine.Machine, t term.Term, normalize bool) []rune {
	written := text.Of(m, t)
	m.Spend(len(written))
	checkLength(m, utf8.RuneCountInString(written))
	if normalize {
		written = strings.Map(func(r rune) rune {
			if r == '.' || r == '_' || r == ' ' {
				return -1
			}
			return unicode.ToLower(r)
		}, written)
	}
	return []rune(written)
}

// similarity is the I-Sub measure of Stoilos, Stamou and Kollias: what two texts have in common, less
// what they do not, plus a bonus for a shared start. It changes a and b.
// Each product is converted, which keeps a processor from fusing it with a sum and rounding differently.
func similarity(m *machine.Machine, a, b []rune, threshold int) float64 {
	const longestPrefix, prefixWeight, hamacher = 4, 0.1, 0.6
	prefix := 0
	for prefix < min(len(a), len(b), longestPrefix) && a[prefix] == b[prefix] {
		prefix++
	}
	lengthA, lengthB := float64(len(a)), float64(len(b))
	common := float64(commonLength(m, a, b, threshold))
	commonality := 2 * common / (lengthA + lengthB)
	restA, restB := (lengthA-common)/lengthA, (lengthB-common)/lengthB
	product := float64(restA * restB)
	difference := product / (hamacher + float64((1-hamacher)*(restA+restB-product)))
	return commonality - difference + float64(float64(prefix)*prefixWeight*(1-commonality))
}

// commonLength takes the longest shared piece out of both texts for as long as it is over the threshold.
func commonLength(m *machine.Machine, a, b []rune, threshold int) (total int) {
	for {
		inA, inB, length := longestShared(m, a, b)
		if length <= threshold {
			return total
		}
		total += length
		a = slices.Delete(a, inA, inA+length)
		b = slices.Delete(b, inB, inB+length)
	}
}

// longestShared goes on in b from the end of each match, as the measure's authors do, so it can miss an overlapping one.
func longestShared(m *machine.Machine, a, b []rune) (inA, inB, longest int) {
	for i := 0; len(a)-i > longest; i++ {
		m.Spend(1 + len(b)/8)
		for j := 0; len(b)-j > longest; {
			skipped := slices.Index(b[j:], a[i])
			if skipped < 0 {
				break
			}
			j += skipped
			length := 1
			for i+length < len(a) && j+length < len(b) && a[i+length] == b[j+length] {
				length++
			}
			if length > longest {
				inA = i
				inB = j
				longest = length
			}
			j += length
		}
	}
	return inA, inB, longest
}
