package syntax

import (
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine/term"
)

var awkwardNames = []string{
	"a", "e", "r", "B", "", " ", "-", "+", "*", "^", "=", ":", ":-", ",", "|", ";", "!", `\+`, `\`, "$", "@", "/*", "{}", "[]", "[|]",
	"mod", "dynamic", "percent", "no", "is a", "it's", "\n", "\x00", "é", "→", "\u200d",
}

func randomTerm(random *rand.Rand, store *term.Store, vars []term.Term, depth int) term.Term {
	name := awkwardNames[random.IntN(len(awkwardNames))]
	sub := func() term.Term { return randomTerm(random, store, vars, depth-1) }
	if depth == 0 || random.IntN(4) == 0 {
		return []term.Term{
			store.Atom(name), store.Atom(name), term.String(name), term.Nil, vars[random.IntN(len(vars))],
			term.Integer(random.IntN(5) - 2), term.Float(math.Float64frombits(random.Uint64())),
		}[random.IntN(7)]
	}
	switch random.IntN(8) {
	case 0:
		return store.List(sub(), sub())
	case 1:
		return store.NewDict(vars[0], []term.Pair{{Key: store.Atom(name), Value: sub()}, {Key: term.Integer(-1), Value: sub()}})
	case 2, 3, 4:
		return store.New(store.Functor(name), sub())
	}
	return store.New(store.Functor(name), sub(), sub())
}

func TestWrittenTermsReadBack(t *testing.T) {
	random, ops := rand.New(rand.NewPCG(1, 2)), testOps()
	for range 5000 {
		store := newStore()
		original := randomTerm(random, store, []term.Term{store.NewVar(), store.NewVar()}, 4)
		want := WriteCanonical(store, original)
		for _, text := range []string{
			want,
			Write(store, original, WriteOptions{Ops: ops, Quoted: true}),
			Write(store, original, WriteOptions{Ops: ops, Quoted: true, SpacingNextArgument: true, UnicodeEscapes: true, FullStop: true}),
		} {
			clause, err := ReadTerm(store, text, &Options{Ops: ops})
			if err != nil {
				t.Fatalf("%s was written as %s: %v", want, text, err)
			}
			if got := WriteCanonical(store, clause.Term); got != want {
				t.Fatalf("%s was written as %s, which reads as %s", want, text, got)
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		"a(X) :- b, \\+ c ; [d|X] -> {e}.\n", "x(0'a, 0x1F, 1r3, 1.0e10, 1 000, 1.5NaN, 2'1).", `s("\x41\\u00e9\c ", 'it''s').`,
		"_{a: 1, b: T{}}.put(c, `d`).", "- - 1 percent ++ no a. /* c */ % d", "f(\"a).\ng(“é”\nh.",
	} {
		f.Add(seed)
	}
	ops := testOps()
	f.Fuzz(func(t *testing.T, text string) {
		store, src := newStore(), NewSource("fuzz", text)
		reader := NewReader(store, src, &Options{Ops: ops, Layout: true})
		err := term.Try(func() {
			for checkNextClause(t, store, reader) {
			}
		})
		// The store refuses very long names for compounds.
		if err != nil && len(text) < 256 {
			t.Fatal(err)
		}
	})
}

// checkNextClause reports whether there was a clause or an error to check.
func checkNextClause(t *testing.T, store *term.Store, reader *Reader) bool {
	before := reader.Offset()
	clause, err := reader.Next()
	switch {
	case errors.Is(err, io.EOF):
		return false
	case reader.Offset() <= before:
		t.Fatalf("stuck at offset %d", before)
	case err != nil:
		if strings.Count(err.Error(), "\n") != 2 {
			t.Fatalf("not a message, a line and a caret: %q", err)
		}
	default:
		text := WriteCanonical(store, clause.Term)
		if again := WriteCanonical(store, mustRead(t, store, text)); again != text {
			t.Fatalf("%s reads back as %s", text, again)
		}
		if laidOut := PortrayClause(store, clause.Term, ClauseStyle()); !strings.HasSuffix(laidOut, ".\n") {
			t.Fatalf("%s is portrayed as %q", text, laidOut)
		}
	}
	return true
}
