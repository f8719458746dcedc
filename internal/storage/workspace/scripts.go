package workspace

import (
	"context"
	"fmt"
	"path"
	"time"

	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/internal/ordered"
)

// WriteWithFolders is WriteFile, and makes the folders above the file.
func (t Tree) WriteWithFolders(ctx context.Context, name string, data []byte, now time.Time) (Tree, error) {
	t, err := t.Mkdir(ctx, path.Dir(name), true)
	if err != nil {
		return t, err
	}
	return t.WriteFile(ctx, name, data, now)
}

// AddScripts writes a skill's scripts, by their paths, as programs.
func (t Tree) AddScripts(ctx context.Context, scripts map[string]string, now time.Time) (Tree, error) {
	for _, name := range ordered.Keys(scripts) {
		// This drops the byte order mark and carriage returns of a script saved on Windows, which a shell cannot read.
		script := syntax.NewSource("", scripts[name]).Text
		var err error
		t, err = t.WriteWithFolders(ctx, name, []byte(script), now)
		if err == nil {
			t, err = t.SetExecutable(ctx, name)
		}
		if IsRefusal(err) {
			return t, fmt.Errorf("cannot put the script %s in the workspace: %w", name, err)
		}
		if err != nil {
			return t, err
		}
	}
	return t, nil
}
