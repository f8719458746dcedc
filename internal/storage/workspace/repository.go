package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// inheritedRules returns the rules from outside the folder, weakest first: the person's global ones
// and, in a repository, info/exclude and the .gitignore files above the folder.
func (s Source) inheritedRules() (ignoreRules, error) {
	rules := ignoreRules(nil).with("", []byte(s.GlobalIgnore))
	root, names, err := findRepository(s.Dir)
	if root == "" {
		return rules, err
	}
	exclude, err := readExclude(root)
	if err != nil {
		return nil, err
	}
	rules = rules.with("", exclude)
	folderIgnored := false
	for i := range names {
		parent := strings.Join(names[:i], "/")
		// Like git, follow no link to a .gitignore.
		file, err := readIfRegular(filepath.Join(root, parent, ignoreFile), os.Lstat)
		if err != nil {
			return nil, err
		}
		rules = rules.with(parent, file)
		folderIgnored = folderIgnored || rules.ignore(join(parent, names[i]), true)
	}
	for i := range rules {
		rules[i].above = names
	}
	if folderIgnored {
		// The person named it on purpose, so * and tmp/** give way. Rules such as .env still hold.
		rules = slices.DeleteFunc(rules, func(rule ignoreRule) bool { return ignoreRules{rule}.ignore(anyName, true) })
	}
	return rules, nil
}

// findRepository returns the nearest folder from dir upwards that holds a .git, or "", and the names from there to dir.
func findRepository(dir string) (root string, names []string, err error) {
	root, err = filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	for ; err == nil; root = filepath.Dir(root) {
		_, err = os.Stat(filepath.Join(root, ".git"))
		if err == nil {
			return root, names, nil
		}
		if isGone(err) {
			err = nil
		}
		if root == filepath.Dir(root) {
			break
		}
		names = slices.Insert(names, 0, filepath.Base(root))
	}
	return "", nil, err
}

// readExclude finds info/exclude also for a submodule or a linked worktree, whose .git is a file that points elsewhere.
func readExclude(root string) ([]byte, error) {
	gitDir := filepath.Join(root, ".git")
	pointer, err := readIfRegular(gitDir, os.Stat)
	if err != nil {
		return nil, err
	}
	if target, ok := strings.CutPrefix(string(pointer), "gitdir: "); ok {
		gitDir = pointedTo(root, target)
	}
	pointer, err = readIfRegular(gitDir+"/commondir", os.Stat)
	if err != nil {
		return nil, err
	}
	if len(pointer) > 0 {
		gitDir = pointedTo(gitDir, string(pointer))
	}
	return readIfRegular(gitDir+"/info/exclude", os.Stat)
}

// pointedTo does not clean the path, which would get link/.. wrong.
func pointedTo(from, line string) string {
	target := strings.TrimRight(line, "\r\n")
	if filepath.IsAbs(target) {
		return target
	}
	return from + "/" + target
}

// readIfRegular returns nil if no file is there. One that cannot be read is an error, since it may name secrets.
func readIfRegular(path string, stat func(string) (fs.FileInfo, error)) ([]byte, error) {
	switch info, err := stat(path); {
	case isGone(err), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil || !info.Mode().IsRegular():
		return nil, err
	}
	return os.ReadFile(path)
}
