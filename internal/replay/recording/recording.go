// Package recording is a journal as JSON Lines for people: a Header, then a line for each step.
// That of a batch's last step has a line for each row between the two.
package recording

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/journal"
)

// Format is the version of a recording.
const Format = 1

// Header says what the run was given.
type Header struct {
	Format int `json:"format"`
	// Engine is the version that the run has. A header that a person wrote may leave it out, for the current one.
	Engine version.Number `json:"engine"`
	Skill  string         `json:"skill"`
	engine.Inputs
}

type step struct {
	Step        int             `json:"step"`
	Branch      string          `json:"branch,omitempty"`
	Kind        effect.Kind     `json:"kind"`
	Place       string          `json:"place,omitempty"`
	Summary     string          `json:"summary"`
	Reply       *reply          `json:"reply,omitempty"`
	Value       json.RawMessage `json:"value,omitempty"`
	Refusal     string          `json:"refusal,omitempty"`
	Fault       *effect.Fault   `json:"fault,omitempty"`
	Fingerprint string          `json:"fingerprint,omitempty"`
}

type reply struct {
	Calls []call `json:"calls,omitempty"`
	effect.Reply
}

type call struct {
	effect.Call
	// Arguments is an object, or a string with whatever else the model wrote.
	Arguments json.RawMessage `json:"arguments"`
}

// Writer writes a recording.
type Writer struct{ encoder *json.Encoder }

// NewWriter writes the header, and any rows.
func NewWriter(out io.Writer, skill engine.Skill, inputs engine.Inputs) (Writer, error) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	inputs.Rows.Stored = ""
	if err := encoder.Encode(Header{Format: Format, Engine: skill.Version(), Skill: skill.Name, Inputs: inputs}); err != nil {
		return Writer{}, err
	}
	for row, err := range inputs.Rows.All() {
		if err == nil {
			err = encoder.Encode(row)
		}
		if err != nil {
			return Writer{}, err
		}
	}
	return Writer{encoder: encoder}, nil
}

// Write writes one step.
func (w Writer) Write(entry journal.Entry) error {
	result := entry.Result
	line := step{
		Step:        entry.Step,
		Branch:      entry.Branch,
		Kind:        entry.Kind,
		Place:       entry.Place,
		Summary:     entry.Summary,
		Value:       result.Value,
		Refusal:     result.Refusal,
		Fault:       result.Fault,
		Fingerprint: entry.Fingerprint,
	}
	if result.Reply != nil {
		line.Reply = &reply{Reply: *result.Reply}
		for _, c := range result.Reply.Calls {
			arguments := json.RawMessage(c.Arguments)
			if !json.Valid(arguments) || !bytes.HasPrefix(arguments, []byte("{")) {
				arguments, _ = json.Marshal(c.Arguments) // A string always encodes.
			}
			line.Reply.Calls = append(line.Reply.Calls, call{Call: c, Arguments: arguments})
		}
	}
	return w.encoder.Encode(line)
}

// Reader reads a recording.
type Reader struct {
	Header
	// Line is the number of the line last read.
	Line  int
	lines *bufio.Scanner
}

const longestLine = 256 << 20

// NewReader reads the header, and any rows.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{lines: bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))}
	r.lines.Buffer(nil, longestLine)
	switch err := read(r, &r.Header); {
	case errors.Is(err, io.EOF):
		return r, errors.New("the recording is empty")
	case r.Format > Format || r.Engine > version.Current:
		return r, errors.New("the recording is from a newer dcctl")
	case err != nil:
		return r, fmt.Errorf("the first line is not the header that 'dcctl export' writes: %w", err)
	}
	return r, r.readRows()
}

func (r *Reader) readRows() error {
	var rows []engine.Row
	last := 0
	for range r.Rows.Count {
		var row engine.Row
		err := read(r, &row)
		if err == nil && (row.Number <= last || !bytes.HasPrefix(row.Input, []byte("{"))) {
			err = errors.New(`each needs a "row" above the one before, and an object as its "input"`)
		}
		if err != nil {
			return fmt.Errorf("the header counts %d rows, and line %d is not one: %w", r.Rows.Count, r.Line, err)
		}
		last = row.Number
		rows = append(rows, row)
	}
	if rows != nil {
		r.Rows = engine.RowsOf(rows)
	}
	return nil
}

func read[T Header | engine.Row | step](r *Reader, value *T) error {
	for r.lines.Scan() {
		r.Line++
		if len(bytes.TrimSpace(r.lines.Bytes())) == 0 {
			continue
		}
		decoder := json.NewDecoder(bytes.NewReader(r.lines.Bytes()))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(value); err != nil {
			return fmt.Errorf("each line must be one whole JSON object: %w", err)
		}
		if decoder.More() {
			return errors.New("there is more on the line than one JSON object")
		}
		return nil
	}
	if err := r.lines.Err(); err != nil {
		return err
	}
	return io.EOF
}

// Next returns the next step, or io.EOF.
func (r *Reader) Next() (journal.Entry, error) {
	var line step
	if err := read(r, &line); err != nil {
		return journal.Entry{}, err
	}
	result := effect.Result{Value: line.Value, Refusal: line.Refusal, Fault: line.Fault}
	if line.Reply != nil {
		result.Reply = &line.Reply.Reply
		for _, c := range line.Reply.Calls {
			if json.Unmarshal(c.Arguments, &c.Call.Arguments) != nil {
				c.Call.Arguments = string(c.Arguments)
			}
			result.Reply.Calls = append(result.Reply.Calls, c.Call)
		}
	}
	if err := line.check(); err != nil {
		return journal.Entry{}, err
	}
	return journal.Entry{
		Step:        line.Step,
		Branch:      line.Branch,
		Kind:        line.Kind,
		Place:       line.Place,
		Summary:     line.Summary,
		Fingerprint: line.Fingerprint,
		Result:      result,
	}, nil
}

// check returns an error if the line lacks the result that its kind needs.
func (s step) check() error {
	switch s.Kind {
	case effect.ModelKind:
		if s.Reply == nil && s.Fault == nil {
			return errors.New(`a model's step needs a "reply" or a "fault"`)
		}
	case effect.FileKind, effect.SleepKind:
		// These may succeed without a value.
	default:
		if s.Value == nil && s.Refusal == "" && s.Fault == nil {
			return errors.New(`the step needs a "kind", and a "value", "refusal" or "fault"`)
		}
	}
	return nil
}
