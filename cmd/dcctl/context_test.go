package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const (
	readingSkill = `tool(page(N, Text), "Read a page") :- format(string(Text), "page-~w, word-~w-of-it ~` + "`" + `xt~600|", [N, N]).
		agent_main(Way) :- system("house-rule"), task("Read for {Way}, then store R.", string(R)), answer(R).`
	window, turns = 8000, 200
)

var pageRead = regexp.MustCompile(`^"page-(\d+),`)

// readOn is a model with a window and no memory: it goes on from the last page that it is shown.
func readOn(r modeltest.Request, atTheEnd func(last string) http.HandlerFunc) http.HandlerFunc {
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
	w := newWorld(t)
	ways := []string{"summary", "rollover", "compactor"}
	var hanging, refused, summariesOfRollover atomic.Int32
	crashed := make(chan struct{})
	w.model.Use(func(r modeltest.Request) http.HandlerFunc {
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
		return readOn(r, func(last string) http.HandlerFunc {
			if strings.Contains(body, "Read for rollover") {
				return recallAndFinish(r, last)
			}
			return modeltest.Finish(`"R":"read"`)
		})
	})
	compactor := w.file("mine.dml", `agent_main :- param(estimated_tokens, N),
		( N < 4000 -> answer(skip) ; llm([_{content: "Sum up."}], S), answer(_{summary: S, keep_last_messages: 2}) ).`)
	for _, way := range ways {
		flags := []string{way, "--id", way, "--max-turns=250", "--context-window=8000", "--compaction", way}
		if way == "compactor" {
			flags = append(flags, "--compaction=off", "--compactor", compactor)
		}
		w.start(readingSkill, flags...)
	}
	w.until("each run to be half way", func() bool { return int(hanging.Load()) == len(ways) })
	close(crashed)
	w.crash()

	w.dcctl("result", "summary").prints("read")
	w.dcctl("result", "compactor").prints("read")
	w.dcctl("result", "rollover").prints("word-3-of-it the-noted-plan")
	equal(w, "requests that were too long", refused.Load(), 0)
	equal(w, "summaries under rollover", summariesOfRollover.Load(), 0)
	calls := 0
	for _, way := range ways {
		applied := 0
		for _, e := range w.events(way) {
			if e.Type == event.MemoryCompaction && e.Action == "applied" && e.After < e.Before {
				applied++
			}
		}
		equal(w, way+" compacts several times", applied >= 4, true)
		calls += w.show(way).Usage.Calls
		w.dcctl("eval", w.skill(readingSkill), "--replay", w.file("run.jsonl", w.dcctl("export", way).stdout)).exits(0)
	}
	equal(w, "calls counted, with those that the crash cut off", len(w.model.Requests("")), calls)

	w.dcctl("fork", "rollover", "--at", "150").prints("word-3-of-it the-noted-plan")
	// With other pages no fingerprint matches, so the fork hides nothing on the word of the first run.
	w.model.Use(modeltest.Always(modeltest.Finish(`"R":"anew"`)))
	w.dcctl("fork", "rollover", "--skill", w.file("other.dml", strings.Replace(readingSkill, "of-it", "of-another", 1))).prints("anew")
	equal(w, "the fork is in its first window", strings.Contains(string(w.model.Requests("")[0].Body), "page-1, word-1-of-another"), true)
}

type sentRequest struct {
	Model  string
	Effort string `json:"reasoning_effort"`
	Tools  []struct{ Function struct{ Name string } }
}

