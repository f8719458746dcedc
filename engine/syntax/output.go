package syntax

import (
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/term"
)

// hazard is a way in which the next token could be misread because of the one before it.
type hazard uint8

const (
	noHazard hazard = iota
	// afterPrefixOp: a bracket would start arguments or a dict.
	afterPrefixOp
	// afterMinus: so it would, and a digit would make a negative number.
	afterMinus
	// afterKey: SWI-Prolog sets a parenthesis apart from the colon of a dict.
	afterKey
)

// MaxWrittenTokens bounds the text of one term.
const MaxWrittenTokens = 20_000_000

// output is text that grows by tokens, with a space wherever two would run together.
type output struct {
	store  *term.Store
	text   []byte
	pieces int
	hazard hazard
}

// raw adds text that needs no space before it.
func (o *output) raw(text string) {
	// A term that shares its parts can be exponentially longer as text.
	o.pieces++
	if o.pieces > MaxWrittenTokens {
		panic(o.store.Explain(o.store.ResourceError("term_size"), "the term is too large to write"))
	}
	o.store.Spend(term.WorkPerGas / 2)
	o.store.Charge(len(text))
	o.text = append(o.text, text...)
	o.hazard = noHazard
}

// token adds a token, and reports whether it needed a space before it.
func (o *output) token(text string) (spaced bool) {
	if text == "" {
		return false
	}
	first, _ := utf8.DecodeRuneInString(text)
	spaced = o.separate(first)
	o.raw(text)
	return spaced
}

func (o *output) quotedToken(text string, quote byte, unicodeEscapes bool) (spaced bool) {
	spaced = o.separate(rune(quote))
	o.store.Charge(len(text))
	before := len(o.text)
	o.text = appendQuoted(o.text, text, quote, unicodeEscapes)
	o.store.Charge(len(o.text) - before - len(text))
	o.hazard = noHazard
	return spaced
}

func (o *output) separate(next rune) bool {
	if len(o.text) == 0 || !o.runsInto(next) {
		return false
	}
	o.raw(" ")
	return true
}

func (o *output) runsInto(next rune) bool {
	last, _ := utf8.DecodeLastRune(o.text)
	before, after := classOf(last), classOf(next)
	switch {
	case next == '(':
		return o.hazard != noHazard
	case next == '{':
		return o.hazard == afterPrefixOp || o.hazard == afterMinus
	case after == classDigit && o.hazard == afterMinus:
		return true
	case after == classQuote:
		return last == next || next == '\'' && before == classDigit
	case after == classSymbol:
		return before == classSymbol
	}
	return before.continuesName() && after.continuesName()
}
