package dml_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/internal/script"
)

// offered returns the parameters of each request's finish, without repeats in a row.
func offered(did script.Transcript) (schemas []string) {
	for _, request := range did.Requests {
		schemas = append(schemas, string(request.Model.Tools[len(request.Model.Tools)-1].Parameters))
	}
	return slices.Compact(schemas)
}

func noteOf(did script.Transcript, request int) string {
	return did.Requests[request].Model.Conversation.Last.Note
}

func TestASkillsTasksAreOfferedOneFinish(t *testing.T) {
	did := play(t, `schema(pet, [field(name, string, required)]).
		agent_main :- task("One", integer(N)), two(Pet), Kinds = [cat, dog], task("Three", enum(Kinds, Kind)), task("Four"),
			five(Words), get_memory([_, _, Third|_]), answer([N, Pet.name, Kind, Words, Third.content]).
		two(Pet) :- task("Two", schema(pet, Pet)).
		five(N) :- task("Five", list(string(N))).`,
		`[4,"Rex","cat",["a"],"Subtask: Two"]`,
		finish(`"N":4,"Kind":7`), finish(`"Pet":{"name":"Rex"}`), finish(`"Kind":"eel"`), finish(`"Kind":"cat"`), done, finish(`"N":["a"]`))
	schemas := offered(did)
	if len(schemas) != 1 {
		t.Fatalf("finish changes:\n%s", strings.Join(schemas, "\n"))
	}
	wantIn(t, schemas[0], `"N":{"anyOf":[{"type":"integer"},{"type":"array","items":{"type":"string"}}]}`, `"Kind":{"type":"string"}`,
		`"Pet":{"type":"object","properties":{"name"`, `"Summary":`)
	wantIn(t, noteOf(did, 0), `give finish N,`, `N must follow this schema: {"type":"integer"}`)
	wantIn(t, noteOf(did, 2), `"enum":["cat","dog"]`)
	if note := noteOf(did, 1); strings.Contains(note, "schema") {
		t.Errorf("the note repeats what finish says: %s", note)
	}
	first, last := did.Requests[0].Model.Conversation, did.Requests[5].Model.Conversation
	if last.CommonLen(first) != first.Len() {
		t.Error("memory has the first task in other words than it was sent in")
	}
}

func TestAnotherTaskChangesNoFingerprintOrGas(t *testing.T) {
	const skill = `agent_main :- task("One", integer(N)), answer(N). unused :- %s.`
	alone := play(t, fmt.Sprintf(skill, `rest("Two", list(_Other))`), "4", finish(`"N":4`))
	shared := play(t, fmt.Sprintf(skill, `task("Two", list(_Other))`), "4", finish(`"N":4`))
	one, other := alone.Requests[0], shared.Requests[0]
	if noteOf(alone, 0) != "" || noteOf(shared, 0) == "" || string(one.Model.Tools[0].Parameters) != string(other.Model.Finish) {
		t.Fatalf("the notes are %q and %q", noteOf(alone, 0), noteOf(shared, 0))
	}
	if one.Fingerprint() != other.Fingerprint() || one.Model.Conversation.Tokens() != other.Model.Conversation.Tokens() {
		t.Error("the fingerprint or the estimate differs")
	}
	if alone.Gas != shared.Gas {
		t.Errorf("the gas is %d and %d", alone.Gas, shared.Gas)
	}
}

func TestFinishSettlesForOutputsThatAreMadeWhileRunning(t *testing.T) {
	did := play(t, `agent_main :- forall(member(Type, [integer, boolean, list, number, object]), (Out =.. [Type, _], G =.. [task, "Go", Out], call(G))), answer(ok).`,
		"ok", finish(`"Result":1`), finish(`"Result":true`), finish(`"Result":[]`), finish(`"Result":2`), finish(`"Result":{}`))
	if schemas := offered(did); len(schemas) != 2 {
		t.Errorf("finish has %d forms:\n%s", len(schemas), strings.Join(schemas, "\n"))
	}
}

func TestOptionsFromARowStayOutOfFinish(t *testing.T) {
	const skill = `agent_main :- Options = [a, b], task("Pick", enum(Options, X)), answer(X).`
	wantIn(t, offered(play(t, skill, "a", finish(`"X":"a"`)))[0], `"enum":["a","b"]`)
	row := script.Drive(t, skill, engine.Inputs{Sheet: &engine.Sheet{}}, engine.DefaultGas, script.InTurn(t, finish(`"X":"a"`)))
	wantIn(t, offered(row)[0], `"X":{"type":"string"}`)
	wantIn(t, noteOf(row, 0), `"enum":["a","b"]`)
}

func TestFinishStaysSmall(t *testing.T) {
	skillWith := func(tasks int, output string) string {
		source := `agent_main :- task("Go", enum([x, y], X)), prompt("Stop", Y), answer(X-Y).` + "\n"
		for i := range tasks {
			source += fmt.Sprintf("unused(%d) :- task(\"Other\", %s).\n", i, fmt.Sprintf(output, i))
		}
		return source
	}
	replies := []effect.Result{finish(`"X":"x"`), finish(`"Y":"y"`)}
	wide := play(t, skillWith(20, "enum(["+strings.Repeat("a_long_option, ", 50)+"z], _Out%d)"), "x-y", replies...)
	wantIn(t, offered(wide)[0], `"_Out19":{"type":"string"}`)
	wantIn(t, noteOf(wide, 0), `"enum":["x","y"]`)
	if prompt := offered(wide)[1]; strings.Contains(prompt, "_Out") {
		t.Errorf("a prompt is offered the tasks' outputs: %s", prompt)
	}
	many := play(t, skillWith(1000, "_Out%d"), "x-y", replies...)
	if schema := offered(many)[0]; len(schema) > 500 {
		t.Errorf("finish has %d bytes", len(schema))
	}
}

func TestATaskWithAllTheOutputsIsOfferedTheSameAsTheOthers(t *testing.T) {
	did := play(t, `agent_main :- task("Both", A, B), again(C), answer(A-B-C). again(A) :- task("One", A).`,
		"x-y-z", finish(`"A":"x","B":"y"`), finish(`"A":"z"`))
	if schemas := offered(did); len(schemas) != 1 {
		t.Errorf("finish changes:\n%s", strings.Join(schemas, "\n"))
	}
}

func TestTasksWithTheSameOutputsNeedNoNote(t *testing.T) {
	did := play(t, `agent_main :- task("One", integer(N)), again(M), answer(N-M). again(N) :- task("Two", integer(N)).`,
		"1-2", finish(`"N":1`), finish(`"N":2`))
	if schemas := offered(did); len(schemas) != 1 || noteOf(did, 0)+noteOf(did, 1) != "" {
		t.Errorf("finish is %s, with the note %q", schemas, noteOf(did, 0))
	}
}

func TestSchemasUnderOneNameGoIntoTheNotes(t *testing.T) {
	did := play(t, `schema(pet, [field(name, string, required)]). schema(car, [field(make, string, required)]).
		agent_main :- pet(A), car(B), answer(A.name-B.make).
		pet(R) :- task("One", schema(pet, R)).
		car(R) :- task("Two", schema(car, R)).`,
		"Rex-Saab", finish(`"R":{"name":"Rex"}`), finish(`"R":{"name":"Rex"}`), finish(`"R":"{\"make\":\"Saab\"}"`))
	wantIn(t, offered(did)[0], `"R":{"type":"object"}`)
	wantIn(t, noteOf(did, 0), `"name"`)
	wantIn(t, noteOf(did, 1), `"make"`)
}
