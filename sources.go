package durableclause

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/durableclause/durableclause/engine/citation"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/replay"
)

// ReadSource is a page or a file that a run has read, with the quotes that it took from there.
type ReadSource struct {
	// Name is its final address, or its path in the workspace.
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	// Characters counts those that were read, which may not be all that it has.
	Characters int     `json:"characters"`
	Quotes     []Quote `json:"quotes"`
}

// Quote is one that the run has checked, and accepted for a cited value. The skill may have dropped that value later.
type Quote struct {
	// Field is the value's path among the outputs of the goal at Place.
	Field string          `json:"field"`
	Place string          `json:"place"`
	Value json.RawMessage `json:"value"`
	// Excerpt is the quote in the source's own spelling, with the text around it.
	citation.Excerpt
}

// Sources returns what the run has read so far, in order. It runs the skill on its journal in this process, and fetches nothing.
func (r *Run) Sources(ctx context.Context) ([]ReadSource, error) {
	reading, err := r.reading(ctx)
	if err != nil {
		return nil, err
	}
	quotes := map[*citation.Source][]Quote{}
	for _, cited := range reading.Citations {
		quotes[cited.From] = append(quotes[cited.From], Quote{Field: cited.Field, Place: cited.Place, Value: cited.Value, Excerpt: cited.Excerpt()})
	}
	var sources []ReadSource
	for _, read := range reading.All() {
		sources = append(sources, ReadSource{
			Name:       read.Name,
			Title:      read.Title,
			Characters: read.Characters,
			Quotes:     append([]Quote{}, quotes[read]...),
		})
	}
	return sources, nil
}

// ErrNotQuoted is the ErrRefused for a quote that is not in its source as the run read it.
var ErrNotQuoted = errors.New("the run read no such passage")

// FoundQuote is a quote within all that a run read around it.
type FoundQuote struct {
	Source, Title string
	citation.Excerpt
}

// FindQuote looks for a quote in a source as the run read it. Like Sources, it fetches nothing.
func (r *Run) FindQuote(ctx context.Context, source, quote string) (FoundQuote, error) {
	reading, err := r.reading(ctx)
	if err != nil {
		return FoundQuote{}, err
	}
	cited, mistake, _ := reading.Check(source, quote)
	if mistake != "" {
		return FoundQuote{}, refuse.Wrap(ErrNotQuoted)
	}
	return FoundQuote{Source: cited.From.Name, Title: cited.From.Title, Excerpt: cited.InSource()}, nil
}

func (r *Run) reading(ctx context.Context) (*dml.Reading, error) {
	skill, inputs, err := r.Replay(ctx)
	if err != nil {
		return nil, err
	}
	inputs.KeepsSources = true
	m, err := replay.Load(skill, inputs)
	if err != nil {
		return nil, err
	}
	if err := m.ReplayAll(ctx, r.Steps(ctx)); err != nil {
		return nil, err
	}
	return m.Reading(), nil
}
