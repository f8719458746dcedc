package runs

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const (
	readingSkill = `tool(page(N, Text), "Read a page") :- format(string(Text), "page-~w, word-~w-of-it ~` + "`" + `xt~600|", [N, N]).
		agent_main(Way) :- system("house-rule"), task("Read for {Way}, then store R.", string(R)), answer(R).`
	window, turns = 8000, 200
)

var pageRead = regexp.MustCompile(`^"page-(\d+),`)

// readNextPage is a model with a window and no memory: it goes on from the last page that it is shown.
func readNextPage(r modeltest.Request, atTheEnd func(last string) http.HandlerFunc) http.HandlerFunc {
	if len(r.Body) > 4*window {
		return modeltest.Fail(400, "context_length_exceeded", "This model's maximum context length is 8000 tokens.")
	} else if !strings.Contains(string(r.Body), `"tools"`) {
		return modeltest.Say("Some pages were read.")
	}
	var last string
	for _, message := range r.Messages {
		if message.Role == "tool" {
			last = message.Content
		}
	}
	number := 0
	if match := pageRead.FindStringSubmatch(last); match != nil {
		number, _ = strconv.Atoi(match[1])
	}
	switch {
	case last == "":
		return modeltest.Say("", "context_management_update_notes", `{"name":"plan","text":"the-noted-plan"}`, "page", `{"N":"1"}`)
	case number == 0 || number == turns:
		return atTheEnd(last)
	}
	return modeltest.Say("", "page", fmt.Sprintf(`{"N":"%d"}`, number+1))
}

// recallAndFinish looks up a word of the first window and then a note, and answers with what it was told.
func recallAndFinish(r modeltest.Request, last string) http.HandlerFunc {
	const recall = "context_management_recall_context"
	switch {
	case strings.Contains(last, "the-noted-plan"):
		return modeltest.Finish(`"R":` + modeltest.Quote(strings.Join(regexp.MustCompile(`word-3-of-it|the-noted-plan`).FindAllString(string(r.Body), -1), " ")))
	case strings.Contains(last, `"found"`):
		return modeltest.Say("", recall, `{"action":"read","source":"notes","id":"plan"}`)
	case strings.Contains(string(r.Body), "word-3-of-it"):
		return modeltest.Finish(`"R":"the first window is still shown"`)
	}
	return modeltest.Say("", recall, `{"action":"search","query":"WORD-3-"}`)
}

func TestALongTaskOutlivesItsWindowAndItsWorker(t *testing.T) {
	w := e2e.NewWorld(t)
	ways := []string{"summary", "rollover", "compactor"}
	var hanging, refused, summariesOfRollover atomic.Int32
	crashed := make(chan struct{})
	w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
		body := string(r.Body)
		select {
		case <-crashed:
		default:
			if strings.Contains(body, "page-100,") {
				hanging.Add(1)
				return modeltest.Hang
			}
		}
		if len(body) > 4*window {
			refused.Add(1)
		}
		if strings.Contains(body, "Read for rollover") && !strings.Contains(body, `"tools"`) {
			summariesOfRollover.Add(1)
		}
		return readNextPage(r, func(last string) http.HandlerFunc {
			if strings.Contains(body, "Read for rollover") {
				return recallAndFinish(r, last)
			}
			return modeltest.Finish(`"R":"read"`)
		})
	})
	compactor := w.WriteFile("mine.dml", `agent_main :- param(estimated_tokens, N),
		( N < 4000 -> answer(skip) ; llm([_{content: "Sum up."}], S), answer(_{summary: S, keep_last_messages: 2}) ).`)
	for _, way := range ways {
		flags := []string{way, "--id", way, "--max-turns=250", "--context-window=8000", "--compaction", way}
		if way == "compactor" {
			flags = append(flags, "--compaction=off", "--compactor", compactor)
		}
		w.Start(readingSkill, flags...)
	}
	w.Until("each run to be half way", func() bool { return int(hanging.Load()) == len(ways) })
	close(crashed)
	w.Crash()

	w.Dcctl("result", "summary").Prints("read")
	w.Dcctl("result", "compactor").Prints("read")
	w.Dcctl("result", "rollover").Prints("word-3-of-it the-noted-plan")
	e2e.Equal(w, "requests that were too long", refused.Load(), 0)
	e2e.Equal(w, "summaries under rollover", summariesOfRollover.Load(), 0)
	calls := 0
	for _, way := range ways {
		applied := 0
		for _, e := range w.Events(way) {
			if e.Type == event.MemoryCompaction && e.Action == "applied" && e.After < e.Before {
				applied++
			}
		}
		e2e.Equal(w, way+" compacts several times", applied >= 4, true)
		calls += w.Show(way).Usage.Calls
		w.Dcctl("eval", w.Skill(readingSkill), "--replay", w.WriteFile("run.jsonl", w.Dcctl("export", way).Stdout)).Exits(0)
	}
	e2e.Equal(w, "calls counted, with those that the crash cut off", len(w.Model.Requests("")), calls)

	w.Dcctl("fork", "rollover", "--at", "150").Prints("word-3-of-it the-noted-plan")
	// With other pages no fingerprint matches, so the fork hides nothing on the word of the first run.
	w.Model.Use(modeltest.Always(modeltest.Finish(`"R":"anew"`)))
	w.Dcctl("fork", "rollover", "--skill", w.WriteFile("other.dml", strings.Replace(readingSkill, "of-it", "of-another", 1))).Prints("anew")
	e2e.Equal(w, "the fork is in its first window", strings.Contains(string(w.Model.Requests("")[0].Body), "page-1, word-1-of-another"), true)
}

