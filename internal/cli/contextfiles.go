package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// readText returns a file that is UTF-8, or UTF-16 with a byte order mark, with its lines ending in \n.
func readText(path string) ([]byte, error) {
	const mostBytes = 32 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), mostBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > mostBytes:
		return nil, fmt.Errorf("%s is larger than %d MiB", path, mostBytes>>20)
	case !utf8.Valid(text) || bytes.Contains(text, []byte{0}):
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as that", path)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil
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
	text, err := readText(path)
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
		Name: cmp.Or(written.Name, stem(path)), Models: written.Models, System: strings.TrimSpace(written.System), Tools: written.Tools, Reasoning: written.Reasoning,
	}
	if written.Steering != "" {
		text, err := readText(beside(path, written.Steering))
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
func readCompactor(path string) (compactor engine.Compactor, err error) {
	written := bindingFile{File: filepath.Base(path)}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yaml" || extension == ".yml" {
		written, err = readYAML[bindingFile](path)
		if err != nil {
			return compactor, err
		}
	}
	compactor.Binding = engine.Binding{
		Name: cmp.Or(written.Name, stem(path)), Scope: cmp.Or(written.Scope, dml.LoopScope), Trigger: cmp.Or(written.Trigger, dml.BeforeModelCall),
		Model: written.Model, Gas: written.Gas, Tools: written.Tools,
	}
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
	program, report := readSkill(skillPlace{path: beside(path, written.File)}, engine.Inputs{Params: dml.SampleCompactorParams()})
	if program == nil {
		return compactor, withoutNotes(report.Problems)
	}
	compactor.Skill = program.Skill()
	return compactor, nil
}
