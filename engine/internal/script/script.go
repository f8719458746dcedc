// Package script runs tests that are written in Prolog.
//
// A script is a skill whose case(Template, Goal, Expected) facts are its tests.
// Expected is the list of Template's instances for all solutions of Goal, up to
// the names of variables, or throws(Formal) for error(Formal, _), or
// throws(Ball) for any other exception. A line "%--- name" starts another file of the skill.
package script

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/version"
)

const driver = `
agent_main :-
    findall(x, (case(Template, Goal, Expected), '$check'(Template, Goal, Expected)), [_|_]),
    answer(checked).

'$check'(Template, Goal, Expected) :-
    catch(findall(Template, Goal, Got), Ball, '$thrown'(Ball, Got)),
    (   Got =@= Expected
    ->  true
    ;   format(string(Message), "~q~n     got ~q~n    want ~q", [Goal, Got, Expected]),
        log(Message)
    ).

'$thrown'(Ball, throws(What)) :- ( Ball = error(What, _) -> true ; What = Ball ).
`

// Run runs each script that matches the pattern as a subtest.
func Run(t *testing.T, pattern string) {
	t.Helper()
	RunAs(t, version.Current, pattern)
}

// RunAs is Run for a version of the engine.
func RunAs(t *testing.T, number version.Number, pattern string) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no script matches %s (%v)", pattern, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			skill := Skill(number, string(source))
			skill.Files[skill.Name] += driver
			outcome := DriveSkill(t, skill, engine.Inputs{}, 1_000_000, InTurn(t), OldestFirst)
			for _, event := range outcome.Events {
				if event.Type == "log" {
					t.Error(event.Content)
				}
			}
			if outcome.Answer == nil || *outcome.Answer != "checked" {
				t.Errorf("the script did not reach its end: %s", outcome.Error)
			}
		})
	}
}
