package visibility

import (
	"testing"
)

func TestAQueryHasOnlyWhatEveryStoreCanLookFor(t *testing.T) {
	for value, want := range map[string]string{
		`plain`:       `A = 'plain'`,
		`x' OR 'a'=b`: `A = 'x'' OR ''a''=b'`,
		`27" screens`: `A STARTS_WITH '27'`,
		`why?`:        `A STARTS_WITH 'why'`,
		`ends'`:       `A STARTS_WITH 'ends'`,
		`'quoted'`:    `A IS NOT NULL`,
		"\xff":        `A IS NOT NULL`,
	} {
		if got := MayEqual("A", value); got != want {
			t.Errorf("for %q got %s, want %s", value, got, want)
		}
	}
}

func TestAKeywordThatSQLiteHasSplitIsFound(t *testing.T) {
	list := []string{"a", "I", "NY"}
	for keyword, want := range map[string]bool{"a": true, "I♡NY": true, "a♡NY": false, "NY♡b": false, "A": false} {
		if HasKeyword(list, keyword) != want {
			t.Errorf("for %q want %t", keyword, want)
		}
	}
}
