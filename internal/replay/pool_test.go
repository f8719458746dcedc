package replay

import (
	"testing"
	"time"

	"github.com/durableclause/durableclause/engine"
)

// waitingRun returns a run that holds about 6 MB.
func waitingRun(t *testing.T) *Machine {
	t.Helper()
	program, err := engine.Load(engine.Skill{Name: "s", Files: map[string]string{"s": `agent_main :- numlist(1, 100000, L), input("?", _), answer(L).`}})
	if err != nil {
		t.Fatal(err)
	}
	run, err := New(program, engine.Inputs{})
	if err != nil || run.Work(t.Context()) != nil || !run.Waits() {
		t.Fatalf("the run does not wait (%v)", err)
	}
	return run
}

func TestTheLongestWaitingMachineIsDroppedFirst(t *testing.T) {
	shared := NewPool(4*16<<20, 10)
	first := shared.Lease("")
	second := shared.Lease("")
	third := shared.Lease("")
	first.Park(waitingRun(t))
	second.Park(waitingRun(t))
	first.Park(first.Take(time.Minute))
	third.Park(waitingRun(t))
	if first.Take(time.Minute) == nil || second.Take(time.Minute) != nil || third.Take(time.Minute) == nil {
		t.Error("want only the second machine dropped")
	}
	if shared.parkedBytes != 0 {
		t.Errorf("%d bytes are still counted", shared.parkedBytes)
	}
}

func TestLargeRunsTakeTurns(t *testing.T) {
	shared := NewPool(2<<30, 10)
	first := shared.Lease("")
	second := shared.Lease("")
	if !first.Grow(time.Minute) || second.Grow(time.Millisecond) {
		t.Fatal("want room for exactly one")
	}
	first.Park(waitingRun(t))
	if !second.Grow(time.Minute) {
		t.Error("a run that waits keeps its slot")
	}
	second.Release()
	if !first.Grow(time.Minute) {
		t.Error("a run that has ended keeps its slot")
	}
}

func TestAMachineIsHandedOverByItsKeyOnce(t *testing.T) {
	shared := NewPool(2<<30, 1)
	machine := waitingRun(t)
	shared.Lease("old").Park(waitingRun(t))
	shared.Lease("run").Park(machine)
	first := shared.Lease("run")
	second := shared.Lease("run")
	if first.Take(time.Minute) != machine || second.Take(time.Minute) != nil || len(shared.byKey) != 0 {
		t.Error("want the machine given to the first caller alone, and the older one forgotten")
	}
}
