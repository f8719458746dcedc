// Package engine loads and runs DML skills. It is pure: a run is a function of
// its skill, its inputs and the results of its effects, and the engine itself
// touches no clock, file or network.
//
// Load a Program, Start a Run, and call Advance until it has an Outcome.
// Whenever it Waits, answer one of its Requests with Resume.
package engine

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

type (
	// Problem is something wrong with a skill's source.
	Problem = loader.Problem
	// Problems are all that were found.
	Problems = loader.Problems
)

// Program is a loaded skill. Any number of runs may share it.
type Program struct {
	skill  Skill
	unit   *loader.Unit
	survey *dml.Survey
}

// Load compiles a skill. Its error is of type Problems, unless this build lacks the skill's version of the engine.
func Load(skill Skill) (*Program, error) {
	if err := skill.Version().Check(); err != nil {
		return nil, err
	}
	return read(skill.Version(), skill.Name, skill.Open)
}

// Read is Load for a skill whose files open gives, by their paths from the skill's folder.
func Read(name string, open func(name string) (string, error)) (*Program, error) {
	return read(version.Current, name, open)
}

func read(number version.Number, name string, open loader.Opener) (*Program, error) {
	p := loadAndKeepFiles(number, name, open)
	if p.unit.Problems.HasErrors() {
		return nil, p.unit.Problems
	}
	p.survey = dml.NewSurvey(p.unit, entryName)
	return p, nil
}

// loadAndKeepFiles loads a skill, and keeps each file that open gives it.
func loadAndKeepFiles(number version.Number, name string, open loader.Opener) *Program {
	skill := Skill{Name: name, Files: map[string]string{}, Engine: number}
	unit := loader.Load(standardLibrary(number), name, func(name string) (string, error) {
		text, err := open(name)
		if err == nil {
			skill.Files[name] = text
		}
		return text, err
	})
	return &Program{skill: skill, unit: unit}
}

// Skill returns the program's source.
func (p *Program) Skill() Skill { return p.skill }

// Scripts returns the names, among the skill's files, of those that belong in its workspace.
func (p *Program) Scripts() []string { return p.unit.Scripts }

// ScriptsChecksum changes when the scripts do. It is zero for none.
func (p *Program) ScriptsChecksum() (sum uint32) {
	for _, name := range p.unit.Scripts {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(name+"\x00"+p.skill.Files[name]))
	}
	return sum
}

// RequiresSandbox reports whether the skill refuses to run where commands have no sandbox.
func (p *Program) RequiresSandbox() bool { return p.unit.RequiresSandbox }

var entryName = term.Intern("agent_main")

const maxArguments = 3

// Accepts returns an error unless the skill has an agent_main of this many arguments.
func (p *Program) Accepts(arguments int) error {
	var counts []string
	for arity := range maxArguments + 1 {
		if p.unit.Defined[p.unit.Resolve(machine.Key{Name: entryName, Arity: arity})] {
			if arity == arguments {
				return nil
			}
			counts = append(counts, fmt.Sprint(arity))
		}
	}
	if counts == nil {
		return errors.New(p.skill.Name + " defines no agent_main with 0 to 3 arguments, so there is nothing to run")
	}
	noun := "arguments"
	if len(counts) == 1 && counts[0] == "1" {
		noun = "argument"
	}
	return fmt.Errorf("%s takes %s %s, not %d", p.skill.Name, strings.Join(counts, " or "), noun, arguments)
}
