package loader

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// In SWI-Prolog, "a" and [a] evaluate to a character's code. Here text never does while a skill runs, since it may
// be from outside. Only the source can tell that it is a literal, so the loader puts the code in its place.

// rewriteCharacters does that, in place, for a goal that evaluates its arguments.
func (x *expander) rewriteCharacters(goal *term.Compound) {
	expressions := Expressions(goal)
	isConstraint := strings.HasPrefix(goal.Name.String(), "#")
	if expressions == nil || isConstraint || !x.store.Version.Has(version.NumbersInText) {
		return
	}
	x.rewriteOperands(goal, len(goal.Args)-len(expressions), 0)
}

func (x *expander) rewriteOperands(parent *term.Compound, first, depth int) {
	x.store.Spend(len(parent.Args))
	for i := first; i < len(parent.Args); i++ {
		operand := parent.Args[i]
		if code, ok := x.literalCode(operand, x.clause.ArgSpan(parent, i, x.clause.Written.Span)); ok {
			parent.Args[i] = code
		} else if c, ok := operand.(*term.Compound); ok && arith.Evaluable(c.Name, len(c.Args)) {
			x.rewriteOperands(c, 0, x.store.Descend(depth))
		}
	}
}

// literalCode returns the code that an operand stands for. A string that is a digit stays, and counts as that number.
func (x *expander) literalCode(operand term.Term, at syntax.Span) (term.Integer, bool) {
	if cell, isList := term.Match(operand, term.ConsName, 2); isList && cell[1] == term.Nil {
		return arith.CharacterCode(cell[0])
	}
	text, isString := operand.(term.String)
	code, isCharacter := arith.CharacterCode(text)
	if !isString || !isCharacter {
		return 0, false
	}
	if code >= '0' && code <= '9' {
		message := fmt.Sprintf(`"%s" counts as the number %[1]s here; write %[1]s, or 0'%[1]s for the character's code`, string(text))
		x.report(x.clause, at, Warning, message)
		return 0, false
	}
	return code, true
}
