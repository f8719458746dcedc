package skillfile

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// ReadCompactors reads each file as a binding in YAML, or as a skill.
func ReadCompactors(paths []string, options check.Options) ([]engine.Compactor, error) {
	return readEach(paths, func(path string) (engine.Compactor, error) { return readCompactor(path, options) })
}

// ReadProfiles reads each file as a profile in YAML.
func ReadProfiles(paths []string) ([]engine.Profile, error) { return readEach(paths, readProfile) }

func readEach[T engine.Compactor | engine.Profile](paths []string, read func(path string) (T, error)) (values []T, err error) {
	for _, path := range paths {
		value, err := read(path)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

type profileFile struct {
	Name      string   `yaml:"name"`
	Models    []string `yaml:"models"`
	System    string   `yaml:"system"`
	Tools     []string `yaml:"tools"`
	Steering  string   `yaml:"steering"`
	Reasoning string   `yaml:"reasoning"`
}

type bindingFile struct {
	Name    string      `yaml:"name"`
	Scope   dml.Scope   `yaml:"scope"`
	Trigger dml.Trigger `yaml:"trigger"`
	File    string      `yaml:"file"`
	Source  string      `yaml:"source"`
	Model   string      `yaml:"model"`
	Gas     int64       `yaml:"gas"`
	Tools   []string    `yaml:"tools"`
}

func readYAML[T profileFile | bindingFile](path string) (value T, err error) {
	text, err := ReadText(path)
	if err != nil {
		return value, err
	}
	return value, settings.Decode(path, text, &value)
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// beside returns the path of a file that another names.
func beside(path, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(path), name)
}

func readProfile(path string) (engine.Profile, error) {
	written, err := readYAML[profileFile](path)
	if err != nil {
		return engine.Profile{}, err
	}
	profile := engine.Profile{
		Name:      cmp.Or(written.Name, stem(path)),
		Models:    written.Models,
		System:    strings.TrimSpace(written.System),
		Tools:     written.Tools,
		Reasoning: written.Reasoning,
	}
	if written.Steering != "" {
		text, err := ReadText(beside(path, written.Steering))
		if err != nil {
			return profile, fmt.Errorf("%s: steering names a file: %w", path, err)
		}
		profile.Steering = strings.TrimSpace(string(text))
	}
	if err := profile.Check(); err != nil {
		return profile, fmt.Errorf("%s: %w", path, err)
	}
	return profile, nil
}

// readCompactor takes a binding in YAML, or a skill that is to run before each model call of a task.
func readCompactor(path string, options check.Options) (compactor engine.Compactor, err error) {
	written := bindingFile{File: filepath.Base(path)}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yaml" || extension == ".yml" {
		written, err = readYAML[bindingFile](path)
		if err != nil {
			return compactor, err
		}
	}
	compactor.Binding = engine.Binding{
		Name:    cmp.Or(written.Name, stem(path)),
		Scope:   written.Scope,
		Trigger: written.Trigger,
		Model:   written.Model,
		Gas:     written.Gas,
		Tools:   written.Tools,
	}.WithDefaults()
	err = compactor.Check()
	if (written.File == "") == (written.Source == "") {
		err = errors.New("a binding has either file or source")
	}
	if err != nil {
		return compactor, fmt.Errorf("%s: %w", path, err)
	}
	if written.Source != "" {
		name := stem(path) + ".dml"
		compactor.Skill = engine.Skill{Name: name, Files: map[string]string{name: written.Source}}
		return compactor, nil
	}
	program, report := Read(Location{Path: beside(path, written.File)}, engine.Inputs{Params: dml.SampleCompactorParams()}, options)
	if program == nil {
		return compactor, WithoutNotes(report.Problems)
	}
	compactor.Skill = program.Skill()
	return compactor, nil
}
