package workspace

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Nothing on disk tells a new file that a command appended to from one that it wrote, so the command's text must.

// shellWord is a word of a command, with any quotes.
const shellWord = `(?:"[^"\n]*"|'[^'\n]*'|[^\s"';&|<>()])+`

// fileForm is a way to open a file. Its pattern's group has the shell's words for the names, or a program's expression for one.
type fileForm struct {
	pattern      *regexp.Regexp
	isExpression bool
}

func shellForm(pattern string) fileForm { return fileForm{pattern: regexp.MustCompile(pattern)} }

func programForm(pattern string) fileForm {
	return fileForm{pattern: regexp.MustCompile(pattern), isExpression: true}
}

var (
	appendForms = []fileForm{
		shellForm(`>>\s*(` + shellWord + `)`),
		shellForm(`\btee[ \t]+(?:-a|--append)((?:[ \t]+` + shellWord + `)+)`),
		shellForm(`\bopen\b[^;\n]*["']>>\s*([^"',\n]+)["']`),                      // Perl: open(F, ">>out")
		programForm(`["']>>(?::[\w()-]+)?["']\s*,\s*("[^"\n]*"|'[^'\n]*'|\$\w+)`), // Perl: open(F, ">>", "out")
		programForm(`>>\s*("[^"\n]*")\s*}`),                                       // awk: {print >> "out"}
		programForm(`\bopen\(\s*([^,\n]+),\s*(?:mode\s*=\s*)?["']a[bt+]*["']`),
		programForm(`\bappendFile(?:Sync)?\(\s*([^,\n]+),`),
	}
	writeForms = []fileForm{
		shellForm(`(?:^|[^>])>\|?\s*(` + shellWord + `)`),
		programForm(`\bopen\(\s*([^,\n]+),\s*(?:mode\s*=\s*)?["']w[bt+]*["']`),
		programForm(`\bwriteFile(?:Sync)?\(\s*([^,\n]+),`),
	}
	shellWordPattern = regexp.MustCompile(shellWord)
	// variablePattern is the part of a name that is only known when the command runs.
	variablePattern   = regexp.MustCompile(`\$\{[^}]*\}|\{[^}]*\}|\$\w*`)
	assignmentPattern = regexp.MustCompile(`\b(\w+)(?:=(` + shellWord + `)(\()?| = ([^;\n]+))`)
	withoutQuotes     = strings.NewReplacer(`"`, "", `'`, "")
)

// fileNames are patterns for the last names of paths.
type fileNames []string

func findFileNames(forms []fileForm, text string) (names fileNames) {
	values := findValues(text)
	for _, form := range forms {
		for _, match := range form.pattern.FindAllStringSubmatch(text, -1) {
			words := shellWordPattern.FindAllString(match[1], -1)
			if form.isExpression {
				words = []string{wordFor(match[1])}
			}
			for _, word := range words {
				names = append(names, path.Base(values.expand(word)))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var identifierPattern = regexp.MustCompile(`^\$?\w+$`)

// wordFor returns the variable that a program's expression is, or the string that it ends with, or else a pattern for any name.
func wordFor(expression string) string {
	expression = strings.TrimSpace(expression)
	if identifierPattern.MatchString(expression) {
		return "$" + strings.TrimPrefix(expression, "$")
	}
	for _, quote := range []string{`"`, `'`} {
		if rest, ok := strings.CutSuffix(expression, quote); ok {
			return rest[strings.LastIndex(rest, quote)+1:]
		}
	}
	return "*"
}

// variableValues holds a pattern for each variable that a text assigns.
type variableValues map[string]string

func findValues(text string) variableValues {
	values := variableValues{}
	for _, match := range assignmentPattern.FindAllStringSubmatch(text, -1) {
		name := match[1]
		word := match[2]
		call := match[3]
		expression := match[4]
		if expression != "" {
			word = wordFor(expression)
		}
		_, isReassigned := values[name]
		if isReassigned || call != "" || strings.Contains(word, "$(") || strings.Contains(word, "`") {
			word = "*"
		}
		values[name] = values.expand(word)
	}
	return values
}

// expand returns a word without its quotes, and with a wildcard for each variable whose value is not known.
func (values variableValues) expand(word string) string {
	return variablePattern.ReplaceAllStringFunc(withoutQuotes.Replace(word), func(variable string) string {
		if value, isKnown := values[strings.Trim(variable, "${}")]; isKnown {
			return value
		}
		return "*"
	})
}

// resolve returns the pattern that stands for each changed file, if one does. To merge a file that was written whole would
// damage it, so a wildcard stands for no file that is written under another name, and for none if it fits several.
func (patterns fileNames) resolve(changed []string, written fileNames) map[string]string {
	patternOf := map[string]string{}
	for _, pattern := range patterns {
		if slices.Contains(changed, pattern) {
			patternOf[pattern] = pattern
		}
	}
	for _, pattern := range patterns {
		var fitting []string
		for _, name := range changed {
			isWritten := slices.ContainsFunc(written, func(other string) bool { return other != pattern && matchName(other, name) })
			if matchName(pattern, name) && !isWritten {
				fitting = append(fitting, name)
			}
		}
		if len(fitting) == 1 {
			patternOf[fitting[0]] = pattern
		}
	}
	return patternOf
}
