package workspace

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
)

// scriptPattern finds the words of a command that may name a script.
var scriptPattern = regexp.MustCompile(`[\w./-]+\.(?:sh|bash|py|js|mjs|rb|pl)\b|\./[\w./-]+`)

// NoteAppends returns t, which a command made of before, with a record of what the command appended.
// What it reads grows with the changes, not with t.
func (t Tree) NoteAppends(ctx context.Context, before Tree, command string) (Tree, error) {
	if t.Root == before.Root {
		return t, nil
	}
	text, err := t.withScripts(ctx, command)
	if err != nil {
		return t, err
	}
	nodes := newNodeStore(t.Blobs)
	var changed []string
	_, err = nodes.editChangedFiles(ctx, before.Root, summary{hash: t.Root}, func(_, file *entry) error {
		changed = append(changed, file.name)
		return nil
	})
	if err != nil {
		return t, err
	}
	written := findFileNames(writeForms, text)
	appended := findFileNames(appendForms, text).resolve(changed, written)
	top, err := nodes.editChangedFiles(ctx, before.Root, summary{hash: t.Root}, func(old, file *entry) error {
		pattern, isNamed := appended[file.name]
		if file.size <= old.size || old.appendedBytes == 0 && !isNamed {
			return nil
		}
		data, err := file.read(ctx, t.Blobs)
		if err == nil {
			file.appendedBytes = countAppended(old, data, slices.Contains(written, pattern))
		}
		return err
	})
	if err == nil {
		err = nodes.flush(ctx)
	}
	if err != nil {
		return t, err
	}
	return Tree{Blobs: t.Blobs, Root: top.hash}, nil
}

// countAppended returns the appendedBytes of a file that has grown from old to data.
func countAppended(old *entry, data []byte, isAlsoWritten bool) int64 {
	switch {
	case old.size > 0 && contentOf(data[:old.size]).hash != old.hash:
		return 0
	case old.size == 0 && isAlsoWritten:
		// As in: [ -f out.csv ] || echo header > out.csv; echo row >> out.csv
		_, rows, _ := bytes.Cut(data, []byte("\n"))
		return int64(len(rows))
	}
	return old.appendedBytes + int64(len(data)) - old.size
}

// withScripts adds to a command the text of the workspace's scripts that it names.
func (t Tree) withScripts(ctx context.Context, command string) (string, error) {
	const mostScripts, largestScript = 4, 256 << 10
	texts := []string{command}
	for _, name := range scriptPattern.FindAllString(command, mostScripts) {
		script, err := t.file(ctx, name)
		if IsRefusal(err) || err == nil && script.size > largestScript {
			continue
		}
		if err != nil {
			return "", err
		}
		data, err := script.read(ctx, t.Blobs)
		if err != nil {
			return "", err
		}
		texts = append(texts, string(data))
	}
	return strings.Join(texts, "\n"), nil
}

// editChangedFiles lets edit change each file whose contents are others than before, and returns the folder after that.
// Old is empty if the file is new.
func (s *nodeStore) editChangedFiles(ctx context.Context, before string, folder summary, edit func(old, file *entry) error) (summary, error) {
	var changed []*entry
	err := s.compareFolders(ctx, before, folder.hash, func(_ string, e *entry) {
		if e != nil {
			changed = append(changed, e)
		}
	})
	if err != nil {
		return folder, err
	}
	edited := map[string]entry{}
	for _, saved := range changed {
		old, err := s.find(ctx, before, saved.name)
		if err != nil {
			return folder, err
		}
		if old == nil {
			old = &entry{}
		}
		e := *saved
		if e.kind == directory {
			e.contents, err = s.editChangedFiles(ctx, old.contents.hash, e.contents, edit)
		} else if e.kind.isFile() && e.hash != old.hash {
			err = edit(old, &e)
		}
		if err != nil {
			return folder, err
		}
		if e != *saved {
			edited[e.name] = e
		}
	}
	if len(edited) == 0 {
		return folder, nil
	}
	entries, err := s.list(ctx, folder.hash)
	if err != nil {
		return folder, err
	}
	for i := range entries {
		if e, ok := edited[entries[i].name]; ok {
			entries[i] = e
		}
	}
	return s.build(entries, 0), nil
}
