package workspace

import (
	"maps"
	"testing"
)

func TestReturnLosesNoMovedFile(t *testing.T) {
	const text = "the only copy of a letter\n"
	for name, test := range map[string]struct {
		base, final, theirs, want files
		report                    Report
	}{
		"to an ignored path": {
			base: files{"a": text}, final: files{"archive/a": text}, want: files{"a": text},
			report: Report{Skipped: []string{"archive"}, Preserved: []string{"a"}},
		},
		"packed into an archive": {
			base: files{"a": text, "b": "b"}, final: files{"archive/all.tgz": "\x1f\x8b"}, want: files{"a": text, "b": "b"},
			report: Report{Skipped: []string{"archive"}, Preserved: []string{"a", "b"}},
		},
		"a whole folder": {
			base:   files{"d/a": text, "d/blank": "", "d/link": "-> a", "d/empty/": ""},
			final:  files{"archive/a": text, "archive/blank": "", "archive/link": "-> a", "archive/empty/": ""},
			want:   files{"d/a": text, "d/blank": "", "d/link": "-> a", "d/empty/": ""},
			report: Report{Skipped: []string{"archive"}, Preserved: []string{"d/a", "d/blank", "d/empty", "d/link"}},
		},
		"into .git": {
			base: files{"a": text}, final: files{".git/a": text}, want: files{"a": text},
			report: Report{Skipped: []string{".git"}, Preserved: []string{"a"}},
		},
		"to a name that the person has taken": {
			base: files{"a": text}, final: files{"b": text + "more"}, theirs: files{"b": "mine"}, want: files{"a": text, "b": "mine"},
			report: Report{Conflicts: []string{"b"}, Preserved: []string{"a"}},
		},
		"over a file that the person has edited, and then replaced": {
			base: files{"a": text, "b": "b"}, final: files{"a": "new", "b": text}, theirs: files{"b": "mine"}, want: files{"a": text, "b": "mine"},
			report: Report{Conflicts: []string{"b"}, Preserved: []string{"a"}},
		},
		"each into the place of the last": {
			base: files{"a": text, "b": "b", "c": "c"}, final: files{"archive/x": text, "a": "b", "b": "c"}, want: files{"a": text, "b": "b", "c": "c"},
			report: Report{Skipped: []string{"archive"}, Preserved: []string{"a", "b", "c"}},
		},
		"edited, and then replaced": {
			base: files{"a": text}, final: files{"archive/x": "Note: " + text, "a": "fresh"}, want: files{"a": text},
			report: Report{Skipped: []string{"archive"}, Preserved: []string{"a"}},
		},
		"compressed, and then emptied": {
			base: files{"a.log": text}, final: files{"archive/a.log.1.gz": "\x1f\x8b", "a.log": ""}, want: files{"a.log": text},
			report: Report{Skipped: []string{"archive"}, Preserved: []string{"a.log"}},
		},
		"compressed under another name, and then emptied": {
			base: files{"a": text}, final: files{"archive/old.gz": "\x1f\x8b", "a": ""}, want: files{"a": text},
			report: Report{Skipped: []string{"archive"}, Preserved: []string{"a"}},
		},
		"replaced by a link to it": {
			base: files{"a": text}, final: files{"archive/a": text, "a": "-> archive/a"}, want: files{"a": text},
			report: Report{Skipped: []string{"archive"}, Preserved: []string{"a"}},
		},
		"replaced by a folder": {
			base: files{"a": text}, final: files{"archive/a": text, "a/": ""}, want: files{"a": text},
			report: Report{Conflicts: []string{"a"}, Skipped: []string{"archive"}, Preserved: []string{"a"}},
		},
		"edits and other moves go on beside an ignored file": {
			base:   files{"a": text, "edit": "one two three", "out": "old"},
			final:  files{"b": text, "edit": "one two four", "out": "new", "archive/edit.o": "one two four"},
			want:   files{"b": text, "edit": "one two four", "out": "new"},
			report: Report{Written: []string{"b", "edit", "out"}, Deleted: []string{"a"}, Skipped: []string{"archive"}},
		},
		"a deletion goes on beside an ignored folder that is empty": {
			base: files{"a": text}, final: files{"archive/": ""}, want: files{},
			report: Report{Deleted: []string{"a"}, Skipped: []string{"archive"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			store, folder := newMemoryStore(), maps.Clone(test.base)
			maps.Copy(folder, test.theirs)
			source := Source{Dir: folder.writeTo(t, t.TempDir()), GlobalIgnore: "archive/"}
			wantReport(t, must(source.Return(t.Context(), test.base.tree(t, store), test.final.tree(t, store), nil)), test.report)
			wantFiles(t, filesOnDisk(t, source.Dir), test.want)
		})
	}
}

func TestAMoveWhoseWriteFailsDeletesNothing(t *testing.T) {
	store, before := newMemoryStore(), files{"a": "old"}
	base := before.tree(t, store)
	final := files{"b": "old, edited"}.tree(t, store)
	delete(store.blobs, contentOf([]byte("old, edited")).hash)
	source := Source{Dir: before.writeTo(t, t.TempDir())}
	if _, err := source.Return(t.Context(), base, final, nil); err == nil {
		t.Error("got no error")
	}
	wantFiles(t, filesOnDisk(t, source.Dir), before)
}

// Where case does not count, the new name is the old file, so removing that last would remove the only one.
func TestANameThatDiffersInCaseIsRemovedFirst(t *testing.T) {
	p := plan{removals: []change{{path: "d/Caf\u00e9/x"}, {path: "d/Caf\u00e9"}, {path: "other"}}, writes: []change{{path: "d/cafe\u0301"}}}
	if first, last := partition(p.removals, p.reusedPaths().covers); len(first) != 2 || len(last) != 1 {
		t.Errorf("first %v, last %v", first, last)
	}
}
