package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// MaxResultBytes bounds a result as JSON.
const MaxResultBytes = 8 << 20

// Tool is a server's tool as skills see it.
type Tool struct {
	// Name is <server>_<tool>, with _ for each character that a plain atom cannot hold.
	Name, Server, Description string
	// Parameters is the order of positional arguments: the required ones as listed, then the rest sorted.
	// The SDK decodes a schema into a map, which loses the order of its properties.
	Parameters, Required []string
	// Schema is that of its arguments.
	Schema json.RawMessage
}

// offer is a tool with the name that its server knows it by.
type offer struct {
	Tool
	ownName string
}

var notInAtom = regexp.MustCompile(`\W`)

func toolName(server, tool string) string { return notInAtom.ReplaceAllString(server+"_"+tool, "_") }

func newOffer(server string, tool *sdk.Tool) offer {
	var schema struct {
		Properties map[string]json.RawMessage `json:"properties"`
		Required   []string                   `json:"required"`
	}
	// A tool with an odd schema can still be called with named arguments.
	encoded, err := json.Marshal(tool.InputSchema)
	if err == nil {
		_ = json.Unmarshal(encoded, &schema)
	}
	var parameters []string
	for _, name := range slices.Concat(schema.Required, slices.Sorted(maps.Keys(schema.Properties))) {
		if !slices.Contains(parameters, name) {
			parameters = append(parameters, name)
		}
	}
	return offer{
		Tool: Tool{
			Name:        toolName(server, tool.Name),
			Server:      server,
			Description: tool.Description,
			Parameters:  parameters,
			Required:    schema.Required,
			Schema:      encoded,
		},
		ownName: tool.Name,
	}
}

type result struct {
	Text       string          `json:"text"`
	Structured json.RawMessage `json:"structured,omitempty"`
	IsError    bool            `json:"isError"`
}

func encodeResult(from *sdk.CallToolResult, redact func(string) string) (json.RawMessage, error) {
	var parts []string
	for _, content := range from.Content {
		switch part := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, part.Text)
		case *sdk.EmbeddedResource:
			if part.Resource != nil && part.Resource.Text != "" {
				parts = append(parts, part.Resource.Text)
			}
		}
	}
	out := result{Text: strings.Join(parts, "\n"), IsError: from.IsError}
	if from.StructuredContent != nil {
		var err error
		out.Structured, err = json.Marshal(from.StructuredContent)
		if err != nil {
			return nil, err
		}
	}
	if out.IsError {
		out.Text = redact(out.Text)
		// A secret that was a number, or part of the syntax, leaves no JSON to keep.
		out.Structured = json.RawMessage(redact(string(out.Structured)))
		if !json.Valid(out.Structured) {
			out.Structured = nil
		}
	}
	encoded, err := json.Marshal(out)
	if len(encoded) > MaxResultBytes {
		return nil, fmt.Errorf("%w: over %d MiB", ErrTooLarge, MaxResultBytes>>20)
	}
	return encoded, err
}
