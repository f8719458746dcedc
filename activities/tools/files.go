package tools

import (
	"context"
	"errors"

	"github.com/durableclause/durableclause/activities/files"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/tool"
)

// fileError marks the errors of a workspace that no retry mends.
func fileError(err error) error {
	switch {
	case errors.Is(err, workspace.ErrTooLarge):
		return tool.Throw(err)
	case workspace.IsRefusal(err):
		return tool.Fail(err)
	}
	return err
}

// save writes a file of the workspace, and makes the folders above it.
func (c *Call) save(ctx context.Context, path string, data []byte) error {
	name, err := files.InWorkspace(path)
	if err == nil {
		c.files, err = c.files.WriteWithFolders(ctx, name, data, c.Now())
	}
	return fileError(err)
}
