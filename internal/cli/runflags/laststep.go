package runflags

import (
	"errors"
	"fmt"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/skillfile"
	"github.com/durableclause/durableclause/internal/storage/output"
)

// This file is what a job does when its rows have ended: --then and --output. An empty value takes either from a job that exists.

// loadLastStep returns the job's last step, or nil.
func loadLastStep(f *factory.Factory, flags *JobFlags, j Job, workspace string, inputs engine.Inputs) (*engine.Program, error) {
	switch {
	case flags.then != "":
		return checkSkill(f, skillfile.Location{Path: flags.then, Workspace: workspace}, inputs)
	case flags.Changed("then") && j.isNew():
		return nil, exit.Usage(errors.New("--then is empty"))
	case flags.Changed("then") || !j.Then.IsSet():
		return nil, nil
	}
	program, err := engine.Load(j.Then.Skill)
	if err != nil {
		return nil, exit.Usage(err)
	}
	return program, nil
}

func (j Job) isNew() bool { return j.Run.Skill.Name == "" }

// setLastStep takes a job whose Run is complete.
func (j *Job) setLastStep(program *engine.Program) {
	if program == nil {
		j.Then = durableclause.LastStep{}
		return
	}
	j.Then.Skill = program.Skill()
	j.ChangesFiles = j.ChangesFiles || program.ChangesFiles(hosttool.ForChecker())
	required := factory.RequirementsOf(program, j.Run)
	j.Required.Tools = j.Required.Tools || required.Tools
	if required.Model != "" {
		j.lastStepCallsModel = true
		j.onlyLastStepCallsModel = j.Required.Model == ""
		j.Required.Model = required.Model
	}
}

// applyOutput leaves it to the client to refuse a file that exists, since only that knows whether this job wrote it.
func (f *JobFlags) applyOutput(j *Job, input string) error {
	switch {
	case !f.Changed("output"):
		return nil
	case f.output == "" && j.isNew():
		return exit.Usage(errors.New("--output is empty"))
	case f.output == "":
		j.Output = durableclause.Output{}
		return nil
	case output.IsSameFile(f.output, input):
		return exit.Usage(fmt.Errorf("%s has the rows, and the results would replace them; choose another name for --output", f.output))
	}
	j.Output.Path = f.output
	return durableclause.CheckOutput(f.output, j.Rows != nil)
}
