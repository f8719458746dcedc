package console

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"html/template"
	"net/url"

	"github.com/tidwall/gjson"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/clip"
	"github.com/durableclause/durableclause/internal/sheet"
)

// Beyond these, an answer is shown as plain text.
const (
	longestRenderedAnswer = 100_000
	deepestRenderedValue  = 8
)

// answerView has one of Markdown, Value and Start.
type answerView struct {
	Run      string
	Markdown template.HTML
	Value    *valueView
	// Start is that of an answer too long to render.
	Start string
}

// valueView is a value of an answer that is JSON.
type valueView struct {
	// Key is set for a field of a dict.
	Key    string
	Text   string
	Fields []valueView
	Items  []valueView
	// Quote is the address of a cited value's quote, and Source where that is from.
	Quote, Source string
}

// answerViewOf returns nil for no answer.
func answerViewOf(run string, answer *string) *answerView {
	if answer == nil {
		return nil
	}
	view := &answerView{Run: run}
	if start := clip.Text(*answer, longestRenderedAnswer); start != *answer {
		view.Start = start
	} else if structure := sheet.Structure(*answer); structure.Exists() {
		view.Value = new(valueViewOf(run, structure, 0))
	} else {
		view.Markdown = markdown(*answer)
	}
	return view
}

// fieldsOf returns the arguments or the result of a call, so that the texts in them have their lines. It is nil unless they are JSON.
func fieldsOf(text string) *valueView {
	structure := sheet.Structure(text)
	if len(text) > longestRenderedAnswer || !structure.Exists() {
		return nil
	}
	return new(valueViewOf("", structure, 0))
}

// valueViewOf shows a cited value as any other dict if run is empty.
func valueViewOf(run string, value gjson.Result, depth int) valueView {
	if value.Type != gjson.JSON || depth == deepestRenderedValue {
		return valueView{Text: sheet.ValueOf([]byte(value.Raw)).Text}
	}
	if cited, isCited := sheet.CitationOf(value); isCited && run != "" {
		view := valueViewOf(run, value.Get("value"), depth+1)
		view.Quote = quotePage(run, cited)
		view.Source = sourceName(cited.Source)
		return view
	}
	var view valueView
	for key, member := range value.ForEach {
		child := valueViewOf(run, member, depth+1)
		if value.IsArray() {
			view.Items = append(view.Items, child)
		} else {
			child.Key = key.Str
			view.Fields = append(view.Fields, child)
		}
	}
	return view
}

// citationKey names one in an address, which its quote would make too long.
func citationKey(cited durableclause.Citation) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", cited.Value, cited.Source, cited.Quote))
	return hex.EncodeToString(sum[:8])
}

func quotePage(run string, cited durableclause.Citation) string {
	return "quote?id=" + url.QueryEscape(run) + "&cited=" + citationKey(cited)
}

// sourceName returns a page's host, or a file's path.
func sourceName(source string) string {
	const longest = 40
	if address, err := url.Parse(source); err == nil && address.Host != "" {
		source = address.Host
	}
	return clip.Text(source, longest)
}
