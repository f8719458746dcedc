package grid

import (
	"context"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/sheet"
)

// columns are the sheet's, and then the answers'.
type columns struct {
	shown  []Column
	inputs int
	layout sheet.AnswerLayout
	// inLayout has the place in the layout of each of the answers' columns.
	inLayout []int
}

// Fields that the skill does not declare get columns from the first answers, so that all pages have the same.
// A field that only later answers have is shown in the answer's own column.
const (
	sampledAnswers = 100
	sampledPages   = 5
)

func (b Batch) columns(ctx context.Context, inputs []string) (columns, error) {
	answers, err := b.firstAnswers(ctx)
	if err != nil {
		return columns{}, err
	}
	c := columns{inputs: len(inputs), layout: sheet.NewAnswerLayout(inputs, b.Shape, answers)}
	for _, name := range inputs {
		c.shown = append(c.shown, Column{Key: "input:" + name, Name: name})
	}
	for i, column := range c.layout.Columns {
		if !column.IsEvidence {
			c.shown = append(c.shown, Column{Key: "answer:" + column.Field, Name: column.Name, IsAnswer: true})
			c.inLayout = append(c.inLayout, i)
		}
	}
	return c, nil
}

func (b Batch) firstAnswers(ctx context.Context) (answers []*string, err error) {
	add := func(results []api.RowResult) {
		for _, result := range results {
			if result.Answer != nil && len(answers) < sampledAnswers {
				answers = append(answers, result.Answer)
			}
		}
	}
	hashes := []string{b.unindexed()}
	for _, page := range b.Snapshot.Progress.Index.Pages {
		hashes = append(hashes, page.Hash)
	}
	hashes = slices.DeleteFunc(hashes, func(hash string) bool { return hash == "" })
	if len(hashes) > sampledPages {
		// The first rows may all have failed, and have been retried at the end.
		hashes = append(hashes[:sampledPages], hashes[len(hashes)-1])
	}
	for _, hash := range hashes {
		if len(answers) == sampledAnswers {
			break
		}
		page, err := jobs.Get[api.ResultPage](ctx, b.Blobs, hash)
		if err != nil {
			return nil, err
		}
		add(page.Rows)
	}
	add(b.Snapshot.Progress.Results.Rows)
	return answers, nil
}

// indexOf returns the place of the column with a key, or -1.
func (c columns) indexOf(key string) int {
	return slices.IndexFunc(c.shown, func(column Column) bool { return column.Key == key })
}

// inputValues takes a row's cells as a JSON array.
func (c columns) inputValues(cells gjson.Result) []sheet.Value {
	values := make([]sheet.Value, c.inputs)
	for column, cell := range cells.ForEach {
		values[column.Int()] = sheet.ValueOf([]byte(cell.Raw))
	}
	return values
}

// inputValue is one of inputValues.
func inputValue(cells gjson.Result, column int) sheet.Value {
	return sheet.ValueOf([]byte(cells.Get(strconv.Itoa(column)).Raw))
}

func (c columns) answerValues(given *string) []sheet.Value {
	spread := c.layout.Values(given)
	values := make([]sheet.Value, len(c.inLayout))
	for i, at := range c.inLayout {
		values[i] = spread[at]
	}
	return values
}

func (c columns) cells(inputs gjson.Result, given *string) (cells []Cell) {
	for _, value := range c.inputValues(inputs) {
		cells = append(cells, Cell{Value: value})
	}
	citations := c.layout.Citations(given)
	for i, value := range c.answerValues(given) {
		cells = append(cells, Cell{Value: value, Citations: citations[c.inLayout[i]]})
	}
	return cells
}
