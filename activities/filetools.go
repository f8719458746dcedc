package activities

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// inWorkspace returns a tool's path from the workspace's root, which it must not leave.
func inWorkspace(name string) (string, error) {
	absolute := path.Clean(name)
	if !path.IsAbs(name) {
		absolute = path.Join(effect.Workspace, name)
	}
	if rest, inside := strings.CutPrefix(absolute+"/", effect.Workspace+"/"); inside {
		return path.Clean(rest), nil
	}
	return "", fmt.Errorf("%s %w", name, workspace.ErrOutside)
}

// UseFileTool runs a tool that only works on files, outside any activity. It returns the workspace after the call.
func (t *Toolbox) UseFileTool(ctx context.Context, files workspace.Tree, in hosttool.Invocation) (json.RawMessage, workspace.Tree, error) {
	run := &toolRun{Activities: &Activities{Tools: t}, in: in, files: files}
	value, err := run.useFileTool(ctx)
	return value, run.files, err
}

func (r *toolRun) useFileTool(ctx context.Context) (json.RawMessage, error) {
	switch r.in.Name {
	case hosttool.WorkspaceList:
		return r.listFolder(ctx)
	case hosttool.WriteFile:
		return r.writeFile(ctx)
	}
	return r.validate(ctx)
}

func (r *toolRun) listFolder(ctx context.Context) (json.RawMessage, error) {
	name, err := inWorkspace(r.in.Args.Path)
	if err != nil {
		return nil, err
	}
	entries, err := r.files.List(ctx, name)
	if err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		Path    string   `json:"path"`
		Entries []string `json:"entries"`
	}{name, append([]string{}, entries...)})
}

func (r *toolRun) writeFile(ctx context.Context) (json.RawMessage, error) {
	args := r.in.Args
	if err := r.put(ctx, args.Path, []byte(args.Content)); err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		Success bool   `json:"success"`
		Path    string `json:"path"`
		Bytes   int    `json:"bytes"`
	}{true, args.Path, len(args.Content)})
}

func (r *toolRun) put(ctx context.Context, name string, data []byte) error {
	name, err := inWorkspace(name)
	if err == nil {
		r.files, err = r.files.WriteWithFolders(ctx, name, data, time.Now())
	}
	return err
}

func (r *toolRun) validate(ctx context.Context) (json.RawMessage, error) {
	name, err := inWorkspace(r.in.Args.DMLFile)
	if err != nil {
		return nil, err
	} else if r.in.Args.Tools != nil {
		return r.judgeDraft(ctx, name)
	}
	var storeFailure error
	_, report := engine.Check(path.Base(name), func(file string) (string, error) {
		data, err := readAtMost(ctx, r.files, path.Join(path.Dir(name), file), loader.MaxSourceBytes)
		if err != nil && !workspace.IsRefusal(err) {
			storeFailure = err
			err = fs.ErrNotExist
		}
		return string(data), err
	}, engine.Inputs{}, check.Options{Tools: hosttool.ForChecker(), MCPServers: r.Tools.settings.Servers(), OtherTools: r.Tools.goToolNames()})
	if storeFailure != nil {
		return nil, storeFailure
	}
	verdict := struct {
		Valid    bool     `json:"valid"`
		Errors   []string `json:"errors"`
		Warnings []string `json:"warnings"`
	}{!report.Problems.HasErrors(), []string{}, []string{}}
	for _, problem := range report.Problems {
		if problem.Severity == loader.Error {
			verdict.Errors = append(verdict.Errors, problem.String())
		} else {
			verdict.Warnings = append(verdict.Warnings, problem.String())
		}
	}
	return json.Marshal(verdict)
}
