package compare

import (
	"fmt"
	"strings"
	"testing"
)

func TestRowsAreNumbersAndRanges(t *testing.T) {
	for text, want := range map[string]string{
		"2,4-6":    "[2 4 5 6]",
		"1 - 2, 9": "[1 2 9]",
		"5,2-5":    "[2 3 4 5]",
		"0":        "not among",
		"8-10":     "not among",
		"3-2":      "neither",
		"-2":       "neither",
		"2,,3":     "neither",
		"two":      "neither",
	} {
		rows, err := ParseRowNumbers(strings.Split(text, ","), 9)
		if got := fmt.Sprint([]int(rows), err); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}
