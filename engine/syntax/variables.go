package syntax

import (
	"strconv"

	"github.com/durableclause/durableclause/engine/term"
)

// numberedVar returns the name that '$VAR'(arg) stands for, if it stands for one.
func numberedVar(arg term.Term) (string, bool) {
	if n, ok := arg.(term.Integer); ok {
		if n < 0 {
			return "S_" + strconv.FormatInt(int64(n), 10)[1:], true
		}
		return letterName(int64(n)), true
	}
	name, _ := term.AtomText(arg)
	first, _ := classAt(name, 0)
	return name, first == classUpper && skipName(name, 0) == len(name)
}

// letterName returns A to Z, then A1 to Z1, and so on.
func letterName(n int64) string {
	const letters = 26
	name := string(rune('A' + n%letters))
	if n >= letters {
		name += strconv.FormatInt(n/letters, 10)
	}
	return name
}

// nameVariables gives letters to the variables of t in order, and _ to those that occur once. Those with a given name keep it.
func nameVariables(store *term.Store, t term.Term, given map[*term.Var]string) map[*term.Var]string {
	var inOrder []*term.Var
	uses := map[*term.Var]int{}
	store.Walk(t, func(sub term.Term) bool {
		if v, ok := sub.(*term.Var); ok {
			uses[v]++
			if uses[v] == 1 {
				inOrder = append(inOrder, v)
			}
		}
		return true
	})
	names := make(map[*term.Var]string, len(inOrder))
	taken := map[string]bool{}
	for _, v := range inOrder {
		taken[given[v]] = true
	}
	var lettered int64
	for _, v := range inOrder {
		switch {
		case given[v] != "":
			names[v] = given[v]
		case uses[v] == 1:
			names[v] = "_"
		default:
			for taken[letterName(lettered)] {
				lettered++
			}
			names[v] = letterName(lettered)
			lettered++
		}
	}
	return names
}
