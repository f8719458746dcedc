package durableclause

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/skilldir"
	"github.com/durableclause/durableclause/tool"
)

// Source returns the skill that has this text and no other file.
func Source(text string) Skill { return engine.SkillOf(text) }

// ReadSkill reads a skill, and the files beside it that it consults or links. Its error is ErrRefused.
func ReadSkill(file string) (Skill, error) { return readSkillWith(file, "") }

// readSkillWith looks in the workspace, if there is one, for what is not beside the skill.
func readSkillWith(file, workspace string) (Skill, error) {
	return readSkill(filepath.Base(file), func(name string) (fs.File, error) {
		if filepath.IsAbs(name) {
			return os.Open(name)
		}
		beside, err := os.Open(filepath.Join(filepath.Dir(file), name))
		if err != nil && workspace != "" && name != filepath.Base(file) {
			return os.Open(filepath.Join(workspace, name))
		}
		return beside, err
	})
}

// ReadSkillFS is ReadSkill for a file system, such as one that is embedded in the program.
func ReadSkillFS(files fs.FS, file string) (Skill, error) {
	return readSkill(path.Base(file), func(name string) (fs.File, error) { return files.Open(path.Join(path.Dir(file), name)) })
}

func readSkill(name string, open func(name string) (fs.File, error)) (Skill, error) {
	program, err := engine.Read(name, func(name string) (string, error) {
		file, err := open(strings.TrimPrefix(name, effect.Workspace+"/"))
		if err != nil {
			return "", err
		}
		defer file.Close()
		return skilldir.ReadSource(file)
	})
	if err != nil {
		return Skill{}, refuse.Wrap(err)
	}
	return program.Skill(), nil
}

// CheckReport holds a skill's problems, its risks and what it can reach.
type CheckReport = check.Report

// CheckSkill finds mistakes as 'dcctl check' does, for a worker that has the built-in tools and these.
func CheckSkill(skill Skill, tools ...tool.Tool) CheckReport {
	options := check.Options{Tools: hosttool.ForChecker()}
	for _, t := range tools {
		options.Tools = append(options.Tools, t.Spec().HostTool)
	}
	_, report := checkWithParams(skill, nil, options)
	return report
}

func checkWithParams(skill Skill, params map[string]json.RawMessage, options check.Options) (*engine.Program, check.Report) {
	return engine.CheckAs(skill.Version(), skill.Name, skill.Open, engine.Inputs{Params: params}, options)
}

var errNoModelNamed = errors.New("the skill calls a model, and none is named; set RunOptions.Model, or that of Options.Defaults")

// checkBeforeRunning refuses what is sure to fail. Only a worker knows its tools, so a call to any is let through.
func checkBeforeRunning(input Input) error {
	program, report := checkWithParams(input.Skill, input.Params, check.Options{Tools: hosttool.ForChecker(), MayHaveMoreTools: true})
	switch {
	case program == nil:
		return refuse.Wrap(slices.DeleteFunc(report.Problems, func(p engine.Problem) bool { return p.Severity != loader.Error }))
	case input.Model.Name == "" && program.CallsModel() && !program.ChoosesModel():
		return refuse.Wrap(errNoModelNamed)
	}
	return nil
}

// unreadParams returns a note on each parameter that the run is given and never reads.
func unreadParams(input Input) []string {
	program, err := engine.Load(input.Skill)
	if err != nil {
		return nil
	}
	return engine.UnreadParams(input.Params, program)
}
