package console

import (
	"errors"
	"net/http"
	"slices"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/sheet"
)

// aroundQuote is how many bytes of its source are shown on each side of a quote.
const aroundQuote = 100_000

type quoteView struct {
	Run   string
	Cited durableclause.Citation
	// Found is nil if the run read no such passage. IsCut says that it read more than Found has.
	Found *durableclause.FoundQuote
	IsCut bool
}

var errNoQuote = &failure{Status: http.StatusNotFound, Title: "There is no such quote", Text: "The run's answer does not cite it."}

func serveQuote(v *visit) error {
	ctx, cancel := v.pageContext()
	defer cancel()
	run, answer, err := v.answer(ctx)
	if err != nil {
		return err
	}
	if answer == nil {
		return errNoQuote
	}
	all := sheet.Citations(*answer)
	at := slices.IndexFunc(all, func(cited durableclause.Citation) bool { return citationKey(cited) == v.param("cited") })
	if at < 0 {
		return errNoQuote
	}
	view := quoteView{Run: run.ID, Cited: all[at]}
	switch found, err := run.FindQuote(ctx, view.Cited.Source, view.Cited.Quote); {
	case err == nil:
		view.IsCut = max(len(found.Before), len(found.After)) > aroundQuote
		found.Excerpt = found.Within(aroundQuote)
		view.Found = &found
	case !errors.Is(err, durableclause.ErrNotQuoted):
		return err
	}
	return v.render(page{Template: "quote", Title: "A quote of " + run.ID, Section: "runs"}, view)
}
