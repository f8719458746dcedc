package workspace

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"syscall"
	"testing"
)

// randomPath draws on so few names that operations often meet.
func randomPath(random *rand.Rand) string {
	names := make([]string, 1+random.IntN(2)+random.IntN(4)/3)
	for i := range names {
		names[i] = []string{"a", "b", "c d", "-e"}[random.IntN(4)]
	}
	return strings.Join(names, "/")
}

// randomEdit makes one change both to a folder, through the kernel, and to a tree.
func randomEdit(t *testing.T, random *rand.Rand, dir string, tree Tree) Tree {
	ctx := t.Context()
	name := randomPath(random)
	other := randomPath(random)
	var diskErr, treeErr error
	op := random.IntN(8)
	switch onDisk := dir + "/" + name; op {
	case 0, 1:
		data := fmt.Append(nil, random.IntN(100))
		diskErr = os.WriteFile(onDisk, data, 0o644)
		tree, treeErr = tree.WriteFile(ctx, name, data, noon)
	case 2:
		diskErr = os.Mkdir(onDisk, 0o755)
		tree, treeErr = tree.Mkdir(ctx, name, false)
	case 3:
		diskErr = syscall.Unlink(onDisk)
		tree, treeErr = tree.Remove(ctx, name)
	case 4:
		diskErr = syscall.Rmdir(onDisk)
		tree, treeErr = tree.RemoveDir(ctx, name)
	case 5:
		diskErr = syscall.Rename(onDisk, dir+"/"+other)
		tree, treeErr = tree.Rename(ctx, name, other)
	case 6:
		diskErr = os.Chmod(onDisk, 0o755)
		tree, treeErr = tree.SetExecutable(ctx, name)
	case 7:
		_, diskErr = os.ReadDir(onDisk)
		_, treeErr = tree.List(ctx, name)
	}
	if (diskErr == nil) != (treeErr == nil) || treeErr != nil && !IsRefusal(treeErr) {
		t.Fatalf("operation %d on %q and %q: the disk says %v, the tree %v", op, name, other, diskErr, treeErr)
	}
	return tree
}

func TestRandomChanges(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			ctx := t.Context()
			random := rand.New(rand.NewPCG(seed, 0))
			store := newMemoryStore()
			here := openFolder(t)
			there := openFolder(t)
			persons := t.TempDir()
			history := []Tree{{Blobs: store}}
			for range 30 {
				base := history[len(history)-1]
				edited := base
				for range 12 {
					edited = randomEdit(t, random, here.Path(), edited)
				}
				wantFiles(t, filesInTree(t, edited), filesOnDisk(t, here.Path()))

				// Either may fail, as a command's would.
				_ = os.Symlink(path.Base(randomPath(random)), here.Path()+"/"+randomPath(random))
				_ = os.RemoveAll(here.Path() + "/" + randomPath(random))
				want := filesOnDisk(t, here.Path())
				saved := must(here.Save(ctx, store))
				history = append(history, saved)

				check(t, there.Checkout(ctx, history[random.IntN(len(history))]), there.Checkout(ctx, saved))
				wantFiles(t, filesOnDisk(t, there.Path()), want)
				there.index = emptyIndex()
				if must(there.Save(ctx, store)) != saved {
					t.Fatal("the same files have another root elsewhere")
				}

				// Links that loop do not come back, and would leave the person's folder behind.
				if report := must(Source{Dir: persons}.Return(ctx, base, saved, nil)); len(report.Skipped) > 0 {
					fresh := openFolder(t)
					check(t, fresh.Checkout(ctx, saved))
					persons = fresh.Path()
				}
				wantFiles(t, filesOnDisk(t, persons), want)
				here, there = there, here
			}
		})
	}
}