// sent returns the model, effort and tools of each request so far.
func (w *world) sent() string {
	var all []string
	for _, r := range w.model.Requests("") {
		var request sentRequest
		w.must(json.Unmarshal(r.Body, &request))
		words := []string{request.Model, request.Effort}
		for _, tool := range request.Tools {
			words = append(words, tool.Function.Name)
		}
		all = append(all, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(all, "|")
}

func TestWhatTheModelSees(t *testing.T) {
	w := newWorld(t)
	w.run("a profile is followed once, through a retry", func(w *world) {
		w.model.Use(modeltest.InTurn(modeltest.Say("", "str_replace_editor", `{"Path":"a","Old":"","New":"b"}`), modeltest.Fail(401, "", "revoked")))
		flags := []string{"submit", w.example("context/coder.dml"), "it", "--profile", w.example("context/deepseek-v4.yaml")}
		w.dcctl(append(flags, "--id=profiled", "--model=deepseek-v4-pro")...).exits(1, "revoked")
		equal(w, "requests", w.sent(), "deepseek-v4-pro max bash str_replace_editor|deepseek-v4-pro max bash str_replace_editor ask finish")
		equal(w, "the first system text", w.model.Requests("")[0].Messages[0].Content, "You are a programmer who works in a shell.")
		equal(w, "show has the phase", strings.Contains(w.dcctl("show", "profiled").stdout, "Profile: deepseek-v4: promoted"), true)

		w.model.Use(modeltest.Always(modeltest.Finish(`"Report":"done"`)))
		w.dcctl("retry", "profiled", "--reasoning=low", "--id=again").prints("done")
		equal(w, "the retry's requests", w.sent(), "deepseek-v4-pro low bash str_replace_editor ask finish")
		equal(w, "steerings", strings.Count(string(w.model.Requests("")[0].Body), "Size the job up"), 1)

		transcript := w.dcctl("transcript", "again").exits(0).stdout
		for text, want := range map[string]int{"Change as little": 1, "Size the job up": 1, "→ finish": 1, "anchored": 1} {
			equal(w, "times that the transcript has "+text, strings.Count(transcript, text), want)
		}
		equal(w, "the anchored step hides the system text", strings.Contains(w.dcctl("transcript", "again", "--step=1").exits(0).stdout, "Change as little"), false)
		equal(w, "steps", w.dcctl("transcript", "again", "--json").column("step"), "1 4")
		w.dcctl("transcript", "again", "--step=2").exits(2, "no model call")

		w.model.Use(modeltest.Always(modeltest.Finish(`"Report":"done"`)))
		w.dcctl(flags...).prints("done")
		equal(w, "another model's requests", w.sent(), "scripted bash str_replace_editor ask finish")
	})

	w.run("other settings hold only from a retry's first new step", func(w *world) {
		w.model.Use(func(r modeltest.Request) http.HandlerFunc { return readOn(r, nil) })
		skill := w.skill(readingSkill)
		profile := w.file("p.yaml", "{models: [small], system: Read., tools: [page]}")
		w.dcctl("submit", skill, "it", "--id=small", "--model=small", "--profile", profile, "--max-turns=250", "--budget-calls=90").exits(1, "shortened", "90 model calls")
		w.model.Use(func(r modeltest.Request) http.HandlerFunc {
			pages := regexp.MustCompile(`page-(\d+),`).FindAllStringSubmatch(string(r.Body), -1)
			if last, _ := strconv.Atoi(pages[len(pages)-1][1]); last < 150 {
				return modeltest.Say("", "page", fmt.Sprintf(`{"N":"%d"}`, last+1))
			}
			return modeltest.Finish(`"R":"read"`)
		})
		compactor := w.file("idle.dml", `agent_main :- answer(skip).`)
		w.dcctl("retry", "small", "--id=large", "--model=large", "--budget-calls=120", "--compactor", compactor).exits(1, "120 model calls")
		w.dcctl("retry", "large", "--id=larger", "--model=larger", "--budget-calls=200").prints("read")
		equal(w, "steps reused", contents(w.events("large"), event.Log)+contents(w.events("larger"), event.Log),
			"The first 90 steps are those of run small.The first 120 steps are those of run large.")
		equal(w, "every new call has the tools, so none is a summary", strings.Count(w.sent(), "page finish"), len(w.model.Requests("")))
		equal(w, "the first step's phase", w.dcctl("transcript", "larger", "--step=1", "--json").column("phase"), "p: anchored")
		w.dcctl("eval", skill, "--replay", w.file("run.jsonl", w.dcctl("export", "larger").stdout)).prints("read")
	})

	w.run("options for tools go only with tools", func(w *world) {
		w.model.Use(modeltest.Always(modeltest.Finish(`"Summary":"s"`)))
		w.dcctl("submit", w.skill(`agent_main :- prompt("a"), llm([_{content: "b"}], _).`), `--provider-options={"parallel_tool_calls":false,"seed":7}`).exits(0)
		for i, r := range w.model.Requests("") {
			equal(w, "the option for tools", strings.Contains(string(r.Body), "parallel_tool_calls"), i == 0)
			equal(w, "the other", strings.Contains(string(r.Body), `"seed":7`), true)
		}
	})

	w.run("a skill chooses its models, and each is paid at its own price", func(w *world) {
		const skill = `agent_main(Other) :- prompt("a"), with_model(Other, prompt("b")), answer(ok).`
		w.must(os.WriteFile(filepath.Join(w.home, "config.yaml"), []byte("prices: {scripted: {input: 1000000}, dear: {output: 1000000}}"), 0o600))
		w.model.Use(modeltest.Always(modeltest.Finish(`"Summary":"s"`)))
		w.dcctl("submit", w.skill(skill), "dear#high", "--id=chosen", "--reasoning=low", "--budget-cost=100").prints("ok")
		equal(w, "requests", w.sent(), "scripted low finish|dear high finish")
		equal(w, "cost", w.show("chosen").Usage.Cost, 30)
		w.dcctl("submit", w.skill(skill), "unpriced", "--budget-cost=100").exits(1, "add unpriced under prices")
	})

	w.run("a conversation is seeded", func(w *world) {
		skill := w.skill(`agent_main :- get_memory(M), findall(C, (member(D, M), C = D.content), Cs), atomic_list_concat(Cs, ' ', A), answer("[{A}]").`)
		file := w.file("chat.json", "\uFEFF"+`[{"role":"system","content":"s"},{"role":"user","content":"{a}"},{"role":"assistant","content":"b"},{"role":"user","content":"c"}]`)
		w.dcctl("submit", skill, "--messages", file).prints("[s b c]").exits(0, "the last 2 of the 3")
		w.dcctl("submit", skill, "--messages", file, "--context=branch").prints("[s {a} b c]")
		w.dcctl("submit", skill, "--messages", file, "--max-messages=1").prints("[s c]")
		w.dcctl("submit", skill, "--messages", file, "--context=isolated").prints("[]")
		w.dcctl("batch", "submit", skill, "--messages", file, "--input", w.file("rows.csv", cities(1)), "--id=seeded").exits(0)
		equal(w, "a row's answer", w.results("seeded", "answer"), "[s b c]")
	})

	w.run("mistakes are refused", func(w *world) {
		skill := w.skill(`agent_main.`)
		for flag, want := range map[string]string{
			"--context=branch": "needs --messages", "--context=all": "turn, branch or isolated", "--messages=none.json": "no such file",
			"--compaction=some": "summary, rollover or off", "--context-window=8": "from 2000", "--reasoning=hard": "hard",
			"--compactor=" + w.file("bad.dml", "agent_main :- nothing."):                  "nothing/0",
			"--compactor=" + w.file("arg.dml", "agent_main(_)."):                          "takes 1 argument",
			"--compactor=" + w.file("scope.yaml", "{source: agent_main., scope: always}"): "the scope is",
			"--profile=" + w.file("typo.yaml", "model: [a]"):                              "model is not a setting",
			"--profile=" + w.file("lost.yaml", "{models: [a], steering: be careful}"):     "steering names a file",
		} {
			w.dcctl("submit", skill, flag).exits(2, want)
		}
	})
}
