package batch

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

// simulatedRow is a row's run, which reports at random.
type simulatedRow struct {
	api.RowAttempt
	waits, asks bool
	calls       int
}

// Whatever order rows, people and rollovers come in, each row completes once, within the limits.
func TestBatchBookkeeping(t *testing.T) {
	const rows, concurrency = 30, 3
	for seed := range uint64(200) {
		chance := rand.New(rand.NewPCG(seed, 0))
		b := &batch{id: "b", rows: rows, BatchSettings: api.BatchSettings{Concurrency: concurrency, Budget: api.Tally{Calls: 20}}}
		open := map[string]*simulatedRow{}
		completed := map[int]int{}
		calls := 0
		for turn := 0; b.Completed < rows; turn++ {
			if turn > 100_000 {
				t.Fatalf("seed %d: stuck at %+v", seed, b.BatchProgress)
			}
			b.readmit()
			for _, attempt := range b.admit(2) {
				open[b.runID(attempt)] = &simulatedRow{RowAttempt: attempt}
			}
			for _, answer := range b.Outbox {
				if row := open[answer.Run]; row != nil {
					row.asks = false
					if answer.Asked == api.RowWantsCall && answer.Refusal == "" {
						row.calls++
						calls++
					}
				}
			}
			b.Outbox = nil
			if state := b.state().Rows; state.Running > concurrency || state.Pending < 0 || calls > b.Budget.Calls {
				t.Fatalf("seed %d: %+v after %d calls", seed, state, calls)
			}
			if attempts := slices.Concat(b.Running, b.Waiting); len(attempts) > 0 && chance.IntN(20) > 0 {
				id := b.runID(attempts[chance.IntN(len(attempts))])
				if ended := open[id].act(b, chance); ended == event.Completed {
					completed[open[id].Row]++
				}
			} else {
				b = interfere(t, b, chance)
			}
		}
		if len(completed) != rows || b.Completed != rows || b.Spent.Calls != calls || !b.isOver() {
			t.Fatalf("seed %d: %d rows and %d calls gave %+v", seed, len(completed), calls, b.BatchProgress)
		}
	}
}

func (r *simulatedRow) act(b *batch, chance *rand.Rand) event.Status {
	report := api.RowReport{RowResult: api.RowResult{Row: r.Row, Run: b.runID(r.RowAttempt), Usage: api.Spending{Calls: r.calls}}}
	switch choice := chance.IntN(6); {
	case choice == 0:
		report.Kind = api.RowEnded
		report.Status = event.Failed
		report.Cause = "the same"
	case r.asks:
		return ""
	case r.waits:
		report.Kind = api.RowWantsSlot
		r.waits = false
		r.asks = true
	case choice == 1:
		report.Kind = api.RowWaits
		r.waits = true
	case choice < 4:
		report.Kind = api.RowWantsCall
		r.asks = true
	default:
		report.Kind = api.RowEnded
		report.Status = event.Completed
	}
	b.takeReport(report)
	if report.Kind == api.RowEnded {
		// A search for lost rows may tell of the same end.
		b.takeReport(report)
	}
	return report.Status
}

func interfere(t *testing.T, b *batch, chance *rand.Rand) *batch {
	settings := b.BatchSettings
	settings.Budget.Calls += 5
	b.takeControl(api.Control{Action: []api.Action{api.PauseAction, api.ResumeAction, api.RetryAction}[chance.IntN(3)], Settings: &settings})
	var next api.BatchInput
	if encoded, err := json.Marshal(b.snapshot()); err != nil || json.Unmarshal(encoded, &next) != nil {
		t.Fatal("a snapshot does not survive a rollover")
	}
	return &batch{id: b.id, BatchSettings: next.BatchSettings, BatchProgress: next.Progress, table: next.Table, rows: next.Rows}
}

func TestARowThatAsksTwiceForASlotGetsOne(t *testing.T) {
	b := &batch{id: "b", rows: 1}
	result := api.RowResult{Row: 1, Run: b.runID(b.admit(1)[0])}
	for _, kind := range []api.ReportKind{api.RowWaits, api.RowWantsSlot, api.RowWantsSlot} {
		b.takeReport(api.RowReport{Kind: kind, RowResult: result})
	}
	b.readmit()
	if len(b.Outbox) != 1 || len(b.Running) != 1 || len(b.Queue) != 0 {
		t.Errorf("got %+v", b.BatchProgress)
	}
}
