package arith

import "github.com/durableclause/durableclause/engine/term"

func evalStringAsCode(s *term.Store, text term.String) term.Term {
	if code, ok := CharacterCode(text); ok {
		return code
	}
	panic(s.Explain(s.Error("type_error", term.Nil, text), "a string is not a number; convert it with number_string/2"))
}
