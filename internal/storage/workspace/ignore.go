package workspace

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"
)

const (
	ignoreFile = ".gitignore"
	anyFolders = "**"
	// anyName is no file's name, so a rule that matches it matches whatever a folder holds.
	anyName = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
)

// ignoreRules are the patterns in force in a folder, outermost first.
// Callers do not enter an ignored folder, so a rule must match a whole path.
//
// go-git's matcher would let private files through: to it, !src/ brings back every ignored
// file in src, and **/a/b misses a/x/a/b.
type ignoreRules []ignoreRule

type ignoreRule struct {
	above    []string // for a rule from outside the workspace, the names from the repository's root to it
	depth    int      // of the folder that holds the .gitignore, counting those names
	globs    []string // one for each name
	anchored bool     // or else it judges the last name only
	dirOnly  bool
	negated  bool
}

// toGoGlob respells what path.Match would read otherwise than git.
var toGoGlob = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^", "[-", `[\-`, "-]", `\-]`, `\-`, `\-`,
	"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9",
	"[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t-\r")

// with adds the lines of the .gitignore in dir.
func (rules ignoreRules) with(dir string, file []byte) ignoreRules {
	rules = slices.Clip(rules)
	for line := range strings.Lines(strings.TrimPrefix(string(file), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		rule := ignoreRule{depth: strings.Count(join(dir, ignoreFile), "/")}
		line, rule.negated = strings.CutPrefix(line, "!")
		line, rule.dirOnly = strings.CutSuffix(line, "/")
		rule.anchored = strings.Contains(line, "/")
		if strings.HasSuffix(line, "/"+anyFolders) {
			line += "/*" // what the folder holds, not the folder
		}
		rule.globs = strings.Split(toGoGlob.Replace(strings.TrimPrefix(line, "/")), "/")
		rules = append(rules, rule)
	}
	return rules
}

func (rules ignoreRules) ignore(path string, isDir bool) bool {
	names := strings.Split(path, "/")
	for _, rule := range slices.Backward(rules) {
		judged := names[len(names)-1:]
		switch {
		case rule.anchored && rule.above != nil:
			judged = slices.Concat(rule.above[rule.depth:], names)
		case rule.anchored:
			judged = names[rule.depth:]
		}
		if (isDir || !rule.dirOnly) && matchGlobs(rule.globs, judged) {
			return !rule.negated
		}
	}
	return false
}

// matchGlobs only ever backs up to the latest **, which is enough and keeps the time quadratic.
func matchGlobs(globs, names []string) bool {
	var retryGlobs, retryNames []string
	for len(names) > 0 {
		switch {
		case len(globs) > 0 && globs[0] == anyFolders:
			globs = globs[1:]
			retryGlobs = globs
			retryNames = names
		case len(globs) > 0 && matchName(globs[0], names[0]):
			globs = globs[1:]
			names = names[1:]
		case len(retryNames) > 0:
			retryNames = retryNames[1:]
			globs = retryGlobs
			names = retryNames
		default:
			return false
		}
	}
	return len(globs) == 0
}

func matchName(glob, name string) bool {
	matched, _ := path.Match(glob, name) // in git too, a malformed pattern matches nothing
	return matched
}

// isGit reports whether some file system takes the name for .git: macOS ignores case and
// invisible characters, and Windows drives ignore trailing dots and have short names.
func isGit(name string) bool {
	visible := strings.Map(func(c rune) rune {
		if c > unicode.MaxASCII && unicode.Is(unicode.Cf, c) {
			return -1
		}
		return c
	}, name)
	visible = strings.TrimRight(visible, ". ")
	return strings.EqualFold(visible, ".git") || strings.EqualFold(visible, "git~1")
}

// skippedDirs knows folders by identity, since one folder can have many paths.
type skippedDirs []fs.FileInfo

func findSkipped(paths []string) (dirs skippedDirs) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			dirs = append(dirs, info)
		}
	}
	return dirs
}

func (dirs skippedDirs) has(info fs.FileInfo) bool {
	return slices.ContainsFunc(dirs, func(dir fs.FileInfo) bool { return os.SameFile(dir, info) })
}
