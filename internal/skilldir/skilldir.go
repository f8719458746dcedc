// Package skilldir reads the skills of a folder, and nothing outside it.
package skilldir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/loader"
)

const extension = ".dml"

// Skill is a file at the top of a folder that has an agent_main, with all that it consults or links.
type Skill struct {
	// Name is the file's, without its extension.
	Name    string
	Program *engine.Program
}

// Read returns a folder's skills in order of name, and the errors of the files that it had to leave out.
// The inputs are those that every run will be given.
func Read(dir string, inputs engine.Inputs, options check.Options) (skills []Skill, problems engine.Problems, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	entries, err := fs.ReadDir(root.FS(), ".")
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		file := entry.Name()
		if !strings.EqualFold(filepath.Ext(file), extension) || strings.HasPrefix(file, ".") || entry.IsDir() {
			continue
		}
		program, report := engine.Check(file, func(name string) (string, error) { return readWithin(root, name) }, inputs, options)
		for _, problem := range report.Problems {
			problem.File = filepath.Join(dir, problem.File)
			if problem.Severity == loader.Error && !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
		if program != nil && len(program.Entries()) > 0 {
			skills = append(skills, Skill{file[:len(file)-len(extension)], program})
		}
	}
	return skills, problems, nil
}

func readWithin(root *os.Root, name string) (string, error) {
	name = strings.TrimPrefix(name, effect.Workspace+"/")
	// Opening a pipe would wait for a writer.
	info, err := root.Stat(name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		if errors.Is(err, fs.ErrNotExist) {
			return "", fs.ErrNotExist
		}
		return "", fmt.Errorf("it cannot be reached inside the folder (%w)", failure.Err)
	} else if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("it is not a plain file")
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return ReadSource(file)
}

// ReadSource reads one byte past the limit at most, so that the loader refuses a huge file quickly.
func ReadSource(file io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(file, loader.MaxSourceBytes+1))
	return string(data), err
}
