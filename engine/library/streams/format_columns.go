package streams

import (
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/machine"
)

const usualColumnWidth = 8

// columnBuffer is the output of a format, whose current column may still be padded.
type columnBuffer struct {
	text     []byte
	at       position
	lastStop int
	fills    []fill
}

// fill is a place in the current column that ~t has marked for padding.
type fill struct {
	offset int
	with   rune
}

func (p *columnBuffer) put(m *machine.Machine, s string) {
	m.Reserve(len(p.text) + len(s))
	m.Spend(1 + len(s)/4)
	if p.text == nil {
		const usualLength = 64
		p.text = make([]byte, 0, max(usualLength, len(s)))
	}
	p.text = append(p.text, s...)
	p.at.advance(s)
}

func (p *columnBuffer) repeat(m *machine.Machine, r rune, count int) {
	m.Charge(count * utf8.RuneLen(r))
	p.put(m, strings.Repeat(string(r), count))
}

func (p *columnBuffer) addFill(m *machine.Machine, with rune) {
	const fillBytes = 16
	m.Reserve(len(p.fills) * fillBytes)
	p.fills = append(p.fills, fill{offset: len(p.text), with: with})
}

// stopAt ends the current column. Its fills share the padding, and what is left over goes round from the middle one.
func (p *columnBuffer) stopAt(m *machine.Machine, column int) {
	if padding := column - p.at.column; padding > 0 {
		if len(p.fills) == 0 {
			p.addFill(m, ' ')
		}
		start := p.fills[0].offset
		content := string(p.text[start:])
		p.text = p.text[:start]
		share := padding / len(p.fills)
		leftOver := padding % len(p.fills)
		done := 0
		for i, f := range p.fills {
			p.put(m, content[done:f.offset-start])
			done = f.offset - start
			width := share
			if fromMiddle := (i + (len(p.fills)+1)/2) % len(p.fills); fromMiddle < leftOver {
				width++
			}
			p.repeat(m, f.with, width)
		}
		p.put(m, content[done:])
	}
	// Text that overflows does not narrow the next column.
	p.fills = p.fills[:0]
	p.lastStop = column
	p.at.column = column
}
