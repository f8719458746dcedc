package dmltest_test

import (
	"testing"

	"github.com/durableclause/durableclause/dmltest"
)

func TestWhatALastStepGetsOfRows(t *testing.T) {
	world := dmltest.World{Rows: []dmltest.Row{
		{Input: map[string]any{"Company Name": "Docks"}, Answer: `{"staff": 3, "hq": {"city": "Oslo"}}`},
		{Number: 3, Input: map[string]any{"Company Name": "Cranes"}, Answer: `halt. {Name} :- "x"`},
		{Answer: `{not JSON}`},
		{Answer: `[1]`},
	}}
	for goal, want := range map[string]string{
		`findall(N, row(N, _, _), X)`:                            `[1,3,4,5]`,
		`row(1, I, A), X = [I.company_name, A.staff, A.hq.city]`: `["Docks",3,"Oslo"]`,
		`row(3, _, X)`: `halt. {Name} :- "x"`,
		`findall(N, (row(N, _, A), string(A)), X)`: `[3,4]`,
		`row(X, _, [1])`: `5`,
		`findall(N, (member(N, [0, 2, 4, 6, a, 4.0]), row(N,_,_)), X)`:              `[4]`,
		`findall(N-M, (row(N, _, _), N < 4, row(M, _, _), M < 4), L), length(L, X)`: `4`,
		`pmap([N, C]>>(row(N, I, _), get_dict(company_name, I, C)), [3, 1], X)`:     `["Cranes","Docks"]`,
	} {
		result := dmltest.Source(t, "agent_main :- "+goal+", ( string(X) -> T = X ; json_text(X, T) ), answer(T).", world)
		if result.Answer != want {
			t.Errorf("%s gave %q %s, want %s", goal, result.Answer, result.Error, want)
		}
	}
}

func TestASkillKeepsARowPredicateOfItsOwn(t *testing.T) {
	const main = `findall(A, row(_, _, A), All), atomic_list_concat(All, Text), answer(Text).`
	for _, world := range []dmltest.World{{}, {Rows: []dmltest.Row{{Answer: "theirs"}}}} {
		for _, source := range []string{
			"row(1, a, mine).\nagent_main :- " + main,
			":- dynamic row/3.\nagent_main :- \\+ row(_, _, _), assertz(row(1, a, mine)), " + main,
			"agent_main :- assertz(row(1, a, mine)), " + main,
			"agent_main :- retractall(row(_, _, _)), assertz(row(1, a, mine)), " + main,
		} {
			if result := dmltest.Source(t, source, world); result.Answer != "mine" {
				t.Errorf("%s\ngave %q %s", source, result.Answer, result.Error)
			}
		}
	}
}

func TestTheRankingExample(t *testing.T) {
	firm := func(name, employees string) dmltest.Row {
		return dmltest.Row{Input: map[string]any{"Company": name}, Answer: `{"industry": "ports"` + employees + `}`}
	}
	counted := func(name, count string) dmltest.Row {
		return firm(name, `, "employees": {"value": `+count+`, "quote": "so many", "source": "https://`+name+`.test/"}`)
	}
	result := dmltest.File(t, "../examples/ranking.dml", dmltest.World{
		Rows:  []dmltest.Row{counted("docks", "90"), firm("quiet", ""), counted("cranes", "1200"), firm("blank", `, "employees": null`), counted("tugs", "90")},
		Model: dmltest.Script(dmltest.Finish(dmltest.Values{"Summary": "Cranes leads."})),
	})
	const want = `The largest of the 3 companies that give a count of their staff:

1. cranes (ports): 1,200 employees, by https://cranes.test/
2. docks (ports): 90 employees, by https://docks.test/
3. tugs (ports): 90 employees, by https://tugs.test/

Cranes leads.`
	if result.Answer != want {
		t.Errorf("got %s%s", result.Answer, result.Error)
	}
}
