package fd_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
)

// generator writes random constraints on the variables A to D.
type generator struct{ *rand.Rand }

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g generator) between(lo, hi int) int { return lo + g.IntN(hi-lo+1) }

func (g generator) operand() string {
	if g.IntN(4) == 0 {
		return fmt.Sprintf("(%d)", g.between(-3, 4))
	}
	return g.pick("A", "B", "C", "D")
}

func (g generator) list(length int, item func() string) string {
	items := make([]string, length)
	for i := range items {
		items[i] = item()
	}
	return "[" + strings.Join(items, ",") + "]"
}

func (g generator) expression(depth int) string {
	if depth == 0 {
		return g.operand()
	}
	left := g.expression(g.IntN(depth))
	right := g.expression(g.IntN(depth))
	switch g.IntN(12) {
	case 0:
		return g.pick("abs", "-") + "(" + left + ")"
	case 1:
		return g.pick("min", "max") + "(" + left + "," + right + ")"
	case 2:
		return "(" + left + "^" + g.operand() + ")"
	case 3:
		return "(" + left + "*" + g.pick("9223372036854775807", "(-4611686018427387904)") + ")"
	}
	return "(" + left + " " + g.pick("+", "-", "+", "-", "*", "*", "//", "div", "mod", "rem") + " " + right + ")"
}

