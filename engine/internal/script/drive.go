package script

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/version"
)

// World answers a run's requests.
type World func(*effect.Request) effect.Result

// Transcript is all that a run did.
type Transcript struct {
	engine.Outcome
	Events   []engine.Event
	Requests []*effect.Request
	Results  []effect.Result
	Gas      int64
}

// String returns the answer, or "error: " and the error.
func (t Transcript) String() string {
	switch {
	case t.Error != "":
		return "error: " + t.Error
	case t.Answer == nil:
		return "no answer"
	}
	return *t.Answer
}

// Drive runs a skill to its end, pausing after each slice of gas.
func Drive(t testing.TB, source string, inputs engine.Inputs, slice int64, world World) Transcript {
	t.Helper()
	return DriveInOrder(t, source, inputs, slice, world, OldestFirst)
}

// Order picks the one of a run's open requests that is answered next.
type Order func(open []*effect.Request) int

// OldestFirst is the Order in which the requests were made.
func OldestFirst([]*effect.Request) int { return 0 }

// DriveInOrder is Drive for a skill whose branches do not finish oldest first.
func DriveInOrder(t testing.TB, source string, inputs engine.Inputs, slice int64, world World, order Order) Transcript {
	t.Helper()
	return DriveSkill(t, Skill(version.Current, source), inputs, slice, world, order)
}

// Skill returns the skill test.dml, for a version of the engine. A line "%--- name" starts another file.
func Skill(number version.Number, source string) engine.Skill {
	parts := strings.Split(source, "\n%--- ")
	skill := engine.Skill{Name: "test.dml", Files: map[string]string{"test.dml": parts[0]}, Engine: number}
	for _, part := range parts[1:] {
		name, text, _ := strings.Cut(part, "\n")
		skill.Files[name] = text
	}
	return skill
}

// DriveSkill is DriveInOrder for a skill of any version and files.
func DriveSkill(t testing.TB, skill engine.Skill, inputs engine.Inputs, slice int64, world World, order Order) (did Transcript) {
	t.Helper()
	program, err := engine.Load(skill)
	if err != nil {
		t.Fatal(err)
	}
	run, err := program.Start(inputs)
	if err != nil {
		t.Fatal(err)
	}
	for {
		step := run.Advance(slice)
		did.Events = append(did.Events, step.Events...)
		if step.Outcome != nil {
			did.Outcome = *step.Outcome
			did.Gas = run.GasUsed()
			return did
		}
		if run.Waits() {
			open := run.Requests()
			request := open[order(open)]
			result := world(request)
			did.Requests = append(did.Requests, request)
			did.Results = append(did.Results, result)
			run.Resume(request.Branch, result)
		}
	}
}

// Eval runs a skill that has no effects, to its end.
func Eval(t testing.TB, source string, inputs engine.Inputs) (*engine.Outcome, []engine.Event) {
	t.Helper()
	did := Drive(t, source, inputs, 1_000_000, InTurn(t))
	return &did.Outcome, did.Events
}

// InTurn is a world that gives these results in order, and fails the test if asked for more.
func InTurn(t testing.TB, results ...effect.Result) World {
	return func(request *effect.Request) effect.Result {
		t.Helper()
		if len(results) == 0 {
			t.Fatalf("the skill asks for one effect too many: %s", request.Summary())
		}
		next := results[0]
		results = results[1:]
		return next
	}
}

// Calls is a model's turn of calls, given as pairs of a name and its arguments.
func Calls(calls ...string) effect.Result {
	reply := &effect.Reply{}
	for i := 0; i < len(calls); i += 2 {
		reply.Calls = append(reply.Calls, effect.Call{ID: fmt.Sprint("call", i/2), Name: calls[i], Arguments: calls[i+1]})
	}
	return effect.Result{Reply: reply}
}

// Finish is a turn that finishes with these outputs, given as members of a JSON object.
func Finish(outputs string) effect.Result { return Calls("finish", `{"success":true,`+outputs+`}`) }

// Says is a turn of plain text.
func Says(text string) effect.Result { return effect.Result{Reply: &effect.Reply{Content: text}} }

// Value is a tool's result.
func Value(value string) effect.Result { return effect.Result{Value: json.RawMessage(value)} }
