package author

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/durableclause/durableclause/engine/effect"
)

func TestEvalDoesOrRefusesEachKindOfEffect(t *testing.T) {
	refused := []effect.Kind{effect.ModelKind, effect.ToolKind, effect.FileKind}
	for _, kind := range effect.Kinds {
		request := &effect.Request{Kind: kind, Model: &effect.ModelCall{}, Tool: &effect.ToolCall{}, File: &effect.FileCall{}}
		_, err := answerLocally(t.Context(), request, time.Now())
		if errors.Is(err, errUnknownEffect) || (err != nil) != slices.Contains(refused, kind) {
			t.Errorf("answerLocally must do or refuse the effect %s, and gave %v", kind, err)
		}
	}
	if _, err := answerLocally(t.Context(), &effect.Request{Kind: "other"}, time.Now()); !errors.Is(err, errUnknownEffect) {
		t.Errorf("an unknown kind gave %v", err)
	}
}
