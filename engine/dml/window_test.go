package dml_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/internal/script"
)

const pages = "tool(page(N, Size, Out), \"Read\") :- number_string(S, Size), format(string(Out), \"page-~w ~`ét~*| end-~w\", [N, S, N]).\n"

const readPages = pages + `agent_main :- system("house-rule"), task("Read the pages.", string(R)), answer(R).`

// model has a window, refuses what any provider would, and writes summaries. Its other turns come from next.
type model struct {
	*testing.T
	window int64
	// namesWindow says that its refusals give the window, and density how many tokens it counts for one of the estimate.
	namesWindow bool
	density     int64
	next        func(turn int, call *effect.ModelCall) effect.Result

	turns, summaries, refusals int
}

func (m *model) answer(request *effect.Request) effect.Result {
	call := request.Model
	size := int64(len(request.Model.Instructions))
	var open []effect.Call
	messages := call.Conversation.Messages()
	for i, message := range messages {
		size += int64(len(message.Content))
		switch {
		case message.Role == effect.ToolOutput && len(open) > 0 && open[0].ID == message.CallID:
			open = open[1:]
		case message.Role == effect.ToolOutput || len(open) > 0:
			m.Fatalf("message %d parts a call from its result: %s", i, seen(request))
		default:
			open = message.Calls
		}
		if strings.ToValidUTF8(message.Content, "") != message.Content {
			m.Fatalf("message %d is cut inside a character", i)
		}
	}
	if len(open) > 0 || call.Conversation.Last.Role == effect.Assistant {
		m.Fatalf("the conversation does not end with the model's turn to speak: %s", seen(request))
	}
	size = size / 4 * max(m.density, 1)
	if size > m.window {
		fault := &effect.Fault{Kind: effect.ContextTooLong, Message: "too long"}
		m.refusals++
		if m.namesWindow {
			fault.Window = m.window
		}
		return effect.Result{Fault: fault}
	}
	if call.Goal == "compact" {
		m.summaries++
		return script.Says(fmt.Sprint("summary-", m.summaries))
	}
	m.turns++
	result := m.next(m.turns, call)
	result.Reply.Usage.InputTokens = size
	return result
}

func (m *model) run(source string, inputs engine.Inputs) script.Transcript {
	inputs.MaxTurns = 1000
	return script.Drive(m, source, inputs, engine.DefaultGas, m.answer)
}

func page(number, characters int) []string {
	return []string{"page", fmt.Sprintf(`{"N":"%d","Size":"%d"}`, number, characters)}
}

// reader reads so many pages, requires that it always sees the system text, the task and its last page, and finishes.
func reader(t *testing.T, count, characters int) func(int, *effect.ModelCall) effect.Result {
	return func(turn int, call *effect.ModelCall) effect.Result {
		all := seen(&effect.Request{Model: call})
		if !strings.HasPrefix(all, "s:house-rule|u:Subtask: Read the pages.") || turn > 1 && !strings.Contains(all, fmt.Sprint("end-", turn-1)) {
			t.Fatalf("turn %d sees %.300s", turn, all)
		}
		if turn > count {
			return finish(`"R":"read"`)
		}
		return calls(page(turn, characters)...)
	}
}

func compactions(did script.Transcript) string {
	var reports []string
	for _, e := range did.Events {
		if e.Type == dml.Compaction {
			reports = append(reports, strings.TrimSpace(fmt.Sprint(e.Compaction.Name, " ", e.Compaction.Action, " ", e.Compaction.Error)))
		}
	}
	return strings.Join(reports, "|")
}

