package effect_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/durableclause/durableclause/engine/effect"
)

func TestKindsListsEveryKind(t *testing.T) {
	declared := declaredKinds(t)
	slices.Sort(declared)
	if listed := slices.Sorted(slices.Values(effect.Kinds)); !slices.Equal(listed, declared) {
		t.Errorf("Kinds has %q, but the package declares %q", listed, declared)
	}
}

// declaredKinds returns the values of the package's constants of type Kind.
func declaredKinds(t *testing.T) (kinds []effect.Kind) {
	names, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok {
				continue
			}
			if typeName, ok := spec.Type.(*ast.Ident); !ok || typeName.Name != "Kind" {
				continue
			}
			for _, value := range spec.Values {
				text, err := strconv.Unquote(value.(*ast.BasicLit).Value)
				if err != nil {
					t.Fatal(err)
				}
				kinds = append(kinds, effect.Kind(text))
			}
		}
	}
	return kinds
}

func TestEveryKindHasASummaryAndAFingerprintOfItsArguments(t *testing.T) {
	samples := map[effect.Kind][]struct {
		request effect.Request
		summary string
	}{
		effect.ModelKind: {
			{request: effect.Request{Model: &effect.ModelCall{Goal: "task", Description: "Plan", Turn: 1}}, summary: "task: Plan"},
			{request: effect.Request{Model: &effect.ModelCall{Goal: "task", Description: "Plan", Turn: 2}}, summary: "task, turn 2: Plan"},
		},
		effect.ToolKind: {
			{request: effect.Request{Tool: &effect.ToolCall{Name: "bash"}}, summary: "exec bash"},
			{request: effect.Request{Tool: &effect.ToolCall{Name: "url_fetch"}}, summary: "exec url_fetch"},
		},
		effect.FileKind: {
			{request: effect.Request{File: &effect.FileCall{Op: effect.ReadFile, Path: "/a"}}, summary: "read /a"},
			{request: effect.Request{File: &effect.FileCall{Op: effect.ReadFile, Path: "/b"}}, summary: "read /b"},
		},
		effect.ClockKind: {
			{summary: "clock"},
		},
		effect.SleepKind: {
			{request: effect.Request{Sleep: time.Second}, summary: "sleep 1s"},
			{request: effect.Request{Sleep: time.Minute}, summary: "sleep 1m0s"},
		},
	}
	summaries := map[string]string{}
	for _, kind := range effect.Kinds {
		if len(samples[kind]) == 0 {
			t.Errorf("%s has no sample here; give it a case in Request.Fingerprint and Request.Summary, and add two that differ", kind)
		}
		for _, sample := range samples[kind] {
			request := sample.request
			request.Kind = kind
			if got := request.Summary(); got != sample.summary {
				t.Errorf("the summary is %q, want %q", got, sample.summary)
			}
			if other, isTaken := summaries[request.Fingerprint()]; isTaken {
				t.Errorf("%q has the fingerprint of %q", sample.summary, other)
			}
			summaries[request.Fingerprint()] = sample.summary
		}
	}
}

func TestEveryKindSaysWhetherItMayChangeFiles(t *testing.T) {
	mayChange := map[effect.Kind]bool{
		effect.ModelKind: false,
		effect.ToolKind:  true,
		effect.FileKind:  true,
		effect.ClockKind: false,
		effect.SleepKind: false,
	}
	for _, kind := range effect.Kinds {
		request := effect.Request{Kind: kind, Tool: &effect.ToolCall{Name: "bash"}, File: &effect.FileCall{Op: effect.WriteFile}}
		if want, isListed := mayChange[kind]; !isListed {
			t.Errorf("see that Request.MayChangeFiles suits the kind %q, and add it to mayChange", kind)
		} else if got := request.MayChangeFiles(); got != want {
			t.Errorf("%s: MayChangeFiles is %t", kind, got)
		}
	}
}
