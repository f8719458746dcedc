package library

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/internal/clip"
)

var contextName = term.Intern("context")

// Describe says what an exception means, in a sentence for people and models.
func Describe(s *term.Store, ball term.Term) string {
	args, ok := term.Match(ball, term.ErrorName, 2)
	if !ok {
		return "unhandled exception: " + Brief(s, ball)
	}
	description := describeFormal(s, term.Deref(args[0]))
	detail := args[1]
	if context, ok := term.Match(detail, contextName, 2); ok {
		detail = context[1]
	}
	if text, ok := term.Text(detail); ok && text != "" {
		return description + ": " + text
	}
	return description
}

func describeFormal(s *term.Store, formal term.Term) string {
	if name, _ := term.AtomText(formal); name == "instantiation_error" {
		return "a variable is unbound where a value is needed"
	}
	c, ok := formal.(*term.Compound)
	if !ok {
		return "error: " + Brief(s, formal)
	}
	word := func(i int) string {
		if text, ok := term.Text(c.Args[i]); ok {
			return text
		}
		return Brief(s, c.Args[i])
	}
	switch fmt.Sprintf("%s/%d", c.Name, len(c.Args)) {
	case "type_error/2":
		switch word(0) {
		case "evaluable":
			return fmt.Sprintf("type error: %s is not a number or an arithmetic function", Brief(s, c.Args[1]))
		case "[]":
			return "type error: cannot evaluate " + Brief(s, c.Args[1])
		}
		return fmt.Sprintf("type error: expected %s, found %s", word(0), Brief(s, c.Args[1]))
	case "domain_error/2":
		return fmt.Sprintf("domain error: expected %s, found %s", word(0), Brief(s, c.Args[1]))
	case "existence_error/2":
		return fmt.Sprintf("unknown %s %s", word(0), Brief(s, c.Args[1]))
	case "existence_error/3":
		return fmt.Sprintf("no %s %s in %s", word(0), Brief(s, c.Args[1]), Brief(s, c.Args[2]))
	case "permission_error/3":
		return fmt.Sprintf("no permission to %s %s %s", word(0), word(1), Brief(s, c.Args[2]))
	case "evaluation_error/1":
		return "arithmetic error: " + word(0)
	case "resource_error/1", "representation_error/1":
		return "over the limit on " + word(0)
	case "syntax_error/1":
		return "syntax error: " + word(0)
	case "format/1":
		return "format error: " + word(0)
	case "format_argument_type/2":
		return fmt.Sprintf("format error: ~%s cannot print %s", word(0), Brief(s, c.Args[1]))
	case "duplicate_key/1":
		return "a dict has the key " + word(0) + " twice"
	case "script_failed/2":
		return fmt.Sprintf("the script %s failed: %.1000s", word(0), word(1))
	case "schema_error/1":
		return "schema error: " + word(0)
	case "model_error/2":
		return fmt.Sprintf("model error (%s): %s", word(0), word(1))
	case "tool_error/2":
		return fmt.Sprintf("tool error (%s): %s", word(0), word(1))
	}
	return "error: " + Brief(s, formal)
}

// Brief returns a term as writeq/1 prints it, cut short if it is large.
func Brief(s *term.Store, t term.Term) string {
	const depth, length = 12, 300
	text := syntax.Write(s, t, syntax.WriteOptions{Quoted: true, NumberVars: true, MaxDepth: depth})
	return clip.Text(text, length)
}
