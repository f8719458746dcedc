package main

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/bench/research"
	"github.com/durableclause/durableclause/internal/testkit/billing"
)

// month is what one side paid and found.
type month struct {
	// bills and sheets have an item for each phase.
	bills  []float64
	sheets [][]research.Answer
	wrong  int
	calls  int
	tokens billing.Usage
	// trials is the part of the bill that a person waited for, and so is never deferred.
	trials float64
	// restUncached is what the rest would cost live, with no prompt cache.
	restUncached float64
}

func (m *month) add(phase research.Phase, ledger billing.Ledger) {
	m.bills = append(m.bills, ledger.Cost())
	m.calls += len(ledger.With(billing.Billed))
	m.tokens.Add(ledger.Usage())
	if phase.IsTrial {
		m.trials += ledger.Cost()
	} else {
		m.restUncached += ledger.Uncached()
	}
}

func (m *month) bill() (dollars float64) {
	for _, bill := range m.bills {
		dollars += bill
	}
	return dollars
}

// batchedBill is the least that a live month would cost through a Batch API: it takes every cache hit along.
func (m *month) batchedBill() float64 { return m.trials + billing.AtBatchPrice(m.bill()-m.trials) }

func (m *month) breakdown(what string) row {
	phases := strings.Join(each(m.bills, func(dollars float64) string { return fmt.Sprintf("%.2f", dollars) }), " + ")
	millions := func(tokens int) float64 { return float64(tokens) / 1e6 }
	result := fmt.Sprintf("$%.2f (%s); %d calls; %.1f, %.1f, %.1f and %.1f", m.bill(), phases, m.calls,
		millions(m.tokens.Input), millions(m.tokens.Read), millions(m.tokens.Written+m.tokens.WrittenForHour), millions(m.tokens.Output))
	return row{what: what, result: result, met: true}
}

// months are those of all sides. The plain peer has prompt caching, but no cache of requests.
type months struct{ live, deferred, cachingPeer, plainPeer month }

func (m *months) rows(count int) []row {
	wrong, different := m.cachingPeer.wrong, 0
	for _, other := range []month{m.live, m.deferred, m.plainPeer} {
		wrong += other.wrong
		for phase, sheet := range other.sheets {
			different += research.CountDifferent(sheet, m.cachingPeer.sheets[phase])
		}
	}
	live, deferred, theirs, plain := m.live.bill(), m.deferred.bill(), m.cachingPeer.bill(), m.plainPeer.bill()
	deferredUncached := m.deferred.trials + billing.AtBatchPrice(m.deferred.restUncached)
	return []row{
		ratios(fmt.Sprintf("A month of a research job of %d rows, with `--deferred`: the bill over that of a live peer that caches requests", count),
			[]float64{deferred / theirs}, 0.5),
		ratios("The same if slow waves left no use for the prompt cache (computed)", []float64{deferredUncached / theirs}, 0),
		ratios("Without `--deferred`, over that peer's", []float64{live / theirs}, 0),
		ratios(fmt.Sprintf("With `--deferred`, over that peer's at the Batch API's price ($%.2f, computed)", m.cachingPeer.batchedBill()),
			[]float64{deferred / m.cachingPeer.batchedBill()}, 0),
		ratios("With and without `--deferred`, over a live peer with no cache of requests", []float64{deferred / plain, live / plain}, 0),
		ratios(fmt.Sprintf("With `--deferred`, over that peer's at the Batch API's price ($%.2f, computed)", m.plainPeer.batchedBill()),
			[]float64{deferred / m.plainPeer.batchedBill()}, 0),
		m.deferred.breakdown("Our bill with `--deferred` (by phase); calls; millions of tokens of plain input, cache reads, cache writes and output"),
		m.live.breakdown("The same without `--deferred`"),
		m.cachingPeer.breakdown("The same for the peer that caches requests"),
		m.plainPeer.breakdown("The same for the peer that does not"),
		exactly("Rows in those 32 sheets with a value, quote or source that the web does not bear out", wrong, 0),
		exactly("Rows that differ between the four sides, if only by a word", different, 0),
	}
}
