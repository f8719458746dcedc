package durableclause

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/dml"
)

func everyOption() RunOptions {
	binding := dml.Binding{Name: "trim", Scope: dml.RunScope, Trigger: dml.AfterTask}
	return RunOptions{
		ID:              "id",
		Workspace:       "folder",
		Args:            []any{json.RawMessage(`"<a>"`)},
		Params:          map[string]any{"city": json.RawMessage(`1.0`)},
		Messages:        []Message{{Role: "user", Content: "Hello"}},
		Model:           "m",
		Temperature:     new(0.5),
		MaxTokens:       1,
		Reasoning:       "low",
		ProviderOptions: json.RawMessage(`{}`),
		ContextWindow:   20_000,
		Compaction:      dml.NoCompaction,
		Compactors:      []Compactor{{Binding: binding, Skill: Source("agent_main.").WithoutVersion()}},
		Profiles:        []Profile{{Name: "p", Models: []string{"*"}}},
		Gas:             2,
		MaxTurns:        3,
		Budget:          Budget{Calls: 4, Tokens: 5, Cost: 6, TimeoutSeconds: 7, Prices: map[string]Price{"m": {Input: 1}}, ExchangeRate: 8},
		Allow:           []string{"a"},
		Deny:            []string{"b"},
		Only:            []string{"c"},
		Hosts:           []string{"a.test", "*.b.test"},
		ApprovalTimeout: 1100 * time.Millisecond,
		Deferred:        time.Second,
		Trace:           true,
		Seed:            8,
		Labels:          []string{"d"},
		Notify:          "https://example.com",
		NotifyLink:      "settle",
	}
}

func TestEveryOptionReachesTheInputAndComesBack(t *testing.T) {
	notInTheInput := []string{"ID", "Workspace"}
	given := everyOption()
	input, err := given.Input(Source("agent_main(_)."))
	if err != nil {
		t.Fatal(err)
	}
	// An input comes back from Temporal as JSON.
	encoded, _ := json.Marshal(input)
	var stored Input
	if err := json.Unmarshal(encoded, &stored); err != nil {
		t.Fatal(err)
	}
	stored.Args = input.Args // JSON respells them.
	back := reflect.ValueOf(OptionsOf(stored))
	for field, value := range reflect.ValueOf(given).Fields() {
		switch got := back.FieldByIndex(field.Index).Interface(); {
		case field.Name == "NoNetwork": // It takes the place of Hosts.
		case value.IsZero():
			t.Errorf("give RunOptions.%s a value in everyOption", field.Name)
		case !slices.Contains(notInTheInput, field.Name) && !reflect.DeepEqual(got, value.Interface()):
			t.Errorf("RunOptions.%s went in as %v and came back as %v; add it to plainFields", field.Name, value, got)
		}
	}
}

func TestNoNetworkBeatsHosts(t *testing.T) {
	input, err := RunOptions{NoNetwork: true, Hosts: []string{"a.test"}}.Input(Source("agent_main."))
	if back := OptionsOf(input); err != nil || !back.NoNetwork || back.Hosts != nil {
		t.Errorf("got %+v, %v", back, err)
	}
}

func TestApplyToReplacesAllOptionsAndNothingElse(t *testing.T) {
	rest := Input{
		Skill:           Source("agent_main."),
		Inputs:          engine.Inputs{Memory: 1 << 20, Params: map[string]json.RawMessage{}},
		Workspace:       api.Workspace{Root: "root"},
		Job:             api.Job{Batch: "q1", Row: 2},
		StepsPerHistory: 3,
	}
	full, err := everyOption().ApplyTo(rest)
	if err != nil {
		t.Fatal(err)
	}
	if cleared, err := (RunOptions{}).ApplyTo(full); err != nil || !reflect.DeepEqual(cleared, rest.WithLatestTable()) {
		t.Errorf("without options it is %+v, with the error %v", cleared, err)
	}

	// Another client need not write names in lower case.
	full.Params["Town"] = json.RawMessage(`"<b>"`)
	if same, err := OptionsOf(full).ApplyTo(full); err != nil || !reflect.DeepEqual(same, full) {
		t.Errorf("its own options made it %+v, with the error %v", same, err)
	}
}
