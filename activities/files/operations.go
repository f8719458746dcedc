package files

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/journal"
)

// The most that DML reads at once. Commands can work on larger files.
const (
	maxTextBytes  = 32 << 20
	maxImageBytes = 20 << 20
)

var errNotText = errors.New("it is not UTF-8 text; save it as UTF-8, or convert it with a command such as iconv")

// fileSystem is a run's view of its files. It works on the blob store alone, so repeating an operation is harmless.
type fileSystem struct {
	workspace, scratch workspace.Tree
	now                time.Time
}

// Apply does the operation on the files in a store.
func Apply(ctx context.Context, blobs blob.Store, in api.FileInput) (api.FileOutcome, error) {
	files := &fileSystem{
		workspace: workspace.Tree{Blobs: blobs, Root: in.Files.Workspace},
		scratch:   workspace.Tree{Blobs: blobs, Root: in.Files.Scratch},
		now:       in.Now,
	}
	value, err := files.do(ctx, in.Call)
	fault := &effect.Fault{Kind: effect.FileRefused, Message: fmt.Sprint(err)}
	switch {
	case err == nil:
		after := journal.Files{Workspace: files.workspace.Root, Scratch: files.scratch.Root}
		return api.FileOutcome{StepOutcome: in.Outcome(), Result: effect.Result{Value: value}, Files: after}, nil
	case errors.Is(err, errNotText):
		fault.Kind = effect.NotText
	case !workspace.IsRefusal(err):
		return api.FileOutcome{}, attempt.GiveUpIfLost(err)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, workspace.ErrNotDir):
		fault.Kind = effect.NoSuchFile
		fault.Message = ""
	case errors.Is(err, workspace.ErrTooLarge):
		fault.Kind = effect.FileTooLarge
	}
	return api.FileOutcome{StepOutcome: in.Outcome(), Result: effect.Result{Fault: fault}, Files: in.Files}, nil
}

// locate returns the tree that an absolute path is in, and the path within it.
func (f *fileSystem) locate(ctx context.Context, absolute string) (tree *workspace.Tree, name string, err error) {
	if name, err := InWorkspace(absolute); err == nil {
		return &f.workspace, name, nil
	}
	if f.scratch.Root == "" {
		f.scratch, err = f.scratch.Mkdir(ctx, "tmp", false)
	}
	return &f.scratch, path.Clean("." + absolute), err
}

func (f *fileSystem) do(ctx context.Context, call effect.FileCall) (value json.RawMessage, err error) {
	tree, name, err := f.locate(ctx, call.Path)
	if err != nil {
		return nil, err
	}
	switch call.Op {
	case effect.WriteFile:
		*tree, err = tree.WriteFile(ctx, name, []byte(call.Text), f.now)
	case effect.AppendFile:
		if call.Continues {
			*tree, err = tree.ContinueFile(ctx, name, []byte(call.Text), f.now)
		} else {
			*tree, err = tree.AppendFile(ctx, name, []byte(call.Text), f.now)
		}
	case effect.MakeFolder, effect.MakeFolders:
		*tree, err = tree.Mkdir(ctx, name, call.Op == effect.MakeFolders)
	case effect.DeleteFile:
		*tree, err = tree.Remove(ctx, name)
	case effect.DeleteFolder:
		*tree, err = tree.RemoveDir(ctx, name)
	case effect.RenameFile, effect.CopyFile:
		err = f.transfer(ctx, tree, name, call)
	default:
		return inspect(ctx, *tree, name, call.Op)
	}
	return nil, err
}

func (f *fileSystem) transfer(ctx context.Context, from *workspace.Tree, name string, call effect.FileCall) error {
	to, newName, err := f.locate(ctx, call.To)
	if err != nil {
		return err
	}
	if call.Op == effect.RenameFile && to == from {
		*from, err = from.Rename(ctx, name, newName)
		return err
	}
	if target, _ := to.Stat(ctx, newName); target.IsDir && call.Op == effect.CopyFile {
		newName = path.Join(newName, path.Base(name))
	}
	*to, err = to.CopyFile(ctx, newName, *from, name, f.now)
	if err == nil && call.Op == effect.RenameFile {
		*from, err = from.Remove(ctx, name)
	}
	return err
}

// inspect does the operations that change nothing.
func inspect(ctx context.Context, tree workspace.Tree, name string, op effect.FileOp) (json.RawMessage, error) {
	switch op {
	case effect.ReadFile:
		data, err := ReadAtMost(ctx, tree, name, maxTextBytes)
		if err != nil {
			return nil, err
		}
		data, _, err = transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
		if err != nil {
			return nil, errNotText
		}
		return jsonterm.Quote(string(data)), nil
	case effect.StoreImage:
		data, err := ReadAtMost(ctx, tree, name, maxImageBytes)
		if err != nil {
			return nil, err
		}
		hash, err := tree.Blobs.Put(ctx, data)
		return jsonterm.Quote(hash), err
	case effect.ListFolder:
		names, err := tree.List(ctx, name)
		if err != nil {
			return nil, err
		}
		return json.Marshal(append([]string{}, names...))
	default:
		info, err := tree.Stat(ctx, name)
		if err != nil {
			return nil, err
		}
		return json.Marshal(effect.FileInfo{IsFolder: info.IsDir, Size: info.Size, Modified: float64(max(info.ModTime.UnixMilli(), 0)) / 1000})
	}
}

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
