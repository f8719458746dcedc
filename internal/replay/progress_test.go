package replay

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
)

func TestSkillBytesLeaveOutTheEnginesWording(t *testing.T) {
	const task, gist = "Read the page.", `{"message":"instantiation_error"}`
	for _, words := range []string{"No.", strings.Repeat("It went wrong. ", 100)} {
		conversation := (*effect.Conversation)(nil).
			Add(effect.Message{Role: effect.User, Content: task}).
			AddShownAs(effect.Message{Role: effect.ToolOutput, Content: gist}, words).
			AddNotice(effect.Message{Role: effect.User, Content: words})
		turn := new(Machine).TurnOf(&effect.ModelCall{Conversation: conversation})
		if want := len(task) + len(gist); turn.SkillBytes != want {
			t.Errorf("with %d bytes of wording, SkillBytes is %d, not %d", len(words), turn.SkillBytes, want)
		}
		if want := len(task) + len(words); turn.SkillBytes+turn.WordingBytes != want || turn.WordedErrors != 1 {
			t.Errorf("the turn has %d worded errors and %d bytes with them, not 1 and %d", turn.WordedErrors, turn.SkillBytes+turn.WordingBytes, want)
		}
	}
}

func TestProgressLeavesOutBusyBranchesAndGivesEachItsFiles(t *testing.T) {
	m := load(t, `agent_main :- pmap([Name, R]>>(write_file(Name, "x"), exec(a, R)), [a, b], _).`)
	if err := m.Work(t.Context()); err != nil {
		t.Fatal(err)
	}
	written := entryFor(m.Requests()[0], 1)
	written.Files.Workspace = "with a"
	if err := m.ReplayAll(t.Context(), each(written)); err != nil {
		t.Fatal(err)
	}
	if steps := m.Progress(nil, []string{"1.2"}).Branches; len(steps) != 1 || steps[0].Files.Workspace != "with a" {
		t.Errorf("got %+v", steps)
	}
	if steps := m.Progress(nil, []string{"1.1"}).Branches; len(steps) != 1 || steps[0].Files != nil {
		t.Errorf("got %+v", steps)
	}
	if progress := m.Progress(nil, []string{"1.1", "1.2"}); !progress.Waits() || len(progress.Steps()) > 0 {
		t.Errorf("got %+v", progress)
	}
}

func TestTheArgumentsOfEveryKindReachTheWorkflow(t *testing.T) {
	request := effect.Request{
		Kind:    effect.ToolKind,
		Place:   "s.dml:1",
		Branch:  "1.1",
		Index:   1,
		MayVary: true,
		Task:    &effect.Task{},
		Model:   &effect.ModelCall{},
		Tool:    &effect.ToolCall{},
		File:    &effect.FileCall{},
		Sleep:   time.Second,
	}
	spec := reflect.ValueOf(*load(t, "agent_main.").SpecOf(&request))
	for field, value := range reflect.ValueOf(request).Fields() {
		switch copied := spec.FieldByName(field.Name); {
		case field.Name == "Model" || field.Name == "Merged": // SpecOf converts these.
		case value.IsZero():
			t.Errorf("copy Request.%s in SpecOf, and give it a value here", field.Name)
		case !copied.IsValid() || !reflect.DeepEqual(copied.Interface(), value.Interface()):
			t.Errorf("SpecOf does not copy Request.%s to the field of that name in api.StepSpec", field.Name)
		}
	}
}

func TestATaskIsNotSentWithAnothersNoteOrFinish(t *testing.T) {
	callFor := func(output string) *effect.ModelCall {
		message := effect.Message{Role: effect.User, Content: "Go", Note: "Give " + output}
		return &effect.ModelCall{Conversation: (*effect.Conversation)(nil).Add(message), Finish: []byte(output)}
	}
	m := &Machine{stored: map[string]string{}}
	m.NoteStored(callFor("A"), api.StoredPrefix{StoredMessages: "messages", StoredToolset: "tools"})
	if same := m.TurnOf(callFor("A")); same.New != nil || same.StoredMessages != "messages" || same.StoredToolset != "tools" {
		t.Errorf("what is stored is sent again: %+v", same)
	}
	other := m.TurnOf(callFor("B"))
	if len(other.New) != 1 || other.StoredPrefix != (api.StoredPrefix{}) {
		t.Errorf("it goes with what was stored for another task: %+v", other)
	}
	if other.SkillBytes != 0 {
		t.Errorf("a note has changed the size that decides a run's history to %d", other.SkillBytes)
	}
}
