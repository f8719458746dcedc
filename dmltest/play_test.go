package dmltest

import (
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/journal"
)

func TestEachKindOfEffectIsPerformed(t *testing.T) {
	world := World{Model: func(Prompt) Turn { return Say("hi") }}
	perform := func(kind effect.Kind) error {
		p, err := world.start(t.Context(), durableclause.Source("agent_main."))
		if err != nil {
			t.Fatal(err)
		}
		defer p.toolbox.Close()
		_, err = p.perform(t.Context(), &effect.Request{
			Kind:  kind,
			Model: &effect.ModelCall{},
			Tool:  &effect.ToolCall{Name: "pi_workspace_list"},
			File:  &effect.FileCall{Op: effect.ListFolder, Path: effect.Workspace},
		}, &journal.Files{})
		return err
	}
	for _, kind := range effect.Kinds {
		if err := perform(kind); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
	}
	if perform("teleport") == nil {
		t.Error("an unknown kind was performed")
	}
}
