package api

import (
	"encoding/json"
	"testing"
)

func TestWhatIsWrongWithATypedInput(t *testing.T) {
	for typed, want := range map[string]struct {
		mistake     string
		isMalformed bool
	}{
		`{"skill": "agent_main.", "args": [1]}`:        {},
		`{"skill": "agent_main.", "engine": {}}`:       {mistake: `the input has the field "engine", which means nothing there`},
		`"agent_main."`:                                {mistake: "the input must be an object in { }, not text", isMalformed: true},
		`{"args": "Ada"}`:                              {mistake: `"args" must be a list in [ ], not text`, isMalformed: true},
		`{"skill": ["agent_main."]}`:                   {mistake: `"skill" must be an object in { }, not a list`, isMalformed: true},
		`{"budget": {"calls": 1.5}}`:                   {mistake: `"budget.calls" must be a whole number, not 1.5`, isMalformed: true},
		`{"engine": 1, "model": {"temperature": "0"}}`: {mistake: `"model.temperature" must be a number, not text`, isMalformed: true},
	} {
		var sent SentInput
		err := json.Unmarshal([]byte(typed), &sent)
		if err != nil || sent.Mistake != want.mistake || sent.IsMalformed != want.isMalformed || (sent.Skill.Name == "") != want.isMalformed {
			t.Errorf("%s: got %q, malformed %t, the skill %q (%v)", typed, sent.Mistake, sent.IsMalformed, sent.Skill.Name, err)
		}
	}
}

func TestDefaultsFillInOnlyWhatIsLeftOut(t *testing.T) {
	defaults := Defaults{Model: Model{Name: "usual", Reasoning: "high"}, ExchangeRate: 2}
	var own Input
	own.Model.Name = "own"
	own.Budget.ExchangeRate = 3
	own.Workspace = Workspace{Root: "files", Ticket: "the original's folder"}
	if got := defaults.Complete(own); got.Model.Name != "own" || got.Model.Reasoning != "" || got.Budget.ExchangeRate != 3 || got.Workspace != (Workspace{Root: "files"}) {
		t.Errorf("got %+v", got)
	}
	if got := defaults.Complete(Input{Model: Model{MaxTokens: 9}}); got.Model.Name != "usual" || got.Model.MaxTokens != 9 || got.Budget.ExchangeRate != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestACopyKeepsItsChoiceOfLink(t *testing.T) {
	job := Defaults{}.Complete(Input{Job: Job{Notify: "https://chat.example", NotifyLink: NoLink, Batch: "b"}}).Job
	if job.Notify == "" || job.NotifyLink != NoLink || job.Batch != "" {
		t.Errorf("got %+v", job)
	}
}
