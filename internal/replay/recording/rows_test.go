package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
)

func TestARecordingOfALastStepHasItsRows(t *testing.T) {
	rows := engine.RowsOf([]engine.Row{
		{Number: 2, Input: json.RawMessage(`{"city":"Oslo"}`), Answer: "two\nlines"},
		{Number: 7, Input: json.RawMessage(`{}`), Answer: `{"a":1}`},
	})
	stored := rows
	stored.Stored = "a hash that means nothing elsewhere"
	var out bytes.Buffer
	if _, err := NewWriter(&out, engine.Skill{Name: "last.dml"}, engine.Inputs{Rows: stored}); err != nil {
		t.Fatal(err)
	}
	text := out.String()
	reader, err := NewReader(&out)
	if err != nil || !reflect.DeepEqual(reader.Rows, rows) {
		t.Fatalf("read %+v, %v", reader.Rows, err)
	}
	if _, err := reader.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("after the rows: %v", err)
	}
	for from, to := range map[string]string{`"count":2`: `"count":3`, `"row":7`: `"row":2`, `"input":{},`: ``} {
		if _, err := NewReader(strings.NewReader(strings.Replace(text, from, to, 1))); err == nil {
			t.Errorf("it was read with %s in place of %s", to, from)
		}
	}
}
