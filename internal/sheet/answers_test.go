package sheet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine/answer"
)

func TestChangedFieldsAreNamedAsInTheResults(t *testing.T) {
	for _, test := range []struct{ earlier, later, want string }{
		{"up", "up", "[]"},
		{"up", "Up", "[{answer up Up}]"},
		{`{"a":1,"b":2}`, `{"b":2.0, "a":1e0, "c":null}`, "[]"},
		{`{"id":12345678901234567890123}`, `{"id":12345678901234567890124}`, "[{id 12345678901234567890123 12345678901234567890124}]"},
		{`{"n":1e999999999}`, `{"n":2e999999999}`, "[{n 1e999999999 2e999999999}]"},
		{`{"hq":{"land":"no","town":"a"},"gone":1}`, `{"hq":{"land":"no","town":"b"},"tags":["x","y"]}`, "[{hq_town a b} {tags  x; y} {gone 1 }]"},
		{`{"city":"a","cost":1}`, `{"city":"b","cost":2}`, "[{answer_city a b} {answer_cost 1 2}]"},
		{`{"n":{"value":1,"source":"s","quote":"q"}}`, `{"n":{"value":1,"source":"t","quote":"r"}}`, "[]"},
		{`{"n":{"value":1,"source":"s","quote":"q"}}`, `{"n":{"value":2,"source":"t","quote":"r"}}`, "[{n 1 2}]"},
		{"[a,b]", `["a","b"]`, "[]"},
		{`["a","b"]`, `["a","c"]`, "[{answer a; b a; c}]"},
		{"none", `{"a":1}`, "[{answer none } {a  1}]"},
	} {
		if got := fmt.Sprint(ChangedFields([]string{"city"}, answer.Shape{}, test.earlier, test.later)); got != test.want {
			t.Errorf("%s to %s: got %s, want %s", test.earlier, test.later, got, test.want)
		}
	}
}

func TestReusedCallsHaveColumnsOfTheirOwn(t *testing.T) {
	results := []Result{{Status: "completed", Run: "b@1", Paid: Usage{Calls: 1, TotalTokens: 5, Cost: new(0.5)}, Reused: &Usage{Calls: 2, TotalTokens: 7, Cost: new(0.25)}}}
	for format, want := range map[Format]string{
		CSV:   "total_tokens,cost,reused_calls,reused_tokens,reused_cost,run\ncompleted,,,,1,0,0,5,0.5,2,7,0.25,b@1",
		JSONL: `"totalTokens":5,"cost":0.5},"reused":{"calls":2,"inputTokens":0,"outputTokens":0,"totalTokens":7,"cost":0.25}`,
	} {
		var out strings.Builder
		if err := WriteResults(&out, format, nil, answer.Shape{}, results); err != nil || !strings.Contains(strings.ReplaceAll(out.String(), "\r", ""), want) {
			t.Errorf("got %s, %v", out.String(), err)
		}
	}
}

func TestAFieldKeepsItsOwnNameWhereTheResultsRenameIt(t *testing.T) {
	given := `{"city":1,"hq":{"town":2},"hq_town":3,"answer":4}`
	got := fmt.Sprint(NewAnswerLayout([]string{"city", "answer"}, answer.Shape{}, []*string{&given}).Columns)
	want := "[{result_answer answer false} {answer_city city false} {answer_hq_town answer_hq_town false} {hq_town hq_town false} {answer_answer answer_answer false}]"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestOneValueOfAnAnswerIsAsAmongAll(t *testing.T) {
	answers := []*string{
		nil,
		new("text"),
		new(`{"one":{"value":1,"source":"s","quote":"q"},"in":{"a":2,"b":[3,4]},"many":[{"value":{"x":3},"source":"t","quote":"r"},{"value":{"x":4},"source":"u","quote":"p"}]}`),
		new(`[{"one":5},{"in":7}]`),
	}
	layout := NewAnswerLayout(nil, answer.Shape{}, answers)
	for _, given := range append(answers, new(`{"unseen":1,"one":2}`)) {
		for column, want := range layout.Values(given) {
			if got := layout.Value(given, column); got != want {
				t.Errorf("%s is %+v, want %+v", layout.Columns[column].Name, got, want)
			}
		}
	}
}
