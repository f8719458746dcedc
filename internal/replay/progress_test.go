package replay

import (
	"strings"
	"testing"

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