type sentRequest struct {
	Model  string
	Effort string `json:"reasoning_effort"`
	Tools  []struct{ Function struct{ Name string } }
}

// sent returns the model, effort and tools of each request so far.
func sent(w *e2e.World) string {
	var all []string
	for _, r := range w.Model.Requests("") {
		var request sentRequest
		w.Must(json.Unmarshal(r.Body, &request))
		words := []string{request.Model, request.Effort}
		for _, tool := range request.Tools {
			words = append(words, tool.Function.Name)
		}
		all = append(all, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(all, "|")
}

func TestWhatTheModelSees(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Subtest("a profile is followed once, through a retry", func(w *e2e.World) {
		w.Model.Use(modeltest.InTurn(modeltest.Say("", "str_replace_editor", `{"Path":"a","Old":"","New":"b"}`), modeltest.Fail(401, "", "revoked")))
		flags := []string{"submit", w.Example("context/coder.dml"), "it", "--profile", w.Example("context/deepseek-v4.yaml")}
		w.Dcctl(append(flags, "--id=profiled", "--model=deepseek-v4-pro")...).Exits(1, "revoked")
		e2e.Equal(w, "requests", sent(w), "deepseek-v4-pro max bash str_replace_editor|deepseek-v4-pro max bash str_replace_editor ask finish")
		e2e.Equal(w, "the first system text", w.Model.Requests("")[0].Messages[0].Content, "You are a programmer who works in a shell.")
		e2e.Equal(w, "show has the phase", strings.Contains(w.Dcctl("show", "profiled").Stdout, "Profile: deepseek-v4: promoted"), true)

		w.Model.Use(modeltest.Always(modeltest.Finish(`"Report":"done"`)))
		w.Dcctl("retry", "profiled", "--reasoning=low", "--id=again").Prints("done")
		e2e.Equal(w, "the retry's requests", sent(w), "deepseek-v4-pro low bash str_replace_editor ask finish")
		e2e.Equal(w, "steerings", strings.Count(string(w.Model.Requests("")[0].Body), "Size the job up"), 1)

		transcript := w.Dcctl("transcript", "again").Exits(0).Stdout
		for text, want := range map[string]int{"Change as little": 1, "Size the job up": 1, "→ finish": 1, "anchored": 1} {
			e2e.Equal(w, "times that the transcript has "+text, strings.Count(transcript, text), want)
		}
		e2e.Equal(w, "the anchored step hides the system text", strings.Contains(w.Dcctl("transcript", "again", "--step=1").Exits(0).Stdout, "Change as little"), false)
		e2e.Equal(w, "steps", w.Dcctl("transcript", "again", "--json").Column("step"), "1 4")
		w.Dcctl("transcript", "again", "--step=2").Exits(2, "no model call")

		w.Model.Use(modeltest.Always(modeltest.Finish(`"Report":"done"`)))
		w.Dcctl(flags...).Prints("done")
		e2e.Equal(w, "another model's requests", sent(w), "scripted bash str_replace_editor ask finish")
	})

	w.Subtest("other settings hold only from a retry's first new step", func(w *e2e.World) {
		w.Model.Use(func(r modeltest.Request) http.HandlerFunc { return readNextPage(r, nil) })
		skill := w.Skill(readingSkill)
		profile := w.WriteFile("p.yaml", "{models: [small], system: Read., tools: [page]}")
		w.Dcctl("submit", skill, "it", "--id=small", "--model=small", "--profile", profile, "--max-turns=250", "--budget-calls=90").Exits(1, "shortened", "90 model calls")
		w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
			pages := regexp.MustCompile(`page-(\d+),`).FindAllStringSubmatch(string(r.Body), -1)
			if last, _ := strconv.Atoi(pages[len(pages)-1][1]); last < 150 {
				return modeltest.Say("", "page", fmt.Sprintf(`{"N":"%d"}`, last+1))
			}
			return modeltest.Finish(`"R":"read"`)
		})
		compactor := w.WriteFile("idle.dml", `agent_main :- answer(skip).`)
		w.Dcctl("retry", "small", "--id=large", "--model=large", "--budget-calls=120", "--compactor", compactor).Exits(1, "120 model calls")
		w.Dcctl("retry", "large", "--id=larger", "--model=larger", "--budget-calls=200").Prints("read")
		e2e.Equal(w, "steps reused", e2e.Contents(w.Events("large"), event.Log)+e2e.Contents(w.Events("larger"), event.Log),
			"The first 90 steps are those of run small.The first 120 steps are those of run large.")
		e2e.Equal(w, "every new call has the tools, so none is a summary", strings.Count(sent(w), "page finish"), len(w.Model.Requests("")))
		e2e.Equal(w, "the first step's phase", w.Dcctl("transcript", "larger", "--step=1", "--json").Column("phase"), "p: anchored")
		w.Dcctl("eval", skill, "--replay", w.WriteFile("run.jsonl", w.Dcctl("export", "larger").Stdout)).Prints("read")
	})

	w.Subtest("options for tools go only with tools", func(w *e2e.World) {
		w.Model.Use(modeltest.Always(modeltest.Finish(`"Summary":"s"`)))
		w.Dcctl("submit", w.Skill(`agent_main :- prompt("a"), llm([_{content: "b"}], _).`), `--provider-options={"parallel_tool_calls":false,"seed":7}`).Exits(0)
		for i, r := range w.Model.Requests("") {
			e2e.Equal(w, "the option for tools", strings.Contains(string(r.Body), "parallel_tool_calls"), i == 0)
			e2e.Equal(w, "the other", strings.Contains(string(r.Body), `"seed":7`), true)
		}
	})

	w.Subtest("a skill chooses its models, and each is paid at its own price", func(w *e2e.World) {
		const skill = `agent_main(Other) :- prompt("a"), with_model(Other, prompt("b")), answer(ok).`
		w.Configure("prices: {scripted: {input: 1000000, output: 0}, dear: {input: 0, output: 1000000}}")
		w.Model.Use(modeltest.Always(modeltest.Finish(`"Summary":"s"`)))
		w.Dcctl("submit", w.Skill(skill), "dear#high", "--id=chosen", "--reasoning=low", "--budget-cost=100").Prints("ok")
		e2e.Equal(w, "requests", sent(w), "scripted low finish|dear high finish")
		e2e.Equal(w, "cost", w.Show("chosen").Usage.Cost, 30)
		w.Dcctl("submit", w.Skill(skill), "unpriced", "--budget-cost=100").Exits(1, "add unpriced under prices")
	})

	w.Subtest("a conversation is seeded", func(w *e2e.World) {
		skill := w.Skill(`agent_main(_City) :- agent_main.
			agent_main :- get_memory(M), findall(C, (member(D, M), C = D.content), Cs), atomic_list_concat(Cs, ' ', A), answer("[{A}]").`)
		file := w.WriteFile("chat.json", "\uFEFF"+`[{"role":"system","content":"s"},{"role":"user","content":"{a}"},{"role":"assistant","content":"b"},{"role":"user","content":"c"}]`)
		w.Dcctl("submit", skill, "--messages", file).Prints("[s b c]").Exits(0, "the last 2 of the 3")
		w.Dcctl("submit", skill, "--messages", file, "--context=branch").Prints("[s {a} b c]")
		w.Dcctl("submit", skill, "--messages", file, "--max-messages=1").Prints("[s c]")
		w.Dcctl("submit", skill, "--messages", file, "--context=isolated").Prints("[]")
		w.Dcctl("batch", "submit", skill, "--messages", file, "--input", w.WriteFile("rows.csv", e2e.Cities(1)), "--id=seeded").Exits(0)
		e2e.Equal(w, "a row's answer", w.BatchColumn("seeded", "answer"), "[s b c]")
	})

	w.Subtest("mistakes are refused", func(w *e2e.World) {
		skill := w.Skill(`agent_main.`)
		for flag, want := range map[string]string{
			"--context=branch": "needs --messages", "--context=all": "turn, branch or isolated", "--messages=none.json": "no such file",
			"--compaction=some": "summary, rollover or off", "--context-window=8": "from 2000", "--reasoning=hard": "hard",
			"--compactor=" + w.WriteFile("bad.dml", "agent_main :- nothing."):                  "nothing/0",
			"--compactor=" + w.WriteFile("arg.dml", "agent_main(_)."):                          "takes 1 argument",
			"--compactor=" + w.WriteFile("scope.yaml", "{source: agent_main., scope: always}"): "the scope is",
			"--profile=" + w.WriteFile("typo.yaml", "model: [a]"):                              "model is not a setting",
			"--profile=" + w.WriteFile("lost.yaml", "{models: [a], steering: be careful}"):     "steering names a file",
		} {
			w.Dcctl("submit", skill, flag).Exits(2, want)
		}
	})
}
