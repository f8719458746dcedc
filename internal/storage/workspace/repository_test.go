package workspace

import (
	"maps"
	"testing"
)

func TestCaptureHeedsTheRepositoryAround(t *testing.T) {
	for name, test := range map[string]struct {
		around, taken, left files
		dir                 string
		notes               int
	}{
		"parents' rules, each from its own folder": {
			around: files{".git/": "", ".gitignore": ".env\n/top\n/a/b/key\n*.log\na/**/deep", "a/.gitignore": "b/d/local\n!keep.log"},
			dir:    "a/b",
			taken:  files{"top": "", "keep.log": "", "d/key": "", "mine.log": "", ".gitignore": "!/mine.log"},
			left:   files{".env": "", "d/.env": "", "key": "", "x.log": "", "d/local": "", "d/deep": ""},
		},
		"no repository": {around: files{".gitignore": ".env"}, dir: "sub", taken: files{".env": ""}},
		"the nearest repository only": {
			around: files{".git/": "", ".gitignore": "a", "in/.git/": "", "in/.gitignore": "b"},
			dir:    "in/sub", taken: files{"a": ""}, left: files{"b": ""},
		},
		"exclude at the root, below .gitignore in rank": {
			around: files{".git/info/exclude": "/notes\nkept"},
			dir:    ".", taken: files{".gitignore": "!kept", "kept": "", "d/notes": ""}, left: files{"notes": ""},
		},
		"exclude of a linked worktree": {
			around: files{"main/.git/info/exclude": "/sub/key", "main/.git/worktrees/w/commondir": "../..\n", "w/.git": "gitdir: ../main/.git/worktrees/w\n"},
			dir:    "w/sub", taken: files{"a": ""}, left: files{"key": ""},
		},
		"a folder named through a link": {
			around: files{"repo/.git/": "", "repo/.gitignore": "/sub/key", "repo/sub/": "", "link": "-> repo/sub"},
			dir:    "link", taken: files{"a": ""}, left: files{"key": ""},
		},
		"an ignored folder": {
			around: files{".git/": "", ".gitignore": "tmp/\n.env"},
			dir:    "tmp/job", taken: files{"a": "", "d/b": ""}, left: files{".env": ""},
		},
		"a folder ignored with all it holds": {
			around: files{".git/": "", ".gitignore": ".env\ntmp/**", "tmp/.gitignore": "*"},
			dir:    "tmp/job", taken: files{"a": "", "d/b": ""}, left: files{".env": ""},
		},
		"a folder of which only some files are wanted": {
			around: files{".git/": "", ".gitignore": "sub/*\n!sub/a"},
			dir:    "sub", taken: files{"a": ""}, left: files{"key": ""}, notes: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := test.around.writeTo(t, t.TempDir()) + "/" + test.dir
			test.left.writeTo(t, test.taken.writeTo(t, dir))
			tree, notes, err := Source{Dir: dir}.Capture(t.Context(), newMemoryStore())
			check(t, err)
			wantFiles(t, filesInTree(t, tree), test.taken)
			if len(notes) != test.notes {
				t.Errorf("notes: %q", notes)
			}
		})
	}
}

func TestReturnHeedsTheRepositoryAround(t *testing.T) {
	store, made := newMemoryStore(), files{"a": "a", "d/b": "b"}
	dir := files{".git/": "", ".gitignore": ".env\ntmp/**", "tmp/job/": ""}.writeTo(t, t.TempDir()) + "/tmp/job"
	final := maps.Clone(made)
	final[".env"] = "planted"
	wantReport(t, must(Source{Dir: dir}.Return(t.Context(), Tree{Blobs: store}, final.tree(t, store), nil)), Report{Written: []string{"a", "d/b"}, Skipped: []string{".env"}})
	wantFiles(t, filesOnDisk(t, dir), made)
}
