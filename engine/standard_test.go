package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/internal/testkit/golden"
)

func TestTheLibraryDefinesAllThatItCalls(t *testing.T) {
	for number := version.First; number <= version.Current; number++ {
		if _, missing := standardLibrary(number).Keys(); len(missing) > 0 {
			t.Errorf("version %d calls %v", number, missing)
		}
	}
}

func TestGeneratedPredicateIndex(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Predicate index\n\nEvery predicate that a skill can call, generated from the code by `task docs`. DML's own are described in\n" +
		"[language.md](language.md); the rest behave as in SWI-Prolog 9, but for the differences listed there.\n")
	core, _ := library.Build(version.Current).Keys()
	section := func(title string, keys []machine.Key, modules []string) {
		arities := map[string][]int{}
		for _, key := range slices.DeleteFunc(keys, machine.Key.IsPrivate) {
			arities[key.Name.String()] = append(arities[key.Name.String()], key.Arity)
		}
		fmt.Fprintf(&page, "\n## %s\n\n", title)
		if modules != nil {
			fmt.Fprintf(&page, "Libraries: %s.\n\n", strings.Join(modules, ", "))
		}
		line := "```text\n"
		for _, name := range ordered.Keys(arities) {
			slices.Sort(arities[name])
			entry := name + "/" + strings.ReplaceAll(strings.Trim(fmt.Sprint(arities[name]), "[]"), " ", ",")
			if len(line)+len(entry) > 116 {
				page.WriteString(strings.TrimRight(line, " ") + "\n")
				line = ""
			}
			line += entry + "  "
		}
		page.WriteString(strings.TrimRight(line, " ") + "\n```\n")
	}
	section("Core", slices.Clone(core), nil)
	for _, part := range standardParts() {
		if !part.IsIn(version.Current) {
			continue
		}
		keys, _ := library.Build(version.Current, part).Keys()
		section(part.Title, slices.DeleteFunc(keys, func(key machine.Key) bool { return slices.Contains(core, key) }), part.Modules)
	}
	golden.Page(t, "../docs/predicates.md", page.String())
}
