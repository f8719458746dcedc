package sheet

import (
	"fmt"
	"strings"
	"testing"
)

func TestBlankLinesAreCountedAndLeaveAGap(t *testing.T) {
	for _, separator := range []string{",", "\t", "¦"} {
		text := strings.ReplaceAll("\n \na|b\nc\n||\n | \n\n\"\"\n|d©\n |", "|", separator)
		var got []string
		for r, err := range (scanner{rest: text, line: 1, separator: separator}).records() {
			got = append(got, fmt.Sprint(r.line, r.afterGap, r.cells, err))
		}
		if want := "3 true [a b] <nil>, 4 false [c] <nil>, 9 true [ d©] <nil>"; strings.Join(got, ", ") != want {
			t.Errorf("with %q the records are %q, want %s", separator, got, want)
		}
	}
}
