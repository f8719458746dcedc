package engine

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/version"
)

type (
	// Context says what a run's models see, and what is done when that grows too long.
	Context = dml.Context
	// Profile changes how tasks are put to some models.
	Profile = dml.Profile
	// Binding says when a compactor runs, and what it may use.
	Binding = dml.Binding
)

// Compactor is a skill that shortens the conversations of another. It has that one's version of the engine, whatever its own.
type Compactor struct {
	Binding
	Skill Skill `json:"skill"`
}

// compactorFields is a Compactor without its methods.
type compactorFields Compactor

// MarshalJSON leaves out the version, so that settings are the same under any.
func (c Compactor) MarshalJSON() ([]byte, error) {
	c.Skill = c.Skill.WithoutVersion()
	return encodeUnescaped(compactorFields(c))
}

// StepSettings holds the context and compactors that are in force up to some step of a run.
type StepSettings struct {
	// Until is the number of the last step that they apply to.
	Until      int         `json:"until"`
	Context    Context     `json:"context,omitzero"`
	Compactors []Compactor `json:"compactors,omitempty"`
}

// AllSettings returns ReusedSettings followed by the run's own settings, which apply to all later steps.
func (in Inputs) AllSettings() []StepSettings {
	in.Context.Messages = nil
	return append(slices.Clip(in.ReusedSettings), StepSettings{
		Until:      math.MaxInt32,
		Context:    in.Context,
		Compactors: in.Compactors,
	})
}

// ReusedSettingsUpTo trims ReusedSettings for a run that reuses only so many steps. It leaves out a last entry
// that equals the run's own settings.
func (in Inputs) ReusedSettingsUpTo(steps int) (reused []StepSettings) {
	for i, settings := range in.ReusedSettings {
		if steps > 0 && (i == 0 || in.ReusedSettings[i-1].Until < steps) {
			reused = append(reused, settings)
		}
	}
	if reused == nil {
		return nil
	}
	last := &reused[len(reused)-1]
	own := in.AllSettings()[len(in.ReusedSettings)]
	last.Until = steps
	own.Until = steps
	if reflect.DeepEqual(*last, own) {
		return reused[:len(reused)-1]
	}
	return reused
}

// CheckContext returns an error if the skill cannot run with the inputs' context and compactors.
func (p *Program) CheckContext(inputs Inputs) error {
	_, err := p.loadSettings(inputs)
	return err
}

func (p *Program) loadSettings(inputs Inputs) (timeline []dml.StepSettings, err error) {
	for _, settings := range inputs.AllSettings() {
		loaded := dml.StepSettings{Until: settings.Until, Context: settings.Context}
		for _, compactor := range settings.Compactors {
			program, err := compactor.load(p.skill.Engine)
			if err != nil {
				return nil, fmt.Errorf("compactor %s: %w", compactor.Name, err)
			}
			loaded.Compactors = append(loaded.Compactors, dml.Compactor{Binding: compactor.Binding, Unit: program.unit})
		}
		timeline = append(timeline, loaded)
	}
	return timeline, inputs.Context.Check(p.unit)
}

func (c Compactor) load(number version.Number) (*Program, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	c.Skill.Engine = number
	program, err := Load(c.Skill)
	if err != nil {
		return nil, err
	}
	if len(program.Scripts()) > 0 || program.RequiresSandbox() {
		return nil, errors.New("only the run's own skill can have script_file/2 or require_sandbox")
	}
	return program, program.Accepts(0)
}
