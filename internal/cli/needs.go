package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// needs says which of a worker's settings matter to a skill.
type needs struct {
	// model is empty for a skill that calls none.
	model string
	tools bool
}

// needsOf takes an input that has been completed.
func needsOf(program *engine.Program, input durableclause.Input) needs {
	needed := needs{tools: program.CallsTools()}
	if program.CallsModel() {
		needed.model = input.Model.Name
	}
	return needed
}

// unnamedModel is the error for a skill that calls a model when none is named.
func unnamedModel(s settings.Settings, skill string) error {
	if s.UsesLocalStack() && s.Provider().Reach().IsEmpty() {
		return fmt.Errorf("%s calls a model: set OPENAI_API_KEY or another provider's key, and name the model with DCCTL_MODEL or --model", skill)
	}
	return provider.ErrNoModel
}

// checkModel refuses a model that neither the running local stack nor one started from this shell could call.
func checkModel(s settings.Settings, model string) error {
	_, err := s.Provider().Reach().Find(model)
	info, running := stack.FolderIn(s.Home).Running()
	if running && info.Host == stack.InAnotherProgram {
		return nil
	}
	// A stack that has no more keys than this shell may be restarted with the shell's.
	if err == nil || !running || !info.Settings.Against(s).MoreKeys {
		return err
	}
	if _, theirs := info.Settings.Reach.Find(model); theirs == nil || errors.Is(err, provider.ErrNoAccess) {
		return theirs
	}
	return err
}

// lacksModel reports whether the local stack would call a model with another key or at another address than this shell.
func lacksModel(s settings.Settings, info stack.Info, model string) bool {
	meant, err := s.Provider().Reach().Find(model)
	if err != nil {
		return false
	}
	called, _ := info.Settings.Reach.Find(model)
	return called != meant || slices.Contains(info.Settings.Against(s).Providers, meant.Provider)
}
