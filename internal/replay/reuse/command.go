package reuse

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// This file tells from a command's text whether it may use certain files. In doubt it may,
// since running a command again is better than answering it with a result that is no longer true.

// plainPrograms use no file of the workspace but those that their arguments name.
var plainPrograms = []string{
	"cat", "curl", "cut", "date", "echo", "exit", "head", "mail", "mkdir", "printf", "sendmail", "set", "sleep", "sort", "tail",
	"tee", "touch", "tr", "true", "uniq", "wc", "wget",
}

const (
	deepestScript = 4
	longestScript = 64 << 10
)

var (
	shellShebang = regexp.MustCompile(`^#!.*[/ ](ba)?sh\b`)
	webAddress   = regexp.MustCompile(`https?://\S*`)
)

// commandMayUse reports whether a command on these files may read or write one of the paths.
func commandMayUse(ctx context.Context, command hosttool.Command, files workspace.Tree, paths []string) (bool, error) {
	c := commandCheck{files: files, paths: paths}
	var avoids bool
	if command.Argv == nil {
		avoids = c.lineAvoids(ctx, command.Line, 0)
	} else {
		avoids = c.programAvoids(ctx, command.Argv, 0)
	}
	return !avoids, c.err
}

// commandCheck looks for proof that a command avoids the paths.
type commandCheck struct {
	files workspace.Tree
	paths []string
	// err is that of the blob store.
	err error
}

// lineAvoids takes only lists and pipes of simple commands. Loops, assignments and substitutions can compute a file's name.
func (c *commandCheck) lineAvoids(ctx context.Context, line string, depth int) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || depth > deepestScript {
		return false
	}
	avoids := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Redirect, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted, *syntax.ParamExp:
		case *syntax.Word:
			avoids = avoids && !isPattern(node) && !c.namesPath(ctx, textOf(node.Parts))
		case *syntax.CallExpr:
			var argv []string
			for _, word := range node.Args {
				argv = append(argv, textOf(word.Parts))
			}
			avoids = avoids && c.programAvoids(ctx, argv, depth)
		default:
			avoids = false
		}
		return avoids
	})
	return avoids
}

func (c *commandCheck) programAvoids(ctx context.Context, argv []string, depth int) bool {
	if len(argv) == 0 || slices.ContainsFunc(argv, func(word string) bool { return c.namesPath(ctx, word) }) {
		return false
	}
	isShell := argv[0] == "bash" || argv[0] == "sh"
	switch {
	case slices.Contains(plainPrograms, argv[0]):
		return true
	case isShell && len(argv) > 2 && argv[1] == "-c":
		return c.lineAvoids(ctx, argv[2], depth+1)
	case isShell && len(argv) > 1:
		script := c.readScript(ctx, argv[1])
		return script != "" && c.lineAvoids(ctx, script, depth+1)
	case strings.Contains(argv[0], "/"):
		script := c.readScript(ctx, argv[0])
		return shellShebang.MatchString(script) && c.lineAvoids(ctx, script, depth+1)
	}
	return false
}

// readScript returns "" for what is no short file of the workspace.
func (c *commandCheck) readScript(ctx context.Context, name string) string {
	var data []byte
	info, err := c.files.Stat(ctx, name)
	if err == nil && info.Size <= longestScript {
		data, err = c.files.ReadFile(ctx, name)
	}
	if err != nil && !workspace.IsRefusal(err) {
		c.err = err
	}
	return string(data)
}

// namesPath also follows a link that the word is, or ends with as in --data=@latest.
func (c *commandCheck) namesPath(ctx context.Context, word string) bool {
	if namesAny(word, c.paths) {
		return true
	}
	target, err := c.files.Stat(ctx, word[strings.LastIndexAny(word, "=@")+1:])
	if err != nil && !workspace.IsRefusal(err) {
		c.err = err
	}
	return namesAny(target.Path, c.paths)
}

// namesAny reports whether a word holds the last name of one of the paths, as --data=@out/draft.txt does.
func namesAny(word string, paths []string) bool {
	word = webAddress.ReplaceAllString(word, "")
	return slices.ContainsFunc(paths, func(changed string) bool {
		return holdsName(word, path.Base(changed))
	})
}

func holdsName(word, name string) bool {
	isOfName := func(b byte) bool { return unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)) }
	// An option may have its value attached, as in -Tdraft.txt.
	isOption := len(word) > 2 && word[0] == '-'
	for start := range len(word) {
		rest, found := strings.CutPrefix(word[start:], name)
		startsName := start == 0 || !isOfName(word[start-1]) || isOption && start == 2
		if found && startsName && (rest == "" || !isOfName(rest[0])) {
			return true
		}
	}
	return false
}

// textOf returns a word without its quotes, and with a $ for each expansion.
func textOf(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(textOf(part.Parts))
		default:
			text.WriteString("$")
		}
	}
	return text.String()
}

// isPattern reports whether the shell may expand a word to the names of files.
func isPattern(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		literal, isLiteral := part.(*syntax.Lit)
		return isLiteral && strings.ContainsAny(webAddress.ReplaceAllString(literal.Value, ""), "*?[{")
	})
}
