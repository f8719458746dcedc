// Package pattern reads regular expressions in the syntax of PCRE2.
package pattern

import (
	"math"

	"github.com/durableclause/durableclause/engine/library/regex/charset"
)

// Kind says what a Node matches, and which of its fields are in use.
type Kind uint8

// The kinds of node.
const (
	Sequence    Kind = iota // each of Subs in turn
	Alternation             // the first of Subs that leads to a match
	Literal                 // Text
	Class                   // one character of Set
	Repeat                  // Subs[0], from Min to Max times, perhaps Lazy
	Capture                 // Subs[0], as the group Number
	Atomic                  // Subs[0], in its first way only
	Look                    // nothing, if one of Subs matches here, or Behind here, or none does if Negated
	Back                    // Number characters backwards; it starts each of the Subs of a look-behind
	Assertion               // nothing, at an Anchor; Set has the characters of words
	Reference               // the text of the first of Groups that is set, perhaps Caseless
	Call                    // the pattern of Groups[0]
	Conditional             // Subs[1] if Subs[0] holds, else Subs[2]; Subs[0] is a Look, IsSet, InCall or Fail
	IsSet                   // a condition: one of Groups is set
	InCall                  // a condition: the innermost call is to one of Groups, or to any if there are none
	Grapheme                // what a reader sees as one character
	ResetStart              // nothing; the match is said to start here
	Fail                    // never
	Accept                  // nothing, and ends the match
	Prune                   // nothing; going back over it gives up this start
	Skip                    // as Prune, and the next start is here
)

// Anchor is a kind of position in a text.
type Anchor uint8

// The anchors.
const (
	TextStart      Anchor = iota // \A
	SearchStart                  // \G
	FirstLineStart               // ^
	LineStart                    // ^ with (?m)
	TextEnd                      // \z
	TextEndOrBreak               // \Z
	LastLineEnd                  // $
	StrictLineEnd                // $ with DollarEndOnly
	LineEnd                      // $ with (?m)
	Boundary                     // \b
	NoBoundary                   // \B
)

// Unbounded is the Max of a Repeat that has none.
const Unbounded = math.MaxInt32

// Node is a part of a pattern.
type Node struct {
	Kind     Kind
	Anchor   Anchor
	Lazy     bool
	Caseless bool
	Negated  bool
	Behind   bool
	Min, Max int
	Number   int
	Groups   []int
	Text     string
	Set      *charset.Set
	Subs     []*Node
}

// Tree is a pattern that has been read.
type Tree struct {
	Root *Node
	// Groups has the groups by number. The first is the whole pattern.
	Groups []Group
	// Options are those given, as changed by settings such as (*CRLF) at the start of the pattern.
	Options Options
	// NamesLineBreak says that the pattern has a literal carriage return or line feed.
	NamesLineBreak bool
}

// Group is a capturing group.
type Group struct {
	Name string
	Node *Node
}

// Newline is what ends a line.
type Newline uint8

// The line endings.
const (
	LF Newline = iota
	CR
	CRLF
	AnyCRLF
	AnyNewline
	NUL
)

// Newlines has each Newline under its name in lower case.
var Newlines = map[string]Newline{"lf": LF, "cr": CR, "crlf": CRLF, "anycrlf": AnyCRLF, "any": AnyNewline, "nul": NUL}

var newlineCharacters = []*charset.Set{
	LF:         charset.OfCharacters("\n"),
	CR:         charset.OfCharacters("\r"),
	CRLF:       charset.Of(),
	AnyCRLF:    charset.OfCharacters("\r\n"),
	AnyNewline: charset.VerticalSpace,
	NUL:        charset.OfCharacters("\x00"),
}

// Characters returns the characters that end a line by themselves.
func (n Newline) Characters() *charset.Set { return newlineCharacters[n] }

// HasPair reports whether a carriage return and a line feed are one line ending.
func (n Newline) HasPair() bool { return n == CRLF || n == AnyCRLF || n == AnyNewline }

// Options is a set of flags, and the line ending.
type Options struct {
	Flags   Flags
	Newline Newline
}

// Flags change how a pattern is read or matched. Each is PCRE2's option of a like name.
type Flags uint32

// The flags.
const (
	Caseless Flags = 1 << iota
	Multiline
	DotAll
	Extended
	ExtendedMore
	Ungreedy
	NoAutoCapture
	DuplicateNames
	UnicodeClasses
	NeverUnicodeClasses
	DollarEndOnly
	AllowEmptyClass
	JavaScriptEscapes
	LiteralText
	OnlyCRLFBreaks
	UnsetReferencesMatch
	CircumflexAtEnd
	FirstLine
	Anchored
	EndAnchored
	NotLineStart
	NotLineEnd
	NotEmpty
	NotEmptyAtStart
)

// Has reports whether any of the flags is set.
func (f Flags) Has(flags Flags) bool { return f&flags != 0 }

// With returns f with the flags set or cleared.
func (f Flags) With(flags Flags, on bool) Flags {
	if on {
		return f | flags
	}
	return f &^ flags
}

// Meter is paid for work and for memory. It stops either by panicking.
type Meter interface {
	Spend(work int)
	// Reserve asks whether there is room for this many bytes in all.
	Reserve(bytes int)
}

// Error is a mistake in a pattern. Its Message is worded as PCRE2's, which programs catch.
type Error struct {
	Message string
	// Offset is the byte of the pattern at which the mistake was noticed.
	Offset int
}

func (e *Error) Error() string { return e.Message }
