package replay

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/journal"
)

const (
	twoCalls = `agent_main :- exec(a, A), output(A), exec(b, B), answer([A, B]).`
	// oneAtATime has a fan-out whose second item has no slot until the first has ended. Step 5 merges their files.
	oneAtATime = `agent_main :- swarm([Tool, R]>>(exec(Tool, _), exec(Tool, R)), [a, b], Rs, 1), exec(c, C), answer([Rs, C]).`
)

func load(t *testing.T, source string) *Machine {
	t.Helper()
	m, err := Load(engine.Skill{Name: "s.dml", Files: map[string]string{"s.dml": source}}, engine.Inputs{Gas: 100_000})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// entryFor answers a request with the number of its step.
func entryFor(request *effect.Request, step int) journal.Entry {
	return journal.Entry{
		Step:        step,
		Branch:      request.Branch,
		Kind:        request.Kind,
		Summary:     request.Summary(),
		Fingerprint: request.Fingerprint(),
		Result:      effect.Result{Value: fmt.Append(nil, step)},
	}
}

// record returns the journal of a skill whose oldest request is always answered first.
func record(t *testing.T, source string) (entries []journal.Entry) {
	t.Helper()
	m := load(t, source)
	err := m.Play(t.Context(), func() (journal.Entry, error) {
		entry := entryFor(m.Requests()[0], m.Steps+1)
		entries = append(entries, entry)
		return entry, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func each(entries ...journal.Entry) iter.Seq2[journal.Entry, error] {
	return func(yield func(journal.Entry, error) bool) {
		for _, entry := range entries {
			if !yield(entry, nil) {
				return
			}
		}
	}
}

func wantAnswer(t *testing.T, m *Machine, want string) {
	t.Helper()
	if m.Outcome == nil || m.Outcome.Answer == nil {
		t.Fatalf("the outcome is %+v", m.Outcome)
	}
	if got := *m.Outcome.Answer; got != want {
		t.Errorf("the answer is %s, want %s", got, want)
	}
}

func TestAReplayYieldsEachStepAndMakesTheSameEvents(t *testing.T) {
	m := load(t, twoCalls)
	var seen []string
	m.OnEvent = func(e engine.Event) {
		seen = append(seen, fmt.Sprintf("event %d after step %d: %s", m.Emitted, m.Steps, e.Content))
	}
	for step, err := range m.Replay(t.Context(), each(record(t, twoCalls)...)) {
		if err != nil {
			t.Fatal(err)
		}
		seen = append(seen, step.Request.Tool.Name)
	}
	if want := []string{"a", "event 1 after step 1: 1", "b"}; !slices.Equal(seen, want) || m.Emitted != 0 {
		t.Errorf("got %q, and %d events since", seen, m.Emitted)
	}
	if err := m.Work(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantAnswer(t, m, "[1,2]")
}

func TestAnEntryThatDoesNotFitIsLeftUnused(t *testing.T) {
	entries := record(t, twoCalls)
	inBranch := entries[0]
	inBranch.Branch = "1.1"
	for want, wrong := range map[string]journal.Entry{
		`where step 2 has`:                   entries[1],
		`in the main line, where step 1 has`: inBranch,
		`where step 0 has`:                   {Kind: effect.ClockKind},
	} {
		m := load(t, twoCalls)
		_, err := m.Feed(t.Context(), wrong)
		if _, isMismatch := errors.AsType[*MismatchError](err); !isMismatch || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a mismatch with %q", err, want)
		}
		if err := m.ReplayAll(t.Context(), each(entries...)); err != nil {
			t.Fatal(err)
		}
		wantAnswer(t, m, "[1,2]")
	}
}

func TestAnEntryMayStartItsBranchBeforeThatHasASlot(t *testing.T) {
	entries := record(t, oneAtATime)
	m := load(t, oneAtATime)
	if err := m.ReplayAll(t.Context(), each(entries[2], entries[3], entries[0], entries[1], entries[4], entries[5])); err != nil {
		t.Fatal(err)
	}
	wantAnswer(t, m, `[["ok(2)","ok(4)"],6]`)
}

func TestOnlyStepsThatWereInFlightMayFollowTheEnd(t *testing.T) {
	// The first item runs out of gas while the second waits.
	const source = `item(a, _) :- exec(a, _), repeat, fail.
		item(b, R) :- exec(b, R).
		agent_main :- pmap(item, [a, b], _).`
	m := load(t, source)
	if err := m.Work(t.Context()); err != nil {
		t.Fatal(err)
	}
	first := entryFor(m.Requests()[0], 1)
	inFlight := entryFor(m.Requests()[1], 2)
	another := inFlight
	another.Fingerprint = "another"

	if err := m.ReplayAll(t.Context(), each(first, inFlight)); err != nil || m.Steps != 1 || !m.Outcome.OverLimit {
		t.Errorf("got %v, with %+v after %d steps", err, m.Outcome, m.Steps)
	}
	if err := load(t, source).ReplayAll(t.Context(), each(first, another)); err == nil {
		t.Error("a step that the branch never asked for is accepted")
	}
	entries := record(t, twoCalls)
	if err := load(t, twoCalls).ReplayAll(t.Context(), each(entries[0], entries[1], entries[1])); err == nil {
		t.Error("a step of the main line is accepted after its end")
	}
}

func TestAReplayEndsAtItsFirstError(t *testing.T) {
	lost := errors.New("a segment is lost")
	entries := record(t, twoCalls)
	m := load(t, twoCalls)
	var got []error
	for _, err := range m.Replay(t.Context(), func(yield func(journal.Entry, error) bool) {
		_ = yield(entries[0], lost) && yield(entries[0], nil)
	}) {
		got = append(got, err)
	}
	if len(got) != 1 || !errors.Is(got[0], lost) || m.Steps != 0 {
		t.Errorf("got %v, after %d steps", got, m.Steps)
	}
}

func TestAContextThatHasEndedIsNoMismatch(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	entries := record(t, twoCalls)
	waiting := load(t, twoCalls)
	if err := waiting.Work(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, m := range []*Machine{load(t, twoCalls), waiting} {
		if _, err := m.Feed(ended, entries[0]); !errors.Is(err, context.Canceled) || m.Steps != 0 {
			t.Errorf("got %v, after %d steps", err, m.Steps)
		}
	}
}

func TestPlayEndsWhenItGetsNoEntryThatFits(t *testing.T) {
	none := errors.New("no more")
	if err := load(t, twoCalls).Play(t.Context(), func() (journal.Entry, error) { return journal.Entry{}, none }); !errors.Is(err, none) {
		t.Errorf("got %v", err)
	}
	err := load(t, twoCalls).Play(t.Context(), func() (journal.Entry, error) { return journal.Entry{Kind: effect.SleepKind}, nil })
	if _, isMismatch := errors.AsType[*MismatchError](err); !isMismatch {
		t.Errorf("got %v", err)
	}
}

func TestAnEarlierVersionsJournalReplaysThoughItsVariablesHadOtherNumbers(t *testing.T) {
	const source = `agent_main :- length(_, %d), exec(a(%d), _), format(string(S), "~w", [_{n: 1}]), exec(b(S), B), answer(B).`
	entries := record(t, fmt.Sprintf(source, 0, 1))
	stepsFed := func(number version.Number, variables, argument int) int {
		skill := engine.SkillOf(fmt.Sprintf(source, variables, argument))
		skill.Engine = number
		m, err := Load(skill, engine.Inputs{})
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			if _, err := m.Feed(t.Context(), entry); err != nil {
				break
			}
		}
		return m.Steps
	}
	got := []int{stepsFed(version.First, 5, 1), stepsFed(version.First, 5, 2), stepsFed(version.Current, 5, 1)}
	if want := []int{2, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("it took %v steps, not %v", got, want)
	}
}
