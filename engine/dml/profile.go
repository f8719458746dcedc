package dml

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/loader"
)

// Profile changes how tasks are put to the models whose names it matches.
type Profile struct {
	Name string `json:"name"`
	// Models are names in any case, with * for any text. A provider's prefix need not be written.
	Models []string `json:"models"`
	// System and Tools are all that a task's model sees of either, until it calls a tool.
	System string   `json:"system,omitempty"`
	Tools  []string `json:"tools,omitempty"`
	// Steering is sent once the model sees all, and again after each compaction.
	Steering string `json:"steering,omitempty"`
	// Reasoning is the effort where neither the run nor the skill names one.
	Reasoning string `json:"reasoning,omitempty"`
}

// Check returns an error for a profile that cannot be meant.
func (p Profile) Check() error {
	switch {
	case len(p.Models) == 0 || slices.Contains(p.Models, ""):
		return errors.New("it needs models, a list of names with * for any text")
	case (p.System == "") != (len(p.Tools) == 0):
		return errors.New("an anchor needs both system and tools")
	case p.Reasoning != "" && !slices.Contains(effect.ReasoningLevels, p.Reasoning):
		return fmt.Errorf("its reasoning is one of %s, not %q", strings.Join(effect.ReasoningLevels, ", "), p.Reasoning)
	}
	return nil
}

// Matches reports whether the profile is for a model.
func (p Profile) Matches(model string) bool {
	return slices.ContainsFunc(p.Models, func(pattern string) bool {
		expression := `(?i)(^|[:/])` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + `$`
		matches, _ := regexp.MatchString(expression, model) // Text that is not UTF-8 matches none.
		return matches
	})
}

// profileFor returns the first that matches, or nil.
func (s *Session) profileFor(model string) *Profile {
	profiles := s.stepSettings().Context.Profiles
	if at := slices.IndexFunc(profiles, func(p Profile) bool { return p.Matches(model) }); at >= 0 {
		return &profiles[at]
	}
	return nil
}

// phase tracks a task under its model's profile. While anchored, the model sees only the profile's System and
// Tools.
type phase struct {
	profile    *Profile
	isAnchored bool
	// hasCalled says that the model has made a call that ends the anchoring.
	hasCalled bool
	// compactions counts the task's compactions. The steering is sent whenever that count has reached nextSteering.
	compactions, nextSteering int
}

func (s *Session) applyProfile(t *task) {
	t.profile = s.profileFor(s.nameOf(t.model))
	if t.profile == nil {
		t.isAnchored = false
		return
	}
	t.overhead += int64(len(t.profile.Steering)) / effect.BytesPerToken
	t.isAnchored = (t.turns <= 1 || t.isAnchored) && len(t.profile.Tools) > 0 && !slices.ContainsFunc(t.profile.Tools, func(name string) bool {
		return !slices.ContainsFunc(t.tools, func(tool *loader.Tool) bool { return tool.Name == name })
	})
}

// applyPhase fits a turn to the task's phase. It adds only notices, so that a run can be retried with a model that has no profile.
func (t *task) applyPhase(call *effect.ModelCall) {
	p := t.profile
	if p == nil {
		return
	}
	t.isAnchored = t.isAnchored && !t.hasCalled
	if t.isAnchored {
		call.Phase = p.Name + ": anchored"
		call.Instructions = p.System
		call.WithoutSystem = true
		call.Tools = slices.DeleteFunc(slices.Clone(t.definitions), func(tool effect.Tool) bool {
			// A model that has answered in words may need no tool, and must be able to end.
			return !slices.Contains(p.Tools, tool.Name) && (tool.Name != loader.FinishTool || t.turns == 1)
		})
		return
	}
	call.Phase = p.Name + ": promoted"
	if t.compactions > 0 {
		call.Phase = fmt.Sprintf("%s: resumed after compaction %d", p.Name, t.compactions)
	}
	if p.Steering == "" || t.nextSteering > t.compactions {
		return
	}
	text := p.Steering + "\n\n"
	t.nextSteering = t.compactions + 1
	if t.compactions > 0 {
		text += "You are resuming: the conversation has been shortened. First work out from what is left where the step stands. "
	}
	t.conversation = t.conversation.AddNotice(effect.Message{Role: effect.User, Content: text + continuePrompt(t.prompt)})
}

// hidesSystemText reports whether the turn was made without instructions that the skill gave.
func (t *task) hidesSystemText() bool {
	return t.isAnchored && t.startMemory.hasSystem
}
