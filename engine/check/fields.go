package check

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/internal/ordered"
)

// This file checks the fields of a schema together: that they differ, and that a value with all the required ones has an end.

func (s *schemaChecker) checkFields(schema string, fields []written, depth int) {
	isTaken := map[string]bool{}
	for _, field := range fields {
		s.checkField(field, depth)
		c, ok := dml.ReadField(field.term)
		if !ok {
			continue
		}
		name, isNamed := term.Text(c.Args[0])
		if isNamed && isTaken[name] {
			s.report(field.site(), fmt.Sprintf("the schema %s has the field %s twice", schema, name), "remove one, or give it another name")
		}
		isTaken[name] = true
		if len(c.Args) > 2 && c.Args[2] == requiredName {
			s.noteRequired(schema, field.arg(1))
		}
	}
}

// noteRequired passes over a list, which may be empty.
func (s *schemaChecker) noteRequired(schema string, fieldType written) {
	name, _ := dml.ReadType(fieldType.term)
	for name == "cited" {
		fieldType = fieldType.arg(0)
		name, _ = dml.ReadType(fieldType.term)
	}
	if name == "schema" {
		s.required[schema] = append(s.required[schema], fieldType.arg(0))
	}
}

// checkCycles looks at the schemas that were checked since its last call.
func (s *schemaChecker) checkCycles() {
	isOpen := map[string]bool{}
	var visit func(schema string, depth int)
	visit = func(schema string, depth int) {
		references := s.required[schema]
		delete(s.required, schema)
		isOpen[schema] = true
		for _, reference := range references {
			inner, _ := term.Text(reference.term)
			if isOpen[inner] {
				s.report(reference.site(), fmt.Sprintf("this required field makes each %s hold another %[1]s, without end", inner),
					"make the field optional, or a list(schema("+s.brief(reference)+"))")
			} else {
				visit(inner, s.store.Descend(depth))
			}
		}
		isOpen[schema] = false
	}
	for _, schema := range ordered.Keys(s.required) {
		visit(schema, 0)
	}
}
