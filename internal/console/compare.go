package console

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/durableclause/durableclause"
)

const (
	// mostCandidates bounds the batches that are offered for a comparison. Any other can be typed.
	mostCandidates     = 30
	differencesPerPage = 100
)

type comparisonView struct {
	// ID is the later batch, and With the earlier one, or empty.
	ID, With string
	// Unknown is an id that was typed, and is that of no batch.
	Unknown    string
	Candidates []durableclause.Summary
	// The rest is set if there is an earlier batch, or an expected value.
	*durableclause.Comparison
	// Unchanged are the fields that have no Summaries, since no row of theirs is changed or scored.
	Summaries []fieldSummary
	Unchanged []string
	// Field is the one whose Differences are shown.
	Field       string
	Differences []durableclause.ComparedRow
	Pager       pager
}

type fieldSummary struct {
	Name, Link string
	*durableclause.ComparedField
	// Scores has one for each batch.
	Scores []string
}

func serveComparison(v *visit) error {
	ctx, cancel := v.pageContext()
	defer cancel()
	batch, err := v.batch(ctx)
	if err != nil {
		return err
	}
	view := comparisonView{ID: batch.ID, With: v.param("with")}
	if view.With != "" {
		if _, err := v.Client.Batch(view.With).IsOpen(ctx); errors.Is(err, durableclause.ErrNotFound) {
			view.Unknown = view.With
			view.With = ""
		}
	}
	var comparison durableclause.Comparison
	if view.With == "" {
		comparison, err = batch.Score(ctx)
	} else {
		comparison, err = v.Client.Batch(view.With).Compare(ctx, batch)
	}
	if err != nil {
		return err
	}
	view.Candidates, err = v.otherBatches(ctx, batch.ID)
	if err != nil {
		return err
	}
	if view.With != "" || comparison.HasExpected {
		v.addComparison(&view, comparison)
	}
	return v.render(page{Template: "compare", Title: "Compare " + batch.ID, Section: "runs"}, view)
}

func (v *visit) otherBatches(ctx context.Context, id string) (others []durableclause.Summary, err error) {
	for summary, err := range v.Client.List(ctx, durableclause.Filter{Kind: durableclause.BatchKind}) {
		if err != nil || len(others) == mostCandidates {
			return others, err
		}
		if summary.ID != id {
			others = append(others, summary)
		}
	}
	return others, nil
}

func (v *visit) addComparison(view *comparisonView, comparison durableclause.Comparison) {
	view.Comparison = &comparison
	for _, name := range comparison.FieldOrder {
		field := comparison.Fields[name]
		if len(field.Rows) == 0 && field.Total().Scored == 0 {
			view.Unchanged = append(view.Unchanged, name)
			continue
		}
		summary := fieldSummary{Name: name, Link: v.pageWith("field", name, "page", ""), ComparedField: field}
		for _, correct := range field.Correct {
			summary.Scores = append(summary.Scores, describeScore(durableclause.Score{Correct: correct, Scored: field.Scored}))
		}
		if unpaired := describeScore(field.Unpaired); unpaired != "" {
			later := &summary.Scores[len(summary.Scores)-1]
			*later = strings.TrimSpace(*later + " (" + unpaired + " new rows)")
		}
		view.Summaries = append(view.Summaries, summary)
		if name == v.param("field") || view.Field == "" && len(field.Rows) > 0 {
			view.Field = name
		}
	}
	if view.Field != "" {
		view.Differences, view.Pager = pageOf(v, comparison.Fields[view.Field].Rows, differencesPerPage)
	}
}

func describeScore(score durableclause.Score) string {
	if score.Scored == 0 {
		return ""
	}
	return count(score.Correct) + " of " + count(score.Scored)
}

// RowPage returns the address of the grid that has a row of the later batch.
func (view comparisonView) RowPage(row int) string {
	return fmt.Sprintf("%s&page=%d#row-%d", batchPage(view.ID), lastPage(row, rowsPerPage), row)
}
