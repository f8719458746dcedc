package main

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"log"
	"math"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// studySkill has a task whose turns vary, a prompt that needs its answer, and one that does not.
const studySkill = `tool(look(Query, Found), "Look something up.") :- string_concat("Found: ", Query, Found).
agent_main(Firm) :-
    task("Study <{Firm}>, and put your notes in R.", string(R)),
    prompt("Sum up <{Firm}> from these notes, in R: {R}", string(Summary)),
    prompt("Name the trade of <{Firm}> in R.", string(Trade)),
    answer(_{summary: Summary, trade: Trade}).`

// studyEdits are pairs of a text in studySkill and what replaces it.
var studyEdits = [][2]string{
	{"Study <", "With an eye on its debts, study <"},
	{"Sum up <", "In plain words, sum up <"},
	{"Name the trade", "Name the main trade"},
	{"    answer(", `    prompt("List the risks to <{Firm}> that follow from this, in R: {Summary}", string(_Risks)),` + "\n    answer("},
}

var (
	firmInTask    = regexp.MustCompile(`<(.*?)>`)
	outputInTools = regexp.MustCompile(`"(R|Summary|Trade|_?Risks)":\{`)
)

func randomOf(parts ...any) *rand.Rand {
	hash := fnv.New64()
	fmt.Fprintln(hash, parts...)
	return rand.New(rand.NewPCG(hash.Sum64(), 1))
}

// unevenModel is a model for which some firms are harder than others, and each wording of a task takes its own way.
// Turns, pages and replies are lognormal in size, and each turn sends all the pages before it.
func unevenModel(request modeltest.Request) http.HandlerFunc {
	lognormal := func(random *rand.Rand, median, sigma float64) float64 {
		return median * math.Exp(sigma*random.NormFloat64())
	}
	firm := firmInTask.FindStringSubmatch(request.Task)[1]
	random := randomOf(request.Task)
	turns := 1
	if strings.Contains(request.Task, "your notes") {
		turns = min(1+int(lognormal(randomOf(firm), 3, 0.5)*lognormal(random, 1, 0.4)), 40)
	}
	input := float64(len(request.Body)) / 4
	for range request.Results {
		input += lognormal(random, 2000, 0.7)
	}
	random = randomOf(request.Task, len(request.Results))
	output := lognormal(random, 200, 0.6)
	name := "look"
	arguments := fmt.Sprintf(`{"Query":"query %d"}`, random.Int())
	if len(request.Results) >= turns-1 {
		name = "finish"
		text := fmt.Sprint("Finding ", random.Int(), strings.Repeat(" and so on", int(output)/5))
		arguments = fmt.Sprintf(`{"success":true,%q:%q}`, outputInTools.FindSubmatch(request.Body)[1], text)
	}
	return modeltest.Frames(
		modeltest.Delta(fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"call","type":"function","function":{"name":%q,"arguments":%s}}]}`, name, modeltest.Quote(arguments))),
		`{"choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}`,
		fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}}`, int(input), int(output), int(input)+int(output)),
		"[DONE]",
	)
}

// trial is what a dry run said, and what the fork then paid.
type trial struct {
	estimate    durableclause.ForkEstimate
	calls, cost float64
}

// runTrial forks a pilot. By the seed, the fork has a grown sheet, an edited skill, or both.
func (r *testbed) runTrial(seed int) trial {
	random := randomOf(seed)
	pilotRows := 10 + random.IntN(11)
	rows := pilotRows
	if seed%3 != 1 {
		rows += 60 + random.IntN(61)
	}
	skill := studySkill
	if seed%3 != 0 {
		edit := studyEdits[seed/3%len(studyEdits)]
		skill = strings.Replace(skill, edit[0], edit[1], 1)
	}
	table := []string{"firm"}
	for i := range rows {
		table = append(table, fmt.Sprintf("firm %d.%d", seed, i+1))
	}
	sheet := r.file("firms.csv", strings.Join(table, "\n"))
	pilot := fmt.Sprint("pilot", seed)
	r.model.Use(unevenModel)
	r.dcctl("batch", "submit", r.file("study.dml", studySkill), "--input", sheet, "--limit", fmt.Sprint(pilotRows), "--id", pilot, "--concurrency", fmt.Sprint(batchConcurrency))
	fork := []string{"batch", "fork", pilot, "--input", sheet, "--skill", r.file("study.dml", skill), "--json"}
	var t trial
	must(json.Unmarshal([]byte(r.dcctl(append(fork, "--dry-run")...).output), &t.estimate))
	var state durableclause.BatchState
	for line := range strings.Lines(r.dcctl(fork...).output) {
		must(json.Unmarshal([]byte(line), &state))
	}
	t.calls = float64(state.Usage.Calls)
	t.cost = state.Usage.Cost
	log.Printf("seed %d, %+v: cost %.2f, estimated at %+v", seed, t.estimate.Rows, t.cost, t.estimate.Cost)
	return t
}

func measureEstimate(r *testbed) []row {
	const count = 20
	r.file("home/config.yaml", "prices: {scripted: {input: 3, output: 15}}")
	var (
		trials               []trial
		heldCosts, heldCalls int
	)
	for seed := range count {
		t := r.runTrial(seed)
		trials = append(trials, t)
		if cost := t.estimate.Cost; cost.Low <= t.cost && t.cost <= cost.High {
			heldCosts++
		}
		if calls := t.estimate.Calls; calls.Low <= t.calls && t.calls <= calls.High {
			heldCalls++
		}
	}
	held := func(what string, times int) row {
		return row{what: what, result: fmt.Sprint(times, " of ", count), target: "at least 9 in 10", met: times*10 >= count*9}
	}
	typical := func(value func(trial) float64) float64 { return value(medianOf(trials, value)) }
	return []row{
		held("Trials in which a dry run's range holds the fork's cost, from a pilot of 10 to 20 rows", heldCosts),
		held("Trials in which it holds the number of calls", heldCalls),
		atLeast("The low end of the cost's range, against the expected cost (median)", typical(func(t trial) float64 { return t.estimate.Cost.Low / t.estimate.Cost.Expected }), 0.33),
		atMost("Its high end, against the expected cost (median)", typical(func(t trial) float64 { return t.estimate.Cost.High / t.estimate.Cost.Expected }), 3),
		under("The error of the expected cost (median)", typical(func(t trial) float64 { return 100 * math.Abs(t.estimate.Cost.Expected/t.cost-1) }), 30, "%"),
	}
}
