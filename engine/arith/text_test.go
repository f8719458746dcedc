package arith_test

import (
	"math/big"
	"regexp"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

func TestVersion1(t *testing.T) { script.RunAs(t, version.First, "testdata/version1/*.pl") }

func FuzzPlainNumber(f *testing.F) {
	for _, seed := range []string{"007", " -2.5 ", "1e3", ".5", "0x1A", "1_000", "inf", "1e999", "1.e1"} {
		f.Add(seed)
	}
	plain := regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	f.Fuzz(func(t *testing.T, text string) {
		n, ok := arith.PlainNumber(term.NewStore(term.Unlimited), text)
		text = strings.TrimSpace(text)
		whole, isWhole := new(big.Int).SetString(text, 10)
		mayOverflow := strings.ContainsAny(text, "eE") || len(text) > 300
		switch {
		case ok != plain.MatchString(text) && (ok || !mayOverflow):
			t.Errorf("%q is read as a number: %t", text, ok)
		case ok && isWhole && term.ToRat(n).Num().Cmp(whole) != 0:
			t.Errorf("%q is read as %v", text, n)
		}
	})
}
