package engine

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/durableclause/durableclause/engine/dml"
)

type (
	// Context says what a run's models see, and what is done when that grows too long.
	Context = dml.Context
	// Profile changes how tasks are put to some models.
	Profile = dml.Profile
	// Binding says when a compactor runs, and what it may use.
	Binding = dml.Binding
)

// Compactor is a skill that shortens the conversations of another.
type Compactor struct {
	Binding
	Skill Skill `json:"skill"`
}

// StepSettings holds the settings under which a run's first steps were made, by the run that it has them from.
type StepSettings struct {
	// Until is the number of the last such step.
	Until      int         `json:"until"`
	Context    Context     `json:"context,omitzero"`
	Compactors []Compactor `json:"compactors,omitempty"`
}

// AllSettings returns the settings for all of a run's steps. The last has no end.
func (in Inputs) AllSettings() []StepSettings {
	in.Context.Messages = nil
	return append(slices.Clip(in.ReusedSettings), StepSettings{math.MaxInt32, in.Context, in.Compactors})
}

// ReusedSettingsUpTo returns as much of ReusedSettings as a run needs that has only so many steps from another.
func (in Inputs) ReusedSettingsUpTo(steps int) (earlier []StepSettings) {
	for i, era := range in.ReusedSettings {
		if steps > 0 && (i == 0 || in.ReusedSettings[i-1].Until < steps) {
			earlier = append(earlier, era)
		}
	}
	if earlier == nil {
		return nil
	}
	last := &earlier[len(earlier)-1]
	own := in.AllSettings()[len(in.ReusedSettings)]
	last.Until = steps
	own.Until = steps
	if reflect.DeepEqual(*last, own) {
		return earlier[:len(earlier)-1]
	}
	return earlier
}

// CheckContext returns an error if the skill cannot run with the inputs' context and compactors.
func (p *Program) CheckContext(inputs Inputs) error {
	_, err := p.admit(inputs)
	return err
}

func (p *Program) admit(inputs Inputs) (eras []dml.StepSettings, err error) {
	for _, era := range inputs.AllSettings() {
		loaded := dml.StepSettings{Until: era.Until, Context: era.Context}
		for _, compactor := range era.Compactors {
			program, err := compactor.load()
			if err != nil {
				return nil, fmt.Errorf("compactor %s: %w", compactor.Name, err)
			}
			loaded.Compactors = append(loaded.Compactors, dml.Compactor{Binding: compactor.Binding, Unit: program.unit})
		}
		eras = append(eras, loaded)
	}
	return eras, inputs.Context.Check(p.unit)
}

func (c Compactor) load() (*Program, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	program, err := Load(c.Skill)
	if err != nil {
		return nil, err
	}
	if len(program.Scripts()) > 0 || program.RequiresSandbox() {
		return nil, errors.New("only the run's own skill can have script_file/2 or require_sandbox")
	}
	return program, program.Accepts(0)
}