func is[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %.600v\nwant %.600v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func windowed(strategy dml.Strategy, window int64) engine.Inputs {
	return engine.Inputs{Context: engine.Context{Strategy: strategy, Window: window}}
}

func TestALongTaskFitsItsWindow(t *testing.T) {
	for _, strategy := range []dml.Strategy{"", dml.FreshWindow} {
		for _, c := range []struct {
			name         string
			given        int64
			model        model
			characters   int
			mostRefusals int
		}{
			{"given", 8000, model{}, 500, 0},
			{"counted more densely", 8000, model{density: 2}, 250, 0},
			{"named by the provider", 0, model{namesWindow: true}, 500, 1},
			{"found by trying", 0, model{}, 500, 2},
			{"given too large", 50_000, model{}, 500, 2},
			{"with pages larger than it", 8000, model{}, 30_000, 0},
			{"unknown, with pages larger than it", 0, model{}, 100_000, 8},
		} {
			t.Run(fmt.Sprint(strategy, " ", c.name), func(t *testing.T) {
				m := c.model
				m.T = t
				m.window = 8000
				m.next = reader(t, 200, c.characters)
				did := m.run(readPages, windowed(strategy, c.given))
				is(t, "answer", did.String(), "read")
				is(t, "summarises", m.summaries > 0, strategy == "")
				is(t, "a compaction was in vain", strings.Contains(compactions(did), "failed") || strings.Contains(compactions(did), "skipped"), false)
				if m.refusals > c.mostRefusals || c.characters <= 500 && m.summaries > 40 {
					t.Errorf("%d refusals and %d summaries", m.refusals, m.summaries)
				}
			})
		}
	}
}

func TestOversizedResultsAreClippedAndNothingElseIsLost(t *testing.T) {
	m := &model{T: t, window: 8000, next: func(turn int, _ *effect.ModelCall) effect.Result {
		return []effect.Result{calls(page(1, 20)...), calls(slices.Concat(page(2, 90_000), page(3, 20), page(4, 50_000))...), finish(`"R":"r"`)}[turn-1]
	}}
	did := m.run(readPages, windowed("", 8000))
	last := seen(did.Requests[2])
	is(t, "events", compactions(did), "summary applied")
	is(t, "marks", strings.Count(last, "[clipped to fit the context window"), 2)
	for page := 1; page <= 4; page++ {
		is(t, fmt.Sprint("both ends of page ", page), strings.Contains(last, fmt.Sprint("page-", page)) && strings.Contains(last, fmt.Sprint("end-", page)), true)
	}
}

func TestASummaryIsMadeOfAllThatItReplaces(t *testing.T) {
	m := &model{T: t, window: 8000, next: reader(t, 60, 500)}
	did := m.run(readPages, windowed("", 8000))
	told := seen(did.Requests[len(did.Requests)-1])
	summaries := 0
	for _, request := range did.Requests {
		if request.Model.Goal == "compact" {
			is(t, "the summary before is carried on", strings.Contains(seen(request), fmt.Sprint("summary-", summaries)), summaries > 0)
			told += seen(request)
			summaries++
		}
	}
	for page := 1; page <= 60; page++ {
		is(t, fmt.Sprint("times that page ", page, " is summarised or kept"), strings.Count(told, fmt.Sprintf("page-%d ", page)), 1)
	}
}

func TestMemoryIsSummarisedOnceAndBacktrackingBringsItBack(t *testing.T) {
	m := &model{T: t, window: 8000, next: func(int, *effect.ModelCall) effect.Result { return done }}
	did := m.run(`fill(0) :- !.
		fill(N) :- format(string(S), "~w~t~1000|", [N]), user(S), M is N - 1, fill(M).
		size(N) :- get_memory(M), length(M, N).
		agent_main :- fill(30), findall(N, (task("a"), task("b"), task("c"), size(N)), [Short]), size(Whole), answer(Short-Whole).`, windowed("", 8000))
	is(t, "events", compactions(did), "summary applied")
	is(t, "messages", did.String(), "14-30")
}

func TestWhatCannotBeShortenedIsThrown(t *testing.T) {
	const thrown = `agent_main :- format(string(Big), "~t~50000|", []), catch((%s), error(model_error(Kind, _), _), answer(Kind)).`
	for _, goal := range []string{`system(Big), task("a")`, `prompt(Big)`, `llm([_{content: Big}], _)`} {
		m := &model{T: t, window: 8000, namesWindow: true}
		is(t, goal, m.run(strings.Replace(thrown, "%s", goal, 1), engine.Inputs{}).String(), "context_too_long")
		is(t, "refusals", m.refusals, 1)
	}
	m := &model{T: t, window: 8000, next: reader(t, 200, 500)}
	is(t, "with compaction off", strings.Contains(m.run(readPages, windowed(dml.NoCompaction, 8000)).Error, "too long"), true)
}

func TestAFailedSummaryChangesNothing(t *testing.T) {
	m := &model{T: t, window: 20_000, next: reader(t, 24, 500)}
	did := script.Drive(t, readPages, windowed("", 8000), engine.DefaultGas, func(request *effect.Request) effect.Result {
		if request.Model.Goal == "compact" {
			return effect.Result{Fault: &effect.Fault{Kind: "refused", Message: "no"}}
		}
		return m.answer(request)
	})
	is(t, "events", compactions(did), "summary failed no")
	is(t, "pages in the last request", strings.Count(seen(did.Requests[len(did.Requests)-1]), "page-"), 24)
}

const (
	newWindow = "context_management_start_new_context"
	room      = "context_management_get_context_remaining"
	recall    = "context_management_recall_context"
	notes     = "context_management_update_notes"
)

// results runs a skill under rollover on these turns, and returns the last message that each later one saw.
func results(t *testing.T, source string, turns ...effect.Result) (did script.Transcript, last []string) {
	did = script.Drive(t, source, windowed(dml.FreshWindow, 8000), engine.DefaultGas, script.InTurn(t, turns...))
	for _, request := range did.Requests[1:] {
		last = append(last, request.Model.Conversation.Last.Content)
	}
	return did, last
}

func TestRecall(t *testing.T) {
	did, last := results(t, readPages,
		calls(page(1, 5000)...),
		calls(notes, `{"name":"plan","text":"first"}`, notes, `{"name":"plan","text":"Second","mode":"append"}`, newWindow, `{}`),
		calls(recall, `{"action":"search","query":"END-1"}`),
		calls(recall, `{"action":"read","id":3,"offset":9977}`),
		calls(recall, `{"action":"read","source":"notes","id":"plan"}`),
		calls(recall, `{"action":"list"}`),
		calls(recall, `{"action":"read","id":"3"}`),
		calls(recall, `{"action":"read","id":"99"}`),
		calls(notes, `{"name":"plan","text":"`+strings.Repeat("x", 8000)+`","mode":"append"}`, recall, `{"action":"list","source":"notes"}`),
		calls(room, `{}`),
		finish(`"R":"r"`))
	fresh := seen(did.Requests[2])
	is(t, "the fresh window has the page", strings.Contains(fresh, "page-1"), false)
	is(t, "it names the note", strings.Contains(fresh, `Your notes: "plan".`), true)
	is(t, "search", last[2], `{"found":[{"id":"3","window":1,"role":"tool","bytes":10001,"at":9928,"excerpt":"`+strings.Repeat("é", 33)+` end-1\""}],"next":null}`)
	is(t, "the end of a message", last[3], `{"id":"3","window":1,"role":"tool","text":"ééééééééé end-1\"","next":null}`)
	is(t, "a note", last[4], `{"id":"plan","version":2,"text":"first\nSecond","next":null}`)
	var listed struct{ Found []struct{ Role string } }
	is(t, "list", fmt.Sprint(json.Unmarshal([]byte(last[5]), &listed), listed), "<nil> {[{user} {assistant} {tool}]}")
	is(t, "a page is a tenth of the window", strings.HasSuffix(last[6], `"next":3200}`), true)
	is(t, "a bad id", last[7], `{"error":"that source has nothing with the id \"99\"; list or search it"}`)
	is(t, "a note that is too long", last[8], `{"found":[{"id":"plan","version":2,"bytes":12,"at":0,"excerpt":"first\nSecond"}],"next":null}`)
	is(t, "the room", strings.HasPrefix(last[9], `{"window":2,"used_tokens":`), true)
}

func TestNotesFollowBacktracking(t *testing.T) {
	write := func(name string) effect.Result {
		return calls(notes, `{"name":"`+name+`","text":"x"}`, "finish", `{"success":true}`)
	}
	did, _ := results(t, `agent_main :- task("a"), ( task("b"), fail ; true ), task("c").`,
		write("kept"), write("dropped"), calls(recall, `{"action":"list","source":"notes"}`), done)
	is(t, "notes", did.Requests[3].Model.Conversation.Last.Content, `{"found":[{"id":"kept","version":1,"bytes":1,"at":0,"excerpt":"x"}],"next":null}`)
}

func TestTheContextToolsComeTogetherOrNotAtAll(t *testing.T) {
	const source = `agent_main :- with_tools([], task("a")), prompt("b").`
	did, _ := results(t, source, done, done)
	sees(t, did, strings.Join([]string{"u:Subtask: a|finish", newWindow, room, recall, notes}, "|"), "u:b|finish")
	sees(t, play(t, source, "no answer", done, done), "u:Subtask: a|finish", "u:b|finish")

	program, err := engine.Load(engine.Skill{Name: "s.dml", Files: map[string]string{"s.dml": "agent_main.\ntool(" + recall + `(X), "Mine") :- X = 1.`}})
	if err != nil {
		t.Fatal(err)
	}
	is(t, "without rollover", program.CheckContext(engine.Inputs{}), nil)
	is(t, "a clash", fmt.Sprint(program.CheckContext(windowed(dml.FreshWindow, 0))), "s.dml:2: the skill's tool "+recall+" has the name of one of rollover's own; rename it")
}

func TestAToolsErrorsAreClippedSummarisedAndRecalled(t *testing.T) {
	const failing = `tool(fail_with(Size, _), "Fail") :- number_string(S, Size), format(string(Why), "ticket-42~t~*|", [S]), throw(error(tool_error(deploy, Why), _)).` + "\n" + readPages
	turns := func(then ...effect.Result) func(int, *effect.ModelCall) effect.Result {
		return func(turn int, _ *effect.ModelCall) effect.Result {
			return slices.Concat([]effect.Result{calls("fail_with", `{"Size":"60000"}`), calls(page(1, 9000)...)}, then)[turn-1]
		}
	}
	m := &model{T: t, window: 8000, next: turns(finish(`"R":"r"`))}
	did := m.run(failing, windowed("", 8000))
	is(t, "the error is clipped", strings.Contains(seen(did.Requests[1]), "[clipped"), true)
	is(t, "it is summarised", did.Requests[2].Model.Goal == "compact" && strings.Contains(seen(did.Requests[2]), "ticket-42"), true)
	is(t, "refusals", m.refusals, 0)

	m = &model{T: t, window: 8000, next: turns(calls(recall, `{"action":"search","query":"TICKET"}`), finish(`"R":"r"`))}
	did = m.run(failing, windowed(dml.FreshWindow, 8000))
	is(t, "it is recalled", strings.Contains(did.Requests[3].Model.Conversation.Last.Content, "ticket-42"), true)
}

func TestATasksImagesStay(t *testing.T) {
	source := pages + `picture(File) :- attach_media(media(File)).
		agent_main :- system("house-rule"), format(string(Old), "~t~30000|", []), user(Old), picture("a.png"), picture("b.png"), task("Read.").`
	for _, strategy := range []dml.Strategy{dml.Summarise, dml.FreshWindow} {
		m := &model{T: t, window: 8000, next: func(turn int, call *effect.ModelCall) effect.Result {
			images := 0
			for _, message := range call.Conversation.Messages() {
				images += len(message.Images)
			}
			is(t, fmt.Sprint(strategy, ": images in turn ", turn), images, 2)
			if turn > 40 {
				return done
			}
			return calls(page(turn, 500)...)
		}}
		did := script.Drive(t, source, windowed(strategy, 8000), engine.DefaultGas, func(request *effect.Request) effect.Result {
			if request.Model == nil {
				return script.Value(`"hash"`)
			}
			return m.answer(request)
		})
		is(t, "outcome", did.String(), "no answer")
		is(t, "it is compacted more than once", strings.Count(compactions(did), "applied") > 2, true)
	}
}

func TestASummaryThatIsCutOffOrUnpaidIsNotTaken(t *testing.T) {
	const source = `agent_main :- format(string(Old), "~t~26000|", []), user(Old),
		catch(with_model(_{maxTokens: 50}, task("T")), error(model_error(Kind, _), _), answer(Kind)).`
	cut := effect.Result{Reply: &effect.Reply{Content: "The user asked to", CutOff: true}}
	run := func(results ...effect.Result) script.Transcript {
		return script.Drive(t, source, windowed("", 8000), engine.DefaultGas, script.InTurn(t, results...))
	}
	did := run(cut, script.Says("whole"), script.Says("whole"), done)
	is(t, "the first try's limit", did.Requests[0].Model.Choice.MaxTokens, 50)
	is(t, "the second try's is higher", did.Requests[1].Model.MaxTokens > 1000, true)
	is(t, "events", compactions(did), "summary applied")
	is(t, "cut off twice", compactions(run(cut, cut, done)), "summary failed the summary ran into the limit on output twice")
	is(t, "an empty account", run(effect.Result{Fault: &effect.Fault{Kind: "no_credit"}}).String(), "no_credit")
}
