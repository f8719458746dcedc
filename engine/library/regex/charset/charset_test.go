package charset

import (
	"testing"
	"unicode"
)

func TestSetsAgreeWithGosTables(t *testing.T) {
	for name, table := range map[string]*unicode.RangeTable{"Lu": unicode.Lu, "sc=greek": unicode.Greek, "White Space": unicode.White_Space} {
		set := Property(name)
		others := set.Complement()
		for c := range rune(0x20000) {
			if want := unicode.Is(table, c); set.Has(c) != want || others.Has(c) == want {
				t.Fatalf("%s is wrong about %U", name, c)
			}
		}
	}
}

func TestEachCaseOfACharacterIsAdded(t *testing.T) {
	for c := range rune(0x20000) {
		other := unicode.SimpleFold(c)
		if other != c && !Of(AppendCases(nil, Range{c, c})...).Has(other) {
			t.Errorf("%U lacks %U", c, other)
		}
	}
}
