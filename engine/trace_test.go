package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/version"
)

func traceOf(t *testing.T, number version.Number, source string) (lines []string) {
	t.Helper()
	outcome := script.DriveSkill(t, script.Skill(number, source), engine.Inputs{Trace: true}, 3, script.InTurn(t), script.OldestFirst)
	for _, event := range outcome.Events {
		lines = append(lines, event.Content)
	}
	return lines
}

func TestATraceShowsEachPort(t *testing.T) {
	const source = `:- dynamic(seen/1). price("tea", 3). price("milk", 9).
size(N, small) :- N < 5, !.
size(_, large).
half(N, Y) :- Y is 1 / N.
down(0). down(N) :- N > 0, M is N - 1, down(M).
agent_main :- price(I, P), size(P, S), ( S == small -> price(I, 0) ; true ),
    catch(half(0, _), _, true), D = _{n: 1}, down(D.n).`
	const want = `call price(I, P)  (test.dml:6)
exit price("tea", 3)  (test.dml:6)
call size(3, S)  (test.dml:6)
  exit 3 < 5  (test.dml:2)
exit size(3, small)  (test.dml:6)
exit small == small  (test.dml:6)
call price("tea", 0)  (test.dml:6)
fail price("tea", 0)  (test.dml:6)
redo price(I, P)  (test.dml:6)
exit price("milk", 9)  (test.dml:6)
call size(9, S)  (test.dml:6)
  fail 9 < 5  (test.dml:2)
exit size(9, large)  (test.dml:6)
fail large == small  (test.dml:6)
call catch(half(0, _), _, true)  (test.dml:7)
  call half(0, _)  (test.dml:7)
    throw Y is 1 / 0  (test.dml:4)
  throw half(0, _)  (test.dml:7)
exit catch(half(0, _), _, true)  (test.dml:7)
exit _{n:1} = _{n: 1}  (test.dml:7)
call down(1)  (test.dml:7)
  exit 1 > 0  (test.dml:5)
  exit 0 is 1 - 1  (test.dml:5)
  call down(0)  (test.dml:5)
exit down(1)  (test.dml:7)`
	if got := strings.Join(traceOf(t, version.Current, source), "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTheFirstVersionTracesOnlyCalls(t *testing.T) {
	got := traceOf(t, version.First, "agent_main :- X = 2, twice(X, a).\ntwice(N, _) :- N > 1, atom_concat(N, N, '22').")
	if want := "twice(2,a)  (test.dml:1)\n  atom_concat(2,2,'22')  (test.dml:2)"; strings.Join(got, "\n") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATraceIsBounded(t *testing.T) {
	lines := traceOf(t, version.Current, "agent_main :- numlist(1, 8, L), pmap(count, L, _). count(_, 0) :- forall(between(1, 900, X), X > 0).")
	if len(lines) != 10_001 || lines[10_000] != "the trace stops here, after 10000 lines" {
		t.Errorf("got %d lines, the last %q", len(lines), lines[len(lines)-1])
	}
}

func TestATracedRunComputesTheSame(t *testing.T) {
	const source = `
fib(N, N) :- N < 2, !.
fib(N, F) :- A is N - 1, B is N - 2, fib(A, X), fib(B, Y), F is X + Y.
agent_main :-
    setup_call_cleanup(true, member(M, [1, 2]), Done = yes), M > 1,
    call_det(fib(6, F), Det), catch((freeze(V, throw(up)), V = 1), up, true),
    pmap(fib, [3, 4], Fs), call_with_inference_limit(fib(15, _), 2000, Limit),
    statistics(inferences, Gas), format(string(S), "~q", [[Done, F, Det, Fs, Limit, Gas, _]]), answer(S).`
	plain := run(t, source, engine.Inputs{})
	if traced := run(t, source, engine.Inputs{Trace: true}); traced != plain || !strings.HasPrefix(plain, "[yes,8,true,[2,3],inference_limit_exceeded,") {
		t.Errorf("got %s without a trace, and %s with one", plain, traced)
	}
}

func TestATraceLeavesOutputAlone(t *testing.T) {
	lines := traceOf(t, version.Current, "agent_main :- write(a), write(b), nl.")
	if !slices.Contains(lines, "ab") {
		t.Errorf("the line is not whole in %q", lines)
	}
}
