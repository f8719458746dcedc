package sheet

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/answer"
)

// Result is what came of a row.
type Result struct {
	// Cells are the row's, one for each column.
	Cells       []json.RawMessage
	Run, Status string
	// Answer is nil until there is one.
	Answer   *string
	Error    string
	Problems api.Problems
	Paid     Usage
	// Reused is set for every row of a batch, or for none.
	Reused *Usage
}

// Usage is an amount of model calls.
type Usage struct {
	Calls            int   `json:"calls"`
	InputTokens      int64 `json:"inputTokens"`
	OutputTokens     int64 `json:"outputTokens"`
	TotalTokens      int64 `json:"totalTokens"`
	CacheReadTokens  int64 `json:"cacheReadTokens,omitempty"`
	CacheWriteTokens int64 `json:"cacheWriteTokens,omitempty"`
	HourCacheTokens  int64 `json:"hourCacheTokens,omitempty"`
	// Cost is nil if it is unknown. CostIsPartial says that it leaves out calls that have no price.
	Cost          *float64 `json:"cost"`
	CostIsPartial bool     `json:"costIsPartial,omitempty"`
}

// UsageOf returns as much of a spending as the results show.
func UsageOf(s api.Spending) Usage {
	usage := Usage{
		Calls:            s.Calls,
		InputTokens:      s.InputTokens,
		OutputTokens:     s.OutputTokens,
		TotalTokens:      s.TotalTokens,
		CacheReadTokens:  s.CacheReadTokens,
		CacheWriteTokens: s.CacheWriteTokens,
		HourCacheTokens:  s.HourCacheTokens,
	}
	pricing := s.Tally().Pricing()
	usage.CostIsPartial = pricing == api.PartlyPriced
	if pricing == api.Priced || s.Cost > 0 {
		usage.Cost = &s.Cost
	}
	return usage
}

// WriteResults writes a row for each result, in order, as JSONL, CSV or XLSX. The last two spread answers over columns by their shape.
func WriteResults(out io.Writer, format Format, columns []string, shape answer.Shape, results []Result) error {
	switch format {
	case JSONL:
		return writeLines(out, columns, results)
	case CSV:
		return writeCSV(out, newLayout(columns, shape, results))
	case XLSX:
		return writeWorkbook(out, newLayout(columns, shape, results))
	}
	return fmt.Errorf("results are written as jsonl, csv or xlsx, not %q", format)
}

// structure returns the answer if it is a JSON object or array, and otherwise a value that does not exist.
func (r Result) structure() gjson.Result {
	if r.Answer == nil || strings.IndexAny(strings.TrimSpace(*r.Answer), "{[") != 0 {
		return gjson.Result{}
	}
	if text := strings.ToValidUTF8(*r.Answer, "\ufffd"); isJSON(text) {
		return gjson.Parse(text)
	}
	return gjson.Result{}
}

// isJSON uses the quicker check of gjson, which does not bound the depth, only for a text that is too short to be deep.
func isJSON(text string) bool {
	const deepest = 10_000
	if len(text) <= deepest {
		return gjson.Valid(text)
	}
	return json.Valid([]byte(text))
}

// object returns the answer if it is a JSON object, and otherwise nil.
func (r Result) object() json.RawMessage {
	if structure := r.structure(); structure.IsObject() {
		return json.RawMessage(structure.Raw)
	}
	return nil
}

func (r Result) cell(column int) json.RawMessage {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return nil
}

type resultLine struct {
	Row      int             `json:"row"`
	Input    json.RawMessage `json:"input"`
	Status   string          `json:"status"`
	Answer   *string         `json:"answer"`
	Error    *string         `json:"error"`
	Problems api.Problems    `json:"problems"`
	Usage    Usage           `json:"usage"`
	Reused   *Usage          `json:"reused,omitempty"`
	Run      string          `json:"run"`
	Fields   json.RawMessage `json:"fields,omitempty"`
}

func writeLines(out io.Writer, columns []string, results []Result) error {
	names := make([]json.RawMessage, len(columns))
	for i, column := range columns {
		names[i] = jsonString(column)
	}
	buffered := bufio.NewWriter(out)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	for i, r := range results {
		line := resultLine{
			Row: i + 1, Input: inputObject(names, r), Status: r.Status, Answer: r.Answer, Run: r.Run, Fields: r.object(),
			Usage: r.Paid, Reused: r.Reused,
		}
		line.Problems = append(api.Problems{}, r.Problems...)
		if r.Error != "" {
			line.Error = &r.Error
		}
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// inputObject is put together here because a map would lose the order of the columns.
func inputObject(names []json.RawMessage, r Result) json.RawMessage {
	var pairs []string
	for i, name := range names {
		if cell := r.cell(i); len(cell) > 0 {
			pairs = append(pairs, string(name)+":"+string(cell))
		}
	}
	return json.RawMessage("{" + strings.Join(pairs, ",") + "}")
}
