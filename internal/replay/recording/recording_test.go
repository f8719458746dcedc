package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/journal"
)

// resultsOfKind has each form that the result of a kind can take.
var resultsOfKind = map[effect.Kind][]effect.Result{
	effect.ModelKind: {
		{Reply: &effect.Reply{Content: "<hi>", Echo: json.RawMessage(`[1]`), CutOff: true, Model: "m", Usage: effect.Usage{TotalTokens: 3}}},
		{Reply: &effect.Reply{Calls: []effect.Call{
			{ID: "1", Name: "finish", Arguments: `{"N":1}`},
			{ID: "2", Name: "finish", Arguments: `{"N": `},
			{ID: "3", Name: "finish", Arguments: `"a string"`},
			{ID: "4", Name: "finish"},
		}}},
		{Fault: &effect.Fault{Kind: effect.ContextTooLong, Message: "too long", Window: 8000}},
	},
	effect.ToolKind:  {{Value: json.RawMessage(`{"ok":true}`)}, {Value: json.RawMessage(`null`)}, {Refusal: "denied"}, {Fault: &effect.Fault{Kind: "tool"}}},
	effect.FileKind:  {{}, {Value: json.RawMessage(`"text"`)}, {Fault: &effect.Fault{Kind: effect.FileClash, Path: "/a"}}},
	effect.ClockKind: {effect.ClockReading(time.Unix(5, 0))},
	effect.SleepKind: {{}},
}

func TestEveryKindOfStepIsReadBackAsItWasWritten(t *testing.T) {
	var entries []journal.Entry
	for _, kind := range effect.Kinds {
		if len(resultsOfKind[kind]) == 0 {
			t.Errorf("see that step and its check suit the kind %q, and add its results to resultsOfKind", kind)
		}
		for _, result := range resultsOfKind[kind] {
			entries = append(entries, journal.Entry{Step: len(entries) + 1, Branch: "1.2", Kind: kind, Place: "s.dml:1", Summary: "s", Fingerprint: "f", Result: result})
		}
	}
	inputs := engine.Inputs{Seed: 7, Args: []json.RawMessage{[]byte(`"a"`)}}
	var file bytes.Buffer
	writer, err := NewWriter(&file, engine.Skill{Name: "s.dml"}, inputs)
	for _, entry := range entries {
		err = errors.Join(err, writer.Write(entry))
	}
	if err != nil {
		t.Fatal(err)
	}

	reader, err := NewReader(&file)
	if err != nil || reader.Skill != "s.dml" || !reflect.DeepEqual(reader.Inputs, inputs) {
		t.Fatalf("the header is %+v (%v)", reader.Header, err)
	}
	for _, want := range entries {
		if got, err := reader.Next(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v (%v), want %+v", got, err, want)
		}
	}
	if _, err := reader.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %v", err)
	}
}

func TestTheMistakesOfARecordingWrittenByHand(t *testing.T) {
	const header = "\ufeff{\"format\": 1}\r\n\n"
	for _, c := range []struct {
		text, want string
		line       int
	}{
		{text: "\n", want: "the recording is empty", line: 1},
		{text: `{"format": 2, "new": 1}`, want: "from a newer dcctl", line: 1},
		{text: `{"kind": "sleep"}`, want: "the first line is not the header", line: 1},
		{text: header + `{"kind": "model", "value": 1}`, want: `needs a "reply" or a "fault"`, line: 3},
		{text: header + `{"kind": "tool"}`, want: `a "value", "refusal" or "fault"`, line: 3},
		{text: header + `{"kind": "tool", "valeu": 1}`, want: `unknown field "valeu"`, line: 3},
		{text: header + "{\"kind\":\n\"sleep\"}", want: "one whole JSON object", line: 3},
		{text: header + `{"kind": "sleep"} {"kind": "sleep"}`, want: "more on the line", line: 3},
	} {
		reader, err := NewReader(strings.NewReader(c.text))
		if err == nil {
			_, err = reader.Next()
		}
		if err == nil || !strings.Contains(err.Error(), c.want) || reader.Line != c.line {
			t.Errorf("%q: got %v at line %d, want %q at line %d", c.text, err, reader.Line, c.want, c.line)
		}
	}
}
