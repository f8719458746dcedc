package workspace

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Save stores what changed since the last Checkout or Save, and returns the working copy's tree.
// Links are saved as they are, even those that lead out: nothing here follows them, and Return drops them.
func (f *Folder) Save(ctx context.Context, blobs blob.Store) (Tree, error) {
	old, err := f.indexFor(ctx, blobs)
	if err != nil {
		return Tree{}, err
	}
	clock, err := readClock(f.home)
	if err != nil {
		return Tree{}, err
	}
	top, err := ensureDir(f.home, filesDir)
	if err != nil {
		return Tree{}, err
	}
	defer top.Close()
	items, err := survey(ctx, top, savePolicy{})
	if err != nil {
		return Tree{}, err
	}
	s := save{top: top, nodes: newNodeStore(blobs), old: old, files: make(map[string]record, len(old.files))}
	s.nodes.known = maps.Clone(old.nodes)
	root, err := s.nodes.storeItems(ctx, items, s.load)
	if err == nil {
		err = s.nodes.flush(ctx)
	}
	if err == nil && (root.hash != old.root || s.stored != nil) {
		f.index = &index{root: root.hash, nodes: s.nodes.used, files: s.files, clock: clock}
		err = f.index.write(f.home)
	}
	if err != nil {
		return Tree{}, err
	}
	return Tree{Blobs: blobs, Root: root.hash}, nil
}

// indexFor returns the index, unless it speaks of a tree that this store does not have.
func (f *Folder) indexFor(ctx context.Context, blobs blob.Store) (*index, error) {
	if f.index.root == "" {
		return f.index, nil
	}
	_, err := blobs.Get(ctx, f.index.root)
	if errors.Is(err, blob.ErrLost) {
		return emptyIndex(), nil
	}
	return f.index, err
}

type save struct {
	top    *os.Root
	nodes  *nodeStore
	old    *index
	files  map[string]record
	stored map[string]content // by hash; nil until a file has to be read
}

func (s *save) load(file *item) (bool, error) {
	known, trusted := s.old.trusted(file.path, file.info)
	file.content = known.content
	if !trusted {
		data, err := readFile(s.top, file.path, file.info)
		if err != nil {
			return false, err
		}
		// An unchanged file keeps its own pieces, so that the root stays the same.
		file.content = s.storeOnce(data)
		if file.hash == known.hash {
			file.content = known.content
		}
	}
	file.modTime = s.old.modTime(file.path, file.info)
	s.files[file.path] = record{fingerprint: fingerprintOf(file.info), content: file.content, modTime: file.modTime}
	return true, nil
}

// storeOnce makes moving, copying or touching a file free.
func (s *save) storeOnce(data []byte) content {
	if s.stored == nil {
		s.stored = make(map[string]content, len(s.old.files))
		for _, known := range s.old.files {
			s.stored[known.hash] = known.content
		}
	}
	whole := contentOf(data)
	if stored, ok := s.stored[whole.hash]; ok {
		stored.appendedBytes = 0 // A copy was written, not appended to.
		return stored
	}
	s.stored[whole.hash] = whole
	s.nodes.enqueue(data)
	return whole
}

// savePolicy takes everything, giving back the permissions that this needs.
type savePolicy struct{}

func (p savePolicy) enter(*os.Root, string) (surveyPolicy, error) { return p, nil }

func (savePolicy) unreadable(_ string, err error) error { return err }

func (savePolicy) admit(dir *os.Root, found *item) (admitted bool, err error) {
	needed := fs.FileMode(0o400)
	if found.kind == directory {
		needed = 0o500
	}
	if found.kind == symlink || found.info.Mode()&needed == needed {
		return true, nil
	}
	return true, dir.Chmod(found.name, found.info.Mode().Perm()|needed)
}
