package workspace

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Nothing on disk tells a new file that a command appended to from one that it wrote, so the command's text must.

// fileWord is a file's name in a command, with any quotes.
const fileWord = `((?:"[^"\n]*"|'[^'\n]*'|[^\s"';&|<>()])+)`

var (
	// The forms are >> f, tee -a f, open(f, "a") and appendFile(f).
	appendPattern = regexp.MustCompile(`>>\s*` + fileWord + `|\btee\s+(?:-a|--append)\s+` + fileWord +
		`|\bopen\(\s*([^,\n]+),\s*(?:mode\s*=\s*)?["']a[bt+]*["']|\bappendFile(?:Sync)?\(\s*([^,\n]+),`)
	writePattern  = regexp.MustCompile(`(?:^|[^>])>\|?\s*` + fileWord)
	scriptPattern = regexp.MustCompile(`[\w./-]+\.(?:sh|py|js|mjs|rb)\b`)
	// variablePattern is the part of a name that is only known when the command runs.
	variablePattern = regexp.MustCompile(`\$\{[^}]*\}|\{[^}]*\}|\$\w*`)
)

// fileNames are patterns for the last names of paths.
type fileNames []string

func findFileNames(pattern *regexp.Regexp, text string) (names fileNames) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		word := strings.Join(match[1:], "") // Only one group has matched.
		if strings.HasPrefix(match[0], "open") || strings.HasPrefix(match[0], "appendFile") {
			word = lastString(word)
		}
		word = strings.NewReplacer(`"`, "", `'`, "").Replace(word)
		names = append(names, path.Base(variablePattern.ReplaceAllString(word, "*")))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// lastString returns the string that a program's expression ends with, or else a pattern for any name.
func lastString(expression string) string {
	expression = strings.TrimSpace(expression)
	for _, quote := range []string{`"`, `'`} {
		if rest, ok := strings.CutSuffix(expression, quote); ok {
			return rest[strings.LastIndex(rest, quote)+1:]
		}
	}
	return "*"
}

// resolve returns the pattern that stands for each changed file, if one does. A wildcard that fits several stands for none,
// since to merge a file that was written whole would damage it.
func (patterns fileNames) resolve(changed []string) map[string]string {
	patternOf := map[string]string{}
	for _, pattern := range patterns {
		if slices.Contains(changed, pattern) {
			patternOf[pattern] = pattern
		}
	}
	for _, pattern := range patterns {
		fitting := slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return !matchName(pattern, name) })
		if len(fitting) == 1 {
			patternOf[fitting[0]] = pattern
		}
	}
	return patternOf
}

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
	appended := findFileNames(appendPattern, text).resolve(changed)
	written := findFileNames(writePattern, text)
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
