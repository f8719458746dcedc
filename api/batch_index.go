package api

import "time"

// ResultIndex says which of a batch's stored pages have the results of which rows, so that a few rows are read without the rest.
type ResultIndex struct {
	// Pages are in the order that they were stored.
	Pages []IndexedPage `json:"pages,omitempty"`
	// Before is the hash of the newest page that was stored before the batch kept an index.
	Before string `json:"before,omitempty"`
}

// IndexedPage is a stored ResultPage, with the lowest and the highest of its rows.
type IndexedPage struct {
	Hash  string `json:"h"`
	First int    `json:"f"`
	Last  int    `json:"l"`
}

// Add notes the page that follows the one whose hash is previous.
func (index *ResultIndex) Add(previous string, page IndexedPage) {
	if len(index.Pages) == 0 {
		index.Before = previous
	}
	index.Pages = append(index.Pages, page)
}

// SpendingPoint is what a batch had paid by some time.
type SpendingPoint struct {
	At    time.Time `json:"at"`
	Spent Tally     `json:"spent"`
}

// SpendingHistory is a batch's spending over time, oldest first. It stays short however long the batch runs.
type SpendingHistory []SpendingPoint

// spendingIntervals is into how many parts the points of a history divide its time, at most.
const spendingIntervals = 40

// With returns the history with a later point. The first and the latest point are always kept.
func (h SpendingHistory) With(point SpendingPoint) SpendingHistory {
	if len(h) == 0 {
		return SpendingHistory{point}
	}
	if h[len(h)-1].Spent == point.Spent {
		return h
	}
	leastGap := point.At.Sub(h[0].At) / spendingIntervals
	kept := SpendingHistory{h[0]}
	for _, earlier := range h[1:] {
		if earlier.At.Sub(kept[len(kept)-1].At) > leastGap {
			kept = append(kept, earlier)
		}
	}
	return append(kept, point)
}
