package api

import (
	"testing"
	"time"
)

func TestASpendingHistoryStaysShortAndEven(t *testing.T) {
	start := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	var history SpendingHistory
	const points = 20_000
	for i := range points {
		history = history.With(SpendingPoint{At: start.Add(time.Duration(i) * time.Second), Spent: Tally{Calls: i}})
	}
	if len(history) > spendingIntervals+2 || history[0].Spent.Calls != 0 || history[len(history)-1].Spent.Calls != points-1 {
		t.Fatalf("the history is %v", history)
	}
	for i, point := range history[1:] {
		if gap := point.Spent.Calls - history[i].Spent.Calls; gap > points/10 {
			t.Errorf("%d of %d seconds lie between two points", gap, points)
		}
	}
}

func TestASpendingHistoryHasNoPointForTheSameAmount(t *testing.T) {
	history := SpendingHistory{}.With(SpendingPoint{}).With(SpendingPoint{At: time.Unix(9, 0)})
	if len(history) != 1 {
		t.Errorf("the history is %v", history)
	}
}
