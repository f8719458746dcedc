package files

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// InWorkspace returns a path from the workspace's root, which it must not leave.
func InWorkspace(name string) (string, error) {
	absolute := path.Clean(name)
	if !path.IsAbs(name) {
		absolute = path.Join(effect.Workspace, name)
	}
	if rest, inside := strings.CutPrefix(absolute+"/", effect.Workspace+"/"); inside {
		return path.Clean(rest), nil
	}
	return "", fmt.Errorf("%s %w", name, workspace.ErrOutside)
}

// ReadAtMost reads a file, or refuses one that is larger than the limit.
func ReadAtMost(ctx context.Context, tree workspace.Tree, name string, limit int64) ([]byte, error) {
	if info, err := tree.Stat(ctx, name); err == nil && !info.IsDir && info.Size > limit {
		return nil, tooLargeToRead{name: name, limit: limit}
	}
	return tree.ReadFile(ctx, name)
}

type tooLargeToRead struct {
	name  string
	limit int64
}

func (e tooLargeToRead) Error() string {
	return fmt.Sprintf("%s is larger than the %d MiB that can be read this way; use a command", e.name, e.limit>>20)
}

func (tooLargeToRead) Unwrap() error { return workspace.ErrTooLarge }
