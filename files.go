package durableclause

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/internal/storage/writeback"
)

type (
	// FileInfo describes a file, folder or link in a run's workspace.
	FileInfo = workspace.Info
	// FileReport says which files were written to a folder, and which were not.
	FileReport = workspace.Report
	// Delivery says which folder a run's changes went back to, and what came of it.
	Delivery = writeback.Record
	// GlobalIgnore is the user's global git ignore file, as it was when a folder was captured.
	GlobalIgnore = workspace.GlobalIgnore
	// LeftOut describes the changes of a run that are not in its folder.
	LeftOut = api.LeftOut
)

// CaptureWorkspace stores a folder as the Workspace for a run of this id, and arranges for
// the run's changes to come back to it. Notes say what was left out, beyond what git ignores.
func (c *Client) CaptureWorkspace(ctx context.Context, id, dir string) (_ api.Workspace, notes []string, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return api.Workspace{}, nil, err
	}
	return c.RecaptureWorkspace(ctx, id, Delivery{Dir: dir})
}

// RecaptureWorkspace is CaptureWorkspace for the folder of an earlier capture, with the git settings of whoever made that.
// It is how a worker gives each firing of a schedule its files.
func (c *Client) RecaptureWorkspace(ctx context.Context, id string, earlier Delivery) (_ api.Workspace, notes []string, err error) {
	if c.options.Home == "" {
		return api.Workspace{}, nil, errors.New("durableclause: Options.Home is empty")
	}
	record := writeback.Record{Run: id, Dir: earlier.Dir, Skip: c.options.Home}
	if stat, err := os.Stat(record.Dir); err != nil || !stat.IsDir() {
		return api.Workspace{}, nil, refusal{fmt.Errorf("the workspace %s is not a folder", record.Dir)}
	}
	record.Ignore, err = earlier.Ignore.Read(ctx, record.Dir)
	if ctx.Err() != nil {
		return api.Workspace{}, nil, ctx.Err()
	}
	if err != nil {
		return api.Workspace{}, nil, refusal{fmt.Errorf("reading your global git ignore file: %w", err)}
	}
	tree, notes, err := writeback.SourceOf(record).Capture(ctx, c.vault.For(id))
	if err != nil {
		return api.Workspace{}, nil, refusalIfAsked(err)
	}
	ticket, err := writeback.RecordsIn(c.options.Home).Expect(record)
	return api.Workspace{Root: tree.Root, Ticket: ticket}, notes, err
}

func (r *Run) tree(root string) workspace.Tree {
	return workspace.Tree{Blobs: r.blobs(), Root: root}
}

// lastTree returns the workspace as of the run's last step.
func (r *Run) lastTree(ctx context.Context) (workspace.Tree, error) {
	state, err := r.State(ctx)
	if err == nil && wasEndedFromOutside(state) && state.Workspace.Root == "" {
		err = query(ctx, r.handle, api.StateQuery, &state)
	}
	return r.tree(state.Workspace.Root), err
}

// Files yields what is in the run's workspace, as of its last step.
func (r *Run) Files(ctx context.Context) iter.Seq2[FileInfo, error] {
	tree, err := r.lastTree(ctx)
	if err != nil {
		return func(yield func(FileInfo, error) bool) { yield(FileInfo{}, err) }
	}
	return tree.Walk(ctx)
}

// ReadFile returns a file of the run's workspace, by its path from there.
func (r *Run) ReadFile(ctx context.Context, path string) ([]byte, error) {
	tree, err := r.lastTree(ctx)
	if err != nil {
		return nil, err
	}
	data, err := tree.ReadFile(ctx, path)
	return data, refusalIfAsked(err)
}

// FetchFiles copies files or folders of the run's workspace, or all of it, into dir. It overwrites nothing that differs.
func (r *Run) FetchFiles(ctx context.Context, dir string, paths ...string) (FileReport, error) {
	tree, err := r.lastTree(ctx)
	if err != nil {
		return FileReport{}, err
	}
	report, err := workspace.Extract(ctx, tree, dir, paths...)
	return report, refusalIfAsked(err)
}

// refusalIfAsked makes ErrRefused of an error that comes of what was asked for, and not of the store.
func refusalIfAsked(err error) error {
	if workspace.IsRefusal(err) {
		return refusal{err}
	}
	return err
}
