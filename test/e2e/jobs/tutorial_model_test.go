package jobs

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// figure is a value, and the words of a report that give it.
type figure struct {
	quote string
	value float64
}

// These are what a careful reader finds in examples/tutorial.
var (
	revenues = []figure{
		{"Revenue rose to EUR 41 million", 41},
		{"revenue of EUR 18.5 million", 18.5},
		{"Revenue, EUR million | 96.4", 96.4},
		{"Sales for the year were EUR 63 million", 63},
		{"turnover fell with them, to EUR 27 million", 27},
		{"Turnover recovered to EUR 31 million", 31},
		{"Revenue in 2025 was EUR 3,200 million", 3200},
		{"Revenue in 2025 was EUR 3.2 million", 3.2},
		{"Net revenue came to EUR 12.8 million", 12.8},
		{"revenue of EUR 54 million", 54},
	}
	headcounts = []figure{
		{"we employed 212 people", 212},
		{"390 people work at Birch Care", 390},
		{"Employees at year end | 530", 530},
		{"The company has 305 employees", 305},
		{"all of our 140 employees", 140},
		{"We now have 152 employees", 152},
		{"a team of 14 people", 14},
		{"had 85 employees", 85},
		{"We have 120 colleagues", 120},
	}
	fullTimeEquivalents = []figure{
		{"that comes to 240 full-time equivalents", 240},
		{"112 full-time equivalents", 112},
	}
)

var (
	reportFile    = regexp.MustCompile(`\w+\.(md|html|txt)\b`)
	reportAddress = regexp.MustCompile(`http://[\w.:/]*\w`)
)

// answerTutorial is the model of docs/tutorial.md. It gives only figures whose words it was shown.
func answerTutorial(r modeltest.Request) http.HandlerFunc {
	var shown string
	for _, message := range r.Messages {
		shown += message.Content + "\n"
	}
	output, figures := askedFor(r.Task)
	if output == "" {
		return modeltest.Finish(`"Word":"ready"`) // This is the call of 'dcctl doctor'.
	}
	source := reportFile.FindString(shown)
	if address := reportAddress.FindString(shown); address != "" {
		if r.Results == nil {
			return callTool("read_page", fmt.Sprintf(`{"Url":%q,"Offset":0}`, address))
		}
		source = address
	}
	at := slices.IndexFunc(figures, func(f figure) bool { return strings.Contains(shown, f.quote) })
	if at < 0 {
		return callTool("finish", `{"success":false}`)
	}
	value := fmt.Sprint(figures[at].value)
	if bytes.Contains(r.Body, []byte(`"quote":`)) {
		value = fmt.Sprintf(`{"source":%q,"quote":%q,"value":%s}`, source, figures[at].quote, value)
	}
	return callTool("finish", fmt.Sprintf(`{"success":true,%q:%s}`, output, value))
}

// askedFor returns the name of a task's output, and the figures that would answer it, the best first.
func askedFor(task string) (output string, figures []figure) {
	switch {
	case strings.Contains(task, "full-time equivalents"):
		return "Staff", slices.Concat(fullTimeEquivalents, headcounts)
	case strings.Contains(task, "in Staff"):
		return "Staff", headcounts
	case strings.Contains(task, "in Revenue"):
		return "Revenue", revenues
	}
	return "", nil
}

// callTool reports as many tokens as such a call takes, so that the page's costs are of a likely size.
func callTool(name, arguments string) http.HandlerFunc {
	return modeltest.Frames(
		modeltest.Delta(fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"call_0","type":"function","function":{"name":%q,"arguments":%s}}]}`, name, modeltest.Quote(arguments))),
		`{"choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}`,
		`{"choices":[],"usage":{"prompt_tokens":750,"completion_tokens":50,"total_tokens":800}}`,
		"[DONE]",
	)
}
