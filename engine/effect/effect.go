// Package effect defines the requests that the engine makes of its host, and their results.
// Results are stored in journals, so their JSON is a released format.
package effect

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Kind names a kind of Request.
type Kind string

// The kinds of request.
const (
	ModelKind Kind = "model"
	ToolKind  Kind = "tool"
	FileKind  Kind = "file"
	ClockKind Kind = "clock"
	SleepKind Kind = "sleep"
)

// Kinds lists every Kind. Code that answers or shows requests ranges over it in a test, so that a new kind is not missed.
var Kinds = []Kind{ModelKind, ToolKind, FileKind, ClockKind, SleepKind}

// Request is one thing that the engine needs before it can go on.
type Request struct {
	Kind Kind
	// Place is the file:line of the goal that asked.
	Place string
	// Branch is the one that asks, and Index counts its requests from 0.
	Branch string
	Index  int
	// Task is the innermost task that the request is made in, if any.
	Task *Task
	// Merged names the branches whose files a MergeFiles brings together.
	Merged []string
	// MayVary says that the request may show the number of a variable, in a run of an earlier version. That
	// version numbered them otherwise, so its fingerprint may differ.
	MayVary bool

	Model *ModelCall
	Tool  *ToolCall
	File  *FileCall
	Sleep time.Duration
}

// Task is one call of task/N, prompt/N or a judgment.
type Task struct {
	// ID is its own within the run, and Outer that of the task in whose tool it is called.
	ID     string `json:"id"`
	Outer  string `json:"outer,omitempty"`
	Goal   string `json:"goal"`
	Place  string `json:"place,omitempty"`
	Branch string `json:"branch,omitempty"`
}

// ToolCall is an exec/2.
type ToolCall struct {
	Name       string                     `json:"name"`
	Positional []json.RawMessage          `json:"positional,omitempty"`
	Named      map[string]json.RawMessage `json:"named,omitempty"`
	// Malformed says why the call as written cannot be made.
	Malformed string `json:"malformed,omitempty"`
}

// Result is the answer to a Request. At most one field is set, but for Advice and Document.
type Result struct {
	// Reply is a model's turn.
	Reply *Reply `json:"reply,omitempty"`
	// Value is a tool's or file operation's result, or the time in seconds since 1970.
	Value json.RawMessage `json:"value,omitempty"`
	// Document may go with a Value that is part of a long text. It is the hash of the whole, which the host has stored.
	Document string `json:"document,omitempty"`
	// Refusal says why the goal fails.
	Refusal string `json:"refusal,omitempty"`
	// Advice may go with a tool's Refusal. A model whose call fails on that is told it instead.
	Advice string `json:"advice,omitempty"`
	// Fault is a permanent error of a model, a tool or a file operation.
	Fault *Fault `json:"fault,omitempty"`
}

// Fault is a lasting error of a model, a tool or a file operation.
type Fault struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
	// Path is the file of a FileClash.
	Path string `json:"path,omitempty"`
	// Window is the model's, in tokens, if a ContextTooLong names it.
	Window int64 `json:"window,omitempty"`
}

// IsAccountFault reports whether a kind of model Fault comes from the account or its settings. Any call would meet
// it, and it costs nothing.
func IsAccountFault(kind string) bool {
	return kind == "authentication" || kind == "no_credit" || kind == "not_configured"
}

// ServiceUnavailable is the kind of a tool's Fault that any call would meet, as when the search service stays down.
const ServiceUnavailable = "service_unavailable"

// ContextTooLong is the kind of a model's Fault that a shorter conversation would not meet.
const ContextTooLong = "context_too_long"

// Fingerprint identifies the request as the skill made it. It leaves out the
// place, the name of the run's model and the engine's own wording, all of which may change
// without changing what was asked.
func (r *Request) Fingerprint() string {
	parts := []string{string(r.Kind)}
	switch r.Kind {
	case ModelKind:
		parts = append(parts, r.Model.fingerprintParts()...)
	case ToolKind:
		parts = append(parts, string(marshal(r.Tool)))
	case FileKind:
		parts = append(parts, string(r.File.Op), r.File.Path, r.File.To, r.File.Text)
	case SleepKind:
		parts = append(parts, r.Sleep.String())
	case ClockKind: // It has no arguments.
	}
	sum := digest(parts...)
	return hex.EncodeToString(sum[:16])
}

// AskUser is the tool that puts a question to a person.
const AskUser = "ask_user"

// MayChangeFiles reports whether the request can change the files of its branch.
func (r *Request) MayChangeFiles() bool {
	if r.Kind == FileKind {
		return !slices.Contains([]FileOp{ReadFile, StatFile, ListFolder, StoreImage}, r.File.Op)
	}
	return r.Kind == ToolKind && r.Tool.Name != AskUser
}

// MergeSummary is the Summary of every MergeFiles request.
const MergeSummary = "merge the branches' files"

// Summary says in a short line what the request is about.
func (r *Request) Summary() string {
	switch r.Kind {
	case ModelKind:
		if r.Model.Turn > 1 {
			return Headline(fmt.Sprintf("%s, turn %d: %s", r.Model.Goal, r.Model.Turn, Headline(r.Model.Description)))
		}
		return Headline(r.Model.Goal + ": " + Headline(r.Model.Description))
	case ToolKind:
		return Headline("exec " + r.Tool.Name)
	case FileKind:
		if r.File.Op == MergeFiles {
			return MergeSummary
		}
		return Headline(string(r.File.Op) + " " + r.File.Path)
	case SleepKind:
		return "sleep " + r.Sleep.String()
	case ClockKind:
		return "clock"
	}
	return fmt.Sprintf("a request of the unknown kind %q", r.Kind)
}

// Headline returns the start of a text as one short line.
func Headline(text string) string {
	const length = 96
	start := fmt.Sprintf("%.*s", length, text)
	line := strings.Join(strings.Fields(start), " ")
	if len(start) < len(text) {
		return line + "…"
	}
	return line
}

func digest(parts ...string) [sha256.Size]byte {
	var joined []byte
	for _, part := range parts {
		joined = append(fmt.Appendf(joined, "%d:", len(part)), part...)
	}
	return sha256.Sum256(joined)
}

func marshal[T *ToolCall | Link](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // The engine makes only valid JSON.
	}
	return data
}

// ClockReading returns the result of a ClockKind request.
func ClockReading(now time.Time) Result {
	return Result{Value: fmt.Appendf(nil, "%d.%06d", now.Unix(), now.Nanosecond()/1000)}
}
