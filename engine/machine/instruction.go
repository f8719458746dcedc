package machine

import "github.com/durableclause/durableclause/engine/term"

type opcode uint8

const (
	opCall opcode = iota
	opProceed
	opUnify
	opIs
	// opTest goes to otherwise if its test, which binds nothing, does not hold.
	opTest
	// opFresh puts a new variable in a slot.
	opFresh
	// opTry leaves a choice that goes to otherwise.
	opTry
	// opTryCondition is opTry that notes in a slot where its choice is.
	opTryCondition
	opCommit
	// opCommitOnce is opCommit that throws if the condition has left a choice.
	opCommitOnce
	opSoftCommit
	opCutInCondition
	opCut
	opLeaveCatch
	opSolved

	// The hooks of attributed variables do not run before the instructions from here on.
	opFail
	opFailed
	// opEnter, opSuspend and opThrow do what a builtin has asked for.
	opEnter
	opSuspend
	opThrow
)

// instruction is one step of a compiled body. Instructions never change once compiled, so runs share them.
type instruction struct {
	op   opcode
	test testKind
	// lastFrom is the depth from which an opCall is a last call, and takes over the caller of its own frame.
	lastFrom int32
	// mayTestType marks a call that gives a variable to one of the library's type tests.
	mayTestType bool
	// mayTakeShortcut marks a call that suits the Shortcut of a builtin.
	mayTakeShortcut bool
	// causesFailure marks an opFail or opTest whose failure may be why the run fails: not the test of an
	// if-then-else, nor an opFail that passes another goal's failure on.
	causesFailure bool
	work          int
	// slot is a variable's index in the frame, or for opCall a predicate's in the database.
	slot            int
	next, otherwise *instruction
	args            []pattern
	plan            argumentPlan
	site            *Site
	// callee is set where the library calls itself, which no program can change.
	callee *Predicate
	// owner is the predicate called, or for opProceed the one that the clause belongs to.
	owner Key
	// goals holds compiled code for those arguments that a library predicate only calls.
	goals []*instruction
}

// nextIf returns what follows a goal that has succeeded or failed.
func (in *instruction) nextIf(ok bool) *instruction {
	if ok {
		return in.next
	}
	return failInstruction
}

var (
	failInstruction       = &instruction{op: opFail, work: term.WorkPerGas / 4}
	leaveCatchInstruction = &instruction{op: opLeaveCatch}
	enterInstruction      = &instruction{op: opEnter, work: term.WorkPerGas}
	suspendInstruction    = &instruction{op: opSuspend}
	throwInstruction      = &instruction{op: opThrow}
	solvedInstruction     = &instruction{op: opSolved}
	failedInstruction     = &instruction{op: opFailed}
	// factBody is the body of every fact.
	factBody = &instruction{op: opProceed}
)
