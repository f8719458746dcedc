package text

import (
	"encoding/binary"
	"math/bits"
	"sort"
	"unicode/utf8"
	"unsafe"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	blockBytes = 64
	// longText is past the length of any interned atom, whose address would differ from one worker to the next.
	longText = 512
	// hugeText is the size from which a text is not pushed out of the recent ones by those that are only long.
	hugeText = 32 << 10
)

// index finds the characters of a text by number.
type index struct {
	text   string
	length int
	// whole is set for a long text that is not all ASCII. The text starts at this byte and this character of it.
	whole                     *counted
	firstByte, firstCharacter int
}

// counted is a long text whose characters have been counted.
type counted struct {
	text string
	// before has the number of characters that start before each block of bytes.
	before []int
}

// recentTexts keeps a loop over a long text, or over the rest of one, from counting its characters again at each step.
type recentTexts struct{ long, huge [4]*counted }

var recent = &machine.Local[*recentTexts]{New: func(*machine.Machine) *recentTexts { return &recentTexts{} }}

func (r *recentTexts) Count(c *term.Census) {
	for _, list := range r.lists() {
		for at, known := range list {
			if known != nil {
				c.AddCachedText(known.text, 8*len(known.before), func() { list[at] = nil })
			}
		}
	}
}

func (r *recentTexts) lists() [2][]*counted { return [2][]*counted{r.huge[:], r.long[:]} }

func indexOf(m *machine.Machine, text string) index {
	if len(text) < longText {
		return index{text: text, length: Length(m, text)}
	}
	whole, start := recent.Of(m).holding(m, text)
	x := index{text: text, firstByte: start, firstCharacter: whole.charactersBefore(start)}
	x.length = whole.charactersBefore(start+len(text)) - x.firstCharacter
	if x.length < len(text) {
		x.whole = whole
	}
	m.Spend(term.WorkPerGas / 2)
	return x
}

// holding returns a counted text of which this one is a part, and where in it.
func (r *recentTexts) holding(m *machine.Machine, text string) (*counted, int) {
	for _, list := range r.lists() {
		for at, known := range list {
			if known == nil {
				continue
			}
			// A text that was appended to in place goes on from the known one.
			if len(text) > len(known.text) && sameStart(text, known.text) {
				known.extend(m, text)
			}
			if start, ok := placeIn(known.text, text); ok {
				putFirst(list[:at+1], known)
				return known, start
			}
		}
	}
	whole := &counted{before: []int{0}}
	whole.extend(m, text)
	if len(text) >= hugeText {
		putFirst(r.huge[:], whole)
	} else {
		putFirst(r.long[:], whole)
	}
	return whole, 0
}

// putFirst puts an item at the front of a list, and drops the last.
func putFirst[T any](list []T, item T) {
	copy(list[1:], list)
	list[0] = item
}

// placeIn returns where part starts in whole, if it is made of the same bytes in memory.
// Comparing the texts would cost as much as the work that this saves.
func placeIn(whole, part string) (int, bool) {
	start := uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.StringData(whole)))
	return int(start), len(part) <= len(whole) && start <= uintptr(len(whole)-len(part))
}

func sameStart(a, b string) bool { return unsafe.StringData(a) == unsafe.StringData(b) }

// extend counts what a longer text adds.
func (c *counted) extend(m *machine.Machine, text string) {
	added := len(text) - len(c.text)
	m.Scan(added)
	m.Allocated(8 * (added / blockBytes))
	c.text = text
	for end := len(c.before) * blockBytes; end <= len(text); end += blockBytes {
		c.before = append(c.before, c.before[len(c.before)-1]+countStarts(text[end-blockBytes:end]))
	}
}

func (c *counted) charactersBefore(offset int) int {
	block := offset / blockBytes
	if c.before[block] == block*blockBytes && block+1 < len(c.before) && c.before[block+1] == (block+1)*blockBytes {
		return offset
	}
	return c.before[block] + countStarts(c.text[block*blockBytes:offset])
}

func (c *counted) offset(character int) int {
	block := sort.SearchInts(c.before, character+1) - 1
	return block*blockBytes + skipStarts(c.text[block*blockBytes:], character-c.before[block])
}

// startsInWord counts the bytes among the first eight that start a character.
func startsInWord(text string) int {
	word := binary.LittleEndian.Uint64([]byte(text[:8]))
	return 8 - bits.OnesCount64(word&^(word<<1)&0x8080808080808080)
}

// countStarts counts the bytes that start a character.
func countStarts(text string) (count int) {
	for ; len(text) >= 8; text = text[8:] {
		count += startsInWord(text)
	}
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}

// skipStarts returns the offset of the character that so many others start before, or the size of the text.
func skipStarts(text string, count int) (offset int) {
	for ; count >= 8 && offset+8 <= len(text); offset += 8 {
		count -= startsInWord(text[offset:])
	}
	for ; offset < len(text); offset++ {
		if utf8.RuneStart(text[offset]) {
			if count == 0 {
				break
			}
			count--
		}
	}
	return offset
}

// Length counts the characters of a text.
func Length(m *machine.Machine, text string) int {
	m.Scan(len(text))
	return countStarts(text)
}

// Prefix returns how many bytes the first characters of a text take, or its size if it has fewer.
func Prefix(m *machine.Machine, text string, characters int) int {
	offset := skipStarts(text, characters)
	m.Scan(offset)
	return offset
}

// Locate is Prefix for a text that may be asked about again. It also returns how many characters it passed.
func Locate(m *machine.Machine, text string, characters int) (offset, passed int) {
	x := indexOf(m, text)
	passed = min(characters, x.length)
	return x.offset(m, passed), passed
}

// offset returns where a character starts, counting from 0.
func (x index) offset(m *machine.Machine, character int) int {
	switch {
	case x.length == len(x.text):
		return character
	case character == x.length:
		return len(x.text)
	case x.whole == nil || character < blockBytes:
		return Prefix(m, x.text, character)
	}
	m.Spend(term.WorkPerGas)
	return x.whole.offset(x.firstCharacter+character) - x.firstByte
}

func (x index) slice(m *machine.Machine, start, length int) string {
	return x.text[x.offset(m, start):x.offset(m, start+length)]
}
