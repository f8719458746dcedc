package sheet

import (
	"github.com/tidwall/gjson"

	"github.com/durableclause/durableclause/engine/answer"
)

// Citation is a cited value of an answer.
type Citation struct{ Value, Source, Quote string }

// CitationOf returns the citation that a JSON value is, if it is one.
func CitationOf(value gjson.Result) (Citation, bool) {
	if !isCitation(value) {
		return Citation{}, false
	}
	return Citation{
		Value:  valueCell(value.Get(answer.ValueField)).text,
		Source: value.Get(answer.SourceField).String(),
		Quote:  value.Get(answer.QuoteField).String(),
	}, true
}

// Structure returns an answer if it is a JSON object or array, and otherwise a value that does not exist.
func Structure(given string) gjson.Result { return Result{Answer: &given}.structure() }

// Citations returns all that an answer has, in its order.
func Citations(given string) (all []Citation) {
	var visit func(value gjson.Result, depth int)
	visit = func(value gjson.Result, depth int) {
		if cited, isCited := CitationOf(value); isCited {
			all = append(all, cited)
		}
		if value.Type == gjson.JSON && depth < deepestValue {
			for _, member := range value.ForEach {
				visit(member, depth+1)
			}
		}
	}
	visit(Structure(given), 0)
	return all
}

// Citations returns, for each of the Columns, those of the values that it shows.
func (l AnswerLayout) Citations(given *string) [][]Citation {
	s := spreader{byColumn: make([][]Citation, len(l.Columns))}
	s.spread(l.root, Result{Answer: given})
	return s.byColumn
}

// noteCitation is for the columns of a cited field's value.
func (s *spreader) noteCitation(f *field, value gjson.Result) {
	if s.byColumn == nil {
		return
	}
	cited, _ := CitationOf(value) // The caller has checked that it is one.
	for column := f.first; column < f.source.first; column++ {
		s.byColumn[column] = append(s.byColumn[column], cited)
	}
}
