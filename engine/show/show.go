// Package show writes goals with their values, for reports of failures and for traces.
// Its text is short and on one line, has no control characters, and costs the run no gas.
package show

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/internal/clip"
)

// Lengths, in characters.
const (
	longestText  = 60
	longestValue = 100
	longestGoal  = 300
)

// The priorities of the places where a value can stand.
const (
	argumentPriority = 999
	operandPriority  = 199
)

// token matches what is quoted, and else names with their .key, so that a variable's name inside other text is left alone.
var token = regexp.MustCompile(`0'(?:\\.|''|.)|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|` + "`[^`]*`?" + `|[\pL\pN_]+(?:\.\pL[\pL\pN_]*)*`)

// Written returns a goal as it is in the source.
func Written(site *machine.Site) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, effect.Headline(site.Goal))
}

// Goal returns a goal as it is in the source, with each bound variable replaced by its value.
func Goal(goal machine.Goal) string {
	source := Written(goal.Site)
	var text strings.Builder
	copied := 0
	for _, span := range token.FindAllStringIndex(source, -1) {
		start := span[0]
		value, ok := valueAtStart(goal.Values, source[start:span[1]])
		end := start + len(value.Name)
		// A name that the clipping has cut may be part of another.
		if !ok || source[end:] == "…" {
			continue
		}
		text.WriteString(source[copied:start])
		text.WriteString(write(value.Excerpt, priorityBetween(source[:start], source[end:])))
		copied = end
	}
	text.WriteString(source[copied:])
	return clip.Text(text.String(), longestGoal)
}

// valueAtStart returns the value of a path such as Firm.address.city, or else of its longest start that has one.
func valueAtStart(values []machine.Value, path string) (longest machine.Value, ok bool) {
	for _, value := range values {
		if len(value.Name) > len(longest.Name) && strings.HasPrefix(path+".", value.Name+".") {
			longest = value
		}
	}
	return longest, longest.Name != ""
}

func priorityBetween(before, after string) int {
	before = strings.TrimSpace(before)
	after = strings.TrimSpace(after)
	opens := before == "" || strings.ContainsAny(before[len(before)-1:], "([,|")
	closes := after == "" || strings.ContainsAny(after[:1], ")],|")
	if opens && closes {
		return argumentPriority
	}
	return operandPriority
}

// Term returns the start of a term, quoted.
func Term(t term.Term) string { return write(machine.ExcerptOf(t), argumentPriority) }

func write(excerpt machine.Excerpt, priority int) string {
	store := term.NewStore(term.Unlimited)
	unbound := store.NewVar()
	short := excerpt.Build(store, func(leaf term.Term) term.Term {
		if leaf == nil {
			return unbound
		}
		return shorten(leaf)
	})
	text := "..."
	_ = term.Try(func() {
		text = syntax.Write(store, short, syntax.WriteOptions{
			Quoted:              true,
			Priority:            priority,
			SpacingNextArgument: true,
			VariableNames:       map[*term.Var]string{unbound: "_"},
		})
	})
	return clip.Text(text, longestValue)
}

// shorten clips text inside its quotes, and leaves out a number that would take long to write.
func shorten(leaf term.Term) term.Term {
	const longestNumber = 4096 // bits
	switch leaf := leaf.(type) {
	case term.String:
		return term.String(clip.Text(string(leaf), longestText))
	case term.UninternedAtom:
		return term.UninternedAtom(clip.Text(string(leaf), longestText))
	case *term.BigInt, *term.Rational:
		if r := term.ToRat(leaf); r.Num().BitLen()+r.Denom().BitLen() > longestNumber {
			return term.UninternedAtom("...")
		}
	}
	return leaf
}

// Stack returns a line for each goal, each after a line break.
func Stack(goals []machine.Goal) string {
	var text strings.Builder
	for _, goal := range goals {
		fmt.Fprintf(&text, "\n  at %s, in %s: %s", goal.Place(), goal.Owner, Goal(goal))
	}
	return text.String()
}
