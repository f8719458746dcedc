package main

import (
	"go/parser"
	"go/token"
	"slices"
	"testing"

	"github.com/durableclause/durableclause/test/chaos/verdict"
)

func TestEachCheckHasASabotageThatStillFitsTheProduct(t *testing.T) {
	for _, check := range verdict.Checks {
		if !slices.ContainsFunc(sabotages, func(s sabotage) bool { return s.breaks == check }) {
			t.Errorf("nothing breaks %q", check)
		}
	}
	for _, s := range sabotages {
		source, err := s.patched("../../..")
		if err == nil {
			_, err = parser.ParseFile(token.NewFileSet(), s.file, source, 0)
		}
		if err != nil {
			t.Errorf("%s: %v", s.name, err)
		}
	}
}
