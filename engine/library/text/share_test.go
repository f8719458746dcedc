package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

func newMachine() *machine.Machine {
	return machine.New(machine.NewProgram(machine.NewLibrary(version.Current)), term.Unlimited)
}

func TestSharedTextsKeepTheirCharacters(t *testing.T) {
	random, m := rand.New(rand.NewPCG(1, 2)), newMachine()
	type sample struct {
		text string
		want []rune
	}
	pieces := []string{strings.Repeat("tide ", 300), "é", "潮汐", "🌊a", strings.Repeat("прилив", 150)}
	samples := []sample{{text: pieces[0], want: []rune(pieces[0])}}
	for range 3000 {
		from := samples[max(0, len(samples)-1-random.IntN(3))]
		x := indexOf(m, from.text)
		if x.length != len(from.want) || from.text != string(from.want) {
			t.Fatalf("%q has %d characters, and should be %q", from.text, x.length, string(from.want))
		}
		var made term.Term
		var want []rune
		if random.IntN(3) > 0 {
			piece := pieces[random.IntN(len(pieces))]
			made = String.Join(m, []string{from.text, piece}, "-")
			want = []rune(from.text + "-" + piece)
		} else {
			start := random.IntN(x.length/2 + 1)
			end := x.length - random.IntN(x.length/3+1)
			made = Atom.Slice(m, from.text, x.offset(m, start), x.offset(m, end))
			want = from.want[start:end]
		}
		text, _ := term.Text(made)
		samples = append(samples, sample{text: text, want: want})
	}
}
