package e2e

import (
	"os"
	"path/filepath"

	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/testkit/checkout"
)

// WriteFile writes a file in the working folder, and returns its name.
func (w *World) WriteFile(name, content string) string {
	path := filepath.Join(w.Dir, name)
	w.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.Must(os.WriteFile(path, []byte(content), 0o600))
	return name
}

// Skill writes skill.dml in the working folder, and returns its name.
func (w *World) Skill(source string) string { return w.WriteFile("skill.dml", source) }

// ReadFile returns the text of a file in the working folder.
func (w *World) ReadFile(name string) string {
	w.Helper()
	data, err := os.ReadFile(filepath.Join(w.Dir, name))
	w.Must(err)
	return string(data)
}

// ReadFileOrNone is ReadFile, but returns "(none)" for a file that cannot be read.
func (w *World) ReadFileOrNone(name string) string {
	data, err := os.ReadFile(filepath.Join(w.Dir, name))
	if err != nil {
		return "(none)"
	}
	return string(data)
}

// Example returns the path of one of the repository's examples.
func (w *World) Example(name string) string { return checkout.Path(w, "examples", name) }

// Configure writes the settings file in dcctl's home.
func (w *World) Configure(yaml string) {
	w.Must(os.MkdirAll(w.Home, 0o700))
	w.Must(os.WriteFile(filepath.Join(w.Home, settings.FileName), []byte(yaml), 0o600))
}
