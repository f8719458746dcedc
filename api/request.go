package api

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/durableclause/durableclause/journal"
)

// RequestKind says what a Request needs.
type RequestKind string

// The kinds of request, which are also the names of the signals that settle them.
const (
	ApprovalRequest RequestKind = ApprovalSignal
	InputRequest    RequestKind = InputSignal
)

// Request is something that a run waits for a person to settle.
type Request struct {
	ID    string      `json:"id"`
	Kind  RequestKind `json:"kind"`
	Since time.Time   `json:"since"`
	// Branch is the item of a fan-out that asks. Others may have requests open too.
	Branch string `json:"branch,omitempty"`
	// Prompt is the question of an input, or for an approval anything more that a person should know.
	Prompt string          `json:"prompt,omitempty"`
	Tool   string          `json:"tool,omitempty"`
	Args   json.RawMessage `json:"args,omitempty"`
	// Command is exactly what an approval would run, as it could be typed into bash.
	Command string `json:"command,omitempty"`
}

// RequestsMemo is the key under which a waiting run's memo has its open requests. It has none there if they are many or long.
const RequestsMemo = "requests"

// Digest is the same for requests that show a person the same text.
func (r Request) Digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s%s", r.Kind, len(r.Command), r.Command, r.Prompt))
	return hex.EncodeToString(sum[:16])
}

// ReplyWords returns the arguments of a dcctl command that answers an input request.
func (r Request) ReplyWords(run string) []string {
	if r.Branch == "" {
		return []string{"reply", run, "your reply"}
	}
	return []string{"reply", run, "--request", r.ID, "your reply"}
}

// Settlement is how a Request ended: who decided, when and why.
type Settlement struct {
	ID      string      `json:"id"`
	Kind    RequestKind `json:"kind"`
	Command string      `json:"command,omitempty"`
	// Granted says that an approval was approved, or an input answered.
	Granted  bool      `json:"granted"`
	TimedOut bool      `json:"timedOut,omitempty"`
	By       string    `json:"by,omitempty"`
	At       time.Time `json:"at"`
	Reason   string    `json:"reason,omitempty"`
	// Nonce is that of the signal, by which its sender tells it from another that said the same.
	Nonce string `json:"nonce,omitempty"`
}

// Decision returns the settlement as a journal holds it.
func (s Settlement) Decision() journal.Decision {
	return journal.Decision{
		Request:    s.ID,
		IsQuestion: s.Kind == InputRequest,
		Granted:    s.Granted,
		TimedOut:   s.TimedOut,
		By:         s.By,
		At:         s.At,
		Reason:     s.Reason,
	}
}

// SettlementOf undoes Settlement.Decision, but for the command and the nonce.
func SettlementOf(d journal.Decision) Settlement {
	settled := Settlement{ID: d.Request, Kind: ApprovalRequest, Granted: d.Granted, TimedOut: d.TimedOut, By: d.By, At: d.At, Reason: d.Reason}
	if d.IsQuestion {
		settled.Kind = InputRequest
	}
	return settled
}

// String returns the decision in a few words.
func (s Settlement) String() string {
	text := "denied"
	if s.Granted && s.Kind == InputRequest {
		text = "answered"
	} else if s.Granted {
		text = "approved"
	}
	if s.By != "" {
		text += " by " + s.By
	}
	if s.Reason != "" {
		text += ": " + s.Reason
	}
	return text
}

// Approval is the ApprovalSignal. Refusing an input request declines to answer it.
type Approval struct {
	ID string `json:"id"`
	// Approved must be given: a signal without it settles nothing.
	Approved *bool  `json:"approved"`
	By       string `json:"by,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Nonce    string `json:"nonce,omitempty"`
}

// Reply is the InputSignal.
type Reply struct {
	ID string `json:"id"`
	// Text must be given: a signal without it settles nothing.
	Text  *string `json:"text"`
	By    string  `json:"by,omitempty"`
	Nonce string  `json:"nonce,omitempty"`
}

// IgnoredSignal is one that changed nothing in the run or batch that it was sent to.
type IgnoredSignal struct {
	Name string    `json:"name"`
	At   time.Time `json:"at"`
	Why  string    `json:"why"`
}
