package reuse

import (
	"path"
	"slices"
	"strings"
)

// withoutOtherScripts drops from the changed paths the skill's scripts that a command has nothing to do with, so that
// mending one script does not run the others again. That is known only of a command which names a script.
func withoutOtherScripts(changed []string, command string, skillFiles map[string]string) []string {
	reached := map[string]bool{}
	var texts []string
	for name, text := range skillFiles {
		if holdsName(command, path.Base(name)) {
			reached[name] = true
			texts = append(texts, text)
		}
	}
	for ; len(texts) > 0; texts = texts[1:] {
		for name, text := range skillFiles {
			// A script may import another without its extension.
			extension := path.Ext(name)
			mention := strings.TrimSuffix(path.Base(name), extension)
			if !reached[name] && extension != ".dml" && holdsName(texts[0], mention) {
				reached[name] = true
				texts = append(texts, text)
			}
		}
	}
	if len(reached) == 0 {
		return changed
	}
	return slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		_, isOfSkill := skillFiles[name]
		return isOfSkill && !reached[name]
	})
}
