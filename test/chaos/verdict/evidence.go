// Package verdict judges what the fault suite has seen against the guarantees.
package verdict

import (
	"time"

	"github.com/durableclause/durableclause/event"
)

// Evidence is all that was seen of a set of runs. Its times are from one machine's clock.
type Evidence struct {
	Runs []Run
	// Calls are in the order that they came.
	Calls     []Call
	Approvals []Approval
	Absences  []Absence
	// StoreDelays are when the blob store failed or was slow, or the cores were busy. They allow no repeat by themselves.
	StoreDelays []Span
	Exits       []Exit
}

// Run is what a run should have done, and what it did.
type Run struct {
	ID   string
	Want Outcome
	// Lost says why the run's end is not known, if so.
	Lost string
	// Answer is what a run that completed gave, and Error why another did not.
	Answer, Error string

	// Journal has the nonce in each step's result that has one, and History the same from Temporal's histories.
	Journal []string
	History []Record
	// JournalEvents is the journal's numbered events.
	JournalEvents []event.Event
	Watchers      []Watcher
}

// Outcome is that of a run without faults.
type Outcome struct {
	Answer string
	// Outputs are those of each branch, in order.
	Outputs map[string][]string
	// Calls counts its model calls and the commands that it starts.
	Calls int
}

// Record is an activity whose result Temporal has.
type Record struct {
	Nonce                string
	Scheduled, Completed time.Time
}

// Watcher is someone who followed a run.
type Watcher struct {
	Name   string
	Events []event.Event
	// Error is why it gave up, if it did.
	Error string
}

// CallKind is who called the recorder.
type CallKind string

// The kinds of call. All but the first are commands, by what the run's rules or its person say to them.
const (
	Model     CallKind = "model"
	Allowed   CallKind = "allowed"
	Approved  CallKind = "approved"
	Refused   CallKind = "refused"
	Forbidden CallKind = "forbidden"
)

// Call is a request to the model, or the start of a command, as the recorder saw it.
type Call struct {
	// Step is the same for all attempts at one step of one run. Nonce is this call's alone, and is in its result.
	Step, Nonce string
	Kind        CallKind
	// Worker is the id of the process that made it.
	Worker string
	// Ended is when it was answered, or its caller hung up.
	At, Ended time.Time
	// Failed says that the model gave an error or cut its stream.
	Failed bool
}

// Approval is a person's yes to a request, noted before it is sent.
type Approval struct {
	Step, Request string
	At            time.Time
}

// Span is a stretch of time.
type Span struct{ From, To time.Time }

// Absence is a time in which a worker may have lost its calls: from its SIGKILL or the end of its drain
// to its exit, or from its SIGSTOP, however short, to its SIGCONT.
type Absence struct {
	Worker string
	// Cause is Killed, HandedBack or OutOfReach.
	Cause Cause
	Span
}

// Exit is an end of a process that the suite had not asked for.
type Exit struct {
	Process, Status string
	At              time.Time
}
