// Package matcher finds the matches of a regular expression as PCRE2 does, by backtracking.
//
// It pays a meter for each step, and keeps its choices in slices and not on Go's stack.
// When a search takes many more steps than it has read bytes, it starts to remember the
// states that failed. That makes it linear in the text, but for the cases that memo.go names.
package matcher

import (
	"github.com/durableclause/durableclause/engine/library/regex/charset"
	"github.com/durableclause/durableclause/engine/library/regex/pattern"
)

type opcode uint8

// Each instruction goes on at next, unless it fails or its comment says otherwise.
const (
	opFail      opcode = iota
	opMatch            // end the search
	opLiteral          // pass text
	opClass            // pass a character of set
	opRun              // pass from min to max characters of set, the most first
	opLazyRun          // the same, the fewest first
	opSplit            // try next, and then other
	opSave             // keep the position in register
	opClose            // set a group, from the position in register to here
	opLoopCheck        // go to other if the position is still that in register
	opMark             // keep the number of choices in register
	opCut              // drop the choices made since the opMark of register
	opRewind           // return to the position in register
	opBack             // step back min characters
	opAssert           // check anchor
	opReference        // pass the text of the first of groups that is set
	opIfSet            // go to other unless one of groups is set
	opIfInCall         // go to other unless the innermost call is to one of groups
	opCall             // go to other, and to next on its opReturn
	opReturn           // end the innermost call
	opGrapheme         // pass a grapheme cluster
	opPrune            // when backtracked to, give up this start
	opSkip             // when backtracked to, start again here
)

// address is the index of an instruction. The first is an opFail.
type address = int32

const failure address = 0

type instruction struct {
	op     opcode
	anchor pattern.Anchor
	// possessive says that a run gives nothing back.
	possessive bool
	// leads says that a run starts each match, so that no start within it is worth trying after it has failed.
	leads bool
	// wholeText says that a run is of any character, and wholeLine of any but the line feed.
	wholeText, wholeLine bool
	caseless             bool
	// inAtomic says that the instruction is within an atomic group or a look-around.
	inAtomic bool

	next, other address
	register    int32
	group       int32
	min, max    int32
	// memo and runMemo are the first slots in the memo for reaching the instruction, and for the positions within its run.
	memo, runMemo int32
	// first has the bytes at which the instruction may lead to a match.
	first byteSet

	// loop is the innermost one around the instruction whose body can match nothing.
	loop   *loop
	text   string
	set    *charset.Set
	groups []int
}

const programBytes, instructionBytes = 512, 136

type loop struct {
	outer *loop
	depth int32
	// register holds where the present round started.
	register int32
}

// Program is a compiled pattern. It is never changed.
type Program struct {
	code  []instruction
	entry address
	// names has the name of each group, or "".
	names []string
	pattern.Options
	// registers counts them. The first hold the start and end of each group, and the last two serve calls.
	registers int32
	memoSlots int32
	starts    starts
	bytes     int
}

// GroupNames returns the name of each group, or "" if it has none. The first is the whole match.
func (p *Program) GroupNames() []string { return p.names }

// Bytes returns about how much memory the program takes.
func (p *Program) Bytes() int { return p.bytes }