func (g generator) formula(depth int) string {
	switch {
	case depth > 0 && g.IntN(6) == 0:
		return `(#\ ` + g.formula(depth-1) + ")"
	case depth > 0:
		return "(" + g.formula(g.IntN(depth)) + " " + g.pick("#<==>", "#==>", "#<==", `#\/`, `#/\`, `#\`) + " " + g.formula(g.IntN(depth)) + ")"
	case g.IntN(10) == 0:
		return "(" + g.operand() + " in " + g.domain() + ")"
	}
	return "(" + g.expression(g.IntN(3)) + " " + g.pick("#=", "#=", `#\=`, "#<", "#=<", "#>", "#>=") + " " + g.expression(g.IntN(2)) + ")"
}

func (g generator) domain() string {
	return fmt.Sprintf(`(%d)..(%d) \/ (%d)`, g.between(-4, 1), g.between(1, 4), g.between(-5, 7))
}

func (g generator) constraint() string {
	small := func() string { return fmt.Sprint(g.between(0, 3)) }
	task := func() string {
		return "task(" + g.operand() + "," + g.pick("1", "2", "3", "A") + ",_," + g.pick("0", "1", "2", "D") + ",_)"
	}
	switch g.IntN(24) {
	case 0, 1:
		return g.pick("all_different", "all_distinct") + "(" + g.pick("[A,B,C,D]", "[A,B,C,1]", g.list(3, g.operand)) + ")"
	case 2:
		return "element(" + g.operand() + "," + g.list(3, g.operand) + "," + g.operand() + ")"
	case 3:
		return "tuples_in([" + g.list(2, g.operand) + "]," + g.list(6, func() string { return g.list(2, small) }) + ")"
	case 4:
		return "global_cardinality(" + g.list(3, g.operand) + ",[0-" + g.operand() + ",1-_,2-" + g.pick("1", "_", "A") + "])"
	case 5:
		return "cumulative(" + g.list(3, task) + ",[limit(" + small() + ")])"
	case 6:
		return "circuit(" + g.pick("[A,B,C,D]", "[B,A,C]", "[5,A,B,C,D]") + ")"
	case 7:
		return "serialized(" + g.list(3, g.operand) + "," + g.list(3, small) + ")"
	case 8:
		return "lex_chain([" + g.list(2, g.operand) + "," + g.list(2, g.operand) + "])"
	case 9:
		return g.operand() + " = " + g.operand()
	}
	return g.formula(g.IntN(2) * g.between(1, 2))
}

// bruteForce checks each problem against plain Prolog, which tries every assignment.
const bruteForce = `
:- use_module(library(clpfd)).

agent_main :-
    forall(problem(Vars, Domains, Goals, Options), agree(Vars, Domains, Goals, Options)),
    answer(checked).

agree(Vars, Domains, Goals, Options) :-
    findall(Vars, (maplist(within, Vars, Domains), maplist(holds, Goals)), All),
    findall(Vars, (maplist(in, Vars, Domains), maplist(call, Goals), labeling(Options, Vars)), Found),
    % Posted before the domains, the constraints first meet infinite bounds.
    (   memberchk(cumulative(_, _), Goals)
    ->  Late = Found
    ;   findall(Vars, (maplist(call, Goals), maplist(in, Vars, Domains), label(Vars)), Late)
    ),
    sort(All, Want),
    msort(Found, Got),
    msort(Late, GotLate),
    (   Got-GotLate == Want-Want
    ->  true
    ;   format(string(Message), "~q in ~q, ~q: got ~q, want ~q", [Vars, Domains, Goals, Got-GotLate, Want]),
        log(Message)
    ).

within(X, Low..High \/ Other) :- ( between(Low, High, X) ; X = Other, \+ between(Low, High, X) ).

holds(P #<==> Q) :- !, ( holds(P) -> holds(Q) ; \+ holds(Q) ).
holds(P #\ Q) :- !, \+ holds(P #<==> Q).
holds(P #==> Q) :- !, ( holds(P) -> holds(Q) ; true ).
holds(P #<== Q) :- !, holds(Q #==> P).
holds(P #\/ Q) :- !, ( holds(P) -> true ; holds(Q) ).
holds(P #/\ Q) :- !, holds(P), holds(Q).
holds(#\ P) :- !, \+ holds(P).
holds(X in Domain) :- !, once(within(X, Domain)).
holds(X = Y) :- !, X == Y.
holds(all_different(L)) :- !, sort(L, Set), same_length(L, Set).
holds(all_distinct(L)) :- !, holds(all_different(L)).
holds(element(I, L, X)) :- !, I > 0, nth1(I, L, X).
holds(tuples_in([Tuple], Rows)) :- !, memberchk(Tuple, Rows).
holds(lex_chain([P, Q])) :- !, P @=< Q.
holds(global_cardinality(L, Pairs)) :- !,
    forall(member(X, L), memberchk(X-_, Pairs)),
    forall(member(Key-Count, Pairs), (findall(x, member(Key, L), Xs), length(Xs, N), N = Count)).
holds(circuit(L)) :- !, length(L, N), msort(L, Sorted), numlist(1, N, Sorted), tour(L, 1, N).
holds(serialized(Ss, Ds)) :- !,
    forall((nth1(I, Ss, S), nth1(J, Ss, T), I < J, nth1(I, Ds, D), nth1(J, Ds, E)), (S + D =< T ; T + E =< S)).
holds(cumulative(Tasks, [limit(Limit)])) :- !,
    forall(member(task(T, Length, _, Own, _), Tasks),
           (   Length > 0, Own >= 0,
               findall(Use, (member(task(S, D, _, Use, _), Tasks), S =< T, T < S + D), Uses),
               sum_list(Uses, Total), Total =< Limit )).
holds(Goal) :-
    Goal =.. [Name, Left, Right],
    value(Left, X), value(Right, Y),
    compare(Order, X, Y),
    once(accepts(Name, Order)).

accepts(#=, =).  accepts(#\=, <). accepts(#\=, >). accepts(#<, <). accepts(#>, >).
accepts(#=<, <). accepts(#=<, =). accepts(#>=, >). accepts(#>=, =).

tour(L, At, Left) :- nth1(At, L, Next), ( Next == 1 -> Left =:= 1 ; tour(L, Next, Left - 1) ).

value(X, X) :- integer(X), !.
value(Expr, Value) :-
    Expr =.. [Name|Args],
    maplist(value, Args, Values),
    Call =.. [Name|Values],
    (   Call = X ^ Y, Y < 0
    ->  abs(X) =:= 1, Value is X ^ (-Y)
    ;   \+ ( Values = [_, 0], memberchk(Name, [//, div, mod, rem]) ),
        Value is Call
    ).
`

func TestSolutionsMatchBruteForce(t *testing.T) {
	const problems = 100
	g := generator{rand.New(rand.NewPCG(1, 2))}
	source := []string{bruteForce}
	for range problems {
		source = append(source, fmt.Sprintf("problem([A,B,C,D], %s, %s, [%s,%s,%s%s]).",
			g.list(4, g.domain), g.list(g.between(1, 3), g.constraint),
			g.pick("leftmost", "ff", "ffc", "min", "max"), g.pick("up", "down"), g.pick("step", "enum", "bisect"),
			g.pick("", "", "", ",min(A-B)", ",max(C*D),min(A)")))
	}
	outcome, events := script.Eval(t, strings.Join(source, "\n"), engine.Inputs{Gas: 10_000_000_000})
	for _, event := range events {
		if event.Type == "log" {
			t.Errorf("%.1000s", event.Content)
		}
	}
	if outcome.Answer == nil {
		t.Errorf("the check did not reach its end: %s", outcome.Error)
	}
}
