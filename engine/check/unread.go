package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
)

// UnreadParams returns a sentence on each given parameter that none of the skills reads.
func UnreadParams(given []string, units []*loader.Unit) (sentences []string) {
	if len(given) == 0 {
		return nil
	}
	var all Reads
	for _, unit := range units {
		reads := ParamsRead(unit)
		all.Any = all.Any || reads.Any
		all.Names = union(all.Names, reads.Names)
		for _, declared := range unit.Params {
			if reads.Any {
				all.Names = union(all.Names, []string{declared.Name})
			}
		}
	}
	c := newChecker(units[0], Options{})
	for _, name := range given {
		if slices.Contains(all.Names, strings.ToLower(name)) {
			continue
		}
		var near string
		_ = term.Try(func() { near = c.nearest(name, all.Names) }) // Out of gas, there is only no suggestion.
		if sentence := describeUnread(name, near, all); sentence != "" {
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// describeUnread returns "" where the skill may well read the parameter under a name that it computes.
func describeUnread(name, near string, reads Reads) string {
	switch {
	case reads.Any && near == "":
		return ""
	case reads.Any:
		return fmt.Sprintf("the parameter %s is named nowhere in the source; did you mean %s?", name, near)
	case near != "":
		return fmt.Sprintf("the parameter %s is never read; did you mean %s?", name, near)
	case len(reads.Names) == 0:
		return fmt.Sprintf("the parameter %s is never read, nor is any other", name)
	}
	return fmt.Sprintf("the parameter %s is never read; those that are: %.500s", name, strings.Join(reads.Names, ", "))
}
