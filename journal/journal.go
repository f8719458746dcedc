// Package journal defines the record of a run: the results of its effects, in
// order, and its events. Given its skill, its inputs and its journal, the engine
// comes to the same state again.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/event"
)

// Format is the version of a Segment's encoding.
const Format = 1

// Entry is one effect and its result.
type Entry struct {
	// Branch is "" for the run's main line, or an effect.BranchName. Index counts the branch's effects from 0.
	Branch string `json:"branch,omitempty"`
	Index  int    `json:"index"`
	// Step counts the effects of all branches from 1, in the order that their results were taken.
	Step int `json:"step"`

	Kind        effect.Kind   `json:"kind"`
	Fingerprint string        `json:"fingerprint,omitempty"`
	Place       string        `json:"place,omitempty"`
	Summary     string        `json:"summary"`
	Result      effect.Result `json:"result"`
	// Model is the one that the run asked for, and Cost what the call cost at the run's prices.
	Model string  `json:"model,omitempty"`
	Cost  float64 `json:"cost,omitempty"`
	// IsFree says that the model has a price, and the Cost is zero all the same. Otherwise a Cost of zero is unknown.
	IsFree bool `json:"free,omitempty"`
	// Reused is the number, among the run's results of earlier runs, of the one that answered the call. It is zero if the call was made.
	Reused int `json:"reused,omitempty"`
	// ReusedFrom is the run from which a fork has taken the step. That run has paid its Cost.
	ReusedFrom string `json:"reusedFrom,omitempty"`
	// Seconds is how long the call took when it was made, without any wait for a person.
	Seconds float32 `json:"seconds,omitempty"`
	// Started is when the step began. Call shows a tool call with its arguments, in one short line.
	// Decision is how its last request to a person ended. These three are for people, and an entry may lack them.
	Started  time.Time `json:"started,omitzero"`
	Call     string    `json:"call,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
	// IsCopied says that the entry was taken whole from the journal of the run that this one retries or is a fork of.
	IsCopied bool `json:"copied,omitempty"`
	// Unanswered are the step's model calls that gave no reply, and may be billed all the same. Cost leaves them out.
	Unanswered Calls `json:"unanswered,omitzero"`
	// RefusedHosts are those that the network's rules kept the call from.
	RefusedHosts []string `json:"refusedHosts,omitempty"`
	// StayedOffline says that a command could have connected through the proxy, and did not try.
	StayedOffline bool `json:"stayedOffline,omitempty"`
	// Files are the branch's after the effect.
	Files Files `json:"files,omitzero"`
}

// Decision is how an approval or a question was settled.
type Decision struct {
	Request    string    `json:"request"`
	IsQuestion bool      `json:"question,omitempty"`
	Granted    bool      `json:"granted,omitempty"`
	TimedOut   bool      `json:"timedOut,omitempty"`
	By         string    `json:"by,omitempty"`
	At         time.Time `json:"at"`
	Reason     string    `json:"reason,omitempty"`
}

// Calls is a number of model calls, with what they used and cost.
type Calls struct {
	Count int          `json:"count"`
	Usage effect.Usage `json:"usage"`
	Cost  float64      `json:"cost,omitempty"`
}

// Add adds more to c.
func (c *Calls) Add(more Calls) {
	c.Count += more.Count
	c.Usage.Add(more.Usage)
	c.Cost += more.Cost
}

// Files names a run's files by the roots of their trees in the blob store. An empty root is an empty tree.
type Files struct {
	Workspace string `json:"workspace,omitempty"`
	// Scratch holds what DML writes outside the workspace.
	Scratch string `json:"scratch,omitempty"`
}

// Answers returns an error unless the entry was made for this request. Nil is a skill that has ended.
// An entry without a fingerprint, as a person may write one, answers any request of its kind.
func (e Entry) Answers(request *effect.Request) error {
	switch {
	case request == nil && e.Branch != "":
		return fmt.Errorf("the skill asks for nothing in branch %s, where step %d has %q", e.Branch, e.Step, e.Summary)
	case request == nil:
		return fmt.Errorf("the skill ended where step %d has %q", e.Step, e.Summary)
	case e.Kind == request.Kind && (e.Fingerprint == "" || e.Fingerprint == request.Fingerprint()):
		return nil
	case e.Summary == request.Summary():
		return fmt.Errorf("%s: the request %q differs from that of step %d, in its memory, tools, outputs or later text", request.Place, e.Summary, e.Step)
	}
	return fmt.Errorf("%s: the skill asks for %q where step %d has %q", request.Place, request.Summary(), e.Step, e.Summary)
}

// An entry does not store its request, so the next three read its summary. That wording is therefore part of the format.

// Tool returns the name of the tool that the step called, or "".
func (e Entry) Tool() string {
	if e.Kind != effect.ToolKind {
		return ""
	}
	return strings.TrimPrefix(e.Summary, "exec ")
}

// IsMerge reports whether the step merged the files of a fan-out's branches.
func (e Entry) IsMerge() bool { return e.Kind == effect.FileKind && e.Summary == effect.MergeSummary }

// IsFileOp reports whether the step did this operation on a file.
func (e Entry) IsFileOp(op effect.FileOp) bool {
	return e.Kind == effect.FileKind && strings.HasPrefix(e.Summary, string(op)+" ")
}

// Bytes is about the size of the entry's encoding.
func (e Entry) Bytes() int {
	const heading = 256
	size := heading + len(e.Result.Value)
	if reply := e.Result.Reply; reply != nil {
		size += len(reply.Content) + len(reply.Echo)
		for _, call := range reply.Calls {
			size += len(call.Arguments)
		}
	}
	return size
}

// A segment is sealed once it has this many entries or bytes.
const (
	SegmentEntries = 128
	SegmentBytes   = 1 << 20
)

// Segment is a stretch of a journal. It is stored under the hash of its encoding,
// so the hash of the newest segment names the whole journal.
type Segment struct {
	Format int `json:"format"`
	// Engine is the version of the engine that the run keeps to.
	Engine   version.Number `json:"engine"`
	Previous string         `json:"previous,omitempty"`
	// Shortcuts name some of the earlier segments, newest first. A segment may lack them.
	Shortcuts []Shortcut    `json:"shortcuts,omitempty"`
	Entries   []Entry       `json:"entries,omitempty"`
	Events    []event.Event `json:"events,omitempty"`
}

// Shortcut lets a reader skip the segments that come after one.
type Shortcut struct {
	// Number counts the segments from 1, from the last that has no shortcuts. Steps counts the journal's entries up to its end.
	Number int    `json:"number"`
	Steps  int    `json:"steps"`
	Hash   string `json:"hash"`
}

// ErrOtherVersion is wrapped by the error for a journal that only another build can use.
var ErrOtherVersion = errors.New("the journal is of another version")

// Decode reads a stored segment.
func Decode(data []byte) (Segment, error) {
	var segment Segment
	if err := json.Unmarshal(data, &segment); err != nil {
		return Segment{}, fmt.Errorf("reading a journal segment: %w", err)
	}
	if segment.Format != Format {
		return Segment{}, fmt.Errorf("%w: a journal segment has format %d, and this build reads format %d", ErrOtherVersion, segment.Format, Format)
	}
	return segment, nil
}
