// Package skillfile reads skills, compactors and profiles from the files that a person names.
package skillfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/skilldir"
)

// ReadText returns a file that is UTF-8, or UTF-16 with a byte order mark, with its lines ending in \n.
func ReadText(path string) ([]byte, error) {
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

// Location is where a skill's files are: beside it, or else in its workspace, if it has one.
type Location struct {
	Path, Workspace string
	// Engine is the version of the engine to load it under. Zero is the current one.
	Engine version.Number
}

func (l Location) find(name string) string {
	name = strings.TrimPrefix(name, effect.Workspace+"/")
	if filepath.IsAbs(name) {
		return name
	}
	sibling := filepath.Join(filepath.Dir(l.Path), name)
	if _, err := os.Stat(sibling); err != nil && l.Workspace != "" && name != filepath.Base(l.Path) {
		return filepath.Join(l.Workspace, name)
	}
	return sibling
}

// Read loads a skill with all that it consults or links, and returns every problem found, under the paths that a person would type.
func Read(location Location, inputs engine.Inputs, options check.Options) (*engine.Program, check.Report) {
	open := func(name string) (string, error) { return readSource(location.find(name)) }
	program, report := engine.CheckAs(cmp.Or(location.Engine, version.Current), filepath.Base(location.Path), open, inputs, options)
	for i := range report.Problems {
		report.Problems[i].File = location.find(report.Problems[i].File)
	}
	for i := range report.Risks {
		report.Risks[i].File = location.find(report.Risks[i].File)
	}
	return program, report
}

func readSource(path string) (string, error) {
	file, err := os.Open(path)
	var text string
	if err == nil {
		defer file.Close()
		text, err = skilldir.ReadSource(file)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return "", failure.Err
	}
	return text, err
}

// WithoutNotes keeps the errors and warnings.
func WithoutNotes(problems engine.Problems) engine.Problems {
	return slices.DeleteFunc(problems, func(p engine.Problem) bool { return p.Severity == loader.Note })
}
