package terminal

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

// Size is how much a terminal shows at once.
type Size struct{ Columns, Rows int }

// SizeOf returns the size of a terminal, or the classic one if it has none.
func SizeOf(file *os.File) Size {
	columns, rows, err := term.GetSize(int(file.Fd()))
	if err != nil || columns <= 0 || rows <= 0 {
		return Size{Columns: 80, Rows: 24}
	}
	return Size{Columns: columns, Rows: rows}
}

// RowsOf returns how many rows text takes once it is Safe and wrapped.
func (s Size) RowsOf(text string) (rows int) {
	for line := range strings.SplitSeq(Safe(text), "\n") {
		rows += max(Width(line)-1, 0)/s.Columns + 1
	}
	return rows
}

// Width returns how many columns a line takes, erring towards too many.
func Width(line string) (columns int) {
	for _, r := range line {
		switch kind := width.LookupRune(r).Kind(); {
		case r == '\t':
			columns += 8
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

// The Braille blank and the Hangul fillers are not spaces to Unicode, but look like them.
var blanks = regexp.MustCompile(`[\s\p{Z}\x{2800}\x{115f}\x{1160}\x{3164}\x{ffa0}]{3,}`)

// SpellBlanks replaces each long run of blanks with its length, so that none can push text out of sight.
func SpellBlanks(text string) string {
	const widest, mostLines = 24, 2
	return blanks.ReplaceAllStringFunc(text, func(run string) string {
		if Width(run) <= widest && strings.Count(run, "\n") <= mostLines {
			return run
		}
		return fmt.Sprintf("⟨%d blanks⟩", utf8.RuneCountInString(run))
	})
}
