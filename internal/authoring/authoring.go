// Package authoring makes skills from plain words. It holds the two skills that ask a model for a draft
// or a plan, the judge of drafts, and the code that turns a plan into DML.
package authoring

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/jsonterm"
)

var (
	//go:embed compile.dml
	compileSource string
	//go:embed plan.dml
	planSource string
	//go:embed guide.md
	ownGuide string

	// Starter is a first skill, which needs no model.
	//
	//go:embed starter.dml
	Starter string
)

// DraftName is the file that problems and risks are reported in, and that the compiler leaves in its workspace.
const DraftName = "draft.dml"

// Tool is a host tool that a new skill may call.
type Tool struct {
	hosttool.Signature
	Description string `json:"description,omitempty"`
}

// Brief is what a model is asked to make a skill of.
type Brief struct {
	Text        string
	Tools       []Tool
	MaxAttempts int
	// Trouble is what keeps some of the worker's tools out of Tools.
	Trouble string
}

// Offers reports whether Tools has one of this name.
func (b Brief) Offers(name string) bool {
	return slices.ContainsFunc(b.Tools, func(tool Tool) bool { return tool.Name == name })
}

// Compiler returns the skill that writes DML, and its inputs. Its answer is a Draft. Language is the language's manual.
func Compiler(brief Brief, language string, audit bool) (engine.Skill, []json.RawMessage, map[string]json.RawMessage) {
	return oneFile("compile.dml", compileSource), []json.RawMessage{jsonterm.Quote(brief.Text)}, map[string]json.RawMessage{
		"guide":    jsonterm.Quote(guide(language, brief.Tools)),
		"tools":    encode(signatures(brief.Tools)),
		"attempts": encode(brief.MaxAttempts),
		"trouble":  jsonterm.Quote(brief.Trouble),
		"audit":    encode(audit),
	}
}

// Planner returns the skill that asks for a plan, and its inputs. Its answer is an Outline.
func Planner(brief Brief) (engine.Skill, []json.RawMessage, map[string]json.RawMessage) {
	return oneFile("plan.dml", planSource), []json.RawMessage{jsonterm.Quote(brief.Text)}, map[string]json.RawMessage{
		"tools":    encode(stepTools(brief.Tools)),
		"attempts": encode(brief.MaxAttempts),
		"trouble":  jsonterm.Quote(brief.Trouble),
	}
}

func oneFile(name, source string) engine.Skill {
	return engine.Skill{Name: name, Files: map[string]string{name: source}}
}

func encode[T int | bool | []Tool | []hosttool.Signature](value T) json.RawMessage {
	data, _ := json.Marshal(value) // These types always encode.
	return data
}

func signatures(tools []Tool) []hosttool.Signature {
	all := []hosttool.Signature{}
	for _, tool := range tools {
		all = append(all, tool.Signature)
	}
	return all
}

func guide(language string, tools []Tool) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%s\n# The host tools\n\nThese are all that exec/2 can call.\n\n", ownGuide, language)
	for _, tool := range tools {
		fmt.Fprintf(&text, "- `%s(%s)`: %s", tool.Name, strings.Join(tool.Parameters, ", "), tool.Description)
		if spec, isBuiltIn := hosttool.Find(tool.Name); isBuiltIn && spec.Fields != nil {
			fmt.Fprintf(&text, " Its result is a dict that may have the keys %s.", strings.Join(spec.FieldNames(), ", "))
		} else if isBuiltIn {
			text.WriteString(" Its result is a string.")
		}
		if tool.Schema != "" {
			text.WriteString(" The JSON Schema of its arguments: " + tool.Schema)
		}
		text.WriteString("\n")
	}
	return text.String()
}
