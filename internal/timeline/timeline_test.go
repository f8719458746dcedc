package timeline

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func newStore(t testing.TB) blob.Store {
	return must(blob.Open(t.Context(), t.TempDir(), "default", encryption.Keyring{})).For("run")
}

func TestPagesJoinTheSealedStepsAndTheRest(t *testing.T) {
	blobs := newStore(t)
	end := api.TimelineEnd{Sealed: 3, Steps: []api.TimelineStep{{Number: 4}, {Number: 5, InProgress: true}}}
	end.Journal = must(segments.Write(t.Context(), blobs, journal.Segment{Entries: []journal.Entry{{Step: 1}, {Step: 2}, {Step: 3}}}))
	for _, c := range []struct {
		offset, count int
		want          string
	}{
		{0, 2, "12"}, {2, 2, "34"}, {3, 9, "45"}, {4, 1, "5"}, {5, 1, ""}, {0, 0, ""}, {1, -1, ""}, {-2, 9, "45"}, {-3, 1, "3"}, {-9, 2, "12"},
		{1, math.MaxInt, "2345"}, {math.MaxInt, math.MaxInt, ""}, {math.MinInt, 1, "1"},
	} {
		page := must(ReadPage(t.Context(), blobs, end, c.offset, c.count))
		got := ""
		for _, step := range page.Steps {
			got += fmt.Sprint(step.Number)
		}
		equal(t, fmt.Sprint(c.count, " from ", c.offset), got, c.want)
		equal(t, "the total", page.Total, 5)
		equal(t, "those in progress", page.InProgress, 1)
	}
}

func TestWhatALineSaysOfAnEntry(t *testing.T) {
	reply := effect.Result{Reply: &effect.Reply{Usage: effect.Usage{TotalTokens: 9}}}
	pricing := func(entry journal.Entry) api.Pricing {
		entry.Kind = effect.ModelKind
		entry.Result = reply
		return replay.TimelineStepOf(entry).Usage.Tally().Pricing()
	}
	equal(t, "without a price", pricing(journal.Entry{}), api.Unpriced)
	equal(t, "free", pricing(journal.Entry{IsFree: true}), api.Priced)

	old := replay.TimelineStepOf(journal.Entry{Kind: effect.ToolKind, Summary: "exec url_fetch", Seconds: 0.1, Result: effect.Result{Value: []byte(`{"status":404}`)}})
	equal(t, "the summary of an entry without its call", old.Summary, "exec url_fetch")
	equal(t, "the duration", old.Duration, 100*time.Millisecond)
	equal(t, "the error", old.Error, "HTTP 404 Not Found")
	missing := journal.Entry{Kind: effect.FileKind, Result: effect.Result{Fault: &effect.Fault{Kind: effect.NoSuchFile}}}
	equal(t, "a file's error", replay.TimelineStepOf(missing).Error, effect.NoSuchFile)
}

func journalOf(source string, entries ...journal.Entry) Journal {
	all := func(yield func(journal.Entry, error) bool) {
		for i, entry := range entries {
			entry.Step = i + 1
			if !yield(entry, nil) {
				return
			}
		}
	}
	return Journal{Input: api.Input{Skill: engine.SkillOf(source)}, Entries: all}
}

func toolEntry(branch, value string) journal.Entry {
	return journal.Entry{Branch: branch, Kind: effect.ToolKind, Summary: "exec stock", Place: "skill.dml:2", Result: effect.Result{Value: []byte(value)}}
}

func TestADetailHasArgumentsAndAReadableResult(t *testing.T) {
	const source = "agent_main :-\r\n  exec(stock(\"<a>\", size: 2), _), exec(stock(b: 1), _).\r\n"
	j := journalOf(source, toolEntry("", `{"a":"\u003cb\u003e"}`), toolEntry("", `"two\nlines"`))
	first := must(j.ReadDetail(t.Context(), api.TimelineStep{Number: 1}))
	equal(t, "the line", first.SourceLine, `  exec(stock("<a>", size: 2), _), exec(stock(b: 1), _).`)
	equal(t, "the tool", first.Tool, "stock")
	equal(t, "the arguments", string(first.Args), `{"1":"<a>","size":2}`)
	equal(t, "the result", first.Result, "{\n  \"a\": \"<b>\"\n}")
	second := must(j.ReadDetail(t.Context(), api.TimelineStep{Number: 2}))
	equal(t, "the arguments", string(second.Args), `{"b":1}`)
	equal(t, "the result", second.Result, "two\nlines")
}

func TestADetailHasWhatTheJournalHasIfTheSkillDoesNotReplay(t *testing.T) {
	for _, source := range []string{`agent_main :- get_time(_).`, `agent_main :- (`} {
		j := journalOf(source, toolEntry("", `1`), toolEntry("", `2`))
		detail := must(j.ReadDetail(t.Context(), api.TimelineStep{Number: 2}))
		equal(t, "the result", detail.Result, "2")
		equal(t, "it says why it has no arguments", detail.ReplayError != "" && detail.Args == nil, true)
	}
}

func TestAStepInProgressMayHaveFinishedMeanwhile(t *testing.T) {
	const source = `agent_main :- pmap(item, [1, 2, 3], _). item(N, R) :- exec(stock(n: N), R).`
	// The journal was empty when the three were listed, and the third finished first.
	j := journalOf(source, toolEntry("1.3", `"c"`), toolEntry("1.1", `"a"`))
	for i, want := range []string{`2 false {"n":1} a`, `2 true {"n":2} `, `1 false {"n":3} c`} {
		listed := api.TimelineStep{Number: i + 1, Branch: effect.BranchName("", 1, i+1), InProgress: true}
		detail := must(j.ReadDetail(t.Context(), listed))
		equal(t, listed.Branch, fmt.Sprint(detail.Number, detail.InProgress, " ", string(detail.Args), " ", detail.Result), want)
	}
}

func TestAPromptIsWhatTheModelRead(t *testing.T) {
	var conversation *effect.Conversation
	conversation = conversation.Add(effect.Message{Role: effect.System, Content: "rules"})
	conversation = conversation.Add(effect.Message{Role: effect.User, Content: "task", Note: "note"})
	for withoutSystem, want := range map[bool]string{false: "system:rules system:how user:task\n\nnote", true: "system:how user:task\n\nnote"} {
		var messages []string
		for _, message := range promptOf(&effect.ModelCall{Conversation: conversation, Instructions: "how", WithoutSystem: withoutSystem}) {
			messages = append(messages, string(message.Role)+":"+message.Shown())
		}
		equal(t, "the prompt", strings.Join(messages, " "), want)
	}
}

func TestAPlaceOutsideTheSkillHasNoLine(t *testing.T) {
	skill := engine.Skill{Files: map[string]string{"a:b.dml": "one\ntwo"}}
	for place, want := range map[string]string{"a:b.dml:2": "two", "a:b.dml:3": "", "a:b.dml:0": "", "other.dml:1": "", "1": "", "": ""} {
		equal(t, place, lineAt(skill, place), want)
	}
}
