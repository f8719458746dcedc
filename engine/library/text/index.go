package text

import (
	"unicode/utf8"
	"unsafe"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// index finds the characters of a text by number.
type index struct {
	text   string
	length int
	// marks has the offset of every markGap-th character of a long text that is not all ASCII.
	marks []int
}

const (
	markGap = 32
	// longText is past the length of any interned atom, whose address would differ from one worker to the next.
	longText = 512
)

// recentIndexes keeps a loop over the positions of a long text from counting its characters again at each step.
type recentIndexes struct {
	indexes [4]index
}

var recent = &machine.Local[*recentIndexes]{New: func(*machine.Machine) *recentIndexes { return &recentIndexes{} }}

func (r *recentIndexes) Count(c *term.Census) {
	const markBytes = 8
	for _, x := range r.indexes {
		c.AddText(x.text)
		c.AddBytes(markBytes * len(x.marks))
	}
}

func indexOf(m *machine.Machine, text string) index {
	if len(text) < longText {
		return index{text: text, length: countCharacters(m, text)}
	}
	known := recent.Of(m).indexes[:]
	at := 0
	for at < len(known)-1 && !known[at].covers(text) {
		at++
	}
	x := known[at]
	if !x.covers(text) {
		x = markedIndex(m, text)
	}
	copy(known[1:], known[:at])
	known[0] = x
	return x
}

// covers compares addresses, because comparing the texts would cost as much as counting.
func (x index) covers(text string) bool {
	return len(x.text) == len(text) && unsafe.StringData(x.text) == unsafe.StringData(text)
}

func countCharacters(m *machine.Machine, text string) int {
	m.Spend(1 + len(text)/term.WorkPerGas)
	return utf8.RuneCountInString(text)
}

func markedIndex(m *machine.Machine, text string) index {
	x := index{text: text, length: countCharacters(m, text)}
	if x.length == len(text) {
		return x
	}
	m.Charge(len(text))
	count := 0
	for offset := range text {
		if count%markGap == 0 {
			x.marks = append(x.marks, offset)
		}
		count++
	}
	return x
}

// offset returns where a character starts, counting from 0.
func (x index) offset(m *machine.Machine, character int) int {
	switch {
	case x.length == len(x.text):
		return character
	case character == x.length:
		return len(x.text)
	}
	offset := 0
	if x.marks != nil {
		offset = x.marks[character/markGap]
		character %= markGap
	}
	return offset + Prefix(m, x.text[offset:], character)
}

// Prefix returns how many bytes the first characters of a text take, or its size if it has fewer.
func Prefix(m *machine.Machine, text string, characters int) int {
	m.Spend(1 + min(characters, len(text))/4)
	for offset := range text {
		characters--
		if characters < 0 {
			return offset
		}
	}
	return len(text)
}

func (x index) slice(m *machine.Machine, start, length int) string {
	return x.text[x.offset(m, start):x.offset(m, start+length)]
}
